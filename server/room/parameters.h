// The form of what clients send to a room.
#pragma once

#include "catalog/product_json.h"
#include "room/office.h"

enum parameter_type {
    PARAMETER_ANY, // the caller checks it
    PARAMETER_STRING,
    PARAMETER_NAME,
    PARAMETER_LABEL, // may be empty
    PARAMETER_TEXT,
    PARAMETER_ROLE,
    PARAMETER_FLAG,
    PARAMETER_SERIAL,
    PARAMETER_ASPECT,
    PARAMETER_POSITION,
    PARAMETER_POINTER,
    PARAMETER_SELECTION,
    PARAMETER_OBJECT,
    PARAMETER_LIST,
};

struct parameter {
    const char *key;
    enum parameter_type type;
    enum { OPTIONAL, REQUIRED } need;
};

// Each list ends with a zeroed row; `common` may be NULL. Errors begin with `subject`.
bool parameters_check(const cJSON *object, const char *subject, const struct parameter *own,
                      const struct parameter *common, struct error *err);

// The `role` of a checked request or of a record.
enum role role_in(const cJSON *object);
enum role role_named(const char *name);

// Fails with ERROR_FORBIDDEN, saying who may do the deed.
bool role_check(enum role role, enum role least, const char *deed, struct error *err);
