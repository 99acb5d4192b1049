// The piece of a part's surface that a decal covers, as a mesh of its own.
#pragma once

#include "scene/pose_layout.h"

struct patch_request {
    const struct pose *pose;
    uint32_t part;
    const struct decal *decal;
    struct direction center; // in scene space: the origin of the patch
    uint32_t uv_set;         // of the part
    bool takes_fronts;       // the triangles that face the decal's projector
    bool takes_backs;        // the others, turned round
    bool takes_colors;       // the part's own, in place of the fade
};

// In the world's axes. Its first set of coordinates is the decal's, and its second `uv_set`. The
// alpha of its colours fades it where it is steep. It has no triangles where the decal misses.
bool patch_cut(struct model_primitive *patch, const struct patch_request *request,
               struct error *err);
void patch_destroy(struct model_primitive *patch);

// False if the decal's box misses the draw's.
bool patch_may_exist(const struct pose *pose, const struct scene_draw *draw,
                     const struct decal *decal);

struct affine patch_box_from_scene(const struct decal *decal);

// The share of the ink that a surface with that normal keeps.
double patch_fade(struct direction normal, const struct decal *decal);
