// A scene as a request arranges it: where everything is, and what is hidden. Immutable. It borrows
// the scene, and has the scene's parts in the scene's order.
#pragma once

#include "scene/direction.h"
#include "scene/pose_request.h"
#include "scene/scene.h"
#include "scene/scene_transform.h"

// In glTF's world.
struct pose_bounds {
    double center[3];       // of the bounding box
    vec3 half_extent;       // of that box
    float radius;           // of the sphere about the centre that holds every vertex; above 0
    float footprint_radius; // of the upright cylinder that does
};

struct pose_part {
    const struct model_primitive *primitive; // as deformed
    uint32_t node;
    bool hidden; // or not on the stage

    uint32_t draw;           // into the pose's draws
    uint32_t store;          // STORE_: the arrays that hold its triangles
    uint32_t instance;       // into the instances that are traced
    uint32_t first_triangle; // in its store; triangle i is hit as first_triangle + i
};

struct pose_node {
    struct affine world_from_node;
    bool shown;
};

// In glTF's world. The directions are of unit length.
struct pose_camera {
    uint32_t node;
    const char *name; // the node's, or else the lens's, or NULL
    const struct model_lens *lens;
    double position[3], forward[3], up[3];
};

struct pose {
    const struct scene *scene;
    uint64_t motion_key; // equal for poses that differ only in what they hide
    bool moves;          // some mesh is not where the scene's trees have it
    bool hides;          // some part that a tree holds is hidden

    struct pose_bounds framing; // of the stage, with its hidden parts
    struct pose_bounds shown;   // without them, unless that leaves nothing: for the floor

    uint32_t part_count, camera_count, lamp_count;
    struct pose_part *parts;
    struct pose_node *nodes;     // one for each of the model's
    struct pose_camera *cameras; // of the stage, hidden or not, in the order of their nodes
    struct lamp *lamps;          // those that are shown
    uint32_t *lamp_nodes;        // for each, the node that holds it, in rising order

    struct pose_layout *layout; // for the files of scene/
};

// A NULL request asks for the model as it is.
bool pose_create(struct pose *pose, const struct scene *scene, const struct pose_request *request,
                 struct error *err);
void pose_destroy(struct pose *pose);

// Equal for requests that give one scene the same pose.
uint64_t pose_key(const struct scene *scene, const struct pose_request *request);

// The same with `seed` to stand for the scene, in place of its address.
uint64_t pose_hash(const struct scene *scene, const struct pose_request *request, uint64_t seed);

// In scene space, counter-clockwise around its front.
struct pose_triangle {
    vec3 corners[3];
    vec2 uvs[2][3]; // by set, then corner; the second set is the first where the mesh has only one
};

// `index` counts from the part's first triangle.
struct pose_triangle pose_triangle(const struct pose *pose, uint32_t part, uint32_t index);

// The normals are of unit length, and on the triangle's front.
struct pose_point {
    struct direction face, normal;
    vec2 uvs[2];
    float alpha; // of the vertices' colours
};

// `weights` are of the corners of pose_triangle.
struct pose_point pose_point(const struct pose *pose, uint32_t part, uint32_t index,
                             const double weights[3]);

// What the pose does to a point of glTF's world that is fixed to the node at rest. The identity for
// NO_INDEX.
struct affine pose_motion(const struct pose *pose, uint32_t node);
