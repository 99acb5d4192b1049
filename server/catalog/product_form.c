#include "catalog/product_form.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/json.h"
#include "base/nearest.h"
#include "view/value.h"

static bool check(const struct form *form, const cJSON *json, const struct trail *trail,
                  struct error *err);

static const struct form *find_member(const struct form *form, const char *key)
{
    for (const struct form *member = form->members; member && member->key; member++)
        if (strcmp(member->key, key) == 0)
            return member;
    return NULL;
}

cJSON *form_view_part(const cJSON *object, const char *view_key, struct error *err)
{
    const struct field *field = view_field_member(&view_root, view_key);
    cJSON *part = cJSON_CreateObject();
    bool ok = part || json_fail_for_memory(err);
    JSON_EACH (item, object)
        ok = ok
             && (!view_field_member(field, item->string)
                 || json_put_copy(part, item->string, item, err));
    return json_kept_if(ok, part);
}

static bool check_count(const struct form *form, const cJSON *json, struct error *err)
{
    int count = cJSON_GetArraySize(json);
    if (count < form->min)
        return fail(err, "cannot be empty");
    return !form->max || count <= form->max
           || fail_as(err, ERROR_LIMIT, "holds %d, and the most is %g", count, form->max);
}

static bool check_key(const struct form *form, const char *key, struct error *err)
{
    const struct field *field =
        form->view_key ? view_field_member(&view_root, form->view_key) : NULL;
    if (find_member(form, key) || (field && view_field_member(field, key)))
        return true;
    if (find_member(form, "view") && view_field_member(&view_root, key))
        return fail(err, "unknown key \"%s\"; a view's fields go under \"view\"", key);
    struct nearest nearest = {.wanted = key};
    for (const struct form *member = form->members; member && member->key; member++)
        nearest_offer(&nearest, member->key);
    for (const struct field *member = field ? field->members : NULL; member && member->key;
         member++)
        nearest_offer(&nearest, member->key);
    return fail_unknown(err, ERROR_INVALID, "key", &nearest);
}

static bool check_name(const struct form *map, const char *name, struct error *err)
{
    return name_check(name, err)
           && (!map->plain_keys || !strchr(name, '/')
               || fail(err, "the name \"%.80s\" cannot have a slash", name));
}

static bool check_keys(const struct form *form, const cJSON *json, struct error *err)
{
    if (!cJSON_IsObject(json))
        return fail(err, "must be an object");
    if (!check_count(form, json, err))
        return false;
    JSON_EACH (item, json) {
        if (!(form->type == FORM_MAP ? check_name : check_key)(form, item->string, err))
            return false;
        if (json_member(json, item->string) != item)
            return fail(err, "duplicate key \"%.80s\"", item->string);
    }
    for (const struct form *member = form->members; member && member->key; member++)
        if (member->required && !json_member(json, member->key))
            return fail(err, "needs \"%s\"", member->key);
    return true;
}

static bool check_numbers(const struct form *form, const cJSON *json, struct error *err)
{
    bool is_range = form->type == FORM_RANGE;
    bool ok = cJSON_IsArray(json) && cJSON_GetArraySize(json) == (is_range ? 2 : 3);
    JSON_EACH (item, json)
        ok = ok && cJSON_IsNumber(item) && isfinite(item->valuedouble);
    if (!ok || !is_range)
        return ok
               || fail(err, "must be %s",
                       is_range ? "two numbers, [least, greatest]" : "three numbers, [x, y, z]");
    double least = json->child->valuedouble, greatest = json->child->next->valuedouble;
    if (least < form->min || greatest > form->max)
        return fail(err, "must lie within %g to %g", form->min, form->max);
    return least <= greatest || fail(err, "%g is greater than %g", least, greatest);
}

static bool check_view_keys(const cJSON *json, struct error *err)
{
    if (json_member(json, "options"))
        return fail(err, "cannot set \"options\"; a group has a \"default\"");
    return (!json_member(json, "scene") && !json_member(json, "product"))
           || fail(err, "cannot set \"scene\" or \"product\"");
}

