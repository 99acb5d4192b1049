#version 460
// Puts a diagnostic channel in place of the denoised film: its value as light, and its colour as
// unlit colour. Prints and pictures are then made as for any film.
#include "prelude.glsl"

#include "layers.glsl"

// A print holds no negative number, so a normal's value is stored from 0 to 1.
struct diagnosis {
    vec3 value;
    vec3 srgb;
};

vec3 heat(float share)
{
    const vec3 steps[] = {vec3(0.0), vec3(0.15, 0.25, 0.85), vec3(0.9, 0.15, 0.15),
                          vec3(1.0, 0.9, 0.1), vec3(1.0)};
    vec3 color = steps[0];
    [[unroll]] for (int i = 1; i < 5; i++) color =
        mix(color, steps[i], clamp(4.0 * share - float(i - 1), 0.0, 1.0));
    return color;
}

// The backdrop's albedo is 1.
diagnosis surface_at(uvec2 pixel)
{
    float hit = film_read(PLANE_NORMAL, pixel).w;
    if (JOB.channel == DEVELOP_ALBEDO) {
        vec3 albedo = max(film_read(PLANE_ALBEDO, pixel).rgb - (1.0 - hit), 0.0);
        return diagnosis(albedo, srgb_from_linear(min(albedo, 1.0)));
    }
    if (JOB.channel == DEVELOP_NORMAL) {
        vec3 normal = film_world_normal(pixel);
        return diagnosis(0.5 + 0.5 * normal, 0.5 * (hit + normal));
    }
    float depth = film_depth(pixel);
    return diagnosis(vec3(depth),
                     vec3(hit * exp2(min(JOB.near_depth - depth, 0.0) / JOB.depth_scale)));
}

// All the noise is that of edges. Stratified samples of one have a variance of about n^-1.5 / 4
// times the square of its step (Mitchell 1996).
float surface_error(uvec2 pixel, vec3 srgb, float samples)
{
    float contrast = 0.0;
    for (int i = 1; i < 9; i += 2)
        contrast = max(contrast, max3(abs(surface_at(neighbor(pixel, i)).srgb - srgb)));
    return 0.25 * square(contrast) * pow(max(samples, 1.0), -1.5);
}

void diagnose(uvec2 pixel)
{
    float samples = film_read(PLANE_MOMENTS, pixel).w, error;
    diagnosis d;
    if (JOB.channel <= DEVELOP_DEPTH) {
        d = surface_at(pixel);
        error = surface_error(pixel, d.srgb, samples);
    } else {
        error = JOB.is_filtered != 0u ? denoised_error(pixel).at[0] : raw_error(pixel);
        d = JOB.channel == DEVELOP_SAMPLES
                ? diagnosis(vec3(samples), heat(log2(max(samples, 1.0)) / 12.0))
                : diagnosis(vec3(sqrt(error)),
                            heat(0.5 + log2(max(error, 1e-20) / JOB.clean_error) / 8.0));
    }
    plane_texel(JOB.denoised, 0u, pixel).at[0] = vec4(d.value, 1.0);
    plane_texel(JOB.denoised, 1u, pixel).at[0] = vec4(0.0);
    plane_texel(JOB.denoised, 2u, pixel).at[0] =
        vec4(linear_from_srgb(clamp(d.srgb, 0.0, 1.0)), 0.0);
    denoised_error(pixel).at[0] = error;
}

void main()
{
    for (uint i = gl_GlobalInvocationID.x; i < JOB.size.x * JOB.size.y;
         i += gl_NumWorkGroups.x * uint(GROUP_SIZE))
        diagnose(uvec2(i % JOB.size.x, i / JOB.size.x));
}
