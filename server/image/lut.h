// Colour look-up tables, from .cube files. Any thread.
#pragma once

#include <cglm/types.h>

#include "base/memory.h"

enum { LUT_CURVE_LIMIT = 65536, LUT_CUBE_LIMIT = 256 };
#define LUT_LIMIT_BYTES ((size_t)1 << 30)

// The inputs that its first and last points stand for.
struct lut_stage {
    uint32_t size; // points along one axis; 0 where the table has no such stage
    vec3 low, high;
};

// A curve for each channel, and then a cube. It has at least one of them.
struct lut {
    struct lut_stage curves, cube;
    vec3 *rows; // the curves', and then the cube's with red changing fastest
};

static inline size_t lut_row_count(const struct lut *lut)
{
    return lut->curves.size + (size_t)lut->cube.size * lut->cube.size * lut->cube.size;
}

// Errors give the line. On failure *lut is empty.
bool lut_decode(struct lut *lut, struct bytes file, struct error *err);
void lut_destroy(struct lut *lut);
