// Materials, textures and variants, and the description of a model.
#include <stdio.h>

#include "scene/gltf_fixture.h"

#define EXTENSION "'/materials/0/extensions/KHR_materials_"

TEST(every_factor_reaches_its_member)
{
    struct model model = fixture_read(
        "{'/materials/0': {'name': 'all', 'alphaMode': 'MASK', 'alphaCutoff': 0.01,"
        "   'doubleSided': true, 'emissiveFactor': [0.02, 0.03, 0.04],"
        "   'normalTexture': {'index': 0, 'scale': -5}, 'pbrMetallicRoughness':"
        "   {'baseColorFactor': [0.1, 0.2, 0.3, 0.4], 'metallicFactor': 0.5,"
        "    'roughnessFactor': 0.6}},"                                                   //
        EXTENSION "emissive_strength/emissiveStrength': 7," EXTENSION "ior/ior': 1.25,"   //
        EXTENSION "transmission/transmissionFactor': 0.7,"                                //
        EXTENSION "specular': {'specularFactor': 0.8, 'specularColorFactor': [2, 3, 4]}," //
        EXTENSION
        "sheen': {'sheenColorFactor': [0.11, 0.12, 0.13], 'sheenRoughnessFactor': 0.14}," //
        EXTENSION "clearcoat': {'clearcoatFactor': 0.15, 'clearcoatRoughnessFactor': 0.16,"
        "   'clearcoatNormalTexture': {'index': 0, 'scale': 6}}," //
        EXTENSION "volume': {'thicknessFactor': 8, 'attenuationDistance': 9,"
        "   'attenuationColor': [0.17, 0.18, 0.19]}}",
        NO_BYTES);
    const struct material *m = &model.materials[0].values;
    expect_values(m, 0.1f, 0.2f, 0.3f, 0.4f, 0.02f, 0.03f, 0.04f, 7, 0.5f, 0.6f, 1.25f, 0.7f, 2, 3,
                  4, 0.8f, 0.11f, 0.12f, 0.13f, 0.14f, 0.15f, 0.16f, 6, -5, 0.17f, 0.18f, 0.19f, 9,
                  8, 0.01f);
    assert_true(m->alpha_mode == ALPHA_MASK && m->double_sided);
    assert_string_equal(model.materials[0].name, "all");
    expect_printed(model.ignored, "[]");
    model_destroy(&model);
}

TEST(every_texture_reaches_its_slot)
{
    static const char *const places[SLOT_COUNT] = {
        [SLOT_BASE_COLOR] = "'/materials/0/pbrMetallicRoughness/baseColor",
        [SLOT_METALLIC_ROUGHNESS] = "'/materials/0/pbrMetallicRoughness/metallicRoughness",
        [SLOT_NORMAL] = "'/materials/0/normal",
        [SLOT_EMISSIVE] = "'/materials/0/emissive",
        [SLOT_TRANSMISSION] = EXTENSION "transmission/transmission",
        [SLOT_SPECULAR] = EXTENSION "specular/specular",
        [SLOT_SPECULAR_COLOR] = EXTENSION "specular/specularColor",
        [SLOT_SHEEN_COLOR] = EXTENSION "sheen/sheenColor",
        [SLOT_SHEEN_ROUGHNESS] = EXTENSION "sheen/sheenRoughness",
        [SLOT_CLEARCOAT] = EXTENSION "clearcoat/clearcoat",
        [SLOT_CLEARCOAT_ROUGHNESS] = EXTENSION "clearcoat/clearcoatRoughness",
        [SLOT_CLEARCOAT_NORMAL] = EXTENSION "clearcoat/clearcoatNormal",
        [SLOT_IRIDESCENCE] = EXTENSION "iridescence/iridescence",
        [SLOT_IRIDESCENCE_THICKNESS] = EXTENSION "iridescence/iridescenceThickness",
        [SLOT_ANISOTROPY] = EXTENSION "anisotropy/anisotropy",
        [SLOT_DIFFUSE_TRANSMISSION] = EXTENSION "diffuse_transmission/diffuseTransmission",
        [SLOT_DIFFUSE_TRANSMISSION_COLOR] =
            EXTENSION "diffuse_transmission/diffuseTransmissionColor",
        [SLOT_SPECULAR_GLOSSINESS] = EXTENSION "pbrSpecularGlossiness/specularGlossiness",
    };
    for (int slot = 0; slot < SLOT_COUNT; slot++) {
        char changes[256];
        snprintf(changes, sizeof changes, "{%sTexture/index': 0}", places[slot]);
        struct model model = fixture_read(changes, NO_BYTES);
        assert_int_equal(model.materials[0].values.slot_mask, 1 << slot);
        expect_values(&model.materials[0].values.slots[slot], 1, 0, 0, 1, 0, 0);
        assert_memory_equal(model.images[0].pixels, ((uint8_t[]){10, 20, 30, 255}), 4);
        model_destroy(&model);
    }
}