static bool check_color(const cJSON *json, struct error *err)
{
    struct field_value value;
    return field_read(&value, &(struct field){.type = FIELD_COLOR, .max = 1}, json, err);
}

// The value itself, and not what it holds.
static bool check_outside(const struct form *form, const cJSON *json, struct error *err)
{
    switch (form->type) {
    case FORM_OBJECT:
    case FORM_MAP:
        return check_keys(form, json, err);
    case FORM_LIST:
        return cJSON_IsArray(json) ? check_count(form, json, err) : fail(err, "must be a list");
    case FORM_VIEW:
        return check_view_keys(json, err);
    case FORM_TEXT:
    case FORM_NAME:
        if (!cJSON_IsString(json))
            return fail(err, "must be a string");
        return form->type == FORM_TEXT || name_check(json->valuestring, err);
    case FORM_COLOR:
        return check_color(json, err);
    case FORM_NUMBER:
        return (cJSON_IsNumber(json) && json->valuedouble >= form->min
                && json->valuedouble <= form->max)
               || fail(err, "must be a number from %g to %g", form->min, form->max);
    case FORM_RANGE:
    case FORM_POINT:
        return check_numbers(form, json, err);
    default:
        return true;
    }
}

static bool has_type_of(const struct form *form, const cJSON *json)
{
    if (form->type == FORM_OBJECT || form->type == FORM_MAP)
        return cJSON_IsObject(json);
    if (form->type == FORM_LIST)
        return cJSON_IsArray(json);
    return form->type == FORM_FALSE ? cJSON_IsFalse(json) : cJSON_IsString(json);
}

static bool check_either(const struct form *form, const cJSON *json, const struct trail *trail,
                         struct error *err)
{
    char forms[256] = "";
    for (const struct form *member = form->members; member->description; member++) {
        if (has_type_of(member, json))
            return check(member, json, trail, err);
        size_t used = strlen(forms);
        snprintf(forms + used, sizeof forms - used, "%s%s", used ? ", or " : "",
                 member->description);
    }
    error_set(err, ERROR_INVALID, "must be %s", forms);
    return trail_fail(trail, err);
}

static bool check_view_part(const struct form *form, const cJSON *json, const struct trail *trail,
                            struct error *err)
{
    cJSON *part = form_view_part(json, form->view_key, err);
    bool ok = part && trail_check_view(trail, form->view_key, part, err);
    cJSON_Delete(part);
    return ok;
}

static bool check(const struct form *form, const cJSON *json, const struct trail *trail,
                  struct error *err)
{
    if (form->type == FORM_EITHER)
        return check_either(form, json, trail, err);
    if (!check_outside(form, json, err))
        return trail_fail(trail, err);
    if (form->type == FORM_VIEW)
        return trail_check_view(trail, NULL, json, err);
    struct trail place = {.up = trail};
    JSON_EACH (item, json) {
        place.key = item->string;
        const struct form *inner = form->members ? find_member(form, item->string) : form->item;
        if (inner && !check(inner, item, &place, err))
            return false;
        place.index++;
    }
    return !form->view_key || check_view_part(form, json, trail, err);
}

cJSON *form_parse(const struct form *form, struct bytes text, struct error *err)
{
    cJSON *document = json_parse((const char *)text.data, text.size, err);
    return json_kept_if(document && check(form, document, NULL, err), document);
}

static bool is_telling(const struct form *form, const char *key)
{
    struct nearest nearest = {.wanted = key};
    for (const struct form *member = form->members; member->key; member++)
        nearest_offer(&nearest, member->type == FORM_TEXT ? NULL : member->key);
    return view_field_member(&view_root, key) ? nearest.distance == 0 : nearest_is_slip(&nearest);
}

bool form_is_foreign(const struct form *form, struct bytes text)
{
    cJSON *document = json_parse((const char *)text.data, text.size, &(struct error){0});
    bool is_strange = cJSON_IsArray(document), is_own = false;
    JSON_EACH (item, cJSON_IsObject(document) ? document : NULL) {
        is_strange |= !find_member(form, item->string);
        is_own |= is_telling(form, item->string);
    }
    cJSON_Delete(document);
    return is_strange && !is_own;
}
