#include "view/quoted.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/json.h"
#include "view/fields.h"

// What each top-level key should need and do, stated apart from the table under test.
static const struct promise {
    const char *key;
    enum view_right right;
    enum view_effect effect;
} promises[] = {
    {"scene", RIGHT_SCENE, VIEW_RESTARTED},          {"product", RIGHT_SCENE, VIEW_RESTARTED},
    {"stage", RIGHT_SCENE, VIEW_RESTARTED},          {"camera", RIGHT_CAMERA, VIEW_RESTARTED},
    {"environment", RIGHT_LIGHTING, VIEW_RESTARTED}, {"background", RIGHT_LIGHTING, VIEW_RESTARTED},
    {"floor", RIGHT_LIGHTING, VIEW_RESTARTED},       {"lights", RIGHT_LIGHTING, VIEW_RESTARTED},
    {"references", RIGHT_LIGHTING, VIEW_RESTARTED},  {"variant", RIGHT_VARIANT, VIEW_RESTARTED},
    {"options", RIGHT_VARIANT, VIEW_RESTARTED},      {"materials", RIGHT_MATERIALS, VIEW_RESTARTED},
    {"nodes", RIGHT_NODES, VIEW_RESTARTED},          {"decals", RIGHT_MATERIALS, VIEW_RESTARTED},
    {"hotspots", RIGHT_DISPLAY, VIEW_REDISPLAYED},   {"animation", RIGHT_NODES, VIEW_RESTARTED},
    {"render", RIGHT_RENDER, VIEW_RESTARTED},        {"display", RIGHT_DISPLAY, VIEW_REDISPLAYED},
};

// A legal value other than the default.
static cJSON *other_value(const struct field *field)
{
    switch (field->type) {
    case FIELD_BOOLEAN:
    case FIELD_TEXTURE:
        return cJSON_CreateBool(cJSON_IsFalse(&field->fallback));
    case FIELD_REGION:
        return quoted_json("[0, 0.25, 0.5, 0.75]");
    case FIELD_POINT:
    case FIELD_COLOR:
        return quoted_json("[0.25, 0.5, 0.75]");
    case FIELD_NAME:
        return cJSON_CreateString("other");
    case FIELD_NAMES:
        return quoted_json("{'group':'other'}");
    case FIELD_CHOICE:
    case FIELD_BACKGROUND:
        return cJSON_CreateString(field->choices[1]);
    default:
        return cJSON_CreateNumber(field->fallback.valuedouble == field->max ? field->min
                                                                            : field->max);
    }
}

static void check_promise(const cJSON *patch, const struct promise *promise)
{
    struct view before = quoted_view("{}"), after, again;
    struct view_change change;
    struct error err;
    expect_error(view_patch(&after, &before, patch, RIGHTS_ALL & ~promise->right, &change, &err),
                 &err, view_right_name(promise->right));
    assert_int_equal(err.code, ERROR_FORBIDDEN);
    expect_ok(view_patch(&after, &before, patch, promise->right, &change, &err), &err);
    assert_int_equal(change.effect, promise->effect);
    assert_int_equal(view_seed(&before) != view_seed(&after), promise->effect == VIEW_RESTARTED);
    assert_int_equal(view_materials_key(&before) != view_materials_key(&after),
                     promise->right == RIGHT_MATERIALS || strcmp(promise->key, "variant") == 0);
    expect_ok(view_patch(&again, &after, patch, 0, &change, &err), &err);
    assert_int_equal(change.effect, VIEW_UNCHANGED);
    view_destroy(&before);
    view_destroy(&after);
    view_destroy(&again);
}

// Tries each field without members at or under `field`, which belongs in `object` within `patch`.
static void check_fields(cJSON *patch, cJSON *object, const struct field *field,
                         const struct promise *promise)
{
    const struct promise of_materials = {"materials", RIGHT_MATERIALS, VIEW_RESTARTED};
    if (strcmp(field->key, of_materials.key) == 0) // a node's too
        promise = &of_materials;
    const struct promise of_channel = {"channel", RIGHT_RENDER, VIEW_RESTARTED};
    if (strcmp(field->key, of_channel.key) == 0)
        promise = &of_channel;
    assert_non_null(field->control.title);
    assert_true(field->control.in_radii || field->control.min == field->control.max
                || (field->control.min >= field->min && field->control.max <= field->max));
    if (field->members) {
        cJSON *inner = cJSON_AddObjectToObject(object, field->key);
        if (field->type == FIELD_MAP)
            inner = cJSON_AddObjectToObject(inner, "name");
        for (const struct field *member = field->members; member->key; member++)
            check_fields(patch, inner, member, promise);
        cJSON_DeleteItemFromObjectCaseSensitive(object, field->key);
    }
    if (!field->members || field->type == FIELD_TEXTURE) {
        cJSON_AddItemToObject(object, field->key, other_value(field));
        check_promise(patch, promise);
    }
    cJSON_DeleteItemFromObjectCaseSensitive(object, field->key);
}

TEST(each_field_needs_its_right_and_has_its_effect)
{
    cJSON *patch = cJSON_CreateObject();
    for (size_t i = 0; i < COUNT_OF(promises); i++) {
        assert_string_equal(view_root.members[i].key, promises[i].key);
        check_fields(patch, patch, &view_root.members[i], &promises[i]);
    }
    assert_null(view_root.members[COUNT_OF(promises)].key);
    cJSON_Delete(patch);
}

