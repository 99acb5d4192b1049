#include "view/patch.h"

#include <string.h>

#include "base/nearest.h"
#include "view/value.h"

struct merge {
    uint32_t rights;
    enum view_effect effect;
    struct error *err;
};

// One place in the document. `before` and `patch` are NULL where they have nothing there.
struct place {
    const struct place *parent;
    const char *key;
    const struct field *field;
    const cJSON *before, *patch;
};

// Puts the place's path, such as camera.fov, before the error's message. False.
static bool fail_at(const struct place *place, struct error *err)
{
    if (!place->parent)
        return fail_within(err, "view");
    fail_within(err, "%.160s", place->key);
    for (place = place->parent; place->parent; place = place->parent) {
        struct error inner = *err;
        error_set(err, inner.code, "%.160s.%s", place->key, inner.message);
    }
    return false;
}

static bool fail_for_memory(struct error *err)
{
    return fail_as(err, ERROR_INTERNAL, "out of memory for a view");
}

// Gives `item`, which is NULL after a failed allocation, to `object`.
static bool adopt(cJSON *object, const char *key, cJSON *item, struct error *err)
{
    if (cJSON_AddItemToObject(object, key, item))
        return true;
    cJSON_Delete(item);
    return fail_for_memory(err);
}

static bool merge_into(cJSON *object, const struct place *place, struct merge *merge);

// Counts a change to what the place holds, if the rights allow one to that field.
static bool allow_change(const struct place *place, const struct field *field, struct merge *merge)
{
    if (!(merge->rights & field->right)) {
        error_set(merge->err, ERROR_FORBIDDEN, "changing it needs the \"%s\" right",
                  view_right_name(field->right));
        return fail_at(place, merge->err);
    }
    merge->effect = field->effect > merge->effect ? field->effect : merge->effect;
    return true;
}

static bool changes_value(const struct place *place, const struct field_value *after)
{
    const struct field *field = place->field;
    bool unsets = cJSON_IsNull(place->patch);
    if (cJSON_IsObject(place->before))
        return true;
    if ((place->before == NULL) != unsets && field->yields_to
        && cJSON_GetObjectItemCaseSensitive(place->parent->before, field->yields_to))
        return true;
    struct field_value before = field_value(field, place->before);
    return !field_values_equal(&before, after);
}

static bool merge_value(cJSON *object, const struct place *place, struct merge *merge)
{
    const cJSON *json = cJSON_IsNull(place->patch) ? NULL : place->patch;
    struct field_value after;
    if (!field_read(&after, place->field, json, merge->err))
        return fail_at(place, merge->err);
    return (!changes_value(place, &after) || allow_change(place, place->field, merge))
           && (!json || adopt(object, place->key, cJSON_Duplicate(json, true), merge->err));
}

// Stops at the first key that is unknown or repeated, so the table's length bounds the work.
static bool check_keys(const struct place *place, struct error *err)
{
    for (const cJSON *item = place->patch->child; item; item = item->next) {
        if (!view_field_member(place->field, item->string)) {
            struct nearest nearest = {.wanted = item->string};
            for (const struct field *member = place->field->members; member->key; member++)
                nearest_offer(&nearest, member->key);
            return fail_unknown(err, ERROR_INVALID, "key", &nearest);
        }
        if (cJSON_GetObjectItemCaseSensitive(place->patch, item->string) != item)
            return fail(err, "duplicate key \"%s\"", item->string);
    }
    return true;
}

// Null for an object is null for all that it holds, each of which may need a right.
static bool merge_members(cJSON *object, const struct place *place, struct merge *merge)
{
    if (!check_keys(place, merge->err))
        return fail_at(place, merge->err);
    for (const struct field *field = place->field->members; field->key; field++) {
        struct place member = {place, field->key, field,
                               cJSON_GetObjectItemCaseSensitive(place->before, field->key),
                               cJSON_IsNull(place->patch)
                                   ? place->patch
                                   : cJSON_GetObjectItemCaseSensitive(place->patch, field->key)};
        if (!merge_into(object, &member, merge))
            return false;
    }
    return true;
}

struct entries {
    size_t count;
    const cJSON *items[VIEW_NODE_LIMIT];
};
_Static_assert(VIEW_MATERIAL_LIMIT <= VIEW_NODE_LIMIT && VIEW_LIGHT_LIMIT <= VIEW_NODE_LIMIT,
               "a map has more entries than can be sorted");

static int compare_keys(const void *a, const void *b)
{
    return strcmp((*(const cJSON *const *)a)->string, (*(const cJSON *const *)b)->string);
}

