#include "view/quoted.h"

#include <string.h>

#include "view/fields.h"

enum { MATERIAL_COUNT = 5, ALL_SLOTS = (1 << SLOT_COUNT) - 1 };

// Against two parts: one of material 0, which variants change, and one of material 3.
static bool resolve(struct view_materials *resolved, const char *text, struct error *err)
{
    struct model_material materials[MATERIAL_COUNT] = {
        {.name = "wood"}, {.name = "fabric"}, {.name = "fabric"}, {.name = NULL}, {.name = "#0"}};
    for (size_t i = 0; i < MATERIAL_COUNT; i++) {
        materials[i].values = material_default();
        materials[i].values.slot_mask = ALL_SLOTS;
    }
    struct model_primitive primitives[] = {{.variant_materials = (uint32_t[]){1, 2}},
                                           {.material = 3}};
    const struct scene scene = {
        .model = {.material_count = MATERIAL_COUNT,
                  .materials = materials,
                  .variant_count = 2,
                  .variants = (char *[]){"Mango Velvet", "Peacock Velvet"}},
        .part_count = 2,
        .parts = (struct scene_part[]){{.primitive = primitives}, {.primitive = primitives + 1}}};
    struct view view = quoted_view(text);
    bool ok = view_materials_resolve(resolved, &view, &scene, err);
    view_destroy(&view);
    return ok;
}

static struct material material_under(const char *text, uint32_t index)
{
    struct view_materials resolved;
    struct error err;
    expect_ok(resolve(&resolved, text, &err), &err);
    assert_int_equal(resolved.count, MATERIAL_COUNT);
    struct material values = resolved.materials[index];
    view_materials_destroy(&resolved);
    return values;
}

TEST(a_variant_changes_only_the_parts_that_it_maps)
{
    static const char *const views[] = {"{}", "{'variant':'Mango Velvet'}",
                                        "{'variant':'Peacock Velvet'}"};
    for (uint32_t i = 0; i < COUNT_OF(views); i++) {
        struct view_materials resolved;
        struct error err;
        expect_ok(resolve(&resolved, views[i], &err), &err);
        assert_int_equal(resolved.part_materials[0], i);
        assert_int_equal(resolved.part_materials[1], 3);
        view_materials_destroy(&resolved);
    }
}

TEST(a_name_reaches_all_that_bear_it_and_an_index_wins)
{
    const char *view = "{'materials':{'fabric':{'ior':2,'roughness':0.5},'#2':{'ior':3},"
                       " '#3':{'ior':4},'#0':{'metallic':0}}}";
    const float iors[MATERIAL_COUNT] = {1.5f, 2, 3, 4, 1.5f};
    for (uint32_t i = 0; i < MATERIAL_COUNT; i++) {
        struct material values = material_under(view, i);
        assert_true(values.ior == iors[i]);
        assert_true(values.roughness == (i == 1 || i == 2 ? 0.5f : 1));
        assert_true(values.metallic == (i == 0 ? 0 : 1));
    }
}

TEST(from_starts_a_material_afresh)
{
    struct material wanted = material_default(), got;
    wanted.metallic = 0;
    wanted.ior = 2;
    got = material_under("{'materials':{'wood':{'sheenRoughness':0.5},"
                         " '#0':{'from':'plain','ior':2}}}",
                         0);
    assert_memory_equal(&got, &wanted, sizeof got);
    got = material_under("{'materials':{'#0':{'from':'plain','metallicRoughnessTexture':'a'}}}", 0);
    assert_true(got.metallic == 1 && got.slot_mask == 1u << SLOT_METALLIC_ROUGHNESS);
}

