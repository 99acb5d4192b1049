// Rooms over files that change.
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "room/records.h"
#include "room/review.h"

static void refresh(void)
{
    catalog_refresh(review.catalog);
    expect_ok(room_refresh(review.seat, &review.err), &review.err);
}

static const cJSON *newest_snapshot_view(void)
{
    const cJSON *snapshots = json_member(json_member(review.room, "state"), "snapshots");
    return json_member(cJSON_GetArrayItem(snapshots, cJSON_GetArraySize(snapshots) - 1), "view");
}

static struct text pinned_scene(void)
{
    struct text name;
    snprintf(name.text, sizeof name.text, "%s", json_text(newest_snapshot_view(), "scene"));
    return name;
}

TEST(a_snapshot_outlasts_the_given_files_until_nothing_holds_it)
{
    sandbox_write("shop/chair.gltf", stock_model(2, true).text);
    stock_write_corners("shop/corners.bin", 1);
    stock_write_image("shop/weave.png", 3);
    review_begin(review_stock(), review.stranger,
                 "{'decals':{'d':{'image':'weave','position':[0,0,0]}}}");
    expect_done("{'type':'snapshot', 'name':'Narrow'}");
    expect_done("{'type':'note', 'text':'Widen it'}");
    struct text scene = pinned_scene();
    struct text image = stock_pin("weave", stock_hash(review.catalog, ASSET_IMAGE, "weave"));
    assert_string_equal(
        json_text(json_member(json_member(newest_snapshot_view(), "decals"), "d"), "image"),
        image.text);

    stock_write_corners("shop/corners.bin", 3);
    stock_write_image("shop/weave.png", 5);
    refresh();
    assert_int_equal(stock_width(review.catalog, "chair"), 6);
    assert_int_equal(stock_width(review.catalog, scene.text), 2);
    unlink("shop/chair.gltf");
    unlink("shop/corners.bin");
    review_restart();
    expect_room("/state/setAside/0/path", "['scene']");
    assert_int_equal(stock_width(review.catalog, scene.text), 2);
    assert_int_equal(
        ((const struct image *)PEEK(image, review.catalog, image.text, &review.err))->width, 3);

    expect_done("{'type':'removeSnapshot', 'snapshot':'2'}");
    assert_int_equal(stock_width(review.catalog, scene.text), 2);
    expect_done("{'type':'removeNote', 'note':'3'}");
    expect_error(PEEK(scene, review.catalog, scene.text, &review.err), &review.err, "chair");

    sandbox_write("shop/chair.gltf", stock_model(4, false).text);
    refresh();
    expect_room("/view/scene", "'chair'");
    expect_room("/state/setAside", "[]");
    review_end();
}

TEST(a_version_is_kept_while_another_room_holds_it)
{
    struct catalog *catalog = review_stock();
    stock_put_model(catalog, "chair", 2);
    review_begin(catalog, review.manager, "{'scene':'chair'}");
    expect_done("{'type':'snapshot', 'name':'One'}");
    room_leave(review.seat);
    cJSON *first = review.made;
    cJSON_DeleteItemFromObject(review.room, "state");
    review.made = review_make(review.manager, "{'scene':'chair'}");
    review_join();
    expect_done("{'type':'snapshot', 'name':'Other'}");
    expect_ok(catalog_remove(catalog, ASSET_MODEL, "chair", &review.err), &review.err);
    struct room_caller caller = {.grant = review.manager};
    expect_ok(rooms_delete(review.rooms, json_text(first, "id"), caller, &review.err), &review.err);
    assert_int_equal(stock_width(catalog, pinned_scene().text), 2);
    expect_ok(rooms_delete(review.rooms, json_text(review.made, "id"), caller, &review.err),
              &review.err);
    expect_error(PEEK(scene, catalog, pinned_scene().text, &review.err), &review.err, "chair");
    expect_error(ask("{'type':'undo'}"), &review.err, "no longer");
    cJSON_Delete(first);
    review_end();
}

