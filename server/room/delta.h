// Differences between JSON documents that hold no null. Results are for cJSON_Delete, and NULL on
// failure.
#pragma once

#include "catalog/product_json.h"

// The least JSON Merge Patch (RFC 7386) from one object to another. Either may be NULL, for {}.
cJSON *delta_between(const cJSON *before, const cJSON *after, struct error *err);

// Merges a patch, or NULL, into an object.
bool delta_apply(cJSON *object, const cJSON *patch, struct error *err);

// A copy of the object, in which each field that still holds what `done` set is as `undone` has it.
// Those two are the deltas of one change, forwards and backwards.
cJSON *delta_revert(const cJSON *object, const cJSON *done, const cJSON *undone, struct error *err);

// A copy of an object; {} for NULL.
cJSON *json_copy(const cJSON *object, struct error *err);

// As json_object_at, for each key of the trail.
cJSON *json_object_along(cJSON *root, const struct trail *trail, struct error *err);

// As cJSON_Compare, but exact, and quick for objects whose keys are in one order.
bool json_is_same(const cJSON *a, const cJSON *b);
