// The buffer of a file that is being put together, and its container: glTF 2.0, section 4.4.
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "export/glb.h"

enum { HEADER_BYTES = 12, CHUNK_HEADER_BYTES = 8, ALIGNMENT = 4 };
enum { GL_UNSIGNED_SHORT = 5123, GL_UNSIGNED_INT = 5125, GL_FLOAT = 5126 };
enum { GL_ARRAY_BUFFER = 34962, GL_ELEMENT_ARRAY_BUFFER = 34963 };

static const struct {
    uint32_t component, component_bytes, target;
} uses[] = {
    [USE_POSITIONS] = {GL_FLOAT, 4, GL_ARRAY_BUFFER},
    [USE_ATTRIBUTE] = {GL_FLOAT, 4, GL_ARRAY_BUFFER},
    [USE_INSTANCES] = {GL_FLOAT, 4, 0},
    [USE_SHORT_INDICES] = {GL_UNSIGNED_SHORT, 2, GL_ELEMENT_ARRAY_BUFFER},
    [USE_LONG_INDICES] = {GL_UNSIGNED_INT, 4, GL_ELEMENT_ARRAY_BUFFER},
};

static bool grow(struct glb *glb, size_t size_bytes)
{
    if (size_bytes > UINT32_MAX)
        return fail_as(glb->err, ERROR_LIMIT, "the export would pass 4 GiB, all that a .glb holds");
    if (size_bytes <= glb->capacity)
        return true;
    size_t capacity = size_bytes + size_bytes / 4;
    uint8_t *data = realloc(glb->buffer.data, capacity);
    if (!data)
        return fail_as(glb->err, ERROR_INTERNAL, "out of memory for the export");
    glb->buffer.data = data;
    glb->capacity = capacity;
    return true;
}

void *glb_reserve(struct glb *glb, size_t size_bytes)
{
    return glb_try(glb, grow(glb, glb->buffer.size + size_bytes + ALIGNMENT))
               ? glb->buffer.data + glb->buffer.size
               : NULL;
}

// Makes a view of what has been reserved.
static uint32_t commit(struct glb *glb, size_t size_bytes, uint32_t target)
{
    cJSON *view = cJSON_CreateObject();
    glb_put_number(glb, view, "buffer", 0);
    glb_put_number(glb, view, "byteOffset", (double)glb->buffer.size);
    glb_put_number(glb, view, "byteLength", (double)size_bytes);
    if (target)
        glb_put_number(glb, view, "target", target);
    size_t padded = roundup(size_bytes, ALIGNMENT);
    memset(glb->buffer.data + glb->buffer.size + size_bytes, 0, padded - size_bytes);
    glb->buffer.size += padded;
    return glb_add(glb, LIST_VIEWS, view);
}

uint32_t glb_view(struct glb *glb, struct bytes contents)
{
    struct glb_note *note = glb_note(glb, TOPIC_BYTES, contents.data, contents.size);
    void *room = note && !note->is_set ? glb_reserve(glb, contents.size) : NULL;
    if (room) {
        memcpy(room, contents.data, contents.size);
        *note = (struct glb_note){true, .index = commit(glb, contents.size, 0)};
    }
    return note ? note->index : 0;
}

static void put_bounds(struct glb *glb, cJSON *accessor, const float *positions, size_t count)
{
    float low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (size_t i = 0; i < count; i++)
        for (size_t axis = 0; axis < 3; axis++) {
            low[axis] = MIN(low[axis], positions[3 * i + axis]);
            high[axis] = MAX(high[axis], positions[3 * i + axis]);
        }
    glb_put_floats(glb, accessor, "min", low, 3);
    glb_put_floats(glb, accessor, "max", high, 3);
}

uint32_t glb_accessor(struct glb *glb, enum glb_use use, size_t count, uint32_t width)
{
    static const char *const types[] = {NULL, "SCALAR", "VEC2", "VEC3", "VEC4"};
    if (glb->failed)
        return 0;
    const void *data = glb->buffer.data + glb->buffer.size;
    size_t size_bytes = count * width * uses[use].component_bytes;
    struct glb_note *note = glb_note(glb, TOPIC_BYTES | use << 8 | width << 16, data, size_bytes);
    if (!note || note->is_set)
        return note ? note->index : 0;
    cJSON *accessor = cJSON_CreateObject();
    glb_put_number(glb, accessor, "bufferView", commit(glb, size_bytes, uses[use].target));
    glb_put_number(glb, accessor, "componentType", uses[use].component);
    glb_put_number(glb, accessor, "count", (double)count);
    glb_put_text(glb, accessor, "type", types[width]);
    if (use == USE_POSITIONS)
        put_bounds(glb, accessor, data, count);
    *note = (struct glb_note){true, .index = glb_add(glb, LIST_ACCESSORS, accessor)};
    return note->index;
}

static void gather_lists(struct glb *glb)
{
    static const char *const keys[LIST_COUNT] = {
        [LIST_NODES] = "nodes",         [LIST_CAMERAS] = "cameras",
        [LIST_LIGHTS] = "lights",       [LIST_MESHES] = "meshes",
        [LIST_MATERIALS] = "materials", [LIST_TEXTURES] = "textures",
        [LIST_SAMPLERS] = "samplers",   [LIST_IMAGES] = "images",
        [LIST_ACCESSORS] = "accessors", [LIST_VIEWS] = "bufferViews",
    };
    for (int i = 0; i < LIST_COUNT; i++) {
        cJSON *list = glb->lists[i].json;
        glb->lists[i].json = NULL;
        if (list)
            glb_put(glb,
                    i == LIST_LIGHTS ? glb_extension(glb, glb->root, "KHR_lights_punctual")
                                     : glb->root,
                    keys[i], list);
    }
    if (glb->buffer.size) {
        cJSON *buffers = glb_array(glb, glb->root, "buffers");
        glb_put_number(glb, glb_put(glb, buffers, NULL, cJSON_CreateObject()), "byteLength",
                       (double)glb->buffer.size);
    }
}

static uint8_t *put_word(uint8_t *at, size_t word)
{
    return mempcpy(at, &(uint32_t){(uint32_t)word}, sizeof(uint32_t));
}

// The buffer moves up within its own memory, so that it is never held twice.
static bool wrap(struct glb *glb, const char *text)
{
    size_t length = strlen(text), padded = roundup(length, ALIGNMENT), binary = glb->buffer.size;
    size_t start = HEADER_BYTES + CHUNK_HEADER_BYTES + padded + (binary ? CHUNK_HEADER_BYTES : 0);
    if (!grow(glb, start + binary))
        return false;
    uint8_t *at = glb->buffer.data;
    memmove(at + start, at, binary);
    at = put_word(put_word(mempcpy(at, "glTF", 4), 2), start + binary);
    at = mempcpy(put_word(at, padded), "JSON", 4);
    memset(mempcpy(at, text, length), ' ', padded - length);
    if (binary)
        memcpy(put_word(at + padded, binary), "BIN", 4);
    glb->buffer.size += start;
    return true;
}

bool glb_finish(struct glb *glb, struct bytes *file)
{
    gather_lists(glb);
    if (glb->failed)
        return false;
    char *text = cJSON_PrintUnformatted(glb->root);
    bool ok =
        text ? wrap(glb, text) : fail_as(glb->err, ERROR_INTERNAL, "out of memory for the export");
    free(text);
    if (ok) {
        *file = glb->buffer;
        glb->buffer = (struct bytes){0};
    }
    return ok;
}