TEST(a_snapshot_of_a_built_in_model_outlasts_an_upload_of_its_name)
{
    review_begin(review_stock(), review.manager, "{}");
    expect_done("{'type':'snapshot', 'name':'Radio'}");
    const void *demo = PEEK(scene, review.catalog, "demo", &review.err);
    stock_put_model(review.catalog, "demo", 2);
    assert_ptr_not_equal(PEEK(scene, review.catalog, "demo", &review.err), demo);
    assert_ptr_equal(PEEK(scene, review.catalog, pinned_scene().text, &review.err), demo);
    review_end();
}

static void write_product(const char *red)
{
    char text[512];
    snprintf(text, sizeof text,
             "{'options':{'dye':{'choices':{'plain':{},"
             "  'red':{'view':{'materials':{'cloth':{'baseColor':'%s'}}}}}}}}",
             red);
    shop_write("shop/sofa.json", text);
}

TEST(a_snapshot_comes_back_with_its_options_unless_they_now_mean_something_else)
{
    shop_write_model("shop/sofa.gltf");
    write_product("#ff0000");
    review_begin(review_stock(), review.manager, "{'options':{'dye':'red'}}");
    expect_done("{'type':'snapshot', 'name':'Red'}");
    expect_done("{'view':{'options':{'dye':'plain'}}}");
    expect_done("{'type':'restore', 'snapshot':'2'}");
    expect_room("/view", "{'scene':'sofa', 'options':{'dye':'red'}}");
    write_product("#800000");
    refresh();
    expect_done("{'type':'restore', 'snapshot':'2'}");
    expect_room("/view/materials", "{'cloth':{'baseColor':'#ff0000'}}");
    review_end();
}

static void write_lit_model(const char *lamp)
{
    cJSON *model = cJSON_Parse(stock_model(2, false).text);
    cJSON *light = quoted_json("{'extensions':{'KHR_lights_punctual':{'light':0}}}");
    cJSON *lights =
        quoted_json("{'KHR_lights_punctual':{'lights':[{'type':'point','name':'%s'}]}}", lamp);
    cJSON_AddItemToArray(json_member(model, "nodes"), light);
    cJSON_AddItemToArray(json_member(json_first(json_member(model, "scenes")), "nodes"),
                         cJSON_CreateNumber(1));
    cJSON_AddItemToObject(model, "extensions", lights);
    char *text = cJSON_Print(model);
    sandbox_write("shop/lamp.gltf", text);
    free(text);
    cJSON_Delete(model);
}

TEST(an_edit_of_a_light_that_the_model_has_lost_does_not_become_a_new_light)
{
    write_lit_model("bulb");
    review_begin(review_stock(), review.manager, "{}");
    expect_done("{'view':{'lights':{'bulb':{'intensity':5}, 'key':{}}}}");
    write_lit_model("other");
    for (int i = 0; i < 2; i++) {
        review_restart();
        expect_room("/view/lights", "{'key':{}}");
        expect_room("/state/setAside/0/path", "['lights','bulb']");
    }
    write_lit_model("bulb");
    refresh();
    expect_room("/view/lights", "{'bulb':{'intensity':5}, 'key':{}}");
    review_end();
}

TEST(only_the_parts_that_no_longer_match_are_set_aside)
{
    shop_write_model("shop/sofa.gltf");
    stock_write_image("shop/pile.png", 2);
    sandbox_write("shop/plank.gltf", stock_model(2, false).text);
    const char *whole = "{'scene':'sofa', 'camera':{'name':'lost', 'fov':20}, 'variant':'Smart',"
                        " 'materials':{'cloth':{'roughness':0.5, 'baseColorTexture':'pile'}},"
                        " 'nodes':{'seat':{'visible':false}}, 'display':{'exposure':1},"
                        " 'hotspots':{'tag':{'node':'legs', 'position':[0,0,0]}}}";
    review_begin(review_stock(), review.manager, whole);
    unlink("shop/pile.png");
    sandbox_write("lost", "");
    refresh();
    expect_room("/view/materials", "{'cloth':{'roughness':0.5}}");
    expect_room("/view/camera", "{'fov':20}");
    expect_room("/state/setAside/0/path", "['materials','cloth','baseColorTexture']");
    expect_room("/state/setAside/1/reason", "'no such camera'");

    expect_error(ask("{'view':{'scene':'plank', 'nodes':{'back':{'visible':false}}}}"), &review.err,
                 "back");
    expect_done("{'view':{'scene':'plank'}}");
    expect_room("/view", "{'scene':'plank', 'camera':{'fov':20}, 'display':{'exposure':1}}");
    stock_write_image("shop/pile.png", 2);
    unlink("lost");
    refresh();
    expect_done("{'type':'undo'}");
    expect_room("/view", whole);
    expect_room("/state/setAside", "[]");
    review_end();
}

