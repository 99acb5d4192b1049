// Given files that come, change, break and go.
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "catalog/document.h"
#include "catalog/stock.h"

static struct text heard;

static struct catalog *open_shop(struct catalog_options options)
{
    struct catalog *catalog = stock_open(options);
    heard = (struct text){0};
    catalog_listen(catalog, stock_hear, &heard);
    return catalog;
}

static void expect_news(struct catalog *catalog, const char *wanted)
{
    catalog_refresh(catalog);
    assert_string_equal(heard.text, wanted);
    heard = (struct text){0};
}

TEST(a_changed_model_replaces_the_old_which_lasts_while_it_is_used)
{
    sandbox_write("shop/chair.gltf", stock_model(2, true).text);
    stock_write_corners("shop/corners.bin", 1);
    struct catalog *catalog = open_shop((struct catalog_options){0});
    struct error err;
    const struct scene *old = catalog_scene(catalog, "chair", (struct stage_listener){0}, &err);
    uint64_t generation = catalog_generation(catalog);
    expect_news(catalog, "");

    sandbox_write("shop/chair.gltf", stock_model(4, true).text);
    expect_news(catalog, "model chair;");
    assert_int_equal(stock_width(catalog, "chair"), 4);
    stock_write_corners("shop/corners.bin", 3);
    expect_news(catalog, "model chair;");
    assert_int_equal(stock_width(catalog, "chair"), 12);

    assert_int_equal(catalog_generation(catalog), generation + 2);
    assert_int_not_equal(catalog_identity(PEEK(scene, catalog, "chair", &err)),
                         catalog_identity(old));
    expect_near(old->origin[0], 1, 1e-6);
    cache_release(old);
    catalog_destroy(catalog);
}

TEST(files_that_come_and_go_are_listed_and_the_rest_stay_loaded)
{
    struct catalog *catalog = open_shop((struct catalog_options){0});
    sandbox_write("shop/sofa.gltf", stock_model(2, false).text);
    expect_news(catalog, "model sofa;model demo;model (first);");
    stock_width(catalog, NULL);
    sandbox_write("shop/new/table.gltf", stock_model(4, false).text);
    stock_write_image("shop/oak.png", 1);
    expect_news(catalog, "model table;image oak;model (first);");
    expect_names(catalog, ASSET_MODEL, "table;sofa;");
    assert_int_equal(stock_width(catalog, "sofa"), 2);
    assert_int_equal(catalog_memory(catalog).loads, 1);

    assert_int_equal(unlink("shop/sofa.gltf"), 0);
    expect_news(catalog, "model sofa;");
    struct error err;
    expect_error(PEEK(scene, catalog, "sofa", &err), &err, "unknown scene");
    assert_int_equal(rename("shop", "moved"), 0);
    expect_news(catalog, "model demo;model table;image oak;model (first);");
    catalog_destroy(catalog);
}

TEST(nothing_is_read_for_a_model_that_nobody_asked_for_or_that_is_only_copied_again)
{
    sandbox_write("shop/a.gltf", stock_model(2, false).text);
    sandbox_write("shop/b.gltf", stock_model(2, false).text);
    struct catalog *catalog = open_shop((struct catalog_options){0});
    stock_width(catalog, "a");
    sandbox_write("shop/a.gltf", stock_model(2, false).text);
    sandbox_write("shop/b.gltf", stock_model(4, false).text);
    expect_news(catalog, "");
    stock_width(catalog, "a");
    assert_int_equal(catalog_memory(catalog).loads, 1);
    catalog_destroy(catalog);
}

