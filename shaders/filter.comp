#version 460
// Filters one level of the pyramid with its head's weights. On the finest level, the result becomes
// the denoised film.
#include "prelude.glsl"

#include "pyramid.glsl"

#include "history.glsl"

vec4 gather(uvec2 position, uint layer, float weights[HEAD_COARSE + 4])
{
    uvec2 size = args.size >> args.level;
    vec4 sum = vec4(0.0);
    int tap = 0;
    [[unroll]] for (int i = 0; i < 25; i++)
    {
        ivec2 offset = ivec2(i % 5, i / 5) - 2;
        if (abs(offset.x) + abs(offset.y) == 4)
            continue;
        uvec2 near = position + uvec2(offset), held = min(near, size - 1u);
        sum +=
            (near == held ? weights[tap] : 0.0) * pyramid_pixel(args.level, false, held).at[layer];
        tap++;
    }
    if (args.level + 1u == FILTER_LEVELS)
        return sum;
    vec2 farther = 0.75 - 0.5 * vec2(position & 1u);
    [[unroll]] for (uint i = 0u; i < 4u; i++)
    {
        uvec2 step = uvec2(i & 1u, i >> 1);
        uvec2 near = min(max((position + 1u) / 2u + step, 1u) - 1u, size / 2u - 1u);
        vec2 share = mix(1.0 - farther, farther, vec2(step));
        sum += weights[HEAD_COARSE + i] * 16.0 * share.x * share.y
               * pyramid_pixel(args.level + 1u, true, near).at[layer];
    }
    return sum;
}

// The light that came straight from the background or from an unlit surface; negative if any of
// the pixel's samples scattered.
vec3 direct_light(uvec2 pixel)
{
    vec4 radiance = film_read(PLANE_RADIANCE, pixel), backdrop = film_read(PLANE_BACKDROP, pixel);
    bool is_direct =
        film_read(PLANE_ALBEDO, pixel).w == 0.0 || (radiance.w == 1.0 && backdrop.w == 0.0);
    return is_direct ? radiance.rgb + backdrop.rgb + film_read(PLANE_UNLIT, pixel).rgb : vec3(-1.0);
}

// Such light has no noise where it is even, and is then left exact.
bool is_plain(uvec2 pixel)
{
    vec3 own = direct_light(pixel);
    bool plain = own.r >= 0.0;
    for (int i = 0; plain && i < 9; i++)
        plain = max3(abs(direct_light(neighbor(pixel, i)) - own)) <= 0.002 * max3(own);
    return plain;
}

// The filter may borrow a little of the background from afar, which would make a cut-out leak.
bool is_opaque(uvec2 pixel)
{
    bool opaque = JOB.background == DEVELOP_ON_NOTHING;
    for (int i = 0; opaque && i < 9; i++)
        opaque = film_read(PLANE_MOMENTS, neighbor(pixel, i)).w > 0.0
                 && film_read(PLANE_RADIANCE, neighbor(pixel, i)).w == 0.0
                 && max3(film_read(PLANE_BACKDROP, neighbor(pixel, i)).rgb) == 0.0;
    return opaque;
}

// The filter's bias falls more slowly than noise, so the raw mean takes over: from about 2,048
// samples, once its error is invisible or near the filtered one's.
float raw_share(uvec2 pixel, float samples, float filtered_error)
{
    if (samples < 64.0)
        return 0.0;
    float excess = raw_error(pixel) / (1e-5 + 8.0 * filtered_error);
    return 1.0 / (1.0 + square(2048.0 / samples) + square(excess));
}

void finish(uvec2 pixel, mat3x4 filtered, float last[8])
{
    vec4 albedo = film_read(PLANE_ALBEDO, pixel);
    vec3 detail = detail_of(last, albedo.rgb);
    float samples = max(film_read(PLANE_MOMENTS, pixel).w, 1.0);
    bool plain = is_plain(pixel);
    float error = plain ? 0.0 : 3e-4 * positive(last[HEAD_ERROR % 8], 12.0) * pow(samples, -0.7);
    float rawness = plain ? 1.0 : raw_share(pixel, samples, error);
    if (is_opaque(pixel)) {
        filtered[0] /= max(filtered[1].w, 0.5);
        filtered[1] = vec4(0.0, 0.0, 0.0, 1.0);
    }
    layers raw = raw_layers(pixel);
    float most_shown = film_read(PLANE_UNSHADOWED, pixel).w > 0.0 ? CATCHER_GAIN_LIMIT : 1.0;
    denoised_pixel p;
    p.planes[0] = mix(vec4(detail * filtered[0].rgb, JOB.layer_count > 1u ? filtered[1].w : 1.0),
                      vec4(raw.light, raw.coverage), rawness);
    p.planes[1] =
        vec4(mix(min(detail * filtered[1].rgb, most_shown), raw.backdrop, rawness), samples);
    p.planes[2] = vec4(mix(detail * filtered[2].rgb, raw.unlit, rawness), nearest_around(pixel));

    if (JOB.history != 0ul && samples < float(HISTORY_SAMPLES) && !plain)
        history_blend(p, pixel, error);
    [[unroll]] for (uint plane = 0u; plane < 3u; plane++) plane_texel(JOB.denoised, plane, pixel)
        .at[0] = p.planes[plane];
    denoised_error(pixel).at[0] = error;
}

void filter_pixel(uvec2 position)
{
    float weights[HEAD_COARSE + 4], channels[8];
    [[unroll]] for (int i = 0; i < HEAD_COARSE + 4; i++)
    {
        if (i % 8 == 0)
            head_read(channels, position, i);
        weights[i] = positive(channels[i % 8], 12.0);
    }
    mat3x4 filtered = mat3x4(0.0);
    for (uint layer = 0u; layer < JOB.layer_count; layer++) {
        vec4 sum = gather(position, layer, weights);
        [[unroll]] for (uint i = 0u; i < 3u; i++) filtered[i] = i == layer ? sum : filtered[i];
    }
    filtered /= max(filtered[0].w, 1e-20);
    if (args.level == 0u) {
        finish(args.origin + position, filtered, channels);
        return;
    }
    [[unroll]] for (uint layer = 0u; layer < 3u; layer++) if (layer < JOB.layer_count)
        pyramid_pixel(args.level, true, position)
            .at[layer] = filtered[layer];
}

void main()
{
    // In bands four high, so that a group's pixels share most of their neighbours.
    uvec2 low = args.level == 0u ? args.kept_low - args.origin : uvec2(0u);
    uvec2 size = args.level == 0u ? args.kept_high - args.kept_low : args.size >> args.level;
    for (uint i = gl_GlobalInvocationID.x; i < size.x * size.y;
         i += gl_NumWorkGroups.x * uint(GROUP_SIZE))
        filter_pixel(low + pixel_position(i, size));
}
