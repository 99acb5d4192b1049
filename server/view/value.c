#include "view/value.h"

#include <assert.h>
#include <string.h>

#include "base/nearest.h"
#include "image/color.h"

#define COLOR_FORMS "\"#rrggbb\" or [r, g, b]"

bool name_check(const char *name, struct error *err)
{
    if (strlen(name) > VIEW_NAME_LIMIT_BYTES)
        return fail_as(err, ERROR_LIMIT, "a name has at most %d bytes", VIEW_NAME_LIMIT_BYTES);
    return *name || fail(err, "a name cannot be empty");
}

static bool read_number(double *number, const struct field *field, const cJSON *json,
                        struct error *err)
{
    if (!cJSON_IsNumber(json))
        return fail(err, "must be a number");
    *number = json->valuedouble + 0.0; // -0 becomes 0, and so hashes alike
    if (!isfinite(*number))
        return fail(err, "must be finite");
    if (*number == 0 && field->or_zero)
        return true;
    if (*number < field->min || *number > field->max)
        return fail(err, "%.15g is outside the range %g to %g", *number, field->min, field->max);
    return field->type != FIELD_INTEGER || *number == floor(*number)
           || fail(err, "%.15g is not a whole number", *number);
}

static bool read_numbers(double *numbers, int count, const struct field *field, const cJSON *json,
                         const char *forms, struct error *err)
{
    if (!cJSON_IsArray(json) || cJSON_GetArraySize(json) != count)
        return fail(err, "must be %s", forms);
    for (int i = 0; i < count; i++)
        if (!read_number(&numbers[i], field, cJSON_GetArrayItem(json, i), err))
            return fail_within(err, "item %d", i);
    return true;
}

static bool read_region(double edges[4], const struct field *field, const cJSON *json,
                        struct error *err)
{
    return read_numbers(edges, 4, field, json, "[left, top, right, bottom]", err)
           && ((edges[0] < edges[2] && edges[1] < edges[3])
               || fail(err, "is empty: left must be less than right, and top less than bottom"));
}

static bool read_pair(double numbers[2], const struct field *field, const cJSON *json,
                      struct error *err)
{
    bool is_pair = cJSON_IsArray(json) && cJSON_GetArraySize(json) == 2;
    if (!is_pair && !cJSON_IsNumber(json))
        return fail(err, "must be [x, y], or one number for both");
    return read_number(&numbers[0], field, is_pair ? json->child : json, err)
           && read_number(&numbers[1], field, is_pair ? json->child->next : json, err);
}

static bool read_color(double rgb[3], const struct field *field, const cJSON *json,
                       const char *forms, struct error *err)
{
    const char *text = cJSON_GetStringValue(json);
    if (!text)
        return read_numbers(rgb, 3, field, json, forms, err);
    if (text[0] != '#' || strspn(text + 1, "0123456789abcdefABCDEF") != 6 || text[7])
        return fail(err, "must be %s, not \"%.40s\"", forms, text);
    unsigned long packed = strtoul(text + 1, NULL, 16);
    for (int i = 0; i < 3; i++)
        rgb[i] = linear_from_srgb((float)(packed >> (16 - 8 * i) & 0xff) / 255);
    return true;
}

static bool read_choice(uint32_t *choice, const struct field *field, const cJSON *json,
                        struct error *err)
{
    if (!cJSON_IsString(json))
        return fail(err, "must be a string, such as \"%s\"", field->choices[0]);
    for (*choice = 0; field->choices[*choice]; ++*choice)
        if (strcmp(field->choices[*choice], json->valuestring) == 0)
            return true;
    struct nearest nearest = {.wanted = json->valuestring};
    nearest_offer_all(&nearest, field->choices);
    return fail_unknown(err, ERROR_INVALID, "value", &nearest);
}

static bool read_background(struct field_value *value, const struct field *field, const cJSON *json,
                            struct error *err)
{
    if (!cJSON_IsString(json) || json->valuestring[0] == '#')
        return read_color(value->numbers, field, json, COLOR_FORMS, err);
    if (!read_choice(&value->choice, field, json, err))
        return fail_within(err, "not a colour (" COLOR_FORMS ")");
    *value = (struct field_value){{1, 1, 1}, .choice = BACKGROUND_ENVIRONMENT + value->choice};
    return true;
}

