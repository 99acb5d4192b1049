#include "view/view.h"

#include <stdatomic.h>
#include <xxhash.h>

#include "view/hash.h"
#include "view/patch.h"
#include "view/value.h"

// The entries of a map at the top of a document, which every later view that leaves them alone
// shares. Their names mean nothing without the scene, so they stay as JSON.
struct view_map {
    atomic_uint references;
    cJSON *entries;
    uint64_t materials_hash, other_hash;
};

static struct view_map *map_of(const struct view *view, const struct field *field)
{
    return *(struct view_map *const *)((const char *)view + field->offset);
}

// Takes the entries over, and leaves `json` as a reference to them.
static struct view_map *map_create(const struct field *field, cJSON *json, struct error *err)
{
    struct view_map *map;
    if (!allocate(map, 1, err))
        return NULL;
    map->entries = json->child;
    map->materials_hash = view_hash_field(0, field, json, RIGHT_MATERIALS);
    map->other_hash = view_hash_field(0, field, json, RIGHTS_ALL & ~RIGHT_MATERIALS);
    json->type |= cJSON_IsReference;
    return map;
}

static bool map_hold(struct view *view, const struct view *current, const struct field *field,
                     cJSON *json, struct error *err)
{
    struct view_map *map =
        json->type & cJSON_IsReference ? map_of(current, field) : map_create(field, json, err);
    if (map)
        atomic_fetch_add(&map->references, 1);
    *(struct view_map **)((char *)view + field->offset) = map;
    return map != NULL;
}

static void map_release(struct view_map *map)
{
    if (!map || atomic_fetch_sub(&map->references, 1) > 1)
        return;
    cJSON_Delete(map->entries);
    free(map);
}

static bool store_members(struct view *view, const struct view *current, const struct field *group,
                          const cJSON *object, struct error *err)
{
    bool ok = true;
    for (const struct field *field = group->members; ok && field->key; field++) {
        cJSON *json = cJSON_GetObjectItemCaseSensitive(object, field->key);
        if (field->type == FIELD_GROUP) {
            ok = store_members(view, current, field, json, err);
        } else if (field->type == FIELD_MAP) {
            ok = !json || map_hold(view, current, field, json, err);
        } else if (field->type != FIELD_NAMES) {
            struct field_value value = field_value(field, json);
            field_store(view, field, &value);
        }
    }
    return ok;
}

static bool check_node_materials(const struct view_map *nodes, struct error *err)
{
    int count = 0;
    for (const cJSON *entry = nodes ? nodes->entries : NULL; entry; entry = entry->next)
        count += cJSON_GetArraySize(cJSON_GetObjectItemCaseSensitive(entry, "materials"));
    return count <= VIEW_MATERIAL_LIMIT
           || fail_as(err, ERROR_LIMIT, "nodes: more than %d material entries in all",
                      VIEW_MATERIAL_LIMIT);
}

bool view_patch(struct view *next, const struct view *current, const cJSON *patch, uint32_t rights,
                struct view_change *change, struct error *err)
{
    *change = (struct view_change){0};
    *next = (struct view){.document =
                              patch_apply(current->document, patch, rights, &change->effect, err)};
    if (next->document && store_members(next, current, &view_root, next->document, err)
        && (next->nodes == current->nodes || check_node_materials(next->nodes, err)))
        return true;
    *change = (struct view_change){0};
    view_destroy(next);
    return false;
}

bool view_create(struct view *view, const cJSON *document, struct error *err)
{
    struct view_change change;
    return view_patch(view, &(struct view){0}, document, RIGHTS_ALL, &change, err);
}

void view_destroy(struct view *view)
{
    cJSON_Delete(view->document);
    map_release(view->lights);
    map_release(view->materials);
    map_release(view->nodes);
    map_release(view->decals);
    map_release(view->hotspots);
    *view = (struct view){0};
}

uint32_t view_seed(const struct view *view)
{
    return (uint32_t)view_hash_field(0, &view_root, view->document, RIGHTS_ALL);
}

uint64_t view_setting_key(const struct view *view)
{
    uint64_t hash = 0;
    for (const struct field *field = view_root.members; field->key; field++)
        if (field->type != FIELD_MAP)
            hash = view_hash_field(view_hash_name(hash, field->key), field,
                                   cJSON_GetObjectItemCaseSensitive(view->document, field->key),
                                   RIGHT_LIGHTING | RIGHT_RENDER);
    return hash;
}

uint64_t view_materials_key(const struct view *view)
{
    const uint64_t maps[] = {view->materials ? view->materials->materials_hash : 0,
                             view->nodes ? view->nodes->materials_hash : 0,
                             view->decals ? view->decals->materials_hash : 0};
    return XXH3_64bits_withSeed(maps, sizeof maps, view_hash_name(0, view->variant));
}

uint64_t view_pose_key(const struct view *view)
{
    uint64_t hash = view_hash_name(view->nodes ? view->nodes->other_hash : 0, view->stage);
    double time_s = view->animation.clip ? view->animation.time_s : 0;
    return XXH3_64bits_withSeed(&time_s, sizeof time_s, view_hash_name(hash, view->animation.clip));
}

uint64_t view_lamps_key(const struct view *view)
{
    return view->lights ? view->lights->other_hash : 0;
}

bool view_display_equal(struct view_display a, struct view_display b)
{
    return a.exposure_stops == b.exposure_stops && a.tone_map == b.tone_map
           && a.temperature_k == b.temperature_k && a.tint == b.tint && a.lut == b.lut;
}

uint64_t view_display_hash(struct view_display display)
{
    // Adding 0 turns -0 into 0.
    const double numbers[] = {display.exposure_stops + 0.0, display.tone_map, display.temperature_k,
                              display.tint + 0.0};
    return XXH3_64bits_withSeed(numbers, sizeof numbers, display.lut);
}
