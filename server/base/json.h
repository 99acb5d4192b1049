// JSON text from outside, and cJSON with errors. Any thread.
#pragma once

#include <cjson/cJSON.h>

#include "base/error.h"

enum { JSON_DEPTH_LIMIT = 64 };

// Parses exactly `size` bytes, which need no NUL after them, as one value of RFC 8259; a byte-order
// mark may come first. Every string in the result is valid UTF-8, and \u0000 is refused. Errors
// give the line and column. The result goes to cJSON_Delete; NULL on failure.
cJSON *json_parse(const char *text, size_t size, struct error *err);

// To seven digits, so that the float nearest 0.8 prints as 0.8.
double json_shortened(double value);

// ---- Reading and building ----

// Each accepts NULL, and gives NULL for what is absent.
static inline cJSON *json_member(const cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

static inline const char *json_text(const cJSON *object, const char *key)
{
    return cJSON_GetStringValue(json_member(object, key));
}

#define JSON_EACH(item, parent)                                                                    \
    for (cJSON *item = json_first(parent); (item) != NULL; (item) = (item)->next)

static inline cJSON *json_first(const cJSON *parent)
{
    return parent ? parent->child : NULL;
}

// False.
static inline bool json_fail_for_memory(struct error *err)
{
    return fail_as(err, ERROR_INTERNAL, "out of memory");
}

// Reports `wanted` as not among the object's keys, with the nearest that is. False.
bool json_fail_unknown(const cJSON *object, const char *kind, const char *wanted,
                       struct error *err);

// Gives `item` to an object, in place of any under that key, or with a NULL key to a list. Either
// may be NULL after a failed allocation; the item is then deleted. Returns the item, or NULL.
cJSON *json_put(cJSON *parent, const char *key, cJSON *item, struct error *err);

// The same for a key that is known to be new, without looking for it.
cJSON *json_append(cJSON *parent, const char *key, cJSON *item, struct error *err);

// As json_put, with a copy. Does nothing for a NULL item.
bool json_put_copy(cJSON *parent, const char *key, const cJSON *item, struct error *err);

// The same, but where both the old and the new are objects, the new one's members go into the old.
bool json_put_merged(cJSON *parent, const char *key, const cJSON *item, struct error *err);

// The member, added as an empty object if need be. NULL on failure.
cJSON *json_object_at(cJSON *parent, const char *key, struct error *err);

// Passes on `json` if `ok`, and otherwise deletes it.
cJSON *json_kept_if(bool ok, cJSON *json);
