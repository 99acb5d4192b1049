#include "room/parameters.h"

#include <math.h>
#include <string.h>

#include "base/nearest.h"

enum { NAME_BYTES = 64, TEXT_BYTES = 4000 };

static const char *const role_names[] = {"viewer", "editor", "owner"};

static size_t role_index(const char *name)
{
    size_t index = 0;
    while (index < COUNT_OF(role_names) && (!name || strcmp(name, role_names[index]) != 0))
        index++;
    return index;
}

enum role role_named(const char *name)
{
    size_t index = role_index(name);
    return index < COUNT_OF(role_names) ? (enum role)index : ROLE_VIEWER;
}

enum role role_in(const cJSON *object)
{
    return role_named(json_text(object, "role"));
}

bool role_check(enum role role, enum role least, const char *deed, struct error *err)
{
    return role >= least
           || fail_as(err, ERROR_FORBIDDEN, "%s is for %s, and you are %s %s", deed,
                      least == ROLE_OWNER ? "owners" : "editors and owners",
                      role == ROLE_VIEWER ? "a" : "an", role_names[role]);
}

// `controls` are the control characters that it may have.
static bool is_text(const cJSON *value, size_t limit_bytes, const char *controls)
{
    if (!cJSON_IsString(value) || strlen(value->valuestring) > limit_bytes)
        return false;
    for (const char *c = value->valuestring; *c; c++)
        if (((uint8_t)*c < ' ' || *c == 0x7f) && !strchr(controls, *c))
            return false;
    return true;
}

static bool is_blank(const cJSON *text)
{
    return !text->valuestring[strspn(text->valuestring, " \t\r\n")];
}

static bool is_within(const cJSON *value, double least, double most)
{
    return cJSON_IsNumber(value) && value->valuedouble >= least && value->valuedouble <= most;
}

static bool is_point(const cJSON *value, int count)
{
    bool ok = cJSON_IsArray(value) && cJSON_GetArraySize(value) == count;
    JSON_EACH (number, value)
        ok = ok && is_within(number, -1e12, 1e12);
    return ok;
}

static bool is_selection(const cJSON *value)
{
    bool ok = cJSON_IsObject(value) && cJSON_GetArraySize(value) <= 3;
    JSON_EACH (name, value)
        ok = ok
             && (strcmp(name->string, "node") == 0 || strcmp(name->string, "material") == 0
                 || strcmp(name->string, "light") == 0)
             && (cJSON_IsNull(name)
                 || (cJSON_IsString(name) && strlen(name->valuestring) <= VIEW_NAME_LIMIT_BYTES));
    return ok;
}

static bool check_value(const cJSON *value, enum parameter_type type, struct error *err)
{
    switch (type) {
    case PARAMETER_STRING:
        return cJSON_IsString(value) || fail(err, "must be a string");
    case PARAMETER_NAME:
        return (is_text(value, NAME_BYTES, "") && !is_blank(value))
               || fail(err, "must be one line of 1 to %d bytes", NAME_BYTES);
    case PARAMETER_LABEL:
        return is_text(value, NAME_BYTES, "")
               || fail(err, "must be one line of up to %d bytes", NAME_BYTES);
    case PARAMETER_TEXT:
        return (is_text(value, TEXT_BYTES, "\t\r\n") && !is_blank(value))
               || fail(err, "must be text of 1 to %d bytes", TEXT_BYTES);
    case PARAMETER_ROLE:
        return role_index(cJSON_GetStringValue(value)) < COUNT_OF(role_names)
               || fail(err, "must be \"viewer\", \"editor\" or \"owner\"");
    case PARAMETER_FLAG:
        return cJSON_IsBool(value) || fail(err, "must be true or false");
    case PARAMETER_SERIAL: // cJSON prints 15 digits
        return (is_within(value, 1, 1e15 - 1) && value->valuedouble == floor(value->valuedouble))
               || fail(err, "must be a whole number from 1, of up to 15 digits");
    case PARAMETER_ASPECT:
        return is_within(value, 0.1, 10) || fail(err, "must be a number from 0.1 to 10");
    case PARAMETER_POSITION:
        return is_point(value, 3) || fail(err, "must be [x, y, z]");
    case PARAMETER_POINTER:
        return cJSON_IsNull(value) || is_point(value, 2) || is_point(value, 3)
               || fail(err, "must be null, [x, y] or [x, y, z]");
    case PARAMETER_SELECTION:
        return cJSON_IsNull(value) || is_selection(value)
               || fail(err, "must be null, or have only the names \"node\", \"material\" and "
                            "\"light\"");
    case PARAMETER_OBJECT:
        return cJSON_IsObject(value) || fail(err, "must be an object");
    case PARAMETER_LIST:
        return cJSON_IsArray(value) || fail(err, "must be a list");
    default:
        return true;
    }
}

static const struct parameter *find(const struct parameter *list, struct nearest *nearest)
{
    for (; list && list->key; list++) {
        if (strcmp(list->key, nearest->wanted) == 0)
            return list;
        nearest_offer(nearest, list->key);
    }
    return NULL;
}

static bool check_all(const cJSON *object, const struct parameter *own,
                      const struct parameter *common, struct error *err)
{
    if (!check_value(object, PARAMETER_OBJECT, err))
        return false;
    JSON_EACH (item, object) {
        struct nearest nearest = {.wanted = item->string};
        const struct parameter *parameter = find(own, &nearest);
        if (!parameter && !(parameter = find(common, &nearest)))
            return fail_unknown(err, ERROR_INVALID, "field", &nearest);
        if (json_member(object, item->string) != item)
            return fail(err, "the field \"%s\" is given twice", item->string);
        if (!check_value(item, parameter->type, err))
            return fail_within(err, "%s", item->string);
    }
    for (; own->key; own++)
        if (own->need == REQUIRED && !json_member(object, own->key))
            return fail(err, "needs the field \"%s\"", own->key);
    return true;
}

bool parameters_check(const cJSON *object, const char *subject, const struct parameter *own,
                      const struct parameter *common, struct error *err)
{
    return check_all(object, own, common, err) || fail_within(err, "%s", subject);
}
