#include "render/booth.h"

static cJSON *first_view;

// clang-format off
#define MATTE(color, more) \
    "'pbrMetallicRoughness': {'baseColorFactor': [" color ", 1], 'metallicFactor': 0" more "}," \
    "'extensions': {'KHR_materials_specular': {'specularFactor': 0}}"
#define PAINTED(color) \
    MATTE(color, ", 'baseColorTexture': {'index': 0}") ", 'normalTexture': {'index': 1}"

static const char model[] =
    "{'images': [{'uri': 'paint.png'}, {'uri': 'bumps.png'}],"
    "'textures': [{'source': 0}, {'source': 1}],"
    "'materials': ["
    "{'name': 'wall', 'doubleSided': true, " PAINTED("0.8, 0.7, 0.6") "},"
    "{'name': 'ball', " PAINTED("0.5, 0.7, 0.9") "},"
    "{'name': 'block', " MATTE("0.9, 0.6, 0.4", "") "},"
    "{'name': 'pane', 'doubleSided': true, " PAINTED("0.8, 0.8, 0.8") "},"
    "{'name': 'glow', 'emissiveFactor': [1, 0.9, 0.8], " PAINTED("0, 0, 0") ","
    " 'emissiveTexture': {'index': 0}},"
    "{'name': 'core', " MATTE("0.9, 0.4, 0.3", "") "},"
    "{'name': 'unused', 'alphaMode': 'BLEND', 'extensions': {"
    " 'KHR_materials_transmission': {'transmissionFactor': 1},"
    " 'KHR_materials_volume': {'thicknessFactor': 1},"
    " 'KHR_materials_dispersion': {'dispersion': 1},"
    " 'KHR_materials_sheen': {'sheenColorFactor': [1, 1, 1]},"
    " 'KHR_materials_clearcoat': {'clearcoatFactor': 1},"
    " 'KHR_materials_iridescence': {'iridescenceFactor': 1},"
    " 'KHR_materials_anisotropy': {'anisotropyStrength': 1},"
    " 'KHR_materials_diffuse_transmission': {'diffuseTransmissionFactor': 1}}}],"
    "'nodes': ["
    "{'name': 'walls', 'shape': 'square', 'translation': [0, 1, -1], 'scale': [1.3, 1, 1]},"
    "{'name': 'walls', 'shape': 'square', 'translation': [-1.3, 1, 0],"
    " 'rotation': [0, 0.70710678, 0, 0.70710678]},"
    "{'name': 'walls', 'shape': 'square', 'translation': [1.3, 1, 0],"
    " 'rotation': [0, 0.70710678, 0, 0.70710678]},"
    "{'name': 'ball', 'shape': 'gem', 'material': 1, 'translation': [0.5, 0.6, 0.2],"
    " 'scale': [0.5, 0.5, 0.5]},"
    "{'name': 'block', 'shape': 'cube', 'material': 2, 'translation': [-0.6, 0.45, -0.2],"
    " 'scale': [0.35, 0.4, 0.3]},"
    "{'name': 'panel', 'shape': 'square', 'material': 4, 'translation': [0, 1.7, 0],"
    " 'scale': [0.8, 0.6, 1], " FACING_DOWN "},"
    "{'name': 'core', 'shape': 'sphere', 'material': 5, 'translation': [0.5, 0.6, 0.2],"
    " 'scale': [0.25, 0.25, 0.25]},"
    "{'name': 'copy', 'mesh': 3, 'translation': [-0.5, 0.3, 0.7], 'scale': [-0.4, 0.25, 0.3]},"
    "{'name': 'pane', 'shape': 'square', 'material': 3, 'translation': [0, 1.3, 0],"
    " 'scale': [1.2, 0.9, 1], " FACING_DOWN "},"
    "{'name': 'window', 'shape': 'cube', 'material': 2, 'translation': [0.2, 1.6, 2.9],"
    " 'scale': [0.15, 0.15, 0.01]},"
    "{'name': 'bulb', 'shape': 'gem', 'material': 4, 'translation': [-0.2, 1.2, 0.5],"
    " 'scale': [0.1, 0.1, 0.1]}]}";

#define PLAIN "{'baseColorTexture': false, 'normalTexture': false}"
#define HIDDEN "{'visible': false}"

static const char view[] =
    "{'camera': {'position': [0.2, 1.6, 3], 'target': [0, 0.4, 0], 'fov': 42},"
    "'environment': {'map': 'none'}, 'render': {'bounces': 4},"
    "'floor': {'mode': 'solid', 'height': 0, 'size': 5, 'color': [0.7, 0.7, 0.7]},"
    "'lights': {'lamp': {'type': 'sphere', 'position': [0, 3, 3], 'radius': 1, 'intensity': 1e-3}},"
    "'materials': {'wall': " PLAIN ", 'ball': " PLAIN ", 'pane': " PLAIN ","
    " 'glow': {'emissiveTexture': false, 'emissiveStrength': 4}},"
    "'nodes': {'block': {'rotation': [0, 25, 0]}, 'core': " HIDDEN ", 'copy': " HIDDEN ","
    " 'pane': " HIDDEN ", 'window': " HIDDEN ", 'bulb': " HIDDEN "}}";
// clang-format on

static void save_textures(void)
{
    enum { SIDE = 8 };
    uint8_t paint[SIDE * SIDE][4], bumps[SIDE * SIDE][4];
    uint64_t seed = 1;
    for (int i = 0; i < SIDE * SIDE; i++) {
        for (int c = 0; c < 4; c++) {
            paint[i][c] =
                (uint8_t)(c < 3 ? 128 + 127 * random_unit(&seed) : 255 * random_unit(&seed));
            bumps[i][c] = (uint8_t)(c < 2 ? 48 + 160 * random_unit(&seed) : 230);
        }
    }
    rig_texture("paint.png", SIDE, SIDE, paint);
    rig_texture("bumps.png", SIDE, SIDE, bumps);
}

void booth_open(const char *members)
{
    if (!first_view) {
        save_textures();
        rig_open("%s", model);
        rig_patch("%s", view);
        first_view = cJSON_Duplicate(rig_view()->document, true);
    }
    rig_reopen(first_view);
    rig_patch("{%s}", members);
}

int booth_teardown(void **state)
{
    cJSON_Delete(first_view);
    return rig_teardown(state);
}
