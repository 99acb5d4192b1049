// A material's JSON, from the tables that the reader uses. What has glTF's default is left out.
#include <string.h>

#include "export/exporter.h"
#include "scene/gltf_vocabulary.h"

static cJSON *group_of(struct glb *glb, cJSON *material, enum gltf_group group)
{
    return group == GROUP_CORE  ? material
           : group == GROUP_PBR ? glb_object(glb, material, "pbrMetallicRoughness")
                                : glb_extension(glb, material, gltf_group_extensions[group]);
}

static void write_factors(struct glb *glb, cJSON *json, struct material values)
{
    const struct material usual = material_default();
    if (values.alpha_mode != ALPHA_MASK)
        values.alpha_cutoff = usual.alpha_cutoff;
    for (const struct gltf_factor *factor = gltf_factors; factor->key; factor++) {
        const char *own = (const char *)&values + factor->offset;
        if (factor->group != GROUP_SPECULAR_GLOSSINESS
            && memcmp(own, (const char *)&usual + factor->offset, factor->count * sizeof(float))
                   != 0)
            glb_put_floats(glb, group_of(glb, json, factor->group), factor->key, (const float *)own,
                           factor->count);
    }
    if (values.anisotropy_rotation_deg != 0)
        glb_put_floats(glb, group_of(glb, json, GROUP_ANISOTROPY), "anisotropyRotation",
                       &(float){(float)(fmod(values.anisotropy_rotation_deg, 360) * M_PI / 180)},
                       1);
    if (values.alpha_mode != ALPHA_OPAQUE)
        glb_put_text(glb, json, "alphaMode", gltf_alpha_modes[values.alpha_mode]);
    if (values.double_sided)
        glb_put(glb, json, "doubleSided", cJSON_CreateTrue());
    if (values.unlit)
        group_of(glb, json, GROUP_UNLIT);
}

static void write_placement(struct glb *glb, cJSON *info, const struct placement *placement)
{
    static const char TRANSFORM[] = "KHR_texture_transform";
    if (placement->set != 0)
        glb_put_number(glb, info, "texCoord", placement->set);
    if (placement->offset[0] != 0 || placement->offset[1] != 0)
        glb_put_floats(glb, glb_extension(glb, info, TRANSFORM), "offset", placement->offset, 2);
    if (placement->rotation != 0)
        glb_put_floats(glb, glb_extension(glb, info, TRANSFORM), "rotation", &placement->rotation,
                       1);
    if (placement->scale[0] != 1 || placement->scale[1] != 1)
        glb_put_floats(glb, glb_extension(glb, info, TRANSFORM), "scale", placement->scale, 2);
}

static void write_map(struct glb *glb, cJSON *json, const struct finish *finish, int map,
                      const struct placement *placement)
{
    struct gltf_slot slot = map < SLOT_COUNT ? gltf_slots[map] : gltf_spare_slots[map - SLOT_COUNT];
    cJSON *info = glb_object(glb, group_of(glb, json, slot.group), slot.key);
    glb_put_number(glb, info, "index", finish->maps[map].index);
    write_placement(glb, info, placement);
    float amount = map == SLOT_NORMAL                    ? finish->values.normal_scale
                   : map == SLOT_CLEARCOAT_NORMAL        ? finish->values.clearcoat_normal_scale
                   : map == SLOT_COUNT + SPARE_OCCLUSION ? finish->occlusion_strength
                                                         : 1;
    if (amount != 1)
        glb_put_floats(glb, info, map < SLOT_COUNT ? "scale" : "strength", &amount, 1);
}

static void ask_for_tangents(struct vertex_needs *needs, const struct finish *finish)
{
    static const int followed[] = {SLOT_NORMAL, SLOT_ANISOTROPY, SLOT_CLEARCOAT_NORMAL};
    const struct material *values = &finish->values;
    needs->has_tangents = values->anisotropy != 0 || values->anisotropy_rotation_deg != 0;
    needs->tangents = uv_set_plain(0);
    for (size_t i = COUNT_OF(followed); i-- > 0;)
        if (finish->mask >> followed[i] & 1) {
            needs->has_tangents = true;
            needs->tangents = finish->is_mixed && followed[i] == SLOT_ANISOTROPY
                                  ? uv_set_plain(1)
                                  : uv_set_along(&finish->maps[followed[i]]);
        }
}

struct written_material material_write(struct glb *glb, const struct finish *finish)
{
    struct placement placements[MAP_COUNT];
    struct written_material written = {.needs.uvs =
                                           placement_plan(placements, finish->maps, finish->mask)};
    ask_for_tangents(&written.needs, finish);
    cJSON *json = cJSON_CreateObject();
    glb_put_text(glb, json, "name", finish->name);
    write_factors(glb, json, finish->values);
    for (int i = 0; i < MAP_COUNT; i++)
        if (finish->mask >> i & 1)
            write_map(glb, json, finish, i, &placements[i]);
    written.index = glb_share(glb, LIST_MATERIALS, json);
    return written;
}
