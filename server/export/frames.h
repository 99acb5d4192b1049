// The normals and tangents that glTF demands: of unit length, and present where a map needs them.
#pragma once

#include "export/placement.h"

// A primitive's vertices, some of which may have become several. It owns its arrays.
struct frames {
    uint32_t vertex_count;
    uint32_t *origins; // the primitive's vertex for each
    uint32_t *indices;
    vec3 *normals;  // or NULL
    vec4 *tangents; // or NULL
};

// Unless `along` is NULL, there will be tangents: the primitive's, or ones that follow that set, as
// the renderer's do without any. A failure may leave something to destroy.
bool frames_create(struct frames *frames, const struct model_primitive *primitive,
                   const struct uv_set *along, struct error *err);
void frames_destroy(struct frames *frames);