TEST(each_override_reaches_its_member_and_no_other)
{
    struct material got = material_under(
        "{'materials':{'wood':{'baseColor':[0.1,0.2,0.3], 'opacity':0.4, 'metallic':0.5,"
        " 'roughness':0.6, 'emissive':'#ff0000', 'emissiveStrength':7, 'normalScale':8, 'ior':9,"
        " 'specular':0.11, 'specularColor':[1,2,3], 'transmission':0.12, 'thickness':13,"
        " 'attenuationColor':'#00ff00', 'attenuationDistance':14, 'sheenColor':'#0000ff',"
        " 'sheenRoughness':0.15, 'clearcoat':0.16, 'clearcoatRoughness':0.17,"
        " 'clearcoatNormalScale':18, 'alphaMode':'MASK', 'alphaCutoff':0.19, 'doubleSided':true,"
        " 'unlit':true, 'dispersion':20, 'diffuseTransmission':0.21, 'iridescence':0.22,"
        " 'diffuseTransmissionColor':[0.4,0.5,0.6], 'iridescenceIor':2.3, 'anisotropy':0.24,"
        " 'iridescenceThicknessMinimum':25, 'iridescenceThicknessMaximum':26,"
        " 'anisotropyRotation':-27, 'baseColorTexture':false, 'clearcoatNormalTexture':false}}}",
        0);
    const struct material wanted = {
        .base_color = {0.1f, 0.2f, 0.3f},
        .opacity = 0.4f,
        .metallic = 0.5f,
        .roughness = 0.6f,
        .emissive = {1, 0, 0},
        .emissive_strength = 7,
        .normal_scale = 8,
        .ior = 9,
        .specular = 0.11f,
        .specular_color = {1, 2, 3},
        .transmission = 0.12f,
        .thickness = 13,
        .attenuation_color = {0, 1, 0},
        .attenuation_distance = 14,
        .sheen_color = {0, 0, 1},
        .sheen_roughness = 0.15f,
        .clearcoat = 0.16f,
        .clearcoat_roughness = 0.17f,
        .clearcoat_normal_scale = 18,
        .alpha_mode = ALPHA_MASK,
        .alpha_cutoff = 0.19f,
        .double_sided = 1,
        .unlit = 1,
        .dispersion = 20,
        .diffuse_transmission = 0.21f,
        .diffuse_transmission_color = {0.4f, 0.5f, 0.6f},
        .iridescence = 0.22f,
        .iridescence_ior = 2.3f,
        .anisotropy = 0.24f,
        .iridescence_thickness_min_nm = 25,
        .iridescence_thickness_max_nm = 26,
        .anisotropy_rotation_deg = -27,
        .slot_mask = ALL_SLOTS & ~(1 << SLOT_BASE_COLOR | 1 << SLOT_CLEARCOAT_NORMAL),
    };
    assert_memory_equal(&got, &wanted, sizeof got);
}

TEST(every_texture_slot_has_one_field)
{
    uint32_t slots = 0;
    for (const struct field *field = view_field_member(&view_root, "materials")->members;
         field->key; field++)
        slots += field->type == FIELD_TEXTURE ? 1u << field->slot : 0;
    assert_int_equal(slots, ALL_SLOTS);
}

TEST(opacity_blends_unless_the_mode_is_given)
{
    assert_int_equal(material_under("{'materials':{'wood':{'opacity':0.5}}}", 0).alpha_mode,
                     ALPHA_BLEND);
    assert_int_equal(material_under("{'materials':{'wood':{'opacity':1}}}", 0).alpha_mode,
                     ALPHA_OPAQUE);
    const char *both = "{'materials':{'wood':{'alphaMode':'OPAQUE'},'#0':{'opacity':0.5}}}";
    assert_int_equal(material_under(both, 0).alpha_mode, ALPHA_OPAQUE);
}

TEST(an_unknown_name_is_refused_with_the_nearest)
{
    static const char *const cases[][2] = {
        {"{'variant':'peacock'}", "variant \"peacock\"; the nearest is \"Peacock Velvet\""},
        {"{'materials':{'Fabrik':{'ior':2}}}", "material \"Fabrik\"; the nearest is \"fabric\""},
        {"{'materials':{'#5':{'ior':2}}}", "material \"#5\"; the model has 5"},
        {"{'materials':{'#4294967296':{'ior':2}}}", "the model has 5"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct view_materials resolved;
        struct error err;
        expect_error(resolve(&resolved, cases[i][0], &err), &err, cases[i][1]);
        assert_int_equal(err.code, ERROR_NOT_FOUND);
        assert_null(resolved.materials);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_variant_changes_only_the_parts_that_it_maps),
        cmocka_unit_test(a_name_reaches_all_that_bear_it_and_an_index_wins),
        cmocka_unit_test(from_starts_a_material_afresh),
        cmocka_unit_test(each_override_reaches_its_member_and_no_other),
        cmocka_unit_test(every_texture_slot_has_one_field),
        cmocka_unit_test(opacity_blends_unless_the_mode_is_given),
        cmocka_unit_test(an_unknown_name_is_refused_with_the_nearest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
