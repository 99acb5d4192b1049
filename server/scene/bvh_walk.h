// Reads a tree on the host, in double precision.
#pragma once

#include "scene/bvh_node.h"

// What one of a node's BVH_WIDTH slots holds: an inner node, some items, or nothing.
struct bvh_slot {
    uint32_t node; // or NO_INDEX
    uint32_t first_item, item_count;
};

struct bvh_slot bvh_slot_of(const struct bvh_node *node, int slot);

// The points origin + t * direction, for t from 0 to t_max. The direction may be zero.
struct bvh_segment {
    double origin[3], direction[3], t_max;
};

// Visits the items of every leaf that the segment touches, roughly from its origin on. `visit` may
// shorten the segment.
void bvh_walk(const struct bvh_node *nodes, uint32_t root, const struct bvh_segment *segment,
              void (*visit)(void *context, uint32_t item), void *context);
