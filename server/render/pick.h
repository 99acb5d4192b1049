// From a point of the picture to the model, and back. Any thread; they wait for no frame.
#pragma once

#include "render/render.h"

// In glTF's world. The names are valid while the shot is, and NULL where the model gives none.
struct pick {
    bool found;                          // if not, the rest is zero
    uint32_t node_index, material_index; // the material is the model's, under the variant
    const char *node, *material;
    double position[3];
    double normal[3]; // of the mesh, without its normal map; on the side that is seen
    vec2 uv;          // of the first set
};

// `at` is from 0 to 1 across the picture, from its top left; any other fails. Hidden nodes, poses
// and alpha cut-outs count as in the picture.
bool shot_pick(struct shot *shot, vec2 at, struct pick *hit, struct error *err);

// A JSON null for a miss. NULL on failure.
cJSON *pick_describe(const struct pick *hit, struct error *err);

// Where the view's hotspots are in the shot: {"leg": {"x", "y", "visible", "position"}}, which is
// empty if it has none. The view need not be the one that the shot was made from. NULL on failure,
// such as for a node that the model lacks.
cJSON *shot_hotspots(struct shot *shot, const struct view *view, struct error *err);
