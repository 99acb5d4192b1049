#version 460
// Puts the caustic vertices of the batch's light paths into the grids of their sets.
#define ROLE ROLE_LIGHT
#include "prelude.glsl"

#include "batch.glsl"
#include "surface.glsl"

#include "light_cache.glsl"

void insert(uint slot)
{
    light_spot spot = slot_spot(slot);
    if (!spot.ways.is_caustic)
        return;
    uvec2 tag = light_tag(slot / LIGHT_SLOTS);
    light_set set = tag_light_set(tag);
    if (set.radius == 0.0)
        return;
    sequence s = tag_sequence(tag);
    uint priority = hash(s.seed + hash(LIGHT_SLOTS * s.index + slot % LIGHT_SLOTS));
    Uints cell = grid_cell(set, ivec3(floor(grid_place(set, spot.position))));
    atomicMax(cell.at[0], priority & ~KEY_SLOT_MASK | slot - LIGHT_SLOTS * set.first);
    atomicAdd(cell.at[1], 1u);
}

void main()
{
    FOR_EACH_ROUNDED_UP(slot, LIGHT_SLOTS * batch.light_path_count)
    {
        if (slot < LIGHT_SLOTS * batch.light_path_count)
            insert(slot);
    }
}
