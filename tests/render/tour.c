#include "render/tour.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "render/shapes.h"
#include "view/fields.h"

void open_rich_model(double radius)
{
    rig_texture(
        "mottle.png", 2, 2,
        (const uint8_t[][4]){
            {250, 140, 220, 250}, {120, 200, 250, 90}, {90, 90, 200, 160}, {200, 250, 160, 200}});
    rig_open(
        "{'nodes': [{'shape': 'gem', 'name': 'm', 'variant_material': 1,"
        "'scale': [%1$g, %1$g, %1$g]},"
        "{'shape': 'square', 'translation': [1, 0, -1], 'rotation': [0, 1, 0, 0], 'material': 1}],"
        "'extensions': {'KHR_materials_variants': {'variants': [{'name': 'swapped'}]}},"
        "'images': [{'uri': 'mottle.png'}], 'textures': [{'source': 0}],"
        "'materials': [%2$s, {'name': 'back'}, %3$s]}",
        radius,
        "{'name': 'm', 'alphaMode': 'MASK', 'alphaCutoff': 0.1, 'emissiveFactor': [0.1, 0.1, 0.1],"
        "'emissiveTexture': {'index': 0}, 'normalTexture': {'index': 0},"
        "'pbrMetallicRoughness': {'metallicFactor': 0.4, 'baseColorTexture': {'index': 0},"
        "'metallicRoughnessTexture': {'index': 0}}, 'extensions': {"
        "'KHR_materials_transmission': {'transmissionFactor': 0.7,"
        "'transmissionTexture': {'index': 0}}, 'KHR_materials_volume': {'thicknessFactor': 1,"
        "'attenuationDistance': 2, 'attenuationColor': [0.9, 0.8, 0.7]},"
        "'KHR_materials_specular': {'specularTexture': {'index': 0},"
        "'specularColorTexture': {'index': 0}}, 'KHR_materials_sheen': {"
        "'sheenColorFactor': [0.2, 0.2, 0.2], 'sheenColorTexture': {'index': 0},"
        "'sheenRoughnessFactor': 0.8, 'sheenRoughnessTexture': {'index': 0}},"
        "'KHR_materials_clearcoat': {'clearcoatFactor': 0.8, 'clearcoatTexture': {'index': 0},"
        "'clearcoatRoughnessFactor': 0.7, 'clearcoatRoughnessTexture': {'index': 0},"
        "'clearcoatNormalTexture': {'index': 0}}}}",
        // Unused, but one set of kernels then serves the fields that would each compile their own.
        "{'extensions': {'KHR_materials_iridescence': {'iridescenceFactor': 1,"
        "'iridescenceTexture': {'index': 0}, 'iridescenceThicknessTexture': {'index': 0}},"
        "'KHR_materials_transmission': {'transmissionFactor': 1}, 'KHR_materials_volume': {"
        "'thicknessFactor': 1}, 'KHR_materials_dispersion': {'dispersion': 1},"
        "'KHR_materials_anisotropy': {'anisotropyStrength': 1, 'anisotropyTexture': {'index': 0}},"
        "'KHR_materials_diffuse_transmission': {'diffuseTransmissionFactor': 1,"
        "'diffuseTransmissionTexture': {'index': 0},"
        "'diffuseTransmissionColorTexture': {'index': 0}}}}");
    rig_patch(
        "{'environment': {'map': 'studio'}, 'floor': {'mode': 'solid'},"
        "'camera': {'position': [0, 1, 5]},"
        "'decals': {'m': {'image': 'tint', 'position': [0, 0, 0.9], 'size': 1.2, 'depth': 1}}}");
}

static int append(cJSON *model, const char *key, cJSON *item)
{
    cJSON *array = cJSON_GetObjectItem(model, key);
    cJSON_AddItemToArray(array, item);
    return cJSON_GetArraySize(array) - 1;
}

