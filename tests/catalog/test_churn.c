// Readers beside writers, uploads and eviction.
#include <stdio.h>

#include "catalog/document.h"
#include "catalog/stock.h"

struct churn {
    struct catalog *catalog;
    atomic_bool is_over;
    atomic_uint failures;
};

static void *keep_reading(void *context)
{
    struct churn *churn = context;
    for (unsigned i = 0; !churn->is_over; i++) {
        struct error err;
        const char *name = i % 2 ? "given" : "sent";
        const struct document *product;
        const struct scene *scene =
            catalog_scene(churn->catalog, name, (struct stage_listener){0}, &err);
        churn->failures +=
            !catalog_product(churn->catalog, name, &product, &err) || !scene || (i % 2 && !product);
        cache_release(scene);
        cache_release(product);
        free(catalog_names(churn->catalog, ASSET_MODEL, &err));
        if (i % 7 == 0)
            cache_budget_evict(catalog_budget(churn->catalog), churn->catalog, SIZE_MAX);
    }
    return NULL;
}

TEST(no_request_fails_while_assets_change_and_the_last_version_wins)
{
    sandbox_write("shop/given.gltf", stock_model(2, false).text);
    sandbox_write("shop/given.json", "{}");
    struct churn churn = {.catalog = stock_open((struct catalog_options){.cache_limit_mib = 16,
                                                                         .serves_clients = true})};
    stock_put_model(churn.catalog, "sent", 2);
    pthread_t readers[3];
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        assert_int_equal(pthread_create(&readers[i], NULL, keep_reading, &churn), 0);
    for (int width = 3; width < 30; width++) {
        sandbox_write("shop/given.gltf", stock_model(width, false).text);
        sandbox_write("shop/given.json", width % 2 ? "{\"title\": \"Odd\"}" : "{}");
        stock_write_image(width % 2 ? "shop/odd.png" : "shop/even.png", 1);
        remove(width % 2 ? "shop/even.png" : "shop/odd.png");
        stock_put_model(churn.catalog, "sent", width);
        catalog_refresh(churn.catalog);
        churn.failures += stock_width(churn.catalog, "given") != width
                          || stock_width(churn.catalog, "sent") != width;
    }
    churn.is_over = true;
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        pthread_join(readers[i], NULL);
    assert_int_equal(churn.failures, 0);
    catalog_destroy(churn.catalog);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandboxed_test(no_request_fails_while_assets_change_and_the_last_version_wins),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