TEST(a_patch_to_another_scene_is_refused_whatever_it_holds)
{
    shop_write_model("shop/sofa.gltf");
    sandbox_write("shop/plank.gltf", stock_model(2, false).text);
    review_begin(review_stock(), review.manager, "{'scene':'sofa'}");
    static const char *const faults[] = {"'nodes':[{'materials':{'a':1}}]", "'lights':[1, 2]",
                                         "'nodes':{'#0':{'materials':[1, 2]}}"};
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        expect_error(ask("{'view':{'scene':'plank', %s}}", faults[i]), &review.err, "object");

    cJSON *patch = quoted_json("{'view':{'scene':'plank', 'lights':{}}}");
    for (int i = 0; i < VIEW_LIGHT_LIMIT; i++)
        json_append(json_member(json_member(patch, "view"), "lights"), id_print((uint64_t)i).text,
                    cJSON_Parse(i % 2 ? "{}" : "{\"colour\":1}"), &review.err);
    expect_error(review_submit(patch), &review.err, "colour");
    expect_room("/view", "{'scene':'sofa'}");
    review_end();
}

TEST(many_entries_that_a_model_lacks_are_set_aside_with_their_reasons)
{
    char text[4096], *at = stpcpy(text, "{\"asset\":{\"version\":\"2.0\"},\"nodes\":[{}");
    cJSON *patch = quoted_json("{'view':{'nodes':{'#0':{'visible':false}}}}");
    for (int i = 10; i < 50; i++) {
        at += sprintf(at, ",{\"name\":\"%d\"}", i);
        json_append(json_member(json_member(patch, "view"), "nodes"), id_print((uint64_t)i).text,
                    quoted_json("{'visible':false}"), &review.err);
    }
    stpcpy(at, "]}");
    sandbox_write("shop/many.gltf", text);
    shop_write_model("shop/sofa.gltf");
    review_begin(review_stock(), review.manager, "{'scene':'many'}");
    expect_ok(review_submit(patch), &review.err);
    expect_done("{'view':{'scene':'sofa'}}");
    expect_room("/view/nodes", "{'#0':{'visible':false}}");
    expect_room("/state/setAside/39", "{'path':['nodes','49'], 'value':{'visible':false},"
                                      " 'reason':'unknown node \\'49\\''}");
    expect_done("{'view':{'scene':'many'}}");
    expect_room("/state/setAside", "[]");
    expect_room("/view/nodes/49", "{'visible':false}");
    review_end();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandboxed_test(a_snapshot_outlasts_the_given_files_until_nothing_holds_it),
        sandboxed_test(a_version_is_kept_while_another_room_holds_it),
        sandboxed_test(a_snapshot_of_a_built_in_model_outlasts_an_upload_of_its_name),
        sandboxed_test(a_snapshot_comes_back_with_its_options_unless_they_now_mean_something_else),
        sandboxed_test(an_edit_of_a_light_that_the_model_has_lost_does_not_become_a_new_light),
        sandboxed_test(only_the_parts_that_no_longer_match_are_set_aside),
        sandboxed_test(a_patch_to_another_scene_is_refused_whatever_it_holds),
        sandboxed_test(many_entries_that_a_model_lacks_are_set_aside_with_their_reasons),
    };
    return cmocka_run_group_tests(tests, review_setup, NULL);
}