TEST(an_evicted_model_keeps_its_hash_until_it_changes)
{
    sandbox_write("shop/a.gltf", stock_model(2, false).text);
    struct catalog *catalog = open_shop((struct catalog_options){0});
    struct hash first = stock_hash(catalog, ASSET_MODEL, "a");
    stock_evict_all(catalog);
    assert_string_equal(stock_hash(catalog, ASSET_MODEL, "a").text, first.text);
    sandbox_write("shop/a.gltf", stock_model(4, false).text);
    expect_news(catalog, "model a;");
    assert_int_equal(catalog_memory(catalog).loads, 1);
    assert_string_not_equal(stock_hash(catalog, ASSET_MODEL, "a").text, first.text);
    expect_news(catalog, "");

    // A load that comes before the look tells of the change itself.
    stock_evict_all(catalog);
    sandbox_write("shop/a.gltf", stock_model(6, false).text);
    assert_int_equal(stock_width(catalog, "a"), 6);
    expect_news(catalog, "model a;");
    catalog_destroy(catalog);
}

TEST(a_broken_version_leaves_the_old_in_service_and_out_of_reach_of_eviction)
{
    sandbox_write("shop/a.gltf", stock_model(2, false).text);
    struct catalog *catalog = open_shop((struct catalog_options){0});
    stock_width(catalog, "a");
    for (int width = 2; width <= 4; width += 2) {
        sandbox_write("shop/a.gltf", "{");
        expect_news(catalog, "");
        cache_budget_evict(catalog_budget(catalog), catalog, SIZE_MAX);
        assert_int_equal(stock_width(catalog, "a"), 2);
        sandbox_write("shop/a.gltf", stock_model(width, false).text);
        expect_news(catalog, width == 2 ? "" : "model a;");
        assert_int_equal(stock_width(catalog, "a"), width);
    }
    stock_evict_all(catalog);
    catalog_destroy(catalog);
}

TEST(a_model_that_waits_for_its_side_file_comes_in_with_it)
{
    sandbox_write("shop/a.gltf", stock_model(2, false).text);
    sandbox_write("shop/b.gltf", stock_model(6, true).text);
    struct catalog *catalog = open_shop((struct catalog_options){0});
    struct error err;
    stock_width(catalog, "a");
    sandbox_write("shop/a.gltf", stock_model(4, true).text);
    expect_error(PEEK(scene, catalog, "b", &err), &err, "corners.bin");
    expect_news(catalog, "");
    stock_write_corners("shop/corners.bin", 1);
    expect_news(catalog, "model a;model b;");
    assert_true(stock_width(catalog, "a") == 4 && stock_width(catalog, "b") == 6);
    catalog_destroy(catalog);
}

static void write_sky(float radiance)
{
    float texels[8][4];
    for (size_t i = 0; i < 8; i++)
        memcpy(texels[i], (float[]){radiance, radiance, radiance, 1}, sizeof texels[i]);
    struct error err;
    expect_ok(image_write(&(struct image){4, 2, IMAGE_RGBA32F, texels}, "shop/sky.exr", &err),
              &err);
}

static void expect_all_to_be(struct catalog *catalog, int size)
{
    struct error err;
    assert_int_equal(stock_width(catalog, "a"), size);
    const struct image *image = PEEK(image, catalog, "oak", &err);
    expect_ok(image, &err);
    assert_int_equal(image->width, size);
    const struct environment *sky = PEEK(environment, catalog, "sky", &err);
    expect_ok(sky, &err);
    expect_near(sky->mean_luminance, size, 0.01);
}

static void write_all(int size)
{
    sandbox_write("shop/a.gltf", stock_model(size, false).text);
    stock_write_image("shop/oak.png", (uint32_t)size);
    write_sky((float)size);
}

TEST(what_breaks_after_its_eviction_comes_back_from_the_disk_cache)
{
    write_all(2);
    struct catalog *catalog =
        stock_open((struct catalog_options){.cache_limit_mib = 16, .serves_clients = true});
    expect_all_to_be(catalog, 2);
    struct hash hash = stock_hash(catalog, ASSET_IMAGE, "oak");
    stock_evict_all(catalog);
    sandbox_write("shop/a.gltf", "{");
    sandbox_write("shop/oak.png", "\x89PNG");
    sandbox_write("shop/sky.exr", "");
    for (int round = 0; round < 2; round++) {
        catalog_refresh(catalog);
        expect_all_to_be(catalog, 2);
        assert_string_equal(stock_hash(catalog, ASSET_IMAGE, "oak").text, hash.text);
        stock_evict_all(catalog);
    }
    expect_all_to_be(catalog, 2);
    write_all(4);
    catalog_refresh(catalog);
    expect_all_to_be(catalog, 4);
    catalog_destroy(catalog);
}

