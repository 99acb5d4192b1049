// What the parts of the glTF reader share. Private to scene/gltf*.c.
//
// Reading has two phases. The first walks the JSON on one thread: it checks every field that is
// used, reads the files, and adds up the memory that decoding will take. If that is within the
// limits, the second decodes views, images and primitives in parallel, with no more JSON to read.
#pragma once

#include "scene/gltf_accessor.h"
#include "scene/gltf_field.h"
#include "scene/gltf_files.h"
#include "scene/gltf_primitive.h"
#include "scene/model.h"

enum {
    GLTF_LIST_LIMIT = 1 << 22,
    GLTF_MATERIAL_LIMIT = 1 << 16,
    GLTF_VARIANT_LIMIT = 1 << 12,
};

// The kinds of thing that are left out. Each is reported once, with its first place.
enum gltf_omission {
    OMITTED_CHANNEL,
    OMITTED_MORPH,
    OMITTED_POINTS_AND_LINES,
    OMITTED_EMPTY_PRIMITIVE,
    OMITTED_OCCLUSION,
    OMITTED_UV_SET,
    OMITTED_TEXTURE_SOURCE,
    OMITTED_OUT_OF_RANGE,
    OMITTED_NOT_FINITE,
    OMISSION_COUNT,
};

struct gltf {
    struct model *model;
    struct field root;
    struct field_list accessors, views, buffers, images, samplers, textures;
    struct field_list materials, meshes, nodes, scenes, cameras, skins, animations;

    struct gltf_files files;
    struct bytes glb_buffer; // the binary chunk, if any
    double decoded_bytes;    // what the second phase will take
    bool omitted[OMISSION_COUNT];

    // One for each item of the list of that name, filled on first use.
    struct bytes *buffer_data, *image_files;
    struct gltf_view *view_data;
    struct gltf_accessor *accessor_data;
    uint32_t *texture_numbers; // 0 until used; then NO_INDEX, or 1 + its index in the model

    struct model_texture *sampler_data;
    struct gltf_primitive *primitives;
    size_t primitive_count;
    struct gltf_pending *pending;
    size_t pending_count, pending_capacity;
};

// ---- gltf_extensions.c ----

bool gltf_check_extensions(struct gltf *gltf);
void gltf_omit(struct gltf *gltf, enum gltf_omission kind, const struct field *where);

// `extensions` receives the field that the result points to as its parent.
struct field gltf_extension(const struct field *owner, const char *name, struct field *extensions);

// ---- The first phase. Failures are in the verdict of gltf->root. ----

// What the owner's "uri" holds, borrowed from gltf->files.
bool gltf_uri(struct gltf *gltf, const struct field *owner, struct bytes *contents);

// What the member `key` refers to; NULL where it is absent or wrong.
const struct gltf_view *gltf_view(struct gltf *gltf, const struct field *owner, const char *key);
const struct gltf_accessor *gltf_accessor(struct gltf *gltf, const struct field *owner,
                                          const char *key);

// Fills the slot from the textureInfo; false where it gives no texture.
bool gltf_read_slot(struct gltf *gltf, const struct field *info, struct texture_slot *slot);
struct spare_map gltf_read_spare_map(struct gltf *gltf, const struct field *info);

// Fails if what has been read so far would decode to more than the limits allow.
bool gltf_check_memory(const struct gltf *gltf);

bool gltf_read_samplers(struct gltf *gltf);
bool gltf_read_materials(struct gltf *gltf);
bool gltf_read_meshes(struct gltf *gltf);
bool gltf_read_nodes(struct gltf *gltf);

// ---- The second phase ----

bool gltf_decode(struct gltf *gltf, struct error *err);
bool gltf_decode_nodes(struct gltf *gltf);

// Fills model->kept, as far as the file allows. It comes last, and is never a reason to fail.
void gltf_keep(struct gltf *gltf);
