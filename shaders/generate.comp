#version 460
// Starts each path of the batch at its camera.
#include "prelude.glsl"

#include "batch.glsl"
#include "camera.glsl"
#include "guides.glsl"
#include "links.glsl"
#include "splats.glsl"

void generate(uint index)
{
    uvec2 tag = uvec2(index, job_holding(index, false) | TAG_SEES_THROUGH);
    sequence s = tag_sequence(tag);
    uvec2 size = JOB(tag).size;
    vec2 place = vec2(pixel_position(min(s.pixel, size.x * size.y - 1u), size)) + 0.5
                 - JOB(tag).center + filter_sample(sequence_point(s, USE_FILTER));
    path_store(0u, index, camera_path(tag, s.index, place, lens_sample(tag, s, USE_LENS)));
    if (job_has(tag, JOB_LIGHT_PATHS))
        splats_clear(index);
    if (JOB(tag).link_count > 0u)
        LINK_WORTHS(index) = vec4(0.0);
    if (job_has_guides(tag))
        guides_store(index, guides(vec3(0.0), vec3(0.0), 0.0));
    for (uint planes = JOB(tag).planes & ~(~0u << PLANE_SUM_COUNT); planes != 0u;
         planes &= planes - 1u)
        sums(findLSB(planes)).at[index] = vec4(0.0);
}

void main()
{
    if (gl_GlobalInvocationID.x == 0u)
        COUNTS(0).rays[0] = batch.path_count;
    FOR_EACH_ROUNDED_UP(index, batch.path_count)
    {
        if (index < batch.path_count)
            generate(index);
    }
}
