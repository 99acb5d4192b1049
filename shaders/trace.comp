#version 460
// Traces a round's rays and shadow rays. Threads persist, and a subgroup takes new rays whenever
// a quarter of its threads have finished theirs (Aila and Laine 2009).
#include "prelude.glsl"

#include "batch.glsl"
#include "splats.glsl"
#include "surface.glsl"

// Rays come first and shadow rays after, in one run of indices.
traversal begin(uint index, uint ray_count)
{
    bool is_shadow = index >= ray_count;
    index -= is_shadow ? ray_count : 0u;
    ray r = ray_load(is_shadow ? ARRAY_SHADOW_RAYS : path_queue(batch.round), index);
    float t_max = is_shadow ? shadow_ray_light_and_length(index).w : FAR;
    return traversal_begin(r.origin, r.direction, t_max, is_shadow, r.tag);
}

void end(traversal t, uint index, uint ray_count)
{
    if (!t.any_hit)
        hit_store(index, t.found);
    else if (t.found.triangle != NO_INDEX)
        return;
    else if (HAS(FEATURE_LIGHT_PATHS) && (t.tag.y & TAG_SHADOW) == 0u)
        splat_add(t.tag, shadow_ray_light_and_length(index - ray_count).rgb);
    else
        light_add(t.tag, shadow_ray_light_and_length(index - ray_count).rgb);
}

void main()
{
    uint ray_count = COUNTS(batch.round).rays[0];
    uint total = ray_count + COUNTS(batch.round).shadow_rays[0];
    if (gl_WorkGroupID.x * uint(GROUP_SIZE) >= total)
        return;

    traversal t;
    uint index = NO_INDEX;
    bool busy = false;
    for (;;) {
        if (!busy && index < total)
            end(t, index, ray_count);
        uint claimed;
        QUEUE_CLAIM(claimed, COUNTS(batch.round).claimed[0], !busy)
        bool drained = subgroupBallot(!busy && claimed >= total) != uvec4(0u);
        if (!busy) {
            index = claimed;
            busy = index < total;
            if (busy)
                t = begin(index, ray_count);
        }
        uint working = subgroupBallotBitCount(subgroupBallot(busy));
        if (working == 0u)
            return;
        uint few = drained ? 0u : working * 3u / 4u;
        do {
            if (busy)
                busy = traversal_step(t);
        } while (subgroupBallotBitCount(subgroupBallot(busy)) > few);
    }
}
