// A model as its file describes it, decoded and checked: every index is in range and every number
// finite. Importers and generators fill one; scene_build makes it traceable. It owns all that it
// points to, each from malloc.
#pragma once

#include <cjson/cJSON.h>

#include "image/image.h"
#include "scene/lamp.h"
#include "shaders/layout.h"

// Displacements, one a vertex. Each may be NULL.
struct model_target {
    vec3 *positions, *normals, *tangents;
};

// Triangles wind counter-clockwise around their front.
struct model_primitive {
    uint32_t vertex_count, triangle_count;
    vec3 *positions;
    vec3 *normals;               // or NULL, for flat shading; not always of unit length
    vec4 *tangents;              // or NULL
    vec2 *uvs[2];                // or NULL
    vec4 *colors;                // or NULL; linear
    uint32_t *indices;           // three a triangle
    uint32_t material;           // always valid: importers add a default material where needed
    uint32_t *variant_materials; // or NULL; the material under each of the model's variants

    uint32_t target_count;
    struct model_target *targets;
    uint32_t influence_count; // for each vertex: 0, or a multiple of 4
    uint16_t *joints;         // into the skin of the node that draws it; not yet checked against it
    float *weights;           // not negative; need not sum to 1
};

// `variant` may be NO_INDEX.
static inline uint32_t primitive_material(const struct model_primitive *primitive, uint32_t variant)
{
    return variant != NO_INDEX && primitive->variant_materials
               ? primitive->variant_materials[variant]
               : primitive->material;
}

struct model_mesh {
    uint32_t primitive_count;
    struct model_primitive *primitives;
};

// What glTF calls a camera. It looks along its node's -z, with +y up.
struct model_lens {
    char *name; // or NULL
    bool orthographic;
    double fov_deg; // from top to bottom, in perspective
    double height;  // of what it sees, when orthographic
};

struct model_lamp {
    char *name;         // or NULL
    struct lamp values; // at its node's origin, shining along -z
};

struct model_skin {
    uint32_t joint_count;   // at least 1
    uint32_t *joints;       // nodes
    float *joint_from_mesh; // 4x4 for each joint, column by column; or NULL, for identities
};

// A scaling, then a rotation, then a translation. The quaternion need not be of unit length.
struct model_trs {
    double translation[3], rotation[4], scale[3];
};

// With a count above 0, a node draws its mesh that many times, each placed within the node.
struct model_copies {
    uint32_t count;
    float *translations, *rotations, *scales; // 3, 4 and 3 for each; or NULL
};

// Nodes keep the file's order, so that "#3" means what the user expects. They form no cycle.
// Matrices are rows, in double so that a model far from the origin keeps its shape.
struct model_node {
    char *name;            // or NULL
    uint32_t parent, mesh; // or NO_INDEX
    bool in_scene;         // reached from the default stage
    bool backstage;        // reached from other stages only
    bool hidden;           // with its descendants
    double world_from_node[3][4];

    // Only animations read these, so an importer that gives none may leave them zero.
    double parent_from_node[3][4];
    struct model_trs trs;

    // Into the model's lists, or NULL.
    const struct model_lens *lens;
    const struct model_lamp *lamp;
    const struct model_skin *skin; // it has every joint that has a weight in the mesh

    uint32_t weight_count; // of the mesh's morph targets
    float *weights;        // or NULL, for zeros

    struct model_copies copies;
};

// What glTF calls a scene.
struct model_stage {
    char *name; // or NULL
    uint32_t root_count;
    uint32_t *roots;
};

enum channel_path { PATH_TRANSLATION, PATH_ROTATION, PATH_SCALE, PATH_WEIGHTS };
enum channel_interpolation { INTERPOLATE_LINEAR, INTERPOLATE_STEP, INTERPOLATE_CUBIC };

struct model_channel {
    uint32_t node;
    enum channel_path path;
    enum channel_interpolation interpolation;
    uint32_t key_count, width; // both at least 1; `width` numbers make a value
    float *times_s;            // never falling
    float *values;             // one a key; when cubic, three: in-tangent, value, out-tangent
};

struct model_animation {
    char *name; // or NULL
    double duration_s;
    uint32_t channel_count;
    struct model_channel *channels;
};

struct model_material {
    char *name; // or NULL
    struct material values;
};

enum texture_wrap { WRAP_REPEAT, WRAP_CLAMP, WRAP_MIRROR };

struct model_texture {
    uint32_t image;
    enum texture_wrap wrap[2];
    bool nearest; // when magnified
};

// A map that only a rasteriser needs. Its image need not have been decoded.
struct spare_map {
    bool is_set;
    float strength; // of occlusion
    struct model_texture texture;
    struct texture_slot slot;
};

enum { SPARE_OCCLUSION, SPARE_THICKNESS, SPARE_COUNT };

// What no picture depends on, kept for an export. Each may be NULL, and so may its items.
struct model_keepsakes {
    char *copyright;
    char **mesh_names, **image_names;
    struct bytes *image_files;                   // as image_decode takes them
    struct spare_map (*spare_maps)[SPARE_COUNT]; // for each material
};

struct model {
    uint32_t node_count, mesh_count, material_count, texture_count, image_count, variant_count;
    struct model_node *nodes;
    struct model_mesh *meshes;
    struct model_material *materials;
    struct model_texture *textures;
    struct image *images; // IMAGE_RGBA8; empty where no material's slot leads to it
    char **variants;

    uint32_t lens_count, lamp_count, skin_count, animation_count;
    struct model_lens *lenses;
    struct model_lamp *lamps;
    struct model_skin *skins;
    struct model_animation *animations;

    uint32_t stage_count, default_stage; // with no stages, there are just the nodes `in_scene`
    struct model_stage *stages;

    struct model_keepsakes kept;
    cJSON *ignored; // or NULL; an array of sentences, one for each kind of thing left out
};

// glTF's default material.
struct material material_default(void);

static inline bool material_is_solid(const struct material *material)
{
    return material->thickness > 0 && material->transmission + material->diffuse_transmission > 0;
}

// Camera rays pass through its back.
static inline bool material_is_culled(const struct material *material)
{
    return !material->double_sided && !material_is_solid(material);
}

// Brings `emissive` down to 1 at most, and raises its strength to match.
void material_move_excess_emission(struct material *material);

// The most morph targets that any of its primitives has.
uint32_t mesh_target_count(const struct model_mesh *mesh);

// 1 + the highest joint that has a weight.
uint32_t mesh_joints_needed(const struct model_mesh *mesh);

// Reads OBJ, STL, PLY or FBX by the extension, and otherwise glTF, in the sandbox. Errors name the
// file and the field.
bool model_read(struct model *model, const char *path, struct error *err);

// Generates the built-in product.
bool model_demo(struct model *model, struct error *err);

void model_destroy(struct model *model);

// What `pathcast inspect` prints. NULL when out of memory.
cJSON *model_describe(const struct model *model);
