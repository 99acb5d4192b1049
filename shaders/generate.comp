#version 460
// Starts each path of the batch at its camera.
#include "prelude.glsl"

#include "batch.glsl"
#include "guides.glsl"

uint job_of_path(uint index)
{
    uint low = 0u, high = batch.job_count - 1u;
    while (low < high) {
        uint middle = (low + high + 1u) >> 1;
        if (Jobs(batch.jobs).at[middle].first_path <= index)
            low = middle;
        else
            high = middle - 1u;
    }
    return low;
}

path camera_path(uvec2 tag)
{
    sequence s = tag_sequence(tag);
    uvec2 size = JOB(tag).size;
    vec2 from_center = vec2(pixel_position(min(s.pixel, size.x * size.y - 1u), size)) + 0.5
                       - JOB(tag).center + filter_sample(sequence_point(s, USE_FILTER));
    mat2x3 pixel_axes = mat2x3(JOB(tag).right, JOB(tag).down);
    float pixel = length(pixel_axes[0]);
    bool parallel = job_has(tag, JOB_ORTHOGRAPHIC);
    vec3 origin = JOB(tag).eye + (parallel ? pixel_axes * from_center : vec3(0.0));
    vec3 direction = JOB(tag).forward + (parallel ? vec3(0.0) : pixel_axes * from_center);
    if (JOB(tag).lens_radius > 0.0) {
        vec2 u = sequence_point(s, USE_LENS);
        vec3 on_lens = pixel_axes * circle_point(u.y) * (sqrt(u.x) * JOB(tag).lens_radius / pixel);
        origin += on_lens;
        direction -= on_lens / JOB(tag).focus_distance;
    }
    // Half a pixel: the pixel filter does the rest of the averaging.
    vec2 cone =
        (parallel ? vec2(1.0, 0.0) : vec2(0.0, 1.0)) * 0.5 * pixel * cone_scale(tag, s.index);
    return path(ray(origin, normalize_or(direction, JOB(tag).forward), tag), vec3(1.0), 0.0, cone,
                NO_DIRECTION, 1.0, uvec4(NO_INDEX));
}

void generate(uint index)
{
    uvec2 tag = uvec2(index, job_of_path(index) | TAG_SEES_THROUGH);
    path_store(0u, index, camera_path(tag));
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
