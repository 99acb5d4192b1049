#include "scene/gltf_fixture.h"

#include <stdio.h>
#include <string.h>

#include "scene/importers.h"
#include "scene/model_flat.h"
#include "scene/model_folder.h"

static const char plain[] =
    "{'asset': {'version': '2.0'}, 'scenes': [{'nodes': [0]}], 'nodes': [{'mesh': 0}],"
    " 'meshes': [{'primitives': [{'attributes': {'POSITION': 0}, 'indices': 1, 'material': 0}]}],"
    " 'materials': [{}], 'textures': [{'source': 0}], 'images': [{'uri': 'dot.png'}],"
    " 'accessors': [{'bufferView': 0, 'componentType': 5126, 'count': 4, 'type': 'VEC3'},"
    "               {'bufferView': 1, 'componentType': 5123, 'count': 6, 'type': 'SCALAR'}],"
    " 'bufferViews': [{'buffer': 0, 'byteLength': 48},"
    "                 {'buffer': 0, 'byteOffset': 48, 'byteLength': 12},"
    "                 {'buffer': 1, 'byteLength': %zu}],"
    " 'buffers': [{'uri': 'square.bin', 'byteLength': 60},"
    "             {'uri': 'extra.bin', 'byteLength': %zu}]}";

static cJSON *parse(const char *text)
{
    char *copy = strdup(text);
    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';
    cJSON *json = cJSON_Parse(copy);
    free(copy);
    assert_non_null(json);
    return json;
}

// Objects on the way are created, and an index just past an array's end appends.
static void put(cJSON *parent, char *pointer, cJSON *value)
{
    const char *key = strsep(&pointer, "/");
    bool array = cJSON_IsArray(parent);
    cJSON *old = array ? cJSON_GetArrayItem(parent, (int)strtol(key, NULL, 10))
                       : cJSON_GetObjectItem(parent, key);
    cJSON *next = !pointer ? value : old ? old : cJSON_CreateObject();
    if (array && old && old != next)
        cJSON_ReplaceItemViaPointer(parent, old, next);
    else if (array && !old)
        cJSON_AddItemToArray(parent, next);
    else if (old != next) {
        cJSON_DeleteItemFromObject(parent, key);
        cJSON_AddItemToObject(parent, key, next);
    }
    if (pointer)
        put(next, pointer, value);
}

static void write_companions(struct bytes extra)
{
    static const struct {
        float corners[4][3];
        uint16_t indices[6];
    } square = {{{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}}, {0, 1, 2, 0, 2, 3}};
    scratch_write("model/square.bin", &square, sizeof square);
    scratch_write("model/extra.bin", extra.data ? (void *)extra.data : "", extra.size);
    struct error err;
    struct image dot = {1, 1, IMAGE_RGBA8, (uint8_t[]){10, 20, 30, 255}};
    expect_ok(image_write(&dot, scratch_path("model/dot.png").text, &err), &err);
}

cJSON *fixture_document(const char *changes, struct bytes extra)
{
    write_companions(extra);
    char text[sizeof plain + 64];
    snprintf(text, sizeof text, plain, extra.size, extra.size);
    cJSON *document = parse(text), *list = parse(changes ? changes : "{}"), *change;
    cJSON_ArrayForEach(change, list)
        put(document, change->string + 1, cJSON_Duplicate(change, true));
    cJSON_Delete(list);
    return document;
}

struct path fixture_save(cJSON *document)
{
    char *text = cJSON_PrintUnformatted(document);
    struct path path = scratch_write("model/x.gltf", text, strlen(text));
    free(text);
    cJSON_Delete(document);
    return path;
}

bool model_read_here(struct model *model, const char *path, struct error *err)
{
    struct model_folder folder = {.model = path};
    bool ok = model_parse(model, path, model_folder_desk(&folder), err);
    model_folder_destroy(&folder);
    if (ok)
        expect_ok(model_check(model, err), err);
    return ok;
}

struct model expect_model(struct path path)
{
    struct error err;
    struct model model;
    expect_ok(model_read_here(&model, path.text, &err), &err);
    model_destroy(&model);
    expect_ok(model_read(&model, path.text, &err), &err);
    return model;
}

struct model fixture_read(const char *changes, struct bytes extra)
{
    return expect_model(fixture_save(fixture_document(changes, extra)));
}

enum error_code expect_broken(struct path path, const char *message)
{
    struct error err;
    struct model model;
    expect_error(model_read_here(&model, path.text, &err), &err, message);
    expect_error(model_read(&model, path.text, &err), &err, message);
    expect_error(false, &err, path.text);
    assert_memory_equal(&model, &(struct model){0}, sizeof model);
    return err.code;
}

void expect_printed(const cJSON *value, const char *wanted)
{
    cJSON *json = parse(wanted);
    char *texts[2] = {cJSON_PrintUnformatted(value), cJSON_PrintUnformatted(json)};
    assert_string_equal(texts[0], texts[1]);
    free(texts[0]);
    free(texts[1]);
    cJSON_Delete(json);
}

void expect_floats(const void *values, const float *wanted, size_t count)
{
    assert_non_null(values);
    for (size_t i = 0; i < count; i++)
        expect_near(((const float *)values)[i], wanted[i], 1e-6);
}
