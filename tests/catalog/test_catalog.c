#include "base/sandbox.h"

#include <stdio.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include "catalog/catalog.h"
#include "catalog/search.h"
#include "catalog/stock.h"

#define PATHS(...) (const char *const[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__}))

static struct catalog *open_catalog(const char *const *paths, size_t count)
{
    struct error err;
    struct catalog *catalog = catalog_create(paths, count, &err);
    expect_ok(catalog, &err);
    return catalog;
}

TEST(with_no_files_it_offers_what_is_built_in)
{
    struct catalog *catalog = open_catalog(NULL, 0);
    expect_names(catalog, ASSET_MODEL, "demo;");
    expect_names(catalog, ASSET_ENVIRONMENT, "studio;outdoor;uniform;none;");
    struct error err;
    const struct environment *uniform = PEEK(environment, catalog, "uniform", &err);
    expect_ok(uniform, &err);
    expect_near(uniform->mean_luminance, 1, 1e-3);
    catalog_destroy(catalog);
}

TEST(files_are_named_by_stem_in_the_order_given)
{
    static const char *const files[] = {"z.gltf",       "shop/b/Sofa v1.2.GLB", "shop/a.glb",
                                        "shop/a.hdr",   "shop/notes.txt",       "shop/studio.exr",
                                        "shop/._a.glb", "shop/.old/c.glb"};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        sandbox_write(files[i], "");
    assert_int_equal(symlink("..", "shop/b/up"), 0);
    assert_int_equal(symlink("absent", "shop/broken.glb"), 0);
    struct catalog *catalog = open_catalog(PATHS("z.gltf", "shop/", "./shop/a.glb"));
    expect_names(catalog, ASSET_MODEL, "z;a;Sofa v1.2;");
    expect_names(catalog, ASSET_ENVIRONMENT, "a;studio;outdoor;uniform;none;");
    struct error err;
    expect_error(PEEK(environment, catalog, "studio", &err), &err, "shop/studio.exr");
    catalog_destroy(catalog);
}

TEST(of_a_model_in_several_formats_gltf_has_the_stem)
{
    static const char *const files[] = {"all/bed.OBJ", "all/bed.stl", "all/lamp.fbx",
                                        "all/lamp.glb", "all/lamp.ply"};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        sandbox_write(files[i], "");
    struct catalog *catalog = open_catalog(PATHS("all", "all/lamp.fbx"));
    expect_names(catalog, ASSET_MODEL, "bed;bed.stl;lamp;lamp.fbx;lamp.ply;");
    struct error err;
    expect_error(PEEK(scene, catalog, "lamp", &err), &err, "all/lamp.glb");
    catalog_destroy(catalog);
}

TEST(models_that_share_a_stem_go_by_more_of_their_paths)
{
    static const char *const files[] = {"all/a/x/chair.glb", "all/b/x/chair.glb", "all/c/chair.glb",
                                        "all/chair.gltf",    "all/d/sky.hdr",     "all/e/sky.hdr",
                                        "all/stool.glb"};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        sandbox_write(files[i], "");
    struct catalog *catalog = open_catalog(PATHS("all", "./all/c"));
    expect_names(catalog, ASSET_MODEL, "a/x/chair.glb;b/x/chair.glb;c/chair.glb;chair.gltf;stool;");
    expect_names(catalog, ASSET_ENVIRONMENT, "d/sky.hdr;e/sky.hdr;studio;outdoor;uniform;none;");
    struct error err;
    char **names = catalog_names(catalog, ASSET_MODEL, &err);
    for (size_t i = 0; i < 4; i++)
        expect_error(PEEK(scene, catalog, names[i], &err), &err, files[i]);
    free(names);
    expect_error(PEEK(scene, catalog, "c/chair", &err), &err, "all/c/chair.glb");
    expect_error(PEEK(scene, catalog, "chair", &err), &err,
                 "as \"a/x/chair.glb\", \"chair.gltf\", \"c/chair.glb\" or \"b/x/chair.glb\"");
    expect_error(PEEK(scene, catalog, "all/stool", &err), &err, "unknown scene");
    catalog_destroy(catalog);
}

