// Which point of a patch each texel of a decal's picture lies on.
#pragma once

#include "scene/direction.h"
#include "scene/model.h"

struct raster_texel {
    uint32_t triangle; // or NO_INDEX
    float weights[3];
    float rank;
};

// It covers only as much of the decal as the patch does.
struct raster {
    uint32_t width, height;
    struct texture_slot frame;   // from the patch's first set of coordinates
    struct raster_texel *texels; // for free()
};

// `density` is the texels across the whole decal, and down it. Where layers overlap, the one that
// is farthest along `axis` counts. Texels just outside take the nearest edge, for filtering.
bool raster_create(struct raster *raster, const struct model_primitive *patch,
                   const double density[2], struct direction axis, struct error *err);

// `values` are `width` floats a vertex.
void raster_read(float *out, const struct raster_texel *texel, const struct model_primitive *patch,
                 const float *values, size_t width);
