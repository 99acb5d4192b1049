#include "view/overrides.h"

#include <math.h>
#include <string.h>

#include "view/point.h"
#include "view/value.h"

static bool textures_equal(const struct view_texture *a, const struct view_texture *b)
{
    return (a->image_name && b->image_name ? strcmp(a->image_name, b->image_name) == 0
                                           : a->image_name == b->image_name)
           && a->sampling.image == b->sampling.image && a->sampling.nearest == b->sampling.nearest
           && memcmp(a->sampling.wrap, b->sampling.wrap, sizeof a->sampling.wrap) == 0;
}

static bool add_texture(uint32_t *index, struct view_materials *resolved,
                        const struct view_texture *texture, struct error *err)
{
    for (*index = 0; *index < resolved->texture_count; ++*index)
        if (textures_equal(&resolved->textures[*index], texture))
            return true;
    if (resolved->texture_count == VIEW_TEXTURE_LIMIT)
        return fail_as(err, ERROR_LIMIT, "a view sets at most %d different textures",
                       VIEW_TEXTURE_LIMIT);
    if (!resolved->textures && !allocate(resolved->textures, VIEW_TEXTURE_LIMIT, err))
        return false;
    resolved->textures[resolved->texture_count++] = *texture;
    return true;
}

// Of the two answers, a mirrored slot gets the one with the smaller turn.
struct texture_entry overrides_placement(const struct texture_slot *slot)
{
    const float *u = slot->u_axis, *v = slot->v_axis;
    double sign = u[0] * v[1] < u[1] * v[0] && u[0] < 0 ? -1 : 1;
    double angle = atan2(-sign * u[1], sign * u[0]);
    return (struct texture_entry){
        .offset = {slot->offset[0], slot->offset[1]},
        .scale = {(float)sign * hypotf(u[0], u[1]), (float)(v[0] * sin(angle) + v[1] * cos(angle))},
        .rotation_deg = (float)(angle / RADIANS),
        .uv_set = slot->uv_set,
        .wrap = NO_INDEX,
    };
}

static void place(struct texture_slot *slot, const struct texture_entry *entry)
{
    float c = (float)cos(entry->rotation_deg * RADIANS),
          s = (float)sin(entry->rotation_deg * RADIANS);
    *slot = (struct texture_slot){{entry->scale[0] * c, entry->scale[0] * -s},
                                  {entry->scale[1] * s, entry->scale[1] * c},
                                  {entry->offset[0], entry->offset[1]},
                                  slot->index,
                                  entry->uv_set};
}

static struct view_texture texture_at(const struct view_materials *resolved,
                                      const struct model *model, uint32_t index)
{
    return index < model->texture_count ? (struct view_texture){.sampling = model->textures[index]}
                                        : resolved->textures[index - model->texture_count];
}

// Points the slot at the entry's image and wrap, keeping from `texture` what that leaves unset.
static bool resample(struct texture_slot *slot, struct view_texture texture,
                     const struct texture_entry *entry, struct view_materials *resolved,
                     const struct model *model, struct error *err)
{
    if (entry->image) {
        texture.image_name = entry->image;
        texture.sampling.image = NO_INDEX;
    }
    if (entry->wrap != NO_INDEX)
        texture.sampling.wrap[0] = texture.sampling.wrap[1] = entry->wrap;
    uint32_t index;
    if (!add_texture(&index, resolved, &texture, err))
        return false;
    slot->index = model->texture_count + index;
    return true;
}

// `size` takes the place of the scale that the slot had, but a mirrored image stays so.
static struct texture_entry entry_over(const struct texture_slot *slot, const vec2 size_m,
                                       const struct field *field, const cJSON *json)
{
    struct texture_entry entry = {.scale = {1, 1}, .wrap = NO_INDEX};
    if (slot) {
        entry = overrides_placement(slot);
        memcpy(entry.size_m, size_m, sizeof entry.size_m);
    }
    for (int i = 0; i < 2 && cJSON_HasObjectItem(json, "size"); i++)
        entry.scale[i] = copysignf(1, entry.scale[i]);
    entry.image = cJSON_GetStringValue(json);
    field_store_given(&entry, field, json);
    return entry;
}

static bool apply_texture(uint32_t index, const struct field *field, const cJSON *json,
                          struct view_materials *resolved, const struct model *model,
                          struct error *err)
{
    struct material *material = &resolved->materials[index];
    struct texture_slot *slot = &material->slots[field->slot];
    uint32_t bit = 1u << field->slot;
    bool filled = material->slot_mask & bit;
    float *size_m = resolved->repeats_m[index][field->slot];
    struct texture_entry entry = entry_over(filled ? slot : NULL, size_m, field, json);
    if (cJSON_IsFalse(json) || (!filled && !entry.image)) {
        material->slot_mask &= ~bit;
        return true;
    }
    material->slot_mask |= bit;
    place(slot, &entry);
    memcpy(size_m, entry.size_m, sizeof entry.size_m);
    return (!entry.image && entry.wrap == NO_INDEX)
           || resample(slot,
                       filled ? texture_at(resolved, model, slot->index) : (struct view_texture){0},
                       &entry, resolved, model, err);
}

static bool sets(struct entry_match match, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(match.entries[0], key)
           || cJSON_GetObjectItemCaseSensitive(match.entries[1], key);
}

// Which sides are drawn stays, since that is a fact of the mesh. Factors multiply their textures,
// so a map of metalness needs a factor of 1.
static bool start_afresh(struct material *material, const cJSON *entry, struct error *err)
{
    const char *from = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(entry, "from"));
    if (!from)
        return true;
    if (strcmp(from, VIEW_PLAIN_MATERIAL) != 0)
        return fail_as(err, ERROR_NOT_FOUND, "no library is at hand for \"%.160s\"", from);
    const cJSON *map = cJSON_GetObjectItemCaseSensitive(entry, "metallicRoughnessTexture");
    uint32_t double_sided = material->double_sided;
    *material = material_default();
    material->double_sided = double_sided;
    material->metallic = cJSON_IsString(map) || cJSON_HasObjectItem(map, "image") ? 1 : 0;
    return true;
}

bool overrides_apply(struct view_materials *resolved, uint32_t index, struct entry_match match,
                     const struct model *model, struct error *err)
{
    const struct field *map = view_field_member(&view_root, "materials");
    struct material *material = &resolved->materials[index];
    for (int i = 0; i < 2; i++) {
        const cJSON *entry = match.entries[i];
        if (!start_afresh(material, entry, err))
            return false;
        field_store_given(material, map, entry);
        for (const cJSON *item = entry ? entry->child : NULL; item; item = item->next) {
            const struct field *field = view_field_member(map, item->string);
            if (field->type == FIELD_TEXTURE
                && !apply_texture(index, field, item, resolved, model, err))
                return false;
        }
    }
    if (sets(match, "opacity") && !sets(match, "alphaMode") && material->opacity < 1
        && material->alpha_mode == ALPHA_OPAQUE)
        material->alpha_mode = ALPHA_BLEND;
    return true;
}