// The scene `staged`: a camera, a second stage, and a clip that lifts a cube from y = 1 to 2.
static void write_staged_model(void)
{
    static const float keys[] = {0, 1, 0, 1, 0, 0, 2, 0};
    scratch_write("keys.bin", keys, sizeof keys);
    cJSON *model = quoted_json(
        "{'nodes': [{'shape': 'cube'}, {'shape': 'gem', 'translation': [1, 1, 1]},"
        "{'camera': 0, 'translation': [0, 0, 9]}], 'animations': [], 'materials': [{}],"
        "'cameras': [{'type': 'perspective', 'perspective': {'yfov': 1, 'znear': 1}}]}");
    shapes_complete(model);
    append(model, "scenes", quoted_json("{'nodes': [1]}"));
    int buffer = append(model, "buffers", quoted_json("{'uri': 'keys.bin', 'byteLength': 32}"));
    int view =
        append(model, "bufferViews", quoted_json("{'buffer': %d, 'byteLength': 32}", buffer));
#define KEYS "{'bufferView': %d, 'componentType': 5126, 'count': 2,"
    int times = append(model, "accessors",
                       quoted_json(KEYS "'type': 'SCALAR', 'min': [0], 'max': [1]}", view));
    int values =
        append(model, "accessors", quoted_json(KEYS "'type': 'VEC3', 'byteOffset': 8}", view));
    append(model, "animations",
           quoted_json("{'samplers': [{'input': %d, 'output': %d}], 'channels':"
                       "[{'sampler': 0, 'target': {'node': 0, 'path': 'translation'}}]}",
                       times, values));
    char *text = cJSON_PrintUnformatted(model);
    scratch_write("staged.gltf", text, strlen(text));
    cJSON_free(text);
    cJSON_Delete(model);
}

int tour_setup(void **state)
{
    write_staged_model();
    rig_texture("tint.png", 2, 1, (const uint8_t[][4]){{200, 60, 230, 120}, {90, 170, 250, 200}});
    rig_texture("shade.png", 1, 1, (const uint8_t[][4]){{9, 9, 9, 255}});
    static const char negative[] = "LUT_1D_SIZE 2\n1 1 1\n0 0 0\n";
    scratch_write("negative.cube", negative, strlen(negative));
    return rig_setup(state);
}

#define MATERIAL(fields) "{'materials': {'m': {" fields "}}}"
#define LIGHT(fields) "{'lights': {'m': {" fields "}}}"

// For the fields that the general rule does not suit: a patch that gives the field something to
// change, and its value. A path matches all that begin with it, and the first match wins.
static const struct special {
    const char *path, *setting, *value;
} specials[] = {
    {"scene", "{}", "'0'"},
    {"stage", "{'scene': 'staged', 'decals': null}", "'#1'"},
    {"variant", "{}", "'swapped'"},
    {"animation.clip", "{'scene': 'staged', 'decals': null}", "'#0'"},
    {"animation.time", "{'scene': 'staged', 'decals': null, 'animation': {'clip': '#0'}}", NULL},
    {"camera.name", "{'scene': 'staged', 'decals': null}", "'#0'"},
    {"camera.height", "{'camera': {'projection': 'orthographic'}}", NULL},
    {"camera.focusDistance", "{'camera': {'aperture': 0.2}}", NULL},
    {"environment.map", "{}", "'outdoor'"},
    {"floor.reflection", "{'floor': {'mode': 'shadow'}, 'camera': {'fov': 60}}", NULL},
    {"floor.roughness", "{'floor': {'mode': 'shadow', 'reflection': 1}, 'camera': {'fov': 60}}",
     NULL},
    {"lights.radius", LIGHT("'type': 'disc'"), NULL},
    {"lights.innerConeAngle", LIGHT("'type': 'spot'"), NULL},
    {"lights.outerConeAngle", LIGHT("'type': 'spot'"), NULL},
    {"lights.angle", LIGHT("'type': 'sun'"), "40"},
    {"lights.", LIGHT(""), NULL},
    {"materials.from", "{}", "'plain'"},
    {"materials.thickness", "{}", "0"},
    {"materials.doubleSided", MATERIAL("'transmission': 0, 'opacity': 0.5, 'alphaMode': 'BLEND'"),
     NULL},
    {"materials.opacity", "{}", "0.15"},
    {"materials.iridescenceThicknessMinimum",
     MATERIAL("'iridescence': 1, 'iridescenceThicknessTexture': 'tint'"), NULL},
    {"materials.iridescence", MATERIAL("'iridescence': 1"), NULL},
    {"materials.anisotropy", MATERIAL("'anisotropy': 1"), NULL},
    {"materials.diffuseTransmission", MATERIAL("'diffuseTransmission': 1"), NULL},
    {"materials.baseColorTexture.image", "{}", "'tint'"},
    {"materials.baseColorTexture.texCoord", "{}", "1"},
    {"materials.baseColorTexture.wrap", MATERIAL("'baseColorTexture': {'scale': 3}"), NULL},
    {"nodes.visible", "{}", "false"},
    {"nodes.materials", "{}", "{'m': {'metallic': 1}}"},
    {"decals.image", "{}", "'shade'"},
    {"decals.maxHeight", "{}", "0.2"},
    {"decals.depth", "{}", "0.05"},
    {"decals.node", "{}", "'#1'"},
    {"decals.material", "{'decals': {'m': {'opacity': 0.9}}}", "'back'"},
    {"hotspots.node", "{}", "'m'"},
    {"render.integrator", "{}", "'auto'"}, // light paths would compile this model's kernels again
    {"render.merging", "{}", "false"},
    {"render.region", "{}", "[0.2, 0.1, 0.7, 0.6]"},
    {"display.whiteBalance", "{}", "{'tint': 50}"},
    {"display.lut", "{}", "'negative'"},
    {"display.channel", "{}", "'depth'"},
    {"", "{}", NULL},
};

