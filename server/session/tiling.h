// Cuts a large picture into overlapping tiles, and joins them again without seams.
#pragma once

#include "image/image.h"
#include "shaders/layout.h"

struct tiling {
    uvec2 size;
    uvec2 counts;
    uint32_t margin; // by which a tile reaches past its share
};

struct tile {
    uvec2 origin, size;
};

// A picture of up to side² pixels is one tile, whatever its shape.
struct tiling tiling_of(uvec2 size, uint32_t side);

static inline uint32_t tiling_count(struct tiling tiling)
{
    return tiling.counts.x * tiling.counts.y;
}

// They go row by row.
struct tile tiling_tile(struct tiling tiling, uint32_t index);

// Fades a tile's pixels, which have the whole's format, in over those of the tiles before it.
void tiling_paste(struct tiling tiling, uint32_t index, const uint8_t *pixels, size_t stride_bytes,
                  struct image *whole);
