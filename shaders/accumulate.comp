#version 460
// Folds one job's paths into its film's running means, a pixel to a thread.
#include "prelude.glsl"

#include "batch.glsl"
#include "guides.glsl"
#include "splats.glsl"

// The job's index is where a path's tag has it.
#define TAG uvec2(0u, batch.round)

// One overflow would otherwise spoil the pixel for good.
vec4 finite(vec4 value)
{
    const uvec4 limit = uvec4(floatBitsToUint(1e18));
    return all(lessThan(floatBitsToUint(abs(value)), limit)) ? value : vec4(0.0);
}

bool has_plane(uint plane)
{
    return (JOB(TAG).planes >> plane & 1u) != 0u;
}

Vec4s film_texel(uint plane, uvec2 position)
{
    uvec2 size = JOB(TAG).size;
    uint stored = bitCount(JOB(TAG).planes & ~(~0u << plane));
    return Vec4s(JOB(TAG).film
                 + 16ul * uint64_t((stored * size.y + position.y) * size.x + position.x));
}

void fold(uint plane, uvec2 position, vec4 sum, float earlier)
{
    if (!has_plane(plane))
        return;
    float count = float(JOB(TAG).sample_count);
    vec4 before = earlier > 0.0 ? film_texel(plane, position).at[0] : vec4(0.0);
    film_texel(plane, position).at[0] = before + (sum - count * before) / (earlier + count);
}

void fold_light(uint first, uvec2 position, float earlier)
{
    vec4 total[PLANE_SUM_COUNT], moments = vec4(0.0);
    [[unroll]] for (uint plane = 0u; plane < PLANE_SUM_COUNT; plane++) total[plane] = vec4(0.0);
    for (uint i = first; i < first + JOB(TAG).sample_count; i++) {
        vec4 value[PLANE_SUM_COUNT];
        [[unroll]] for (uint plane = 0u; plane < PLANE_SUM_COUNT; plane++)
        {
            value[plane] = has_plane(plane) ? finite(sums(plane).at[i]) : vec4(0.0);
            total[plane] += value[plane];
        }
        float backdrop =
            luminance(value[PLANE_BACKDROP].rgb
                      - value[PLANE_BACKDROP].w
                            * shadow_depth(value[PLANE_LIT].rgb, value[PLANE_UNSHADOWED]));
        moments.xyz += vec3(square(min(luminance(value[PLANE_RADIANCE].rgb), 1e15)), backdrop,
                            square(min(backdrop, 1e15)));
    }
    [[unroll]] for (uint plane = 0u; plane < PLANE_SUM_COUNT; plane++)
        fold(plane, position, total[plane], earlier);
    fold(PLANE_MOMENTS, position, moments, earlier);
}

void fold_guides(uint first, uvec2 position, float earlier)
{
    vec4 albedo = vec4(0.0), normal = vec4(0.0);
    for (uint i = first; i < first + JOB(TAG).sample_count; i++) {
        guides g = guides_load(i);
        albedo += finite(vec4(g.albedo, g.nearness));
        normal += finite(vec4(g.normal, g.nearness > 0.0));
    }
    fold(PLANE_ALBEDO, position, albedo, earlier);
    fold(PLANE_NORMAL, position, normal, earlier);
}

void accumulate(uint first)
{
    uvec2 place = tag_pixel_sample(uvec2(first, TAG.y)), size = JOB(TAG).size;
    if (place.x >= size.x * size.y)
        return;
    uvec2 position = pixel_position(place.x, size);
    Vec4s moments = film_texel(PLANE_MOMENTS, position);
    float earlier = place.y > 0u ? moments.at[0].w : 0.0;
    for (uint i = 0u; job_has(TAG, JOB_LIGHT_PATHS) && i < JOB(TAG).sample_count; i++)
        splats_fold(uvec2(first + i, TAG.y));
    fold_light(first, position, earlier);
    moments.at[0].w =
        is_guide_only(TAG, place.x, place.y) ? 0.0 : earlier + float(JOB(TAG).sample_count);
    if (job_has_guides(TAG))
        fold_guides(first, position, float(place.y));
}

void main()
{
    FOR_EACH_ROUNDED_UP(pixel, JOB(TAG).pixel_count)
    {
        if (pixel < JOB(TAG).pixel_count)
            accumulate(JOB(TAG).first_path + pixel * JOB(TAG).sample_count);
    }
}