static cJSON *value_for(const struct field *field)
{
    switch (field->type) {
    case FIELD_POINT:
        return quoted_json("[0.3, 0.2, 4]");
    case FIELD_COLOR:
    case FIELD_BACKGROUND:
        return quoted_json("[0.3, 0.6, 0.1]");
    case FIELD_CHOICE:
        return cJSON_CreateString(field->choices[field->choices[2] ? 2 : 1]);
    case FIELD_TEXTURE:
        return cJSON_CreateString("tint");
    case FIELD_BOOLEAN:
        return cJSON_CreateTrue();
    case FIELD_INTEGER:
        return cJSON_CreateNumber(field->min);
    default:
        return cJSON_CreateNumber(fmax(field->min, 0) + 0.6);
    }
}

// A walk through the table, and the patch that leads to where it is.
struct walk {
    bool (*holds)(const char *path, cJSON *patch);
    const cJSON *start;
    cJSON *patch;
    char wrong[1024]; // the paths of the fields that have not done as declared
};

static bool try_field(const struct walk *walk, cJSON *holder, const struct field *field,
                      const char *path)
{
    const struct special *special = specials;
    while (strncmp(special->path, path, strlen(special->path)) != 0)
        special++;
    rig_reopen(walk->start);
    rig_patch("%s", special->setting);
    cJSON_AddItemToObject(holder, field->key,
                          special->value ? quoted_json("%s", special->value) : value_for(field));
    cJSON *patch = cJSON_Duplicate(walk->patch, true);
    cJSON_DeleteItemFromObject(holder, field->key);
    return walk->holds(path, patch);
}

// What several fields hold is tried in one of them: a material's members, and a texture's.
static void try_members(struct walk *walk, cJSON *holder, const struct field *parent,
                        const char *prefix)
{
    for (const struct field *field = parent->members; field->key; field++) {
        // A product and its options become other fields before a shot.
        if (field->type == FIELD_NAMES || strcmp(field->key, "product") == 0)
            continue;
        // They would compile this model's kernels again; test_lookdev.c tries each of them.
        if (strcmp(field->key, "references") == 0)
            continue;
        char path[96];
        snprintf(path, sizeof path, "%s%s.", prefix, field->key);
        bool is_group = field->members && parent == &view_root;
        if (!is_group && !try_field(walk, holder, field, path))
            snprintf(strchr(walk->wrong, 0), sizeof walk->wrong - strlen(walk->wrong), " %s", path);
        if (!field->members || (!is_group && strcmp(field->key, "baseColorTexture") != 0))
            continue;
        cJSON *inner = cJSON_AddObjectToObject(holder, field->key);
        try_members(walk, field->type == FIELD_MAP ? cJSON_AddObjectToObject(inner, "m") : inner,
                    field, path);
        cJSON_DeleteItemFromObject(holder, field->key);
    }
}

void tour_fields(bool (*holds)(const char *path, cJSON *patch))
{
    open_rich_model(0.5);
    open_rich_model(1);
    cJSON *start = cJSON_Duplicate(rig_view()->document, true);
    struct walk walk = {holds, start, .patch = cJSON_CreateObject()};
    try_members(&walk, walk.patch, &view_root, "");
    cJSON_Delete(walk.patch);
    cJSON_Delete(start);
    assert_string_equal(walk.wrong, "");
}
