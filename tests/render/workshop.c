#include "render/workshop.h"

#include <string.h>

enum { SIDE = 16 };

int workshop_setup(void **state)
{
    static const uint8_t colors[4][4] = {
        {230, 30, 20, 255}, {40, 200, 60, 255}, {20, 50, 240, 255}, {128, 128, 128, 255}};
    uint8_t quarters[SIDE * SIDE][4], holes[SIDE * SIDE][4];
    for (int i = 0; i < SIDE * SIDE; i++) {
        int quarter = 2 * (i / SIDE >= SIDE / 2) + (i % SIDE >= SIDE / 2);
        memcpy(quarters[i], colors[quarter], 4);
        memcpy(holes[i], colors[quarter], 4);
        holes[i][3] = quarter % 3 ? 0 : 255;
    }
    rig_texture("quarters.png", SIDE, SIDE, quarters);
    rig_texture("holes.png", SIDE, SIDE, holes);
    return rig_setup(state);
}

#define UNLIT "'extensions': {'KHR_materials_unlit': {}}"

void workshop_open(const char *nodes)
{
    static const char *const materials[] = {
        "'name': 'paint'," LAMBERT(0.5, 0.5, 0.5),
        "'name': 'flat'," UNLIT,
        "'name': 'mirror', 'pbrMetallicRoughness': {'roughnessFactor': 0}",
        "'name': 'glass', 'pbrMetallicRoughness': {'roughnessFactor': 0, 'metallicFactor': 0},"
        "'extensions': {'KHR_materials_transmission': {'transmissionFactor': 1},"
        "'KHR_materials_specular': {'specularFactor': 0}}",
        "'name': 'lace', 'alphaMode': 'MASK', 'doubleSided': true,"
        "'pbrMetallicRoughness': {'baseColorTexture': {'index': 0}}," UNLIT,
        "'name': 'glow', 'emissiveFactor': [1, 1, 1]," LAMBERT(0, 0, 0),
    };
    cJSON *model = quoted_json(
        "{'nodes': [%s, {'name': 'speck', 'shape': 'gem', 'scale': [1e-3, 1e-3, 1e-3]}],"
        "'images': [{'uri': 'holes.png'}], 'textures': [{'source': 0}], 'materials': [],"
        "'extensions': {'KHR_materials_variants': {'variants': [{'name': 'swapped'}]}}}",
        nodes);
    for (size_t i = 0; i < COUNT_OF(materials); i++)
        cJSON_AddItemToArray(cJSON_GetObjectItem(model, "materials"),
                             quoted_json("{%s}", materials[i]));
    rig_open_document(model);
    rig_patch("{'nodes': {'speck': {'translation': [0, 0, -1e-3], 'visible': false}}}");
}

struct shot *workshop_shot(uvec2 size)
{
    struct error err;
    struct shot *shot = shot_create(rig_renderer(), rig_view(), size, &err);
    expect_ok(shot, &err);
    return shot;
}
