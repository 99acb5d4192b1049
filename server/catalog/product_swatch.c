#include "catalog/product_swatch.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/memory_stream.h"
#include "image/color.h"
#include "scene/swatch.h"
#include "view/value.h"

#define SWATCH_SIZE "128x128"

static cJSON *swatch_of(const char *key, const char *text)
{
    cJSON *swatch = cJSON_CreateObject();
    return json_kept_if(cJSON_AddStringToObject(swatch, key, text), swatch);
}

static cJSON *color_swatch(const cJSON *color)
{
    struct field_value value = field_value(&(struct field){.type = FIELD_COLOR, .max = 1}, color);
    char text[8] = "#";
    for (size_t i = 0; i < 3; i++)
        snprintf(text + 1 + 2 * i, 3, "%02x",
                 (uint8_t)lroundf(255 * srgb_from_linear((float)value.numbers[i])));
    return swatch_of("color", text);
}

void swatch_print_escaped(FILE *out, const char *text)
{
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        if ((*c < 128 && isalnum(*c)) || strchr("-._~", *c))
            fputc(*c, out);
        else
            fprintf(out, "%%%02X", *c);
}

// The URL holds no product's name, so all that share a material share its picture.
static cJSON *rendered_swatch(const cJSON *material)
{
    char *fields = cJSON_PrintUnformatted(material), *url = NULL;
    size_t size;
    FILE *out = fields ? memory_stream_open(&url, &size) : NULL;
    if (out) {
        fputs(SWATCH_URL, out);
        swatch_print_escaped(out, "{\"materials\":{\"" SWATCH_MATERIAL "\":");
        swatch_print_escaped(out, fields);
        swatch_print_escaped(out, "},\"scene\":\"" SWATCH_SCENE "\"}");
        fputs("&size=" SWATCH_SIZE, out);
    }
    cJSON *swatch = out && fclose(out) == 0 ? swatch_of("url", url) : NULL;
    free(url);
    cJSON_free(fields);
    return swatch;
}

// Only a material that is `from` another is known whole, and so can be rendered away from its
// model.
static bool is_telling(const cJSON *material)
{
    const cJSON *color = json_member(material, "baseColor");
    return json_text(material, "from") || (color && !cJSON_IsNull(color));
}

static const cJSON *first_telling_material(const cJSON *view)
{
    JSON_EACH (material, json_member(view, "materials"))
        if (is_telling(material))
            return material;
    JSON_EACH (node, json_member(view, "nodes"))
        if (first_telling_material(node))
            return first_telling_material(node);
    return NULL;
}

static cJSON *given_swatch(const cJSON *given)
{
    if (cJSON_IsString(given))
        return color_swatch(given);
    if (json_member(given, "material"))
        return rendered_swatch(json_member(given, "material"));
    return cJSON_IsObject(given) ? cJSON_Duplicate(given, true) : cJSON_CreateNull();
}

cJSON *swatch_describe(const cJSON *choice, const cJSON *shared)
{
    const cJSON *material = json_member(choice, "material"), *given = json_member(choice, "swatch");
    if (!given && cJSON_GetArraySize(material) == 1)
        given = json_member(shared, "swatch");
    if (given)
        return given_swatch(given);
    if (!is_telling(material))
        material = first_telling_material(json_member(choice, "view"));
    if (json_text(material, "from"))
        return rendered_swatch(material);
    return material ? color_swatch(json_member(material, "baseColor")) : cJSON_CreateNull();
}
