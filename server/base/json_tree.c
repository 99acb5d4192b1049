#include "base/json.h"

#include "base/nearest.h"

bool json_fail_unknown(const cJSON *object, const char *kind, const char *wanted, struct error *err)
{
    struct nearest nearest = {.wanted = wanted};
    JSON_EACH (item, object)
        nearest_offer(&nearest, item->string);
    return fail_unknown(err, ERROR_NOT_FOUND, kind, &nearest);
}

cJSON *json_append(cJSON *parent, const char *key, cJSON *item, struct error *err)
{
    if (key ? cJSON_AddItemToObject(parent, key, item) : cJSON_AddItemToArray(parent, item))
        return item;
    cJSON_Delete(item);
    json_fail_for_memory(err);
    return NULL;
}

// By pointer, and with the old key: cJSON would copy it, and not notice if that failed.
cJSON *json_put(cJSON *parent, const char *key, cJSON *item, struct error *err)
{
    cJSON *old = key && item ? json_member(parent, key) : NULL;
    if (!old)
        return json_append(parent, key, item, err);
    cJSON kept = *item;
    item->string = old->string;
    item->type = (item->type & ~cJSON_StringIsConst) | (old->type & cJSON_StringIsConst);
    old->string = kept.string;
    old->type = (old->type & ~cJSON_StringIsConst) | (kept.type & cJSON_StringIsConst);
    cJSON_ReplaceItemViaPointer(parent, old, item);
    return item;
}

bool json_put_copy(cJSON *parent, const char *key, const cJSON *item, struct error *err)
{
    return !item || json_put(parent, key, cJSON_Duplicate(item, true), err);
}

bool json_put_merged(cJSON *parent, const char *key, const cJSON *item, struct error *err)
{
    cJSON *old = json_member(parent, key);
    if (!cJSON_IsObject(old) || !cJSON_IsObject(item))
        return json_put_copy(parent, key, item, err);
    bool ok = true;
    JSON_EACH (member, item)
        ok = ok && json_put_copy(old, member->string, member, err);
    return ok;
}

cJSON *json_object_at(cJSON *parent, const char *key, struct error *err)
{
    cJSON *found = json_member(parent, key);
    return cJSON_IsObject(found) ? found : json_put(parent, key, cJSON_CreateObject(), err);
}

cJSON *json_kept_if(bool ok, cJSON *json)
{
    if (ok)
        return json;
    cJSON_Delete(json);
    return NULL;
}
