// A binary glTF file as it is put together. The first failure sticks: after it every call does
// nothing, so callers check once. NULL is accepted wherever a call could have returned it.
#pragma once

#include <cjson/cJSON.h>

#include "base/memory.h"

// One of the document's arrays. It is left out while it is empty.
struct glb_list {
    cJSON *json;
    uint32_t count;
};

enum glb_list_name {
    LIST_NODES,
    LIST_CAMERAS,
    LIST_LIGHTS,
    LIST_MESHES,
    LIST_MATERIALS,
    LIST_TEXTURES,
    LIST_SAMPLERS,
    LIST_IMAGES,
    LIST_ACCESSORS,
    LIST_VIEWS,
    LIST_COUNT,
};

// Zero, but for `err`, to begin with.
struct glb {
    struct error *err;
    bool failed;
    cJSON *root;
    struct glb_list lists[LIST_COUNT];
    struct bytes buffer;
    size_t capacity;
    void *notes; // for tsearch
};

void glb_begin(struct glb *glb, struct error *err);
void glb_destroy(struct glb *glb);

// Takes the outcome of a call that was given glb->err. True while nothing has failed.
static inline bool glb_check(struct glb *glb, bool succeeded)
{
    glb->failed |= !succeeded;
    return succeeded && !glb->failed;
}

#define glb_try(glb, call) (!(glb)->failed && glb_check(glb, call))
#define glb_allocate(glb, pointer, count) glb_try(glb, allocate(pointer, count, (glb)->err))

// Hands over the file.
bool glb_finish(struct glb *glb, struct bytes *file);

// ---- JSON. Each call takes over the item that it is given. ----

// With a NULL key, it appends to an array. Returns the item, or NULL.
cJSON *glb_put(struct glb *glb, cJSON *parent, const char *key, cJSON *item);
void glb_put_text(struct glb *glb, cJSON *parent, const char *key, const char *text); // or NULL
void glb_put_number(struct glb *glb, cJSON *parent, const char *key, double number);

// In as few digits as give them back. One makes a number, and more an array.
void glb_put_floats(struct glb *glb, cJSON *parent, const char *key, const float *values,
                    size_t count);
void glb_put_doubles(struct glb *glb, cJSON *parent, const char *key, const double *values,
                     size_t count);

// The member, which is added if it is absent.
cJSON *glb_object(struct glb *glb, cJSON *parent, const char *key);
cJSON *glb_array(struct glb *glb, cJSON *parent, const char *key);
cJSON *glb_extension(struct glb *glb, cJSON *owner, const char *name);

// Says that a reader without the extension should refuse the file.
void glb_require(struct glb *glb, const char *extension);

// Each returns the item's index. The second gives that of an equal item, if it has added one.
uint32_t glb_add(struct glb *glb, enum glb_list_name name, cJSON *item);
uint32_t glb_share(struct glb *glb, enum glb_list_name list, cJSON *item);

// ---- Work that is done once ----

struct glb_note {
    bool is_set;
    uint32_t index;
    cJSON *json; // owned
};

// The note under that key and topic: zero at first, and NULL after a failure.
enum glb_topic { TOPIC_BYTES = LIST_COUNT, TOPIC_GEOMETRY, TOPIC_MESH, TOPIC_IMAGE };
struct glb_note *glb_note(struct glb *glb, unsigned topic, const void *key, size_t size_bytes);

// ---- Binary data. Equal data is stored once. ----

// Room for the next view or accessor, to be filled before any other call. NULL after a failure.
void *glb_reserve(struct glb *glb, size_t size_bytes);

uint32_t glb_view(struct glb *glb, struct bytes contents);

enum glb_use { USE_POSITIONS, USE_ATTRIBUTE, USE_INSTANCES, USE_SHORT_INDICES, USE_LONG_INDICES };

// Of what has been reserved: `count` elements, each of `width` floats or of one index.
uint32_t glb_accessor(struct glb *glb, enum glb_use use, size_t count, uint32_t width);