TEST(a_server_notices_a_change_by_itself)
{
    write_all(2);
    struct catalog *catalog = stock_open((struct catalog_options){.serves_clients = true});
    expect_all_to_be(catalog, 2);
    write_all(4);
    for (int ms = 0; catalog_generation(catalog) < 3 && ms < 20000; ms += 10)
        usleep(10000);
    expect_all_to_be(catalog, 4);
    catalog_destroy(catalog);
}

TEST(a_release_that_is_switched_by_a_link_is_followed)
{
    sandbox_write("one/a.gltf", stock_model(2, true).text);
    stock_write_corners("one/corners.bin", 1);
    stock_write_corners("two/corners.bin", 2);
    assert_true(link("one/a.gltf", "two/a.gltf") == 0 && symlink("one", "shop") == 0);
    struct catalog *catalog = open_shop((struct catalog_options){0});
    assert_int_equal(stock_width(catalog, "a"), 2);
    assert_true(symlink("two", "next") == 0 && rename("next", "shop") == 0);
    expect_news(catalog, "model a;");
    assert_int_equal(stock_width(catalog, "a"), 4);
    catalog_destroy(catalog);
}

TEST(a_hash_is_of_the_contents_alone_and_pins_them)
{
    sandbox_write("shop/a.gltf", stock_model(2, true).text);
    sandbox_write("shop/copy/b.gltf", stock_model(2, true).text);
    sandbox_write("shop/other/c.gltf", stock_model(2, true).text);
    stock_write_corners("shop/corners.bin", 1);
    stock_write_corners("shop/copy/corners.bin", 1);
    stock_write_corners("shop/other/corners.bin", 2);
    sandbox_write("shop/lone@2x.obj", "v 0 0 0\nv 2 0 0\nv 0 2 0\nf 1 2 3\n");
    struct catalog *catalog = open_shop((struct catalog_options){0});
    struct hash hash = stock_hash(catalog, ASSET_MODEL, "a");
    assert_string_equal(stock_hash(catalog, ASSET_MODEL, "b").text, hash.text);
    assert_string_not_equal(stock_hash(catalog, ASSET_MODEL, "c").text, hash.text);
    // From b2sum -l 128.
    assert_string_equal(stock_hash(catalog, ASSET_MODEL, "lone@2x").text,
                        "ee8e3360e0e53270de30e5e839d919f6");

    struct text pinned = stock_pin("a", hash);
    assert_int_equal(stock_width(catalog, pinned.text), 2);
    assert_true(catalog_is_pinned(catalog, ASSET_MODEL, pinned.text)
                && catalog_is_pinned(catalog, ASSET_ENVIRONMENT, "studio"));
    assert_false(catalog_is_pinned(catalog, ASSET_MODEL, "lone@2x")
                 || catalog_is_pinned(catalog, ASSET_MODEL, NULL));
    stock_write_corners("shop/corners.bin", 2);
    catalog_refresh(catalog);
    struct error err;
    expect_error(PEEK(scene, catalog, pinned.text, &err), &err, "has no version");
    assert_int_equal(err.code, ERROR_NOT_FOUND);
    catalog_destroy(catalog);
}

// 0 for none.
static uint64_t product_of(struct catalog *catalog, const char *scene)
{
    const struct document *product;
    struct error err;
    expect_ok(catalog_product(catalog, scene, &product, &err), &err);
    uint64_t identity = product ? catalog_identity(product) : 0;
    cache_release(product);
    return identity;
}

