// Libraries: materials and option groups that products share. They are looked up whenever a view
// is resolved, so a new version reaches every product without reloading any.
#pragma once

#include "catalog/document.h"
#include "catalog/product_json.h"

// A library's checked document, in which every material is whole and is `from` the plain one. For
// cJSON_Delete; NULL on failure.
cJSON *library_parse(struct bytes text, struct error *err);

struct libraries {
    struct catalog *catalog;
    const struct candidate *candidates; // or NULL
};

// A copy of what "LIBRARY/NAME" stands for among the `materials` or `options`, in which the
// library's own materials have their full names. NULL on failure.
cJSON *library_material(const struct libraries *libraries, const char *name, struct error *err);
cJSON *library_group(const struct libraries *libraries, const char *name, struct error *err);

// What follows the last slash.
const char *library_local_name(const char *name);

// The library's material that an entry of `materials` is `from`, or NULL.
const char *library_source_of(const cJSON *entry);

// Whether any material of a checked view is `from` a library.
bool library_is_used(const cJSON *view);

// Writes out each such material. Errors give the entry's path, under `trail`.
bool library_expand_view(cJSON *view, const struct libraries *libraries, const struct trail *trail,
                         struct error *err);