TEST(an_empty_view_has_the_defaults)
{
    struct view view;
    struct error err;
    expect_ok(view_create(&view, NULL, &err), &err);
    expect_document(&view, "{}");
    assert_true(!view.scene && !view.variant && view.camera.fov_deg == 30);
    assert_true(isnan(view.camera.position[0]) && isnan(view.camera.target[0]));
    assert_string_equal(view.environment.map, "studio");
    assert_true(view.environment.rotation_deg == 0 && view.environment.intensity == 1);
    assert_true(view.background.mode == BACKGROUND_COLOR && view.background.color[1] == 1);
    assert_true(view.floor.mode == FLOOR_SHADOW && isnan(view.floor.color[0]));
    assert_true(isnan(view.floor.height) && isnan(view.floor.size));
    assert_true(view.render.integrator == INTEGRATOR_AUTO && view.render.bounces == 32);
    assert_true(view.render.clamp == 0 && view.display.exposure_stops == 0);
    assert_int_equal(view.display.tone_map, TONE_MAP_NEUTRAL);
    view_destroy(&view);
}

TEST(each_value_reaches_its_member)
{
    struct view view =
        quoted_view("{'scene':'s', 'variant':'v', 'background':'transparent',"
                    " 'camera':{'position':[1,2,100000000.5], 'target':[4,5,6], 'fov':7},"
                    " 'environment':{'map':'m', 'rotation':-8, 'intensity':9},"
                    " 'floor':{'mode':'solid', 'color':'#ff8000', 'height':-10, 'size':11},"
                    " 'render':{'integrator':'path', 'bounces':0, 'clamp':13},"
                    " 'display':{'exposure':-14, 'toneMap':'agx'}}");
    assert_true(*view.scene == 's' && *view.variant == 'v' && *view.environment.map == 'm');
    assert_true(view.background.mode == BACKGROUND_TRANSPARENT && view.background.color[2] == 1);
    assert_true(view.camera.position[2] == 100000000.5 && view.camera.target[0] == 4);
    assert_true(view.camera.fov_deg == 7);
    assert_true(view.environment.rotation_deg == -8 && view.environment.intensity == 9);
    assert_true(view.floor.mode == FLOOR_SOLID && view.floor.height == -10);
    assert_true(view.floor.size == 11 && view.floor.color[0] == 1 && view.floor.color[2] == 0);
    expect_near(view.floor.color[1], 0.2158605, 1e-6); // sRGB 128
    assert_true(view.render.integrator == INTEGRATOR_PATH && view.render.bounces == 0);
    assert_true(view.render.clamp == 13 && view.display.exposure_stops == -14);
    assert_int_equal(view.display.tone_map, TONE_MAP_AGX);
    view_destroy(&view);
}

static uint32_t seed_of(const char *text)
{
    struct view view = quoted_view(text);
    uint32_t seed = view_seed(&view);
    view_destroy(&view);
    return seed;
}

TEST(the_seed_follows_values_and_not_their_spelling)
{
    assert_int_equal(seed_of("{'camera':{'fov':20,'target':[0,0,0]},'background':'#ff0000'}"),
                     seed_of("{'background':[1,0,0],'camera':{'target':[-0,0.0,0],'fov':2e1}}"));
    assert_int_equal(seed_of("{}"), seed_of("{'floor':{'mode':'shadow'},'variant':null}"));
    assert_int_equal(seed_of("{'materials':{'a':{'ior':2},'b':{'ior':3}}}"),
                     seed_of("{'materials':{'b':{'ior':3},'a':{'ior':2}}}"));
    assert_int_not_equal(seed_of("{'materials':{'a':{'ior':2},'b':{'ior':3}}}"),
                         seed_of("{'materials':{'a':{'ior':3},'b':{'ior':2}}}"));
}

TEST(the_benchmark_views_are_taken_as_they_are)
{
    static const char *const names[] = {"car", "chair", "glass", "room"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char relative[64];
        snprintf(relative, sizeof relative, "bench/views/%s.json", names[i]);
        struct path path = data_path(relative);
        struct bytes file;
        struct error err;
        expect_ok(file_read(&file, path.text, 1 << 16, &err), &err);
        cJSON *document = json_parse((char *)file.data, file.size, &err);
        struct view view = {0};
        expect_ok(document && view_create(&view, document, &err), &err);
        assert_true(cJSON_Compare(view.document, document, true));
        assert_int_equal(view.background.mode, BACKGROUND_ENVIRONMENT);
        view_destroy(&view);
        cJSON_Delete(document);
        free(file.data);
    }
}

TEST(a_region_must_have_an_area_within_the_picture)
{
    static const char *const cases[][2] = {
        {"[0.5, 0, 0.5, 1]", "render.region: is empty"},
        {"[0, 0.9, 1, 0.1]", "top less than bottom"},
        {"[0, 0, 640, 480]", "item 2: 640 is outside the range 0 to 1"},
        {"[0, 0, 1]", "must be [left, top, right, bottom]"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cJSON *document = quoted_json("{'render': {'region': %s}}", cases[i][0]);
        struct error err;
        expect_error(view_create(&(struct view){0}, document, &err), &err, cases[i][1]);
        cJSON_Delete(document);
    }
    struct view a = quoted_view("{'render': {'region': [0, 0, 1, 0.5]}}");
    struct view b = quoted_view("{'render': {'region': [0, 0, 1, 0.6]}}");
    assert_int_not_equal(view_setting_key(&a), view_setting_key(&b));
    view_destroy(&a);
    view_destroy(&b);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_field_needs_its_right_and_has_its_effect),
        cmocka_unit_test(an_empty_view_has_the_defaults),
        cmocka_unit_test(each_value_reaches_its_member),
        cmocka_unit_test(the_seed_follows_values_and_not_their_spelling),
        cmocka_unit_test(a_region_must_have_an_area_within_the_picture),
        cmocka_unit_test(the_benchmark_views_are_taken_as_they_are),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