TEST(a_product_file_holds_under_every_name_of_its_scene_and_while_it_is_broken)
{
    sandbox_write("shop/x/chair.gltf", stock_model(2, false).text);
    sandbox_write("shop/y/chair.gltf", stock_model(2, false).text);
    sandbox_write("shop/x/chair.json", "{\"editable\": [\"camera\"]");
    struct catalog *catalog = open_shop((struct catalog_options){0});
    struct error err;
    expect_error(catalog_product(catalog, NULL, &(const struct document *){0}, &err), &err,
                 "x/chair.json");
    sandbox_write("shop/x/chair.json", "{\"editable\": [\"camera\"]}");
    expect_news(catalog, "product x/chair.gltf;");
    uint64_t first = product_of(catalog, NULL);
    assert_true(first && !product_of(catalog, "y/chair") && catalog_memory(catalog).loads == 0);
    struct text pinned = stock_pin("shop/x/chair", stock_hash(catalog, ASSET_MODEL, "x/chair"));
    assert_int_equal(product_of(catalog, pinned.text), first);

    stock_evict_all(catalog);
    sandbox_write("shop/x/chair.json", "{\"editabel\": []}");
    expect_news(catalog, "");
    assert_int_equal(product_of(catalog, "x/chair"), first);
    assert_int_equal(unlink("shop/x/chair.json"), 0);
    expect_news(catalog, "product x/chair.gltf;");
    assert_int_equal(product_of(catalog, "x/chair"), 0);
    catalog_destroy(catalog);
}

TEST(a_server_has_the_product_file_that_it_started_with_though_nobody_asked)
{
    sandbox_write("shop/chair.gltf", stock_model(2, false).text);
    sandbox_write("shop/chair.json", "{}");
    struct catalog *catalog = stock_open((struct catalog_options){.serves_clients = true});
    catalog_refresh(catalog);
    sandbox_write("shop/chair.json", "{");
    catalog_refresh(catalog);
    assert_true(product_of(catalog, "chair") && catalog_memory(catalog).loads == 0);
    catalog_destroy(catalog);
}

TEST(a_library_that_is_refused_comes_in_once_its_image_does)
{
    sandbox_write("shop/cloth.library.json", "{}");
    struct catalog *catalog = open_shop((struct catalog_options){0});
    expect_names(catalog, ASSET_LIBRARY, "cloth;");
    struct hash first = stock_hash(catalog, ASSET_LIBRARY, "cloth");
    sandbox_write(
        "shop/cloth.library.json",
        "{\"materials\": {\"linen\": {\"baseColorTexture\": {\"image\": \"linen.png\"}}}}");
    expect_news(catalog, "");
    assert_string_equal(stock_hash(catalog, ASSET_LIBRARY, "cloth").text, first.text);
    stock_write_image("shop/linen.png", 1);
    expect_news(catalog, "image linen;library cloth;");
    assert_string_not_equal(stock_hash(catalog, ASSET_LIBRARY, "cloth").text, first.text);
    catalog_destroy(catalog);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandboxed_test(a_changed_model_replaces_the_old_which_lasts_while_it_is_used),
        sandboxed_test(files_that_come_and_go_are_listed_and_the_rest_stay_loaded),
        sandboxed_test(
            nothing_is_read_for_a_model_that_nobody_asked_for_or_that_is_only_copied_again),
        sandboxed_test(an_evicted_model_keeps_its_hash_until_it_changes),
        sandboxed_test(a_broken_version_leaves_the_old_in_service_and_out_of_reach_of_eviction),
        sandboxed_test(a_model_that_waits_for_its_side_file_comes_in_with_it),
        sandboxed_test(what_breaks_after_its_eviction_comes_back_from_the_disk_cache),
        sandboxed_test(a_server_notices_a_change_by_itself),
        sandboxed_test(a_release_that_is_switched_by_a_link_is_followed),
        sandboxed_test(a_hash_is_of_the_contents_alone_and_pins_them),
        sandboxed_test(a_product_file_holds_under_every_name_of_its_scene_and_while_it_is_broken),
        sandboxed_test(a_server_has_the_product_file_that_it_started_with_though_nobody_asked),
        sandboxed_test(a_library_that_is_refused_comes_in_once_its_image_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