static void expect_told(struct catalog *catalog, const char *name, const char *message)
{
    struct error err;
    assert_null(PEEK(scene, catalog, name, &err));
    assert_string_equal(err.message, message);
    assert_int_equal(err.code, ERROR_INTERNAL);
}

TEST(clients_are_told_no_folder)
{
    char deep[320];
    snprintf(deep, sizeof deep, "shop/%0150d/%0150d/deep.glb", 0, 0);
    sandbox_write(deep, "");
    sandbox_write("shop/lamp.gltf", stock_model(2, true).text);
    sandbox_write("shop/corners.bin/a", "");
    sandbox_write("shop/gone.glb", "");
    struct error err;
    struct catalog *catalog =
        catalog_create_with(PATHS("shop"), (struct catalog_options){.serves_clients = true}, &err);
    assert_int_equal(unlink("shop/gone.glb"), 0);
    expect_told(catalog, "gone", "cannot open gone.glb: No such file or directory");
    expect_told(catalog, "lamp", "lamp.gltf: buffers[0].uri: corners.bin is not a regular file");
    expect_told(catalog, "deep", "deep.glb cannot be loaded; the server's log says why");
    catalog_destroy(catalog);
}

TEST(a_broken_file_is_not_opened_again)
{
    sandbox_write("torn.gltf", "{");
    struct catalog *catalog = open_catalog(PATHS("torn.gltf"));
    struct error err;
    expect_error(PEEK(scene, catalog, "torn", &err), &err, "neither GLB nor glTF");
    int watch = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    assert_true(inotify_add_watch(watch, "torn.gltf", IN_OPEN) >= 0);
    expect_error(PEEK(scene, catalog, "torn", &err), &err, "neither GLB nor glTF");
    assert_int_equal(read(watch, &(struct inotify_event){0}, sizeof(struct inotify_event)), -1);
    close(watch);
    catalog_destroy(catalog);
}

TEST(a_bad_path_is_refused_by_name)
{
    sandbox_write("one/chair.glb", "");
    sandbox_write("chair.max", "");
    assert_int_equal(mkfifo("pipe.glb", 0600), 0);
    struct error err;
    expect_error(catalog_create(PATHS("chair.max"), &err), &err, "chair.max is neither a model");
    expect_error(catalog_create(PATHS("pipe.glb"), &err), &err, "pipe.glb is not a regular file");
    expect_error(catalog_create(PATHS("one", "absent.glb"), &err), &err, "cannot open absent.glb");
    assert_int_equal(err.code, ERROR_NOT_FOUND);
}

TEST(a_search_stops_at_its_depth_limit)
{
    char path[2 * SEARCH_DEPTH_LIMIT + 16] = "", *end = path;
    for (int i = 0; i < SEARCH_DEPTH_LIMIT + 2; i++)
        end = stpcpy(end, "d/");
    stpcpy(end, "deep.glb");
    sandbox_write(path, "");
    struct error err;
    expect_error(catalog_create(PATHS("d"), &err), &err, "nested more than 32 deep");
    struct catalog *catalog = open_catalog(PATHS("d/d"));
    expect_names(catalog, ASSET_MODEL, "deep;");
    catalog_destroy(catalog);
}

TEST(a_scene_loads_once_and_a_broken_one_harms_no_other)
{
    sandbox_write("first.gltf", stock_model(2, false).text);
    sandbox_write("second.gltf", "{");
    struct catalog *catalog = open_catalog(PATHS("."));
    struct error err;
    expect_error(PEEK(scene, catalog, "second", &err), &err, "second.gltf");
    const struct scene *first = PEEK(scene, catalog, NULL, &err);
    expect_ok(first, &err);
    assert_true(first->drawn_triangle_count == 1 && first->origin[0] == 1);
    assert_int_equal(unlink("first.gltf"), 0);
    assert_ptr_equal(PEEK(scene, catalog, "first", &err), first);
    sandbox_write("second.gltf", stock_model(2, false).text);
    expect_ok(PEEK(scene, catalog, "second", &err), &err);
    catalog_destroy(catalog);
}

