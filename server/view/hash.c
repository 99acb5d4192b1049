#include "view/hash.h"

#include <string.h>
#include <xxhash.h>

#include "view/value.h"

uint64_t view_hash_name(uint64_t hash, const char *name)
{
    return XXH3_64bits_withSeed(name, name ? strlen(name) : 0, hash);
}

static uint64_t hash_members(uint64_t hash, const struct field *parent, const cJSON *object,
                             uint32_t rights)
{
    for (const cJSON *item = object->child; item; item = item->next)
        hash = view_hash_field(hash, view_field_member(parent, item->string), item, rights);
    return hash;
}

// An object's key counts only if something in it does, or if it is there for its name alone.
static uint64_t hash_keyed(uint64_t hash, const struct field *parent, const cJSON *object,
                           uint32_t rights)
{
    uint64_t named = view_hash_name(hash, object->string);
    uint64_t filled = hash_members(named, parent, object, rights);
    return filled != named || !object->child || parent->right & rights ? filled : hash;
}

static uint64_t hash_value(uint64_t hash, const struct field *field, const cJSON *json)
{
    struct field_value value = field_value(field, json), fallback = field_value(field, NULL);
    if (field_values_equal(&value, &fallback))
        return hash;
    double last = field->type == FIELD_REGION ? value.numbers[3] : value.choice;
    double numbers[] = {value.numbers[0], value.numbers[1], value.numbers[2], last};
    hash = XXH3_64bits_withSeed(numbers, sizeof numbers, view_hash_name(hash, field->key));
    return value.name ? view_hash_name(hash, value.name) : hash;
}

static uint64_t hash_names(uint64_t hash, const cJSON *names)
{
    for (const cJSON *entry = names->child; entry; entry = entry->next)
        hash = view_hash_name(view_hash_name(hash, entry->string), entry->valuestring);
    return hash;
}

uint64_t view_hash_field(uint64_t hash, const struct field *field, const cJSON *json,
                         uint32_t rights)
{
    if (!json || field->effect == VIEW_REDISPLAYED)
        return hash;
    if (!field_is_object(field, json))
        return field->right & rights ? hash_value(hash, field, json) : hash;
    if (field->type == FIELD_NAMES)
        return field->right & rights ? hash_names(hash, json) : hash;
    if (field->type == FIELD_GROUP)
        return hash_members(hash, field, json, rights);
    if (field->type == FIELD_TEXTURE)
        return hash_keyed(hash, field, json, rights);
    for (const cJSON *entry = json->child; entry; entry = entry->next)
        hash = hash_keyed(hash, field, entry, rights);
    return hash;
}
