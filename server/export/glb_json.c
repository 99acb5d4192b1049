// The document of a file that is being put together.
#include <float.h>
#include <math.h>
#include <search.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

#include "export/glb.h"

enum { NUMBER_BYTES = 32, NUMBER_LIMIT = 4 };

static void run_out(struct glb *glb)
{
    if (!glb->failed)
        error_set(glb->err, ERROR_INTERNAL, "out of memory for the export");
    glb->failed = true;
}

cJSON *glb_put(struct glb *glb, cJSON *parent, const char *key, cJSON *item)
{
    if (!glb->failed
        && (key ? cJSON_AddItemToObject(parent, key, item) : cJSON_AddItemToArray(parent, item)))
        return item;
    cJSON_Delete(item);
    run_out(glb);
    return NULL;
}

void glb_put_text(struct glb *glb, cJSON *parent, const char *key, const char *text)
{
    if (text)
        glb_put(glb, parent, key, cJSON_CreateString(text));
}

void glb_put_number(struct glb *glb, cJSON *parent, const char *key, double number)
{
    glb_put_doubles(glb, parent, key, &number, 1);
}

// Rounding must not take the largest float out of the range of floats.
static int print_number(char out[NUMBER_BYTES], double value, bool is_float)
{
    for (int digits = is_float ? FLT_DIG : DBL_DIG;; digits++) {
        int length = snprintf(out, NUMBER_BYTES, "%.*g", digits, value + 0.0);
        double read = strtod(out, NULL);
        if (digits == DBL_DECIMAL_DIG || read == value
            || (is_float && fabs(read) <= FLT_MAX && (float)read == value))
            return length;
    }
}

// As one piece of text, which takes a fraction of the memory of an array of items.
static void put_numbers(struct glb *glb, cJSON *parent, const char *key, const double *values,
                        size_t count, bool are_floats)
{
    char text[NUMBER_LIMIT * NUMBER_BYTES + 2], *end = text;
    for (size_t i = 0; i < count; i++) {
        if (count > 1)
            *end++ = i ? ',' : '[';
        end += print_number(end, values[i], are_floats);
    }
    stpcpy(end, count > 1 ? "]" : "");
    glb_put(glb, parent, key, cJSON_CreateRaw(text));
}

void glb_put_doubles(struct glb *glb, cJSON *parent, const char *key, const double *values,
                     size_t count)
{
    put_numbers(glb, parent, key, values, count, false);
}

void glb_put_floats(struct glb *glb, cJSON *parent, const char *key, const float *values,
                    size_t count)
{
    double wide[NUMBER_LIMIT];
    for (size_t i = 0; i < count; i++)
        wide[i] = values[i];
    put_numbers(glb, parent, key, wide, count, true);
}

cJSON *glb_object(struct glb *glb, cJSON *parent, const char *key)
{
    cJSON *member = cJSON_GetObjectItemCaseSensitive(parent, key);
    return member ? member : glb_put(glb, parent, key, cJSON_CreateObject());
}

cJSON *glb_array(struct glb *glb, cJSON *parent, const char *key)
{
    cJSON *member = cJSON_GetObjectItemCaseSensitive(parent, key);
    return member ? member : glb_put(glb, parent, key, cJSON_CreateArray());
}

static void declare(struct glb *glb, const char *key, const char *extension)
{
    cJSON *names = glb_array(glb, glb->root, key);
    const cJSON *name;
    cJSON_ArrayForEach(name, names) if (strcmp(name->valuestring, extension) == 0) return;
    glb_put_text(glb, names, NULL, extension);
}

cJSON *glb_extension(struct glb *glb, cJSON *owner, const char *name)
{
    declare(glb, "extensionsUsed", name);
    return glb_object(glb, glb_object(glb, owner, "extensions"), name);
}

void glb_require(struct glb *glb, const char *extension)
{
    declare(glb, "extensionsRequired", extension);
}

uint32_t glb_add(struct glb *glb, enum glb_list_name name, cJSON *item)
{
    struct glb_list *list = &glb->lists[name];
    if (!list->json)
        list->json = cJSON_CreateArray();
    glb_put(glb, list->json, NULL, item);
    return list->count++;
}

uint32_t glb_share(struct glb *glb, enum glb_list_name list, cJSON *item)
{
    char *text = cJSON_PrintUnformatted(item);
    if (!text)
        run_out(glb);
    struct glb_note *note = text ? glb_note(glb, list, text, strlen(text)) : NULL;
    free(text);
    if (note && !note->is_set)
        *note = (struct glb_note){true, .index = glb_add(glb, list, item)};
    else
        cJSON_Delete(item);
    return note ? note->index : 0;
}

struct filed_note {
    XXH128_hash_t key;
    struct glb_note note;
};

struct glb_note *glb_note(struct glb *glb, unsigned topic, const void *key, size_t size_bytes)
{
    struct filed_note *fresh = NULL;
    if (!glb_allocate(glb, fresh, 1))
        return NULL;
    fresh->key = XXH3_128bits_withSeed(key, size_bytes, topic);
    struct filed_note **found = tsearch(fresh, &glb->notes, XXH128_cmp);
    if (!found || *found != fresh)
        free(fresh);
    if (!found)
        run_out(glb);
    return found ? &(*found)->note : NULL;
}

void glb_begin(struct glb *glb, struct error *err)
{
    *glb = (struct glb){err, .root = cJSON_CreateObject()};
    cJSON *asset = glb_object(glb, glb->root, "asset");
    glb_put_text(glb, asset, "version", "2.0");
    glb_put_text(glb, asset, "generator", "Pathcast " PATHCAST_VERSION);
}

static void note_destroy(void *filed)
{
    cJSON_Delete(((struct filed_note *)filed)->note.json);
    free(filed);
}

void glb_destroy(struct glb *glb)
{
    for (int i = 0; i < LIST_COUNT; i++)
        cJSON_Delete(glb->lists[i].json);
    cJSON_Delete(glb->root);
    tdestroy(glb->notes, note_destroy);
    free(glb->buffer.data);
    *glb = (struct glb){0};
}
