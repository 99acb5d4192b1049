// Patches of the fields whose merging is special: lights, textures, and a named camera's lens.
#include "view/quoted.h"

#include <stdio.h>

// Checks the effect, that `right` is needed for any, and the document afterwards.
static void expect_patch(const char *before, const char *patch, enum view_right right,
                         const char *after)
{
    struct view view = quoted_view(before), next;
    struct view_change change;
    struct error err;
    if (right)
        expect_error(quoted_patch(&next, &view, patch, RIGHTS_ALL & ~right, &change, &err), &err,
                     "right");
    expect_ok(quoted_patch(&next, &view, patch, right, &change, &err), &err);
    assert_int_equal(change.effect, right ? VIEW_RESTARTED : VIEW_UNCHANGED);
    view_destroy(&view);
    expect_document(&next, after);
    view_destroy(&next);
}

TEST(a_light_exists_until_it_is_removed)
{
    const char *key = "{'lights':{'key':{}}}";
    expect_patch("{}", key, RIGHT_LIGHTING, key);
    expect_patch(key, key, 0, key);
    expect_patch("{'lights':{'key':{'range':1}}}", "{'lights':{'key':{'range':null}}}",
                 RIGHT_LIGHTING, key);
    expect_patch(key, "{'lights':{'key':null}}", RIGHT_LIGHTING, "{}");
    expect_patch(key, "{'lights':null}", RIGHT_LIGHTING, "{}");
    expect_patch(key, "{'lights':{'fill':null}}", 0, key);
}

#define SLOT(value) "{'materials':{'a':{'normalTexture':" value "}}}"

TEST(a_texture_merges_as_json_does_in_each_of_its_forms)
{
    expect_patch(SLOT("'a'"), SLOT("'b'"), RIGHT_MATERIALS, SLOT("'b'"));
    expect_patch(SLOT("'a'"), SLOT("false"), RIGHT_MATERIALS, SLOT("false"));
    expect_patch(SLOT("'a'"), SLOT("{'scale':2}"), RIGHT_MATERIALS, SLOT("{'scale':2}"));
    expect_patch(SLOT("false"), SLOT("{}"), RIGHT_MATERIALS, "{}");
    expect_patch(SLOT("{'image':'a'}"), SLOT("{'scale':2}"), RIGHT_MATERIALS,
                 SLOT("{'image':'a','scale':2}"));
    expect_patch(SLOT("{'scale':2}"), SLOT("{'scale':[2,2]}"), 0, SLOT("{'scale':[2,2]}"));
    expect_patch(SLOT("{'scale':2}"), SLOT("false"), RIGHT_MATERIALS, SLOT("false"));
    expect_patch(SLOT("{'scale':2}"), "{'materials':null}", RIGHT_MATERIALS, "{}");
}

TEST(a_default_spelt_out_overrides_a_named_camera)
{
    const char *named = "{'camera':{'name':'a'}}", *both = "{'camera':{'name':'a','fov':30}}";
    expect_patch(named, "{'camera':{'fov':30}}", RIGHT_CAMERA, both);
    expect_patch(both, "{'camera':{'fov':30}}", 0, both);
    expect_patch(both, "{'camera':{'fov':null}}", RIGHT_CAMERA, named);
}

// Which of the keys of materials, pose and lamps differ between two views.
static void expect_keys(const char *first, const char *second, const char *wanted)
{
    struct view a = quoted_view(first), b = quoted_view(second);
    char got[32];
    snprintf(got, sizeof got, "%s%s%s",
             view_materials_key(&a) != view_materials_key(&b) ? "materials" : "",
             view_pose_key(&a) != view_pose_key(&b) ? "pose" : "",
             view_lamps_key(&a) != view_lamps_key(&b) ? "lamps" : "");
    assert_string_equal(got, wanted);
    view_destroy(&a);
    view_destroy(&b);
}

TEST(each_key_follows_only_what_it_stands_for)
{
    expect_keys("{}", "{'camera':{'fov':9},'animation':{'time':1}}", "");
    expect_keys("{}", "{'lights':{'a':{}}}", "lamps");
    expect_keys("{}", "{'materials':{'a':{}}}", "materials");
    expect_keys("{'lights':{'b':{}}}", "{'lights':{'a':{}}}", "lamps");
    expect_keys("{'nodes':{'b':{'visible':false}}}", "{'nodes':{'a':{'visible':false}}}", "pose");
    expect_keys("{'stage':'a'}", "{'animation':{'clip':'a'}}", "pose");
    expect_keys("{'animation':{'clip':'a'}}", "{'animation':{'clip':'a','time':1}}", "pose");
    expect_keys("{}", "{'nodes':{'a':{'materials':{'b':{'ior':2}}}}}", "materials");
    expect_keys(SLOT("{'scale':2}"), "{'materials':{'a':{'emissiveTexture':{'scale':2}}}}",
                "materials");
}

// A patch of `count` entries, named from `first` on.
static cJSON *many(const char *map, int first, int count, const char *entry)
{
    cJSON *patch = cJSON_CreateObject(), *entries = cJSON_AddObjectToObject(patch, map);
    for (int i = first; i < first + count; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d", i);
        cJSON_AddItemToObject(entries, name, quoted_json("%s", entry));
    }
    return patch;
}

static void expect_limit(const char *map, int limit, const char *entry)
{
    cJSON *full = many(map, 0, limit, entry), *one_more = many(map, limit, 1, entry);
    struct view view, next;
    struct view_change change;
    struct error err;
    expect_ok(view_create(&view, full, &err), &err);
    expect_error(view_patch(&next, &view, one_more, RIGHTS_ALL, &change, &err), &err, "more than");
    assert_int_equal(err.code, ERROR_LIMIT);
    view_destroy(&view);
    cJSON_Delete(full);
    cJSON_Delete(one_more);
}

TEST(patches_cannot_grow_a_view_without_end)
{
    expect_limit("lights", VIEW_LIGHT_LIMIT, "{}");
    expect_limit("decals", DECAL_LIMIT, "{'size':1}");
    expect_limit("hotspots", VIEW_HOTSPOT_LIMIT, "{'node':'a'}");
    expect_limit("nodes", VIEW_NODE_LIMIT, "{'visible':true}");
    expect_limit("nodes", VIEW_MATERIAL_LIMIT / 2, "{'materials':{'a':{'ior':2},'b':{'ior':2}}}");
}

TEST(a_patch_shares_the_maps_that_it_leaves_alone)
{
    struct view view = quoted_view("{'lights':{'a':{'range':1}}}"), next;
    struct view_change change;
    struct error err;
    expect_ok(quoted_patch(&next, &view, "{'camera':{'fov':9}}", RIGHT_CAMERA, &change, &err),
              &err);
    assert_ptr_equal(cJSON_GetObjectItem(next.document, "lights")->child,
                     cJSON_GetObjectItem(view.document, "lights")->child);
    assert_int_equal(view_lamps_key(&next), view_lamps_key(&view));
    view_destroy(&view);
    expect_document(&next, "{'camera':{'fov':9},'lights':{'a':{'range':1}}}");
    view_destroy(&next);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_light_exists_until_it_is_removed),
        cmocka_unit_test(a_texture_merges_as_json_does_in_each_of_its_forms),
        cmocka_unit_test(a_default_spelt_out_overrides_a_named_camera),
        cmocka_unit_test(each_key_follows_only_what_it_stands_for),
        cmocka_unit_test(patches_cannot_grow_a_view_without_end),
        cmocka_unit_test(a_patch_shares_the_maps_that_it_leaves_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