bool field_read(struct field_value *value, const struct field *field, const cJSON *json,
                struct error *err)
{
    *value = (struct field_value){0};
    if (!json && field->fallback.type == cJSON_Invalid) {
        *value = (struct field_value){.numbers = {NAN, NAN, NAN}};
        return true;
    }
    json = json ? json : &field->fallback;
    switch (field->type) {
    case FIELD_BOOLEAN:
        value->choice = cJSON_IsTrue(json);
        return cJSON_IsBool(json) || fail(err, "must be true or false");
    case FIELD_POINT:
        return read_numbers(value->numbers, 3, field, json, "[x, y, z]", err);
    case FIELD_PAIR:
        return read_pair(value->numbers, field, json, err);
    case FIELD_REGION:
        return read_region(value->numbers, field, json, err);
    case FIELD_COLOR:
        return read_color(value->numbers, field, json, COLOR_FORMS, err);
    case FIELD_NAME:
        value->name = cJSON_GetStringValue(json);
        return value->name ? name_check(value->name, err) : fail(err, "must be a string");
    case FIELD_CHOICE:
        return read_choice(&value->choice, field, json, err);
    case FIELD_BACKGROUND:
        return read_background(value, field, json, err);
    case FIELD_TEXTURE:
        value->name = cJSON_GetStringValue(json);
        if (value->name)
            return name_check(value->name, err);
        return cJSON_IsFalse(json) || fail(err, "must be false, an image's name or an object");
    default:
        return read_number(&value->numbers[0], field, json, err);
    }
}

struct field_value field_value(const struct field *field, const cJSON *json)
{
    struct field_value value;
    struct error err;
    bool checked = field_read(&value, field, json, &err);
    assert(checked);
    return value;
}

bool field_values_equal(const struct field_value *a, const struct field_value *b)
{
    for (size_t i = 0; i < COUNT_OF(a->numbers); i++)
        if (a->numbers[i] != b->numbers[i] && !(isnan(a->numbers[i]) && isnan(b->numbers[i])))
            return false;
    return a->choice == b->choice
           && (a->name && b->name ? strcmp(a->name, b->name) == 0 : a->name == b->name);
}

static void store_floats(float *floats, int count, const struct field_value *value)
{
    for (int i = 0; i < count; i++)
        floats[i] = (float)value->numbers[i];
}

void field_store(void *base, const struct field *field, const struct field_value *value)
{
    void *place = (char *)base + field->offset;
    switch (field->type) {
    case FIELD_FLOAT:
        *(float *)place = (float)value->numbers[0];
        break;
    case FIELD_DOUBLE:
        *(double *)place = value->numbers[0];
        break;
    case FIELD_INTEGER:
        *(uint32_t *)place = (uint32_t)value->numbers[0];
        break;
    case FIELD_POINT:
        memcpy(place, value->numbers, sizeof(double[3]));
        break;
    case FIELD_PAIR:
        store_floats(place, 2, value);
        break;
    case FIELD_REGION:
        store_floats(place, 4, value);
        break;
    case FIELD_COLOR:
        store_floats(place, 3, value);
        break;
    case FIELD_NAME:
        *(const char **)place = value->name;
        break;
    case FIELD_BACKGROUND:
        ((struct view_background *)place)->mode = value->choice;
        store_floats(((struct view_background *)place)->color, 3, value);
        break;
    default:
        memcpy(place, &value->choice, sizeof value->choice);
    }
}

void field_store_given(void *base, const struct field *parent, const cJSON *object)
{
    for (const cJSON *item = object ? object->child : NULL; item; item = item->next) {
        const struct field *field = view_field_member(parent, item->string);
        if (!field->members && field->offset != FIELD_UNSTORED) {
            struct field_value value = field_value(field, item);
            field_store(base, field, &value);
        }
    }
}

void field_store_all(void *base, const struct field *parent, const cJSON *object)
{
    for (const struct field *field = parent->members; field->key; field++) {
        struct field_value value =
            field_value(field, cJSON_GetObjectItemCaseSensitive(object, field->key));
        field_store(base, field, &value);
    }
}
