// Reads a .gltf or .glb: the container, the limits, and the order of the steps.
#include "scene/gltf.h"

#include <string.h>

#include "base/json.h"
#include "scene/importers.h"

enum { JSON_VALUE_LIMIT = 1 << 25 };
enum { GLB_HEADER_BYTES = 12, GLB_CHUNK_HEADER_BYTES = 8 };

static uint32_t word_at(const uint8_t *at)
{
    uint32_t word;
    memcpy(&word, at, sizeof word);
    return word;
}

// Takes the next chunk off `rest` if it has this type, and otherwise leaves *chunk alone.
static bool take_chunk(struct bytes *rest, const char type[4], struct bytes *chunk,
                       struct error *err)
{
    if (rest->size < GLB_CHUNK_HEADER_BYTES || memcmp(rest->data + 4, type, 4) != 0)
        return true;
    size_t size = word_at(rest->data), room = rest->size - GLB_CHUNK_HEADER_BYTES;
    if (size > room)
        return fail(err, "the %.4s chunk claims %zu bytes, but %zu are left", type, size, room);
    *chunk = (struct bytes){rest->data + GLB_CHUNK_HEADER_BYTES, size};
    *rest = (struct bytes){chunk->data + size, room - size};
    return true;
}

// glTF 2.0, section 4.4.
static bool split_glb(struct bytes file, struct bytes *text, struct bytes *buffer,
                      struct error *err)
{
    if (file.size < GLB_HEADER_BYTES)
        return fail(err, "the file is cut short within its header");
    uint32_t version = word_at(file.data + 4), length = word_at(file.data + 8);
    if (version != 2)
        return fail(err, "this is version %u of GLB; only version 2 is supported", version);
    if (length > file.size)
        return fail(err, "the file is cut short: it has %zu of %u bytes", file.size, length);
    struct bytes rest = {file.data + GLB_HEADER_BYTES, file.size - GLB_HEADER_BYTES};
    if (!take_chunk(&rest, "JSON", text, err))
        return false;
    if (!text->data)
        return fail(err, "the first chunk is not JSON");
    while (text->size > 0 && text->data[text->size - 1] == 0) // some pad with NUL for space
        text->size--;
    return take_chunk(&rest, "BIN", buffer, err);
}

// cJSON takes some 80 bytes for a value, which the text can state in two.
static bool check_value_count(struct bytes text, struct error *err)
{
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++)
        count += text.data[i] == ',' || text.data[i] == '[' || text.data[i] == '{';
    return count <= JSON_VALUE_LIMIT
           || fail_as(err, ERROR_LIMIT, "the JSON has about %zu values; the limit is %d", count,
                      JSON_VALUE_LIMIT);
}

static cJSON *parse(struct gltf *gltf, struct bytes file, struct error *err)
{
    bool binary = file.size >= 4 && memcmp(file.data, "glTF", 4) == 0;
    struct bytes text = binary ? (struct bytes){0} : file;
    if (binary && !split_glb(file, &text, &gltf->glb_buffer, err))
        return NULL;
    if (!check_value_count(text, err))
        return NULL;
    cJSON *json = json_parse((const char *)text.data, text.size, err);
    if (!json && !binary)
        error_add_context(err, "neither GLB nor glTF");
    return json;
}

static bool check_version(const struct field *root)
{
    if (!cJSON_IsObject(root->json))
        return field_fail(root, "the JSON is not an object, so this is not glTF");
    struct field asset = field_object(root, "asset");
    field_require(&asset, "version");
    const char *version = field_string(&asset, "version");
    const char *least = field_string(&asset, "minVersion");
    if (version && strncmp(version, "2.", 2) != 0)
        return member_fail(&asset, "version", "is %.20s; only glTF 2 is supported", version);
    if (least && strcmp(least, "2.0") != 0)
        return member_fail(&asset, "minVersion", "is %.20s; only glTF 2.0 is supported", least);
    return field_ok(root);
}

#define LIST(member, key, limit)                                                                   \
    {                                                                                              \
        offsetof(struct gltf, member), key, limit                                                  \
    }
