#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <zip.h>

#include "catalog/document.h"
#include "catalog/stock.h"
#include "support/scratch.h"

static bool put(struct catalog *catalog, enum asset_kind kind, const char *name, struct bytes file,
                struct error *err)
{
    return upload_commit(stock_send(catalog, file), kind, name, &(struct uploaded){0}, err);
}

static size_t count_files(const char *pattern)
{
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

static void expect_blobs(size_t count)
{
    assert_int_equal(count_files(".data/store/blobs/*"), count);
    assert_int_equal(count_files(".data/store/.scratch/*"), 0);
}

TEST(uploads_and_their_earlier_versions_outlast_a_restart_until_they_are_removed)
{
    struct catalog *catalog = stock_open((struct catalog_options){0});
    struct text heard = {0};
    catalog_listen(catalog, stock_hear, &heard);
    struct text first = stock_pin("sofa", stock_put_model(catalog, "sofa", 2));
    stock_put_model(catalog, "sofa", 4);
    stock_put_model(catalog, "sofa", 4);
    stock_put_model(catalog, "Stühle 2", 4);
    assert_string_equal(heard.text, "model sofa;model sofa;model Stühle 2;");
    assert_int_equal(stock_width(catalog, "sofa"), 4);
    assert_int_equal(catalog_memory(catalog).loads, 2);
    expect_blobs(2);
    catalog_destroy(catalog);

    catalog = stock_open((struct catalog_options){0});
    struct error err;
    expect_names(catalog, ASSET_MODEL, "demo;Stühle 2;sofa;");
    assert_true(stock_width(catalog, "sofa") == 4 && stock_width(catalog, first.text) == 2);
    expect_error(PEEK(scene, catalog, "sofas", &err), &err, "the nearest is \"sofa\"");
    expect_error(PEEK(scene, catalog, stock_pin("sofa", hash_random()).text, &err), &err,
                 "has no version");
    expect_error(catalog_remove(catalog, ASSET_MODEL, first.text, &err), &err, "without its hash");
    expect_ok(catalog_remove(catalog, ASSET_MODEL, "sofa", &err), &err);
    expect_error(PEEK(scene, catalog, first.text, &err), &err, "unknown scene");
    expect_blobs(1);
    assert_int_equal(stock_width(catalog, "Stühle 2"), 4);
    catalog_destroy(catalog);
}

TEST(an_upload_hides_a_given_file_and_keeps_its_product_file)
{
    sandbox_write("shop/sofa.gltf", stock_model(2, false).text);
    sandbox_write("shop/sofa.json", "{}");
    struct catalog *catalog = stock_open((struct catalog_options){0});
    struct error err;
    stock_put_model(catalog, "sofa", 4);
    expect_names(catalog, ASSET_MODEL, "sofa;");
    assert_int_equal(stock_width(catalog, NULL), 4);
    const struct document *product;
    expect_ok(catalog_product(catalog, "sofa", &product, &err), &err);
    assert_non_null(released(product));
    expect_ok(catalog_remove(catalog, ASSET_MODEL, "sofa", &err), &err);
    assert_int_equal(stock_width(catalog, "sofa"), 2);
    expect_error(catalog_remove(catalog, ASSET_MODEL, "sofa", &err), &err, "is a given file");
    assert_int_equal(err.code, ERROR_FORBIDDEN);
    catalog_destroy(catalog);
}

TEST(another_process_sees_an_upload)
{
    struct catalog *one = stock_open((struct catalog_options){0});
    struct catalog *other = stock_open((struct catalog_options){0});
    for (int width = 2; width <= 4; width += 2) {
        stock_put_model(one, "sofa", width);
        catalog_refresh(other);
        assert_int_equal(stock_width(other, "sofa"), width);
    }
    catalog_destroy(one);
    catalog_destroy(other);
}

static void expect_refusal(struct catalog *catalog, enum asset_kind kind, const char *name,
                           struct bytes file, const char *message)
{
    struct error err;
    expect_error(put(catalog, kind, name, file, &err), &err, message);
    assert_true(err.code == ERROR_INVALID || err.code == ERROR_LIMIT);
    assert_null(strstr(err.message, ".data"));
}

TEST(a_bad_upload_is_refused_by_its_cause_and_changes_nothing)
{
    struct catalog *catalog = stock_open((struct catalog_options){0});
    stock_put_model(catalog, "sofa", 2);
    uint64_t generation = catalog_generation(catalog);
    const struct {
        enum asset_kind kind;
        const char *file, *message;
    } cases[] = {
        {ASSET_MODEL, "", "the upload is empty"},
        {ASSET_MODEL, "{", "sofa: model.gltf: neither GLB nor glTF"},
        {ASSET_MODEL, "<html>", "not a GLB, glTF, OBJ"},
        {ASSET_MODEL, "PK\3\4", "broken ZIP"},
        {ASSET_ENVIRONMENT, "sky", "sofa: not a Radiance"},
        {ASSET_IMAGE, "\x89PNG", "sofa: broken PNG"},
        {ASSET_PRODUCT, "{\"titel\": \"Sofa\"}", "titel"},
        {ASSET_PRODUCT, "{\"view\": {\"materials\": {\"seat\": {\"roughness\": 1}}}}", "seat"},
        {ASSET_LIBRARY, "[", "sofa: invalid JSON"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_refusal(catalog, cases[i].kind, "sofa", stock_bytes(cases[i].file),
                       cases[i].message);
    expect_refusal(catalog, ASSET_MODEL, "sofa", stock_bytes(stock_model(4, true).text),
                   "as one ZIP");
    expect_refusal(catalog, ASSET_PRODUCT, "soda", stock_bytes("{}"), "unknown scene");
    const char *names[] = {"",          "a/b",  "..",   "_swatch",
                           "private-a", "a\nb", "\xff", stock_pin("a", hash_random()).text};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        expect_refusal(catalog, ASSET_MODEL, names[i], stock_bytes(stock_model(4, false).text),
                       "name");

    struct error err;
    struct upload *upload = stock_send(catalog, stock_bytes("1234"));
    expect_error(upload_write(upload, stock_bytes("5"), &err), &err, "limit of 4 bytes");
    upload_abort(upload);
    assert_true(stock_width(catalog, "sofa") == 2 && catalog_generation(catalog) == generation);
    expect_blobs(1);
    catalog_destroy(catalog);
}

TEST(a_models_format_is_told_from_its_contents)
{
    static const char *const texts[] = {
        "# Made by hand\r\nv 0 0 0\r\nv 6 0 0\r\nv 0 2 0\r\nf 1 2 3\r\n",
        "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 6 0 0\nvertex 0 2 0\n"
        "endloop\nendfacet\nendsolid a\n",
        "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\n"
        "property float z\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n"
        "0 0 0\n6 0 0\n0 2 0\n3 0 1 2\n",
    };
    uint8_t stl[84 + 50] = {'{', [80] = 1};
    memcpy(stl + 84, (float[]){0, 0, 1, 0, 0, 0, 6, 0, 0, 0, 2, 0}, 48);
    struct catalog *catalog = stock_open((struct catalog_options){0});
    struct error err;
    for (size_t i = 0; i <= COUNT_OF(texts); i++) {
        struct bytes file = i < COUNT_OF(texts) ? stock_bytes(texts[i]) : (struct bytes){stl, 134};
        expect_ok(put(catalog, ASSET_MODEL, "part", file, &err), &err);
        assert_int_equal(stock_width(catalog, "part"), 6);
    }
    catalog_destroy(catalog);
}

// Pairs of a name in the ZIP and the file to put there, ended by NULL. Owned bytes.
static struct bytes zip_of(const char *const *pairs)
{
    zip_t *zip = zip_open("parcel.zip", ZIP_CREATE | ZIP_TRUNCATE, NULL);
    for (; *pairs; pairs += 2)
        assert_true(zip_file_add(zip, pairs[0], zip_source_file(zip, pairs[1], 0, 0), 0) >= 0);
    assert_int_equal(zip_close(zip), 0);
    return expect_file("parcel.zip");
}

#define ZIP_OF(...) zip_of((const char *[]){__VA_ARGS__, NULL})

TEST(a_zip_brings_a_models_side_files_and_reaches_nothing_else)
{
    sandbox_write("model", stock_model(2, true).text);
    sandbox_write("zeros", "");
    assert_int_equal(truncate("zeros", 80 << 20), 0);
    stock_write_corners("bin", 3);
    struct catalog *catalog = stock_open((struct catalog_options){0});
    struct bytes good = ZIP_OF("__MACOSX/a.gltf", "bin", "Sofa\\a.obj", "bin", "Sofa\\a.gltf",
                               "model", "Sofa/corners.bin", "bin", "Sofa/old/b.gltf", "bin");
    struct error err;
    expect_ok(put(catalog, ASSET_MODEL, "sofa", good, &err), &err);
    stock_evict_all(catalog);
    assert_int_equal(stock_width(catalog, "sofa"), 6);
    free(good.data);

    const struct {
        struct bytes zip;
        const char *message;
    } cases[] = {
        {ZIP_OF("a.gltf", "model"), "a.gltf: buffers[0].uri: cannot open \"corners.bin\""},
        {ZIP_OF("corners.bin", "bin"), "holds no .gltf"},
        {ZIP_OF("a.gltf", "model", "b.glb", "model"), "\"a.gltf\" and \"b.glb\""},
        {ZIP_OF("a/../../a.gltf", "model"), "outside the ZIP's folder"},
        {ZIP_OF("a", "bin", "a/a.gltf", "model"), "a/a.gltf: Not a directory"},
        {ZIP_OF("a.glb", "zeros"), "unpacks to too much"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        expect_refusal(catalog, ASSET_MODEL, "sofa", cases[i].zip, cases[i].message);
        free(cases[i].zip.data);
    }
    expect_blobs(1);
    catalog_destroy(catalog);
}

TEST(a_visitors_picture_is_found_only_by_its_whole_name)
{
    stock_write_image("logo.png", 3);
    struct bytes file = expect_file("logo.png");
    struct catalog *catalog = stock_open((struct catalog_options){0});
    struct uploaded one, other;
    struct error err;
    expect_ok(upload_commit_picture(stock_send(catalog, file), 0, &one, &err)
                  && upload_commit_picture(stock_send(catalog, file), 0, &other, &err),
              &err);
    free(file.data);
    assert_string_not_equal(one.name, other.name);
    assert_true(one.width == 3 && one.height == 1 && catalog_generation(catalog) == 0);
    expect_error(upload_commit_picture(stock_send(catalog, stock_bytes("GIF89a")), 0,
                                       &(struct uploaded){0}, &err),
                 &err, "not a JPEG, PNG or WebP");
    catalog_destroy(catalog);

    catalog = stock_open((struct catalog_options){0});
    const struct image *image = PEEK(image, catalog, one.name, &err);
    assert_true(image && image->width == 3 && catalog_is_pinned(catalog, ASSET_IMAGE, one.name));
    expect_names(catalog, ASSET_IMAGE, "");
    struct text guess;
    snprintf(guess.text, sizeof guess.text, "%.39s", one.name);
    expect_error(PEEK(image, catalog, guess.text, &err), &err, "unknown image");
    assert_null(strstr(err.message, one.name));
    snprintf(guess.text, sizeof guess.text, "private-%s", one.hash.text);
    expect_error(PEEK(image, catalog, guess.text, &err), &err, "upload it again");
    expect_ok(catalog_remove(catalog, ASSET_IMAGE, one.name, &err), &err);
    expect_error(PEEK(image, catalog, one.name, &err), &err, "upload it again");
    expect_blobs(1);
    catalog_destroy(catalog);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandboxed_test(uploads_and_their_earlier_versions_outlast_a_restart_until_they_are_removed),
        sandboxed_test(an_upload_hides_a_given_file_and_keeps_its_product_file),
        sandboxed_test(another_process_sees_an_upload),
        sandboxed_test(a_bad_upload_is_refused_by_its_cause_and_changes_nothing),
        sandboxed_test(a_models_format_is_told_from_its_contents),
        sandboxed_test(a_zip_brings_a_models_side_files_and_reaches_nothing_else),
        sandboxed_test(a_visitors_picture_is_found_only_by_its_whole_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