TEST(each_slot_has_its_own_transform_uv_set_and_sampler)
{
    struct model model = fixture_read(
        "{'/samplers': [{'wrapS': 33071, 'wrapT': 33648, 'magFilter': 9728}],"
        " '/textures/1': {'source': 0, 'sampler': 0},"
        " '/materials/0/normalTexture': {'index': 0, 'texCoord': 0},"
        " '/materials/0/emissiveTexture': {'index': 1, 'extensions': {'KHR_texture_transform':"
        "   {'offset': [0, 1], 'rotation': 1.57079632679, 'scale': [0.5, 0.25], 'texCoord': 1}}}}",
        NO_BYTES);
    const struct texture_slot *plain = &model.materials[0].values.slots[SLOT_NORMAL];
    const struct texture_slot *turned = &model.materials[0].values.slots[SLOT_EMISSIVE];
    // From the bottom left corner, u runs up the image and v to the right: it stays in the image.
    expect_values(turned, 0, -0.5f, 0.25f, 0, 0, 1);
    assert_true(plain->uv_set == 0 && turned->uv_set == 1);
    const struct model_texture *a = &model.textures[plain->index],
                               *b = &model.textures[turned->index];
    assert_true(a->wrap[0] == WRAP_REPEAT && a->wrap[1] == WRAP_REPEAT && !a->nearest);
    assert_true(b->wrap[0] == WRAP_CLAMP && b->wrap[1] == WRAP_MIRROR && b->nearest);
    model_destroy(&model);
}

TEST(what_is_left_out_is_listed_and_its_files_are_not_needed)
{
    struct model model = fixture_read(
        "{'/extensionsUsed': ['KHR_texture_transform', 'ACME_glitter'], '/textures/1': {},"
        " '/images/0/uri': 'absent.png', '/materials/0': {"
        "   'occlusionTexture': {'index': 0}, 'normalTexture': {'index': 0, 'texCoord': 2},"
        "   'emissiveTexture': {'index': 1}, 'emissiveFactor': [4, 2, 0],"
        "   'pbrMetallicRoughness': {'roughnessFactor': 1.5}}}",
        NO_BYTES);
    expect_printed(
        model.ignored,
        "['The extension ACME_glitter is not supported.',"
        " 'Material values out of range are clamped"
        " (materials[0].pbrMetallicRoughness.roughnessFactor).',"
        " 'Textures on a UV set past the second are not used (materials[0].normalTexture).',"
        " 'Textures with no image in a known format are not used (textures[1]).',"
        " 'Occlusion textures are not used, as occlusion is traced"
        " (materials[0].occlusionTexture).']");
    const struct material *m = &model.materials[0].values;
    assert_true(m->slot_mask == 0 && m->roughness == 1 && m->emissive_strength == 4);
    expect_values(m->emissive, 1, 0.5f, 0);
    assert_null(model.images[0].pixels);
    model_destroy(&model);
}

static cJSON *describe(const char *changes)
{
    struct model model = fixture_read(changes, NO_BYTES);
    cJSON *description = model_describe(&model);
    model_destroy(&model);
    return description;
}

