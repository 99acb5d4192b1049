// Light from infinitely far away, and the table that samples it. Immutable once built.
#pragma once

#include "image/image.h"
#include "shaders/layout.h"

struct environment {
    struct image image; // finite and not negative; mapped as sky.h describes
    vec3 above, below;  // mean radiance over each hemisphere, weighted by |d.y|
    float mean_luminance;
    float focus; // the inverse of the solid angle that its light comes from, in effect

    // A distribution over the rows, then one over the cells of each row. NULL where no direction
    // is worth more than another.
    uvec2 cells;
    struct distribution_entry *table;
    size_t table_count;
};

// Takes an IMAGE_RGBA32F picture over and leaves *image empty, also on failure.
bool environment_build(struct environment *environment, struct image *image, struct error *err);
void environment_destroy(struct environment *environment);
