// The table of keys as a JSON Schema. Like the view's, it is printed and then parsed.
#include <stdio.h>

#include "base/json.h"
#include "base/memory_stream.h"
#include "catalog/product_form.h"

#define VIEW "view.schema.json"

static void print_form(FILE *out, const struct form *form);

static void print_name(FILE *out)
{
    fprintf(out, "\"type\":\"string\",\"minLength\":1,\"maxLength\":%d", VIEW_NAME_LIMIT_BYTES);
}

static void print_count(FILE *out, const struct form *form, const char *things)
{
    if (form->min)
        fprintf(out, ",\"min%s\":%g", things, form->min);
    if (form->max)
        fprintf(out, ",\"max%s\":%g", things, form->max);
}

static void print_view_members(FILE *out, const struct field *field, const char *separator)
{
    for (const struct field *member = field->members; member->key; member++, separator = ",")
        fprintf(out, "%s\"%s\":{\"$ref\":\"" VIEW "#/properties/%s/%sproperties/%s\"}", separator,
                member->key, field->key, field->type == FIELD_MAP ? "additionalProperties/" : "",
                member->key);
}

static void print_required(FILE *out, const struct form *form)
{
    bool any = false;
    for (const struct form *member = form->members; member && member->key; member++) {
        if (member->required)
            fprintf(out, "%s\"%s\"", any ? "," : ",\"required\":[", member->key);
        any |= member->required;
    }
    fputs(any ? "]" : "", out);
}

static void print_object(FILE *out, const struct form *form)
{
    if (!form->members) {
        fprintf(out,
                "\"type\":\"object\",\"$ref\":\"" VIEW "#/properties/%s/additionalProperties\"",
                form->view_key);
        return;
    }
    fputs("\"type\":\"object\",\"additionalProperties\":false,\"properties\":{", out);
    for (const struct form *member = form->members; member->key; member++) {
        fprintf(out, "\"%s\":{\"description\":\"%s\"%s", member->key, member->description,
                member->type == FORM_ANY ? "" : ",");
        print_form(out, member);
        fputs(member[1].key ? "}," : "}", out);
    }
    if (form->view_key)
        print_view_members(out, view_field_member(&view_root, form->view_key), ",");
    fputs("}", out);
    print_required(out, form);
    print_count(out, form, "Properties");
}

static void print_collection(FILE *out, const struct form *form)
{
    if (form->type == FORM_MAP) {
        fputs("\"type\":\"object\",\"propertyNames\":{", out);
        print_name(out);
        fputs(form->plain_keys ? ",\"pattern\":\"^[^/]*$\"" : "", out);
    }
    fputs(form->type == FORM_MAP ? "},\"additionalProperties\":{"
                                 : "\"type\":\"array\",\"items\":{",
          out);
    print_form(out, form->item);
    fputs("}", out);
    print_count(out, form, form->type == FORM_MAP ? "Properties" : "Items");
}

static void print_either(FILE *out, const struct form *form)
{
    fputs("\"anyOf\":[{", out);
    for (const struct form *member = form->members; member->description; member++) {
        print_form(out, member);
        fputs(member[1].description ? "},{" : "}]", out);
    }
}

static void print_numbers(FILE *out, const struct form *form)
{
    int count = form->type == FORM_RANGE ? 2 : 3;
    fprintf(out, "\"type\":\"array\",\"minItems\":%d,\"maxItems\":%d,", count, count);
    fputs("\"items\":{\"type\":\"number\"", out);
    if (form->type == FORM_RANGE)
        fprintf(out, ",\"minimum\":%g,\"maximum\":%g", form->min, form->max);
    fputs("}", out);
}

static void print_form(FILE *out, const struct form *form)
{
    switch (form->type) {
    case FORM_OBJECT:
        print_object(out, form);
        break;
    case FORM_MAP:
    case FORM_LIST:
        print_collection(out, form);
        break;
    case FORM_EITHER:
        print_either(out, form);
        break;
    case FORM_VIEW:
        fputs("\"$ref\":\"" VIEW
              "\",\"properties\":{\"scene\":false,\"product\":false,\"options\":false}",
              out);
        break;
    case FORM_TEXT:
        fputs("\"type\":\"string\"", out);
        break;
    case FORM_NAME:
        print_name(out);
        break;
    case FORM_COLOR:
        fputs("\"type\":\"string\",\"pattern\":\"^#[0-9a-fA-F]{6}$\"", out);
        break;
    case FORM_FALSE:
        fputs("\"const\":false", out);
        break;
    case FORM_NUMBER:
        fprintf(out, "\"type\":\"number\",\"minimum\":%g,\"maximum\":%g", form->min, form->max);
        break;
    case FORM_RANGE:
    case FORM_POINT:
        print_numbers(out, form);
        break;
    case FORM_ANY:
        break;
    }
}

cJSON *form_schema(const struct form *form)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = memory_stream_open(&text, &size);
    if (!out)
        return NULL;
    fprintf(out,
            "{\"$schema\":\"https://json-schema.org/draft/2020-12/schema\",\"title\":\"%s\","
            "\"description\":\"%s\",",
            form->key, form->description);
    print_form(out, form);
    fputs("}", out);
    struct error err;
    cJSON *schema = fclose(out) == 0 ? json_parse(text, size, &err) : NULL;
    free(text);
    return schema;
}
