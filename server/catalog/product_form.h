// The table that declares every key of a product file and of a library. Their checks and their JSON
// Schemas both come from it.
#pragma once

#include "catalog/product_json.h"

enum form_type {
    FORM_OBJECT, // of `members`, and of those of the view's field `view_key` if that is set
    FORM_MAP,    // an object whose keys are names, each with an `item`
    FORM_LIST,   // of `item`
    FORM_EITHER, // the one of `members` that has the value's JSON type
    FORM_VIEW,   // a view or a patch, without `scene`, `product` and `options`
    FORM_TEXT,
    FORM_NAME,
    FORM_COLOR, // "#rrggbb"
    FORM_FALSE,
    FORM_NUMBER, // within `min` and `max`
    FORM_RANGE,  // [least, greatest], within them too
    FORM_POINT,
    FORM_ANY,
};

struct form {
    const char *key;
    enum form_type type;
    const char *description;    // for FORM_EITHER's members, what an error calls them
    const struct form *members; // ended by a zeroed row
    const struct form *item;
    const char *view_key;
    bool required;
    bool plain_keys; // a map's names have no slash
    double min, max; // also of the number of entries or items
};

extern const struct form product_form, library_form;

// Parses a file's text, and checks it. Errors name the key. For cJSON_Delete; NULL on failure.
cJSON *form_parse(const struct form *form, struct bytes text, struct error *err);

// Whether the text is JSON with some other purpose. It then has keys that the form lacks, and none
// that is, or is a slip for, one of the form's that holds more than text.
bool form_is_foreign(const struct form *form, struct bytes text);

// Of an object with a `view_key`, a copy of the members that belong to the view. NULL on failure.
cJSON *form_view_part(const cJSON *object, const char *view_key, struct error *err);

// The JSON Schema (2020-12), which refers to view.schema.json. NULL when out of memory.
cJSON *form_schema(const struct form *form);