static bool check_entry_count(const cJSON *map, int limit, struct error *err)
{
    return cJSON_GetArraySize(map) <= limit
           || fail_as(err, ERROR_LIMIT, "more than %d entries", limit);
}

static bool sort_entries(struct entries *entries, const cJSON *map, int limit, struct error *err)
{
    entries->count = 0;
    if (!check_entry_count(map, limit, err))
        return false;
    for (const cJSON *item = map->child; item; item = item->next) {
        if (!name_check(item->string, err))
            return false;
        entries->items[entries->count++] = item;
    }
    qsort(entries->items, entries->count, sizeof(cJSON *), compare_keys);
    for (size_t i = 1; i < entries->count; i++)
        if (compare_keys(&entries->items[i - 1], &entries->items[i]) == 0)
            return fail(err, "duplicate key \"%.160s\"", entries->items[i]->string);
    return true;
}

// Steps through the old entries and the patch's together, both in the order of their names.
static bool merge_entries(cJSON *object, const struct place *place, struct merge *merge)
{
    struct entries patches;
    if (!sort_entries(&patches, place->patch, place->field->entry_limit, merge->err))
        return fail_at(place, merge->err);
    struct field group = *place->field;
    group.type = group.type == FIELD_NAMES ? FIELD_NAME : FIELD_GROUP;
    const cJSON *before = place->before ? place->before->child : NULL;
    for (size_t i = 0; before || i < patches.count;) {
        int order = !before              ? 1
                    : i == patches.count ? -1
                                         : compare_keys(&before, &patches.items[i]);
        struct place entry = {place, (order <= 0 ? before : patches.items[i])->string, &group,
                              .patch = cJSON_IsNull(place->patch) ? place->patch : NULL};
        if (order <= 0) {
            entry.before = before;
            before = before->next;
        }
        if (order >= 0)
            entry.patch = patches.items[i++];
        if (!merge_into(object, &entry, merge))
            return false;
    }
    return check_entry_count(object, group.entry_limit, merge->err) || fail_at(place, merge->err);
}

static cJSON *merged_object(const struct place *place, struct merge *merge)
{
    cJSON *object = cJSON_CreateObject();
    bool ok = object || fail_for_memory(merge->err);
    if (ok && !cJSON_IsObject(place->patch) && !(place->parent && cJSON_IsNull(place->patch))) {
        error_set(merge->err, ERROR_INVALID, "must be an object");
        ok = fail_at(place, merge->err);
    }
    bool is_map = place->field->type == FIELD_MAP || place->field->type == FIELD_NAMES;
    if (ok && (is_map ? merge_entries : merge_members)(object, place, merge))
        return object;
    cJSON_Delete(object);
    return NULL;
}

// A map at the top is borrowed, so that its size does not weigh on a patch of something else.
static cJSON *kept_value(const struct place *place)
{
    return place->field->type == FIELD_MAP && !place->parent->parent
               ? cJSON_CreateObjectReference(place->before->child)
               : cJSON_Duplicate(place->before, true);
}

// Adds to `object` what the place holds after the patch, if anything.
static bool merge_into(cJSON *object, const struct place *place, struct merge *merge)
{
    const struct field *field = place->field;
    if (!place->patch)
        return !place->before || adopt(object, place->key, kept_value(place), merge->err);
    if (!field_is_object(field, place->patch))
        return merge_value(object, place, merge);
    bool counts_empty = field->type == FIELD_GROUP && field->keeps_empty;
    bool stays = counts_empty && !cJSON_IsNull(place->patch);
    bool replaces_value = place->before && !cJSON_IsObject(place->before);
    if ((replaces_value || (counts_empty && (place->before != NULL) != stays))
        && !allow_change(place, field, merge))
        return false;
    // An entry that is given empty is kept, so that its name is checked against the model.
    if (!stays && place->parent->field->type == FIELD_MAP && cJSON_IsObject(place->patch)
        && !place->patch->child) {
        stays = true;
        if (!place->before && !allow_change(place, field->members, merge))
            return false;
    }
    cJSON *merged = merged_object(place, merge);
    if (merged && (merged->child || stays))
        return adopt(object, place->key, merged, merge->err);
    bool ok = merged != NULL;
    cJSON_Delete(merged);
    return ok;
}

cJSON *patch_apply(const cJSON *current, const cJSON *patch, uint32_t rights,
                   enum view_effect *effect, struct error *err)
{
    const cJSON nothing = {.type = cJSON_Object};
    struct place root = {.field = &view_root, .before = current, .patch = patch ? patch : &nothing};
    struct merge merge = {.rights = rights, .err = err};
    cJSON *document = merged_object(&root, &merge);
    *effect = document ? merge.effect : VIEW_UNCHANGED;
    return document;
}
