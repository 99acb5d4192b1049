// Reading a film, raw or denoised.
#include "developing.h"

layout(push_constant, scalar) uniform Push
{
    develop_args args;
};

BUFFER(readonly, DevelopJobs, develop_job, 16);
BUFFER(, Floats, float, 4);
#define JOB DevelopJobs(args.job).at[0]

// A pixel is `light`, which came from the fraction `coverage` of it, plus `unlit`, plus `backdrop`
// times the background. Light is as exposed.
struct layers {
    vec3 light;
    float coverage;
    vec3 unlit;
    vec3 backdrop;
};

// Far into white, and safe to square.
const float BRIGHTEST = 1e15;

Vec4s plane_texel(uint64_t planes, uint plane, uvec2 pixel)
{
    return Vec4s(planes + 16ul * uint64_t((plane * JOB.size.y + pixel.y) * JOB.size.x + pixel.x));
}

// Zero where the film has no such plane.
vec4 film_read(uint plane, uvec2 pixel)
{
    if ((JOB.planes >> plane & 1u) == 0u)
        return vec4(0.0);
    return plane_texel(JOB.film, bitCount(JOB.planes & ~(~0u << plane)), pixel).at[0];
}

layers raw_layers(uvec2 pixel)
{
    vec4 radiance = film_read(PLANE_RADIANCE, pixel), backdrop = film_read(PLANE_BACKDROP, pixel);
    // The ratio of two means: biased by a term that falls as 1 / samples.
    if (backdrop.w > 0.0)
        backdrop.rgb *=
            1.0
            - shadow_depth(film_read(PLANE_LIT, pixel).rgb, film_read(PLANE_UNSHADOWED, pixel))
                  * min(backdrop.w / luminance(backdrop.rgb), 1.0);
    bool is_light = JOB.background == DEVELOP_ON_ENVIRONMENT;
    return layers(min(JOB.gain * (radiance.rgb + (is_light ? backdrop.rgb : vec3(0.0))), BRIGHTEST),
                  1.0 - radiance.w, film_read(PLANE_UNLIT, pixel).rgb,
                  is_light ? vec3(0.0) : backdrop.rgb);
}

vec3 layers_flattened(layers l)
{
    return l.light + l.unlit + l.backdrop * JOB.background_color;
}

// Of one sample's luminance, as it shows.
float film_deviation(uvec2 pixel)
{
    vec4 moments = film_read(PLANE_MOMENTS, pixel);
    float light =
        moments.x - square(min(luminance(film_read(PLANE_RADIANCE, pixel).rgb), BRIGHTEST));
    float backdrop = moments.z - square(moments.y);
    float shown =
        JOB.background == DEVELOP_ON_ENVIRONMENT ? JOB.gain : luminance(JOB.background_color);
    return length(min(vec2(JOB.gain, shown) * sqrt(max(vec2(light, backdrop), 0.0)), BRIGHTEST));
}

// The squared error that the raw pixel shows. Stratified samples do better than their variance
// says, so it is overestimated. A lone firefly is no surer than black, however bright it is.
float raw_error(uvec2 pixel)
{
    float samples = max(film_read(PLANE_MOMENTS, pixel).w, 1.0), deviation = film_deviation(pixel);
    float mean = luminance(layers_flattened(raw_layers(pixel)));
    float spread = deviation * inversesqrt(samples);
    float least = deviation > 0.99 * mean * sqrt(max(samples - 1.0, 1.0)) ? 0.0 : mean - spread;
    vec3 shown = srgb_from_linear(clamp(vec3(least, mean + spread, 0.0), 0.0, 1.0));
    return square(0.5 * (shown.y - shown.x));
}

// All that the network is told of a pixel: training/filtering.py's Film.
struct pixel_facts {
    vec3 color, albedo, normal;
    float nearness, deviation, samples;
};

pixel_facts film_facts(uvec2 pixel)
{
    vec4 albedo = film_read(PLANE_ALBEDO, pixel);
    return pixel_facts(layers_flattened(raw_layers(pixel)), albedo.rgb,
                       film_read(PLANE_NORMAL, pixel).xyz, albedo.w, film_deviation(pixel),
                       film_read(PLANE_MOMENTS, pixel).w);
}

// A denoised pixel, as its three planes.
struct denoised_pixel {
    vec4 planes[3];
};

denoised_pixel denoised_read(uint64_t denoised, uvec2 pixel)
{
    denoised_pixel p;
    [[unroll]] for (uint i = 0u; i < 3u; i++) p.planes[i] = plane_texel(denoised, i, pixel).at[0];
    return p;
}

layers denoised_layers(denoised_pixel p)
{
    return layers(p.planes[0].rgb, p.planes[0].w, p.planes[2].rgb, p.planes[1].rgb);
}

layers regained(layers l)
{
    l.light = min(JOB.regain * l.light, BRIGHTEST);
    return l;
}

layers film_layers(uvec2 pixel)
{
    return JOB.denoised != 0ul ? regained(denoised_layers(denoised_read(JOB.denoised, pixel)))
                               : raw_layers(pixel);
}

Floats denoised_error(uvec2 pixel)
{
    return Floats(uint64_t(plane_texel(JOB.denoised, 3u, uvec2(0u)))
                  + 4ul * uint64_t(pixel.y * JOB.size.x + pixel.x));
}

// One of the nine pixels around and at this one.
uvec2 neighbor(uvec2 pixel, int index)
{
    return uvec2(
        clamp(ivec2(pixel) + ivec2(index % 3, index / 3) - 1, ivec2(0), ivec2(JOB.size) - 1));
}

// A region may pass the film's edges, where the film is mirrored.
uvec2 film_pixel(uvec2 within_region)
{
    uvec2 pixel = (args.origin + within_region) % (2u * JOB.size);
    return min(pixel, 2u * JOB.size - 1u - pixel);
}

// The means over a pixel's samples; one that hits nothing has no normal.
vec3 film_world_normal(uvec2 pixel)
{
    return mat3(JOB.camera_axes[0], JOB.camera_axes[1], JOB.camera_axes[2])
           * film_read(PLANE_NORMAL, pixel).xyz;
}

// The harmonic mean over the samples that hit something, or 0.
float film_depth(uvec2 pixel)
{
    float nearness = film_read(PLANE_ALBEDO, pixel).w;
    return nearness > 0.0 ? film_read(PLANE_NORMAL, pixel).w / nearness : 0.0;
}
