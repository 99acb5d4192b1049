#include "scene/bvh_walk.h"

#include <float.h>
#include <sys/param.h>

#include "shaders/effort.h"

static uint32_t byte_at(const uint32_t *words, int index)
{
    return words[index / 4] >> 8 * (index % 4) & 0xff;
}

struct bvh_slot bvh_slot_of(const struct bvh_node *node, int slot)
{
    uint32_t meta = byte_at(node->meta, slot), inner = node->exponents_mask >> 24;
    if (inner >> slot & 1)
        return (struct bvh_slot){.node = node->first_child
                                         + __builtin_popcount(inner & ((1u << slot) - 1))};
    return (struct bvh_slot){NO_INDEX, node->first_item + (meta & 31),
                             __builtin_popcount(meta >> 5)};
}

void bvh_node_grid(const struct bvh_node *node, double grid[3])
{
    for (int axis = 0; axis < 3; axis++)
        grid[axis] = ldexp(1, (int)byte_at(&node->exponents_mask, axis) - 127);
}

bool bvh_slot_box(const struct bvh_node *node, int slot, const double grid[3], double low[3],
                  double high[3])
{
    if (!byte_at(node->meta, slot))
        return false;
    for (int axis = 0; axis < 3; axis++) {
        low[axis] = byte_at(node->low, BVH_WIDTH * axis + slot) * grid[axis];
        high[axis] = byte_at(node->high, BVH_WIDTH * axis + slot) * grid[axis];
    }
    return true;
}

// The far end grows by more than the roundings of both ends (Ize 2013).
static bool slot_is_touched(const struct bvh_node *node, int slot, const double grid[3],
                            const struct bvh_segment *segment)
{
    double enter = 0, leave = segment->t_max, lows[3], highs[3];
    if (!bvh_slot_box(node, slot, grid, lows, highs))
        return false;
    for (int axis = 0; axis < 3; axis++) {
        double low = node->origin[axis] + lows[axis] - segment->origin[axis];
        double high = node->origin[axis] + highs[axis] - segment->origin[axis];
        double speed = segment->direction[axis];
        if (speed == 0 && (low > 0 || high < 0))
            return false;
        if (speed != 0) {
            enter = MAX(enter, (speed > 0 ? low : high) / speed);
            leave = MIN(leave, (speed > 0 ? high : low) / speed);
        }
    }
    return enter <= leave * (1 + 4 * DBL_EPSILON);
}

void bvh_walk(const struct bvh_node *nodes, uint32_t root, struct bvh_segment *segment,
              void (*visit)(void *context, uint32_t item), void *context)
{
    const struct bvh_node *node = &nodes[root];
    if (segment->visited_nodes == TRAVERSAL_STEP_LIMIT)
        return;
    segment->visited_nodes++;
    double grid[3];
    bvh_node_grid(node, grid);
    int nearest = 0;
    for (int axis = 0; axis < 3; axis++)
        nearest |= (segment->direction[axis] < 0) << axis;
    for (int i = 0; i < BVH_WIDTH; i++) {
        int slot = i ^ nearest;
        if (!slot_is_touched(node, slot, grid, segment))
            continue;
        struct bvh_slot child = bvh_slot_of(node, slot);
        if (child.node != NO_INDEX)
            bvh_walk(nodes, child.node, segment, visit, context);
        for (uint32_t item = 0; item < child.item_count; item++)
            visit(context, child.first_item + item);
    }
}
