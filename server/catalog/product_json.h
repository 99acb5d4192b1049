// JSON as product files need it: paths for errors, and views laid over one another.
#pragma once

#include "base/json.h"
#include "view/fields.h"

// Where a value lies in its file. The root is NULL.
struct trail {
    const struct trail *up;
    const char *key; // or NULL, for item `index` of a list
    int index;
};

#define TRAIL(up, key) (&(const struct trail){(up), (key), 0})
#define TRAIL_ITEM(up, index) (&(const struct trail){(up), NULL, (index)})

// Puts the path, such as rules[2].exclude, before the error's message. False.
bool trail_fail(const struct trail *trail, struct error *err);

// Checks a view that lies at `trail`; or, given `key`, one entry of that map of a view, or that
// group. Errors give the whole path.
bool trail_check_view(const struct trail *trail, const char *key, const cJSON *json,
                      struct error *err);

// Lays a checked patch, or NULL, over the checked object of a view's field, or of an entry if the
// field is a map. It merges as RFC 7386 does, except that a camera's `name` and a material's `from`
// start afresh, and that an image's name keeps the placement beneath it.
bool layer_apply(cJSON *object, const cJSON *patch, const struct field *field, struct error *err);

// The same for one of the members of a whole view.
bool layer_apply_member(cJSON *view, const cJSON *member, struct error *err);

// Adds to `after` the nulls that make it a merge patch from `before`.
bool layer_add_removals(cJSON *after, const cJSON *before, struct error *err);

// Calls `visit` with each image's name in a checked object of that field, until it fails.
typedef bool image_visitor(const char *name, const struct trail *trail, void *context);
bool layer_each_image(const cJSON *object, const struct field *field, const struct trail *trail,
                      image_visitor *visit, void *context);