TEST(only_listed_names_load)
{
    sandbox_write("SheenChair.gltf", stock_model(2, false).text);
    sandbox_write("unlisted.gltf", stock_model(2, false).text);
    struct catalog *catalog = open_catalog(PATHS("SheenChair.gltf"));
    struct error err;
    expect_error(PEEK(scene, catalog, "unlisted.gltf", &err), &err,
                 "unknown scene \"unlisted.gltf\"; the nearest is \"SheenChair\"");
    assert_int_equal(err.code, ERROR_NOT_FOUND);
    expect_error(PEEK(scene, catalog, "demo", &err), &err, "unknown scene \"demo\"");
    expect_error(PEEK(environment, catalog, "outdoors", &err), &err,
                 "unknown environment \"outdoors\"; the nearest is \"outdoor\"");
    catalog_destroy(catalog);
}

TEST(images_that_share_a_stem_go_by_more_of_their_paths)
{
    static const char *const files[] = {"shop/oak/color.png", "shop/soak/color.png",
                                        "shop/oak/color.jpg", "shop/Logo v1.2.PNG"};
    for (uint32_t i = 0; i < COUNT_OF(files); i++)
        stock_write_image(files[i], i + 1);
    sandbox_write("shop/torn.webp", "RIFF");
    struct catalog *catalog = open_catalog(PATHS("shop", "./shop/Logo v1.2.PNG"));
    static const char *const names[] = {"oak/color.png", "soak/color", "color.jpg", "Logo v1.2"};
    struct error err;
    for (uint32_t i = 0; i < COUNT_OF(names); i++) {
        const struct image *image = PEEK(image, catalog, names[i], &err);
        expect_ok(image, &err);
        assert_int_equal(image->width, i + 1);
        assert_ptr_equal(PEEK(image, catalog, files[i], &err), image);
    }
    expect_ok(PEEK(image, catalog, "Logo v1.2.PNG", &err), &err);
    expect_error(PEEK(image, catalog, "color.png", &err), &err,
                 "as \"soak/color.png\" or \"oak/color.png\"");
    expect_error(PEEK(image, catalog, "logo", &err), &err, "the nearest is \"Logo v1.2\"");
    expect_error(PEEK(image, catalog, "torn", &err), &err, "shop/torn.webp");
    catalog_destroy(catalog);
}

TEST(only_listed_images_load)
{
    stock_write_image("unlisted.png", 1);
    stock_write_image("shop/listed.png", 1);
    struct error err;
    for (size_t count = 0; count < 2; count++) {
        struct catalog *catalog = open_catalog((const char *[]){"shop"}, count);
        expect_error(PEEK(image, catalog, "unlisted.png", &err), &err, "unknown image");
        expect_error(PEEK(image, catalog, "shop/../unlisted.png", &err), &err, "unknown image");
        assert_int_equal(err.code, ERROR_NOT_FOUND);
        catalog_destroy(catalog);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_no_files_it_offers_what_is_built_in),
        sandboxed_test(files_are_named_by_stem_in_the_order_given),
        sandboxed_test(of_a_model_in_several_formats_gltf_has_the_stem),
        sandboxed_test(models_that_share_a_stem_go_by_more_of_their_paths),
        sandboxed_test(clients_are_told_no_folder),
        sandboxed_test(a_broken_file_is_not_opened_again),
        sandboxed_test(a_bad_path_is_refused_by_name),
        sandboxed_test(a_search_stops_at_its_depth_limit),
        sandboxed_test(a_scene_loads_once_and_a_broken_one_harms_no_other),
        sandboxed_test(only_listed_names_load),
        sandboxed_test(images_that_share_a_stem_go_by_more_of_their_paths),
        sandboxed_test(only_listed_images_load),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
