#include "room/delta.h"

#include <string.h>

cJSON *json_copy(const cJSON *object, struct error *err)
{
    cJSON *copy = object ? cJSON_Duplicate(object, true) : cJSON_CreateObject();
    if (!copy)
        error_set(err, ERROR_INTERNAL, "out of memory");
    return copy;
}

cJSON *json_object_along(cJSON *root, const struct trail *trail, struct error *err)
{
    return trail ? json_object_at(json_object_along(root, trail->up, err), trail->key, err) : root;
}

// cJSON_Compare overlooks a number's last bit, and two members would then have different views.
static bool is_same(const cJSON *a, const cJSON *b)
{
    if (cJSON_IsNumber(a) && cJSON_IsNumber(b))
        return a->valuedouble == b->valuedouble;
    if (!cJSON_IsArray(a) || !cJSON_IsArray(b))
        return cJSON_Compare(a, b, true);
    for (a = a->child, b = b->child; a && b && is_same(a, b); b = b->next)
        a = a->next;
    return !a && !b;
}

// Views keep their keys in one order, so the one after the last is nearly always it.
static const cJSON *find_after(const cJSON *object, const cJSON **last, const char *key)
{
    const cJSON *guess = *last ? (*last)->next : json_first(object);
    const cJSON *found =
        guess && strcmp(guess->string, key) == 0 ? guess : json_member(object, key);
    *last = found ? found : *last;
    return found;
}

static bool add_difference(cJSON *patch, const cJSON *before, const cJSON *after, struct error *err)
{
    if (!cJSON_IsObject(before) || !cJSON_IsObject(after))
        return is_same(before, after) || json_put_copy(patch, after->string, after, err);
    cJSON *inner = delta_between(before, after, err);
    if (json_first(inner))
        return json_put(patch, after->string, inner, err) != NULL;
    bool ok = inner != NULL;
    cJSON_Delete(inner);
    return ok;
}

cJSON *delta_between(const cJSON *before, const cJSON *after, struct error *err)
{
    cJSON *patch = json_copy(NULL, err);
    if (!patch || json_first(before) == json_first(after)) // views share the maps that they can
        return patch;
    bool ok = true;
    const cJSON *last = NULL;
    JSON_EACH (item, after)
        ok = ok && add_difference(patch, find_after(before, &last, item->string), item, err);
    last = NULL;
    JSON_EACH (item, before)
        ok = ok
             && (find_after(after, &last, item->string)
                 || json_put(patch, item->string, cJSON_CreateNull(), err));
    return json_kept_if(ok, patch);
}

bool delta_apply(cJSON *object, const cJSON *patch, struct error *err)
{
    bool ok = object != NULL;
    for (const cJSON *item = json_first(patch); ok && item; item = item->next) {
        if (cJSON_IsNull(item))
            cJSON_DeleteItemFromObjectCaseSensitive(object, item->string);
        else if (cJSON_IsObject(item))
            ok = delta_apply(json_object_at(object, item->string, err), item, err);
        else
            ok = json_put_copy(object, item->string, item, err);
    }
    return ok;
}

// ---- Reverting ----

// A delta's null, and what it does not mention, both stand for nothing.
static const cJSON *value_in(const cJSON *delta, const char *key)
{
    const cJSON *value = json_member(delta, key);
    return cJSON_IsNull(value) ? NULL : value;
}

static bool revert_members(cJSON *object, const cJSON *done, const cJSON *undone,
                           struct error *err);

// An object that the change made or removed is taken field by field too, since others may have
// edited it since.
static bool revert_member(cJSON *parent, const char *key, const cJSON *set, const cJSON *was,
                          struct error *err)
{
    cJSON *now = json_member(parent, key);
    bool are_objects = (!set || cJSON_IsObject(set)) && (!was || cJSON_IsObject(was))
                       && (!now || cJSON_IsObject(now));
    if (!are_objects) {
        if (set ? !cJSON_Compare(now, set, true) : now != NULL)
            return true;
        cJSON_DeleteItemFromObjectCaseSensitive(parent, key);
        return json_put_copy(parent, key, was, err);
    }
    bool is_wanted = set ? was && now : was || now;
    if (!(now = json_object_at(parent, key, err)) || !revert_members(now, set, was, err))
        return false;
    if (!now->child && !is_wanted)
        cJSON_DeleteItemFromObjectCaseSensitive(parent, key);
    return true;
}

static bool revert_members(cJSON *object, const cJSON *done, const cJSON *undone, struct error *err)
{
    JSON_EACH (item, done ? done : undone)
        if (!revert_member(object, item->string, value_in(done, item->string),
                           value_in(undone, item->string), err))
            return false;
    return true;
}

cJSON *delta_revert(const cJSON *object, const cJSON *done, const cJSON *undone, struct error *err)
{
    cJSON *copy = json_copy(object, err);
    return json_kept_if(copy && revert_members(copy, done, undone, err), copy);
}
