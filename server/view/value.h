// The value of one field without members, in a form that does not depend on how it was spelt.
#pragma once

#include "view/fields.h"

struct field_value {
    double numbers[4]; // NAN when unset
    uint32_t choice;   // also a boolean, or a background's mode
    const char *name;  // borrowed from the JSON, or NULL
};

// Checks `json` against the field; NULL gives the default. Errors do not name the field.
bool field_read(struct field_value *value, const struct field *field, const cJSON *json,
                struct error *err);

// The same, for JSON that has been checked.
struct field_value field_value(const struct field *field, const cJSON *json);

bool field_values_equal(const struct field_value *a, const struct field_value *b);

// Writes into the struct at `base`.
void field_store(void *base, const struct field *field, const struct field_value *value);

// Writes the values that a checked object sets, but for its maps and textures. It may be NULL.
void field_store_given(void *base, const struct field *parent, const cJSON *object);

// Writes every member: what the object leaves unset gets its default, or else NAN or NULL.
void field_store_all(void *base, const struct field *parent, const cJSON *object);

// Checks a name for length only.
bool name_check(const char *name, struct error *err);
