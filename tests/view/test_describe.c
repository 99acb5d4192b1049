#include "view/quoted.h"

#include "view/fields.h"
#include "view/value.h"

static cJSON *values_of(const cJSON *description, const char *list)
{
    return cJSON_GetObjectItem(cJSON_GetObjectItem(description, list)->child, "values");
}

static void expect_member(const cJSON *object, const char *key, const char *text)
{
    cJSON *wanted = quoted_json("%s", text);
    assert_true(cJSON_Compare(cJSON_GetObjectItem(object, key), wanted, true));
    cJSON_Delete(wanted);
}

TEST(a_materials_values_are_the_entry_that_would_make_it)
{
    const struct field *map = view_field_member(&view_root, "materials");
    struct model_material material = {.values = material_default()};
    float number = 0;
    for (const struct field *field = map->members; field->key; field++) {
        double value = field->min > 0 ? field->min + number : number;
        number += 1 / 64.0f;
        if (field->type != FIELD_TEXTURE && field->type != FIELD_NAME)
            field_store(&material.values, field,
                        &(struct field_value){{value, 0.5, 0.8}, .choice = 1});
    }
    material.values.slot_mask = 1 << SLOT_NORMAL;
    material.values.slots[SLOT_NORMAL] =
        (struct texture_slot){{0, -2}, {3, 0}, {0.5f, 0.25f}, .uv_set = 1};
    struct model model = {.material_count = 1,
                          .materials = &material,
                          .texture_count = 1,
                          .textures = &(struct model_texture){.wrap = {WRAP_MIRROR, WRAP_MIRROR}}};
    cJSON *description = view_describe_model(&model), *values = values_of(description, "materials");
    expect_member(values, "baseColorTexture", "false");
    expect_member(values, "normalTexture",
                  "{'offset': [0.5, 0.25], 'rotation': 90, 'scale': [2, 3], 'texCoord': 1, 'wrap': "
                  "'mirror'}");
    struct material made = material_default();
    field_store_given(&made, map, values);
    made.slot_mask = material.values.slot_mask;
    assert_memory_equal(&made, &material.values, offsetof(struct material, slots));
    cJSON_Delete(description);
}

TEST(a_light_has_the_fields_of_its_type_and_a_mesh_the_materials_of_all_variants)
{
    struct model_lamp lamp = {.values = {LAMP_SPOT, .direction = {0, 0, -1}, .color = {1, 0.8f, 0},
                                         .intensity = 7, .inner_deg = 10, .outer_deg = 20}};
    struct model_primitive primitives[] = {{.material = 2, .variant_materials = (uint32_t[]){0}},
                                           {.material = 2}};
    struct model model = {
        .node_count = 1,
        .nodes =
            &(struct model_node){.parent = NO_INDEX,
                                 .in_scene = true,
                                 .lamp = &lamp,
                                 .world_from_node = {{0, 0, 1, 5}, {0, 1, 0, 6}, {-1, 0, 0, 7}}},
        .lamp_count = 1,
        .lamps = &lamp,
        .mesh_count = 1,
        .meshes = &(struct model_mesh){2, primitives},
        .material_count = 3,
        .materials = (struct model_material[3]){0},
        .variant_count = 1,
        .variants = (char *[]){"v"}};
    cJSON *description = view_describe_model(&model);
    expect_member(
        cJSON_GetObjectItem(description, "lights")->child, "values",
        "{'type': 'spot', 'position': [5, 6, 7], 'target': [4, 6, 7], 'color': [1, 0.8, 0],"
        "'intensity': 7, 'radius': 0, 'innerConeAngle': 10, 'outerConeAngle': 20, 'range': 0}");
    expect_member(description, "meshes", "[{'materials': [2, 0]}]");
    expect_member(cJSON_GetObjectItem(description, "nodes")->child, "mesh", "0");
    cJSON_Delete(description);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_materials_values_are_the_entry_that_would_make_it),
        cmocka_unit_test(
            a_light_has_the_fields_of_its_type_and_a_mesh_the_materials_of_all_variants),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
