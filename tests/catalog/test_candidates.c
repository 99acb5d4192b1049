// New versions of a model, a library and a product file, checked against each other.
#include "catalog/shop.h"

#include <stdio.h>
#include <string.h>

static struct text model_with(const char *material)
{
    struct text model = stock_model(2, false);
    snprintf(strrchr(model.text, '}'), 64, ",\"materials\":[{\"name\":\"%s\"}]}", material);
    return model;
}

static void write_product(const char *material, const char *fabric)
{
    char text[256];
    snprintf(text, sizeof text, "{'options':{'a':{'materials':'%s','choices':['fabrics/%s']}}}",
             material, fabric);
    shop_write("shop/sofa.json", text);
}

static struct visitor arrive(struct catalog_options options)
{
    sandbox_write("shop/sofa.gltf", model_with("cloth").text);
    shop_write("shop/fabrics.library.json", "{'materials':{'navy':{}}}");
    write_product("cloth", "navy");
    struct visitor visitor = {.catalog = stock_open(options)};
    expect_patch(&visitor, "{}");
    return visitor;
}

static void expect_in_service(struct visitor *visitor, const char *material, const char *fabric)
{
    catalog_refresh(visitor->catalog);
    expect_patch(visitor, NULL);
    const struct scene *scene = PEEK(scene, visitor->catalog, "sofa", &visitor->err);
    expect_ok(scene, &visitor->err);
    assert_string_equal(scene->model.materials[0].name, material);
    assert_non_null(cJSON_GetObjectItem(
        cJSON_GetObjectItem(visitor->offer.shown.document, "materials"), material));
    assert_string_equal(cJSON_GetObjectItem(offer_options(&visitor->offer), "a")->valuestring,
                        fabric);
}

TEST(a_name_changes_once_both_of_its_files_have_it_in_either_order)
{
    struct visitor visitor = arrive((struct catalog_options){0});
    sandbox_write("shop/sofa.gltf", model_with("cover").text);
    expect_in_service(&visitor, "cloth", "navy");
    write_product("cover", "navy");
    expect_in_service(&visitor, "cover", "navy");

    write_product("hide", "navy");
    expect_in_service(&visitor, "cover", "navy");
    sandbox_write("shop/sofa.gltf", model_with("hide").text);
    expect_in_service(&visitor, "hide", "navy");

    shop_write("shop/fabrics.library.json", "{'materials':{'ink':{}}}");
    expect_in_service(&visitor, "hide", "navy");
    write_product("hide", "ink");
    expect_in_service(&visitor, "hide", "ink");
    visitor_leave(&visitor);
}

TEST(no_file_comes_in_on_the_strength_of_one_that_stays_out)
{
    struct visitor visitor = arrive((struct catalog_options){0});
    sandbox_write("shop/sofa.gltf", model_with("cover").text);
    write_product("cover", "ink");
    expect_in_service(&visitor, "cloth", "navy");
    shop_write("shop/fabrics.library.json", "{'materials':{'ink':{}}}");
    expect_in_service(&visitor, "cover", "ink");
    visitor_leave(&visitor);
}

TEST(an_evicted_model_comes_back_rather_than_break_its_product)
{
    struct visitor visitor =
        arrive((struct catalog_options){.cache_limit_mib = 16, .serves_clients = true});
    stock_evict_all(visitor.catalog);
    sandbox_write("shop/sofa.gltf", model_with("cover").text);
    expect_in_service(&visitor, "cloth", "navy");
    visitor_leave(&visitor);
}

static bool put_model(struct visitor *visitor, const char *name, const char *material)
{
    return upload_commit(stock_send(visitor->catalog, stock_bytes(model_with(material).text)),
                         ASSET_MODEL, name, &(struct uploaded){0}, &visitor->err);
}

TEST(an_upload_that_would_break_its_product_is_refused_by_the_key)
{
    struct visitor visitor = arrive((struct catalog_options){0});
    expect_error(put_model(&visitor, "sofa", "cover"), &visitor.err,
                 "it would break the product \"sofa\": options.a.materials: unknown material");
    assert_int_equal(visitor.err.code, ERROR_INVALID);
    expect_in_service(&visitor, "cloth", "navy");
    write_product("#0", "navy");
    catalog_refresh(visitor.catalog);
    expect_ok(put_model(&visitor, "sofa", "cover"), &visitor.err);
    visitor_leave(&visitor);

    remove("shop/sofa.gltf");
    visitor.catalog = stock_open((struct catalog_options){0});
    expect_ok(put_model(&visitor, "demo", "cover"), &visitor.err);
    visitor_leave(&visitor);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandboxed_test(a_name_changes_once_both_of_its_files_have_it_in_either_order),
        sandboxed_test(no_file_comes_in_on_the_strength_of_one_that_stays_out),
        sandboxed_test(an_evicted_model_comes_back_rather_than_break_its_product),
        sandboxed_test(an_upload_that_would_break_its_product_is_refused_by_the_key),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
