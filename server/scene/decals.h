// Where a picture that is projected onto a model lands.
#pragma once

#include "scene/ray.h"

// In glTF's world, on the model at rest.
struct decal_request {
    double position[3];
    double normal[3]; // not zero
    double width;
    double max_height, depth; // NAN when unset
    float rotation_deg;
    uint32_t node; // or NO_INDEX
    vec3 color;
    float opacity, metallic;
    float roughness; // NAN when unset
};

struct placed_decal {
    struct decal decal; // all but its texture
    bool has_area;
    uint32_t center_part; // the one nearest to its position along its normal, or NO_INDEX
};

// `image` gives its shape.
struct placed_decal decal_place(const struct decal_request *request, const struct image *image,
                                const struct surfaces *surfaces);
