// The table of fields as a JSON Schema. It is printed and then parsed, which reads better than
// building it node by node; no text in the table needs escaping.
#include <stdio.h>

#include "base/json.h"
#include "base/memory_stream.h"
#include "view/fields.h"

#define OBJECT_OR_NULL "[\"object\",\"null\"]"

static void print_number(FILE *out, const struct field *field, const char *type)
{
    fprintf(out, "\"type\":%s,\"minimum\":%.17g,\"maximum\":%.17g", type,
            field->or_zero ? 0 : field->min, field->max);
    if (field->or_zero)
        fprintf(out, ",\"anyOf\":[{\"maximum\":0},{\"minimum\":%.17g}]", field->min);
}

static void print_items(FILE *out, const struct field *field, int count)
{
    fprintf(out, "\"minItems\":%d,\"maxItems\":%d,\"items\":{", count, count);
    print_number(out, field, "\"number\"");
    fputs("}", out);
}

// A colour, or any of the field's choices.
static void print_color(FILE *out, const struct field *field)
{
    fputs("\"type\":[\"string\",\"array\",\"null\"],\"pattern\":\"^(#[0-9a-fA-F]{6}", out);
    for (size_t i = 0; field->choices && field->choices[i]; i++)
        fprintf(out, "|%s", field->choices[i]);
    fputs(")$\",", out);
    print_items(out, field, 3);
}

static void print_choices(FILE *out, const struct field *field)
{
    fputs("\"enum\":[", out);
    for (size_t i = 0; field->choices[i]; i++)
        fprintf(out, "\"%s\",", field->choices[i]);
    fputs("null]", out);
}

static void print_name_limits(FILE *out)
{
    fprintf(out, "\"minLength\":1,\"maxLength\":%d", VIEW_NAME_LIMIT_BYTES);
}

static void print_name(FILE *out)
{
    fputs("\"type\":[\"string\",\"null\"],", out);
    print_name_limits(out);
}

static void print_field(FILE *out, const struct field *field);

static void print_members(FILE *out, const struct field *parent, const char *type)
{
    fprintf(out, "\"type\":%s,\"additionalProperties\":false,\"properties\":{", type);
    for (const struct field *field = parent->members; field->key; field++) {
        fprintf(out, "\"%s\":{", field->key);
        print_field(out, field);
        fputs(field[1].key ? "}," : "}", out);
    }
    fputs("}", out);
}

// What every texture slot takes is printed once, under $defs.
static void print_definitions(FILE *out)
{
    const struct field *material = view_field_member(&view_root, "materials");
    fputs("\"$defs\":{\"texture\":{\"anyOf\":[{\"const\":false},{\"type\":\"string\",", out);
    print_name_limits(out);
    fputs("},{", out);
    print_members(out, view_field_member(material, "baseColorTexture"), OBJECT_OR_NULL);
    fputs("}]}}", out);
}

static void print_map(FILE *out, const struct field *field)
{
    fprintf(out, "\"type\":[\"object\",\"null\"],\"maxProperties\":%d,\"propertyNames\":{",
            field->entry_limit);
    print_name_limits(out);
    fputs("},\"additionalProperties\":{", out);
    const struct field *materials = view_field_member(&view_root, "materials");
    if (field->type == FIELD_NAMES)
        print_name(out);
    else if (field != materials && field->members == materials->members)
        fputs("\"$ref\":\"#/properties/materials/additionalProperties\"", out);
    else
        print_members(out, field, OBJECT_OR_NULL);
    fputs("}", out);
}

