// What the files of export/ share. Failures stick in `glb`, so few functions return one.
#pragma once

#include "base/pool.h"
#include "export/export.h"
#include "export/glb.h"
#include "export/placement.h"
#include "scene/pose_layout.h"
#include "scene/texels.h"

// A material whose maps are textures of the file. The slots of `values` mean nothing.
struct finish {
    const char *name; // or NULL
    struct material values;
    uint32_t mask; // of the maps that are set
    struct texture_slot maps[MAP_COUNT];
    float occlusion_strength;
    bool is_mixed; // its anisotropy map lies in a decal's frame, but points along the second set
};

// What a material asks of the vertices that bear it. It has no padding, so it can be a key.
struct vertex_needs {
    struct uv_plan uvs;
    uint32_t has_tangents;
    struct uv_set tangents; // what they follow, where the mesh has none
};

struct written_material {
    uint32_t index;
    struct vertex_needs needs;
};

// One of the view's materials.
struct surface {
    struct finish finish;
    struct written_material written;
};

struct written_node {
    cJSON *json; // NULL for one that is left out
    uint32_t index;
    struct affine world_from_node; // as a reader will find it
};

struct exporter {
    struct glb glb;
    struct catalog *catalog;
    struct pool *pool;
    const struct view *view;
    const struct model *model;
    uint32_t stage;
    struct pose pose;
    struct view_materials materials;

    const struct image **images; // a reference for each of materials.textures that has needed one
    struct surface **surfaces;   // for each of materials.materials that has been needed
    struct written_node *nodes;  // for each of the model's
    struct written_node world;   // the scene, as the parent of the roots
    cJSON *remainder;            // the view that goes into `extras`
};

// ---- nodes.c ----

// Writes the nodes that are shown and their ancestors, in the model's order.
void nodes_write(struct exporter *exporter);

struct written_node node_add(struct exporter *exporter, const struct written_node *parent,
                             const char *name, struct affine world_from_node);

// ---- draws.c ----

void draws_write(struct exporter *exporter);

// ---- primitives.c ----

// Appends it to the mesh's. Only one that `lasts` as long as the export is known by its address.
void primitive_write(struct glb *glb, cJSON *mesh, const struct model_primitive *primitive,
                     const struct written_material *material, bool lasts);

// ---- surfaces.c ----

// Writes it on first use. NULL after a failure.
const struct surface *surface_of(struct exporter *exporter, uint32_t part);

// ---- materials.c ----

struct written_material material_write(struct glb *glb, const struct finish *finish);

// ---- textures.c ----

// Each takes the `index` of a slot of the view's materials. The image is NULL after a failure.
struct host_texture texture_pixels(struct exporter *exporter, uint32_t index);
uint32_t texture_write(struct exporter *exporter, uint32_t index);

#define TEXTURE_CLAMPED ((struct model_texture){.wrap = {WRAP_CLAMP, WRAP_CLAMP}})

uint32_t texture_of_image(struct glb *glb, uint32_t image, const struct model_texture *sampling);

// Each writes an image once, and gives its index. The second's is one that catalog_image gave.
uint32_t image_of_model(struct exporter *exporter, uint32_t index);
uint32_t image_of_catalog(struct exporter *exporter, const char *name, const struct image *image);
uint32_t image_of_pixels(struct exporter *exporter, const char *name, const struct image *image);

// ---- blends.c: maps that glTF has to be given in another form ----

// Turns a specular-glossiness map into two that need no extension of their own.
void blend_glossiness(struct exporter *exporter, struct finish *finish);

// A texture of the material's roughness that leaves `metallic` as it is.
uint32_t blend_roughness_alone(struct exporter *exporter, const struct material *material);

// Gives each clear texel the colour of the nearest that is not. True if that changes any.
bool blend_spread(struct glb *glb, struct image *image);

// A decal's image, with colour under its clear texels.
uint32_t blend_ink(struct exporter *exporter, const char *name, const struct image *image);

// ---- decals.c, fixtures.c and remainder.c ----

void decals_write(struct exporter *exporter);
void cameras_write(struct exporter *exporter, uvec2 size);
void lights_write(struct exporter *exporter);

// The first starts exporter->remainder, and the second adds the hotspots.
void remainder_begin(struct exporter *exporter);
void hotspots_write(struct exporter *exporter);
