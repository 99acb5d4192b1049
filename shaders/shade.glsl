// Advances each path of a round by one vertex, and packs what goes on into the next round's queues.
#include "prelude.glsl"

#include "batch.glsl"
#include "integrator.glsl"

void main()
{
    uint count = COUNTS(batch.round).rays[0];
    if (count < batch.thin_queue)
        return;
    FOR_EACH_ROUNDED_UP(index, count)
    {
        path p;
        shadow_ray shadow;
        bvec2 traces = bvec2(false);
        if (index < count) {
            p = path_load(batch.round, index);
            traces = path_advance(p, hit_load(index), shadow);
        }
        uint path_place, shadow_place;
        QUEUE_CLAIM(path_place, COUNTS(batch.round + 1u).rays[0], traces.x)
        QUEUE_CLAIM(shadow_place, COUNTS(batch.round + 1u).shadow_rays[0], traces.y)
        if (traces.x)
            path_store(batch.round + 1u, path_place, p);
        if (traces.y)
            shadow_ray_store(shadow_place, shadow);
    }
}