TEST(a_description_tells_where_each_material_is_drawn)
{
    cJSON *description = describe(
        "{'/extensions/KHR_materials_variants/variants': [{'name': 'Oak'}, {'name': 'Ash'}],"
        " '/materials': [{'name': 'oak', 'normalTexture': {'index': 0}}, {'pbrMetallicRoughness':"
        "   {'baseColorFactor': [0.8, 0.1, 0, 1], 'roughnessFactor': 0.3, 'metallicFactor': 0}}, "
        "{}],"
        " '/meshes/0/primitives/0/extensions/KHR_materials_variants/mappings':"
        "   [{'material': 1, 'variants': [1]}],"
        " '/nodes': [{'name': 'top', 'mesh': 0, 'scale': [2, 3, 7], 'children': [1]},"
        "   {'mesh': 0, 'scale': [2, 2, 2]}, {'mesh': 0}]}");
    expect_printed(
        description,
        "{'triangles': 4, 'nodes': ["
        "   {'name': 'top', 'parent': null, 'mesh': 0, 'visible': true, 'triangles': 2},"
        "   {'name': null, 'parent': 0, 'mesh': 0, 'visible': true, 'triangles': 2},"
        "   {'name': null, 'parent': null, 'mesh': 0, 'visible': true, 'triangles': 0}],"
        " 'meshes': [{'materials': [0, 1]}], 'materials': ["
        " {'name': 'oak', 'baseColor': [1, 1, 1], 'sheenColor': [0, 0, 0],"
        "  'roughness': 1, 'metallic': 1,"
        "  'textures': ['normal'], 'variants': [null, 'Oak'], 'default': true, 'area': 30},"
        " {'name': null, 'baseColor': [0.8, 0.1, 0], 'sheenColor': [0, 0, 0],"
        "  'roughness': 0.3, 'metallic': 0,"
        "  'textures': [], 'variants': ['Ash'], 'default': false, 'area': 30},"
        " {'name': null, 'baseColor': [1, 1, 1], 'sheenColor': [0, 0, 0],"
        "  'roughness': 1, 'metallic': 1,"
        "  'textures': [], 'variants': [], 'default': false, 'area': 0}],"
        " 'variants': ['Oak', 'Ash'], 'stages': [{'name': null, 'default': true}],"
        " 'animations': [], 'cameras': [], 'lights': [], 'ignored': []}");
    cJSON_Delete(description);
}

TEST(cameras_are_described_in_world_space)
{
    cJSON *description = describe(
        "{'/cameras': [{'name': 'Side', 'type': 'perspective',"
        "     'perspective': {'yfov': 0.7853981633974483}},"
        "   {'type': 'orthographic', 'orthographic': {'ymag': 3}}],"
        " '/nodes': [{'camera': 0, 'translation': [5, 0, 0], 'rotation': [0, 1, 0, 1],"
        "   'scale': [2, 2, 2], 'children': [1]}, {'name': 'Plan', 'camera': 1}, {'camera': 0}]}");
    expect_printed(cJSON_GetObjectItem(description, "cameras"),
                   "[{'name': 'Side', 'node': 0, 'type': 'perspective', 'position': [5, 0, 0],"
                   "  'target': [4, 0, 0], 'up': [0, 1, 0], 'fov': 45},"
                   " {'name': 'Plan', 'node': 1, 'type': 'orthographic', 'position': [5, 0, 0],"
                   "  'target': [4, 0, 0], 'up': [0, 1, 0], 'height': 6}]");
    cJSON_Delete(description);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_factor_reaches_its_member),
        cmocka_unit_test(every_texture_reaches_its_slot),
        cmocka_unit_test(each_slot_has_its_own_transform_uv_set_and_sampler),
        cmocka_unit_test(what_is_left_out_is_listed_and_its_files_are_not_needed),
        cmocka_unit_test(a_description_tells_where_each_material_is_drawn),
        cmocka_unit_test(cameras_are_described_in_world_space),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
