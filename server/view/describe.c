// A model's own values under a view's keys, so that a control can start at what the picture shows.
#include <string.h>

#include "base/json.h"
#include "scene/pose_nodes.h"
#include "view/overrides.h"

static cJSON *floats_of(const float *floats, int count)
{
    double numbers[3];
    for (int i = 0; i < count; i++)
        numbers[i] = json_shortened(floats[i]);
    return count == 1 ? cJSON_CreateNumber(numbers[0]) : cJSON_CreateDoubleArray(numbers, count);
}

// Undoes field_store.
static cJSON *value_of(const struct field *field, const void *base)
{
    const void *place = (const char *)base + field->offset;
    switch (field->type) {
    case FIELD_BOOLEAN:
        return cJSON_CreateBool(*(const uint32_t *)place != 0);
    case FIELD_INTEGER:
        return cJSON_CreateNumber(*(const uint32_t *)place);
    case FIELD_CHOICE:
        return cJSON_CreateString(field->choices[*(const uint32_t *)place]);
    case FIELD_POINT:
        return cJSON_CreateDoubleArray(place, 3);
    default:
        return floats_of(place, field->type == FIELD_COLOR ? 3 : field->type == FIELD_PAIR ? 2 : 1);
    }
}

static bool add_value(cJSON *object, const struct field *parent, const char *key, const void *base)
{
    return cJSON_AddItemToObjectCS(object, key, value_of(view_field_member(parent, key), base));
}

// A view has one `wrap` for both axes, so it is left out where they differ.
static bool add_texture(cJSON *values, const struct field *field, const struct material *material,
                        const struct model *model)
{
    if (!(material->slot_mask >> field->slot & 1))
        return cJSON_AddFalseToObject(values, field->key);
    const struct texture_slot *slot = &material->slots[field->slot];
    const enum texture_wrap *wrap = model->textures[slot->index].wrap;
    struct texture_entry entry = overrides_placement(slot);
    entry.wrap = wrap[0];
    cJSON *object = cJSON_AddObjectToObject(values, field->key);
    return object && add_value(object, field, "offset", &entry)
           && add_value(object, field, "rotation", &entry)
           && add_value(object, field, "scale", &entry)
           && add_value(object, field, "texCoord", &entry)
           && (wrap[0] != wrap[1] || add_value(object, field, "wrap", &entry));
}

static bool add_material(cJSON *description, const struct material *material,
                         const struct model *model)
{
    const struct field *map = view_field_member(&view_root, "materials");
    cJSON *values = cJSON_AddObjectToObject(description, "values");
    bool ok = values != NULL;
    for (const struct field *field = map->members; ok && field->key; field++)
        ok = field->offset == FIELD_UNSTORED
             || (field->type == FIELD_TEXTURE ? add_texture(values, field, material, model)
                                              : add_value(values, map, field->key, material));
    return ok;
}

static bool heeds(const struct field *field, const char *type)
{
    const char *const *types = field->control.types;
    while (types && *types && strcmp(*types, type) != 0)
        types++;
    return !types || *types;
}

// Its target is one unit ahead of it.
static bool add_light(cJSON *description, const struct model *model)
{
    uint32_t node = (uint32_t)cJSON_GetNumberValue(cJSON_GetObjectItem(description, "node"));
    struct light_entry entry = {
        .lamp = node_lamp(model, node, affine_from_rows(model->nodes[node].world_from_node))};
    entry.shape = entry.lamp.type == LAMP_SUN    ? SHAPE_SUN
                  : entry.lamp.type == LAMP_SPOT ? SHAPE_SPOT
                                                 : SHAPE_SPHERE;
    for (int i = 0; i < 3; i++)
        entry.target[i] = entry.lamp.position[i] + entry.lamp.direction[i];
    const struct field *map = view_field_member(&view_root, "lights");
    const char *type = view_field_member(map, "type")->choices[entry.shape];
    cJSON *values = cJSON_AddObjectToObject(description, "values");
    bool ok = values != NULL;
    for (const struct field *field = map->members; ok && field->key; field++)
        ok = !heeds(field, type) || add_value(values, map, field->key, &entry);
    return ok;
}

cJSON *view_describe_model(const struct model *model)
{
    cJSON *root = model_describe(model);
    if (!root)
        return NULL;
    bool ok = true;
    const struct model_material *material = model->materials;
    for (cJSON *item = cJSON_GetObjectItem(root, "materials")->child; ok && item; item = item->next)
        ok = add_material(item, &material++->values, model);
    for (cJSON *item = cJSON_GetObjectItem(root, "lights")->child; ok && item; item = item->next)
        ok = add_light(item, model);
    if (!ok)
        cJSON_Delete(root);
    return ok ? root : NULL;
}