static void print_type(FILE *out, const struct field *field)
{
    switch (field->type) {
    case FIELD_GROUP:
        print_members(out, field, field == &view_root ? "\"object\"" : OBJECT_OR_NULL);
        break;
    case FIELD_MAP:
    case FIELD_NAMES:
        print_map(out, field);
        break;
    case FIELD_FLOAT:
    case FIELD_DOUBLE:
        print_number(out, field, "[\"number\",\"null\"]");
        break;
    case FIELD_INTEGER:
        print_number(out, field, "[\"integer\",\"null\"]");
        break;
    case FIELD_BOOLEAN:
        fputs("\"type\":[\"boolean\",\"null\"]", out);
        break;
    case FIELD_POINT:
        fputs("\"type\":[\"array\",\"null\"],", out);
        print_items(out, field, 3);
        break;
    case FIELD_PAIR:
        print_number(out, field, "[\"number\",\"array\",\"null\"]");
        fputs(",", out);
        print_items(out, field, 2);
        break;
    case FIELD_REGION:
        fputs("\"type\":[\"array\",\"null\"],", out);
        print_items(out, field, 4);
        break;
    case FIELD_COLOR:
    case FIELD_BACKGROUND:
        print_color(out, field);
        break;
    case FIELD_NAME:
        print_name(out);
        break;
    case FIELD_CHOICE:
        print_choices(out, field);
        break;
    case FIELD_TEXTURE:
        fputs("\"$ref\":\"#/$defs/texture\"", out);
        break;
    }
}

static void print_note(FILE *out, const char *key, const char *text)
{
    if (text)
        fprintf(out, ",\"x-%s\":\"%s\"", key, text);
}

// A number whose whole range is usable needs no slider of its own in the table.
static void print_slider(FILE *out, const struct field *field)
{
    const struct control *control = &field->control;
    bool is_number = field->type >= FIELD_FLOAT && field->type <= FIELD_INTEGER;
    if (control->min < control->max)
        fprintf(out, ",\"x-slider\":{\"min\":%g,\"max\":%g%s%s}", control->min, control->max,
                control->is_log ? ",\"log\":true" : "",
                control->in_radii ? ",\"of\":\"radius\"" : "");
    else if (is_number && !control->in_radii)
        fprintf(out, ",\"x-slider\":{\"min\":%g,\"max\":%g}", field->min, field->max);
}

static void print_control(FILE *out, const struct field *field)
{
    static const char *const types[] = {
        [FIELD_GROUP] = "group",     [FIELD_MAP] = "map",
        [FIELD_NAMES] = "names",     [FIELD_FLOAT] = "number",
        [FIELD_DOUBLE] = "number",   [FIELD_INTEGER] = "integer",
        [FIELD_BOOLEAN] = "boolean", [FIELD_POINT] = "point",
        [FIELD_PAIR] = "pair",       [FIELD_REGION] = "region",
        [FIELD_COLOR] = "color",     [FIELD_NAME] = "name",
        [FIELD_CHOICE] = "choice",   [FIELD_BACKGROUND] = "background",
        [FIELD_TEXTURE] = "texture"};
    const struct control *control = &field->control;
    print_note(out, "type", types[field->type]);
    print_note(out, "group", control->group);
    print_note(out, "unit", control->unit);
    print_note(out, "names", control->names);
    print_slider(out, field);
    for (const char *const *type = control->types; type && *type; type++)
        fprintf(out, "%s\"%s\"%s", type == control->types ? ",\"x-for\":[" : ",", *type,
                type[1] ? "" : "]");
}

static void print_field(FILE *out, const struct field *field)
{
    fprintf(out, "\"title\":\"%s\",\"description\":\"%s\",", field->control.title,
            field->description);
    print_type(out, field);
    print_control(out, field);
    if (cJSON_IsBool(&field->fallback))
        fprintf(out, ",\"default\":%s", cJSON_IsTrue(&field->fallback) ? "true" : "false");
    if (cJSON_IsNumber(&field->fallback))
        fprintf(out, ",\"default\":%.17g", field->fallback.valuedouble);
    if (cJSON_IsString(&field->fallback))
        fprintf(out, ",\"default\":\"%s\"", field->fallback.valuestring);
    if (field->right)
        fprintf(out, ",\"x-right\":\"%s\",\"x-restarts\":%s", view_right_name(field->right),
                field->effect == VIEW_RESTARTED ? "true" : "false");
}

cJSON *view_schema(void)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = memory_stream_open(&text, &size);
    if (!out)
        return NULL;
    fputs("{\"$schema\":\"https://json-schema.org/draft/2020-12/schema\",", out);
    print_field(out, &view_root);
    fputs(",", out);
    print_definitions(out);
    fputs("}", out);
    struct error err;
    cJSON *schema = fclose(out) == 0 ? json_parse(text, size, &err) : NULL;
    free(text);
    return schema;
}