static const struct {
    size_t offset;
    const char *key;
    uint32_t limit;
} lists[] = {
    LIST(accessors, "accessors", GLTF_LIST_LIMIT),
    LIST(views, "bufferViews", GLTF_LIST_LIMIT),
    LIST(buffers, "buffers", GLTF_LIST_LIMIT),
    LIST(images, "images", GLTF_MATERIAL_LIMIT),
    LIST(samplers, "samplers", GLTF_MATERIAL_LIMIT),
    LIST(textures, "textures", GLTF_MATERIAL_LIMIT),
    LIST(materials, "materials", GLTF_MATERIAL_LIMIT),
    LIST(meshes, "meshes", GLTF_LIST_LIMIT),
    LIST(nodes, "nodes", GLTF_LIST_LIMIT),
    LIST(scenes, "scenes", GLTF_LIST_LIMIT),
    LIST(cameras, "cameras", GLTF_LIST_LIMIT),
    LIST(skins, "skins", GLTF_LIST_LIMIT),
    LIST(animations, "animations", GLTF_LIST_LIMIT),
};

static struct field_list *list_of(struct gltf *gltf, size_t index)
{
    return (struct field_list *)((char *)gltf + lists[index].offset);
}

static bool index_lists(struct gltf *gltf)
{
    const struct field *root = &gltf->root;
    struct model *model = gltf->model;
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        *list_of(gltf, i) = field_list(root, lists[i].key, lists[i].limit);
    model->image_count = gltf->images.count;
    return field_ok(root) && allocate_for(root, gltf->buffer_data, gltf->buffers.count)
           && allocate_for(root, gltf->view_data, gltf->views.count)
           && allocate_for(root, gltf->accessor_data, gltf->accessors.count)
           && allocate_for(root, gltf->image_files, gltf->images.count)
           && allocate_for(root, gltf->sampler_data, gltf->samplers.count)
           && allocate_for(root, gltf->texture_numbers, gltf->textures.count)
           && allocate_for(root, model->images, gltf->images.count)
           && allocate_for(root, model->textures, gltf->textures.count);
}

bool gltf_check_memory(const struct gltf *gltf)
{
    struct error cause;
    return model_check_memory(gltf->decoded_bytes, gltf->files.total_bytes, &cause)
           || field_blame(&gltf->root, &cause);
}

static bool read_document(struct gltf *gltf, struct error *err)
{
    gltf->model->ignored = cJSON_CreateArray();
    bool ok = check_version(&gltf->root) && gltf_check_extensions(gltf) && index_lists(gltf)
              && gltf_read_samplers(gltf) && gltf_read_materials(gltf) && gltf_read_meshes(gltf)
              && gltf_read_nodes(gltf) && gltf_check_memory(gltf) && gltf_decode(gltf, err)
              && gltf_decode_nodes(gltf);
    if (ok)
        gltf_keep(gltf);
    return ok;
}

static void gltf_destroy(struct gltf *gltf)
{
    for (uint32_t i = 0; gltf->view_data && i < gltf->views.count; i++)
        if (gltf->view_data[i].packing.data.data)
            free(gltf->view_data[i].bytes.data);
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        free(list_of(gltf, i)->items);
    free(gltf->buffer_data);
    free(gltf->view_data);
    free(gltf->accessor_data);
    free(gltf->image_files);
    free(gltf->sampler_data);
    free(gltf->texture_numbers);
    for (size_t i = 0; i < gltf->primitive_count; i++)
        free(gltf->primitives[i].streams);
    free(gltf->primitives);
    free(gltf->pending);
    gltf_files_destroy(&gltf->files);
}

bool gltf_parse(struct model *model, const char *path, struct sandbox_desk desk, struct error *err)
{
    *model = (struct model){0};
    struct verdict verdict = {.err = err};
    struct gltf gltf = {.model = model};
    struct bytes file;
    bool ok = gltf_files_open(&gltf.files, desk, &file, err);
    if (ok) {
        cJSON *json = parse(&gltf, file, err);
        gltf.root = (struct field){.json = json, .verdict = &verdict};
        ok = (json && read_document(&gltf, err)) || fail_within(err, "%s", path);
        cJSON_Delete(json);
    }
    gltf_destroy(&gltf);
    if (!ok)
        model_destroy(model);
    return ok;
}

cJSON *gltf_parse_json(const char *path, struct sandbox_desk desk, struct error *err)
{
    struct gltf gltf = {0};
    struct bytes file;
    cJSON *json = NULL;
    if (gltf_files_open(&gltf.files, desk, &file, err) && !(json = parse(&gltf, file, err)))
        error_add_context(err, "%s", path);
    gltf_files_destroy(&gltf.files);
    return json;
}
