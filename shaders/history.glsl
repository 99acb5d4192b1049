// Steadies a moving picture with the one shown before it. Films never see any of this.

// The most samples that history counts for, which bounds how long anything can linger.
const float HISTORY_WORTH = 6.0;

// After a turn of over 30 degrees, the same depth may be the other side of something thin.
const float HISTORY_LEAST_COSINE = 0.866;

vec3 roughly_displayed(denoised_pixel p)
{
    return sqrt(clamp(layers_flattened(denoised_layers(p)), 0.0, 1.0));
}

// Light is resampled and blended on this curve, or a glint would outweigh all around it for long.
vec4 tamed(vec4 light)
{
    return vec4(light.rgb / (1.0 + max3(light.rgb)), light.w);
}

vec4 untamed(vec4 light)
{
    return vec4(light.rgb / max(1.0 - max3(light.rgb), 1e-4), light.w);
}

// One sample falls on either side of an edge by chance, so an edge moves with what is in front.
float nearest_around(uvec2 pixel)
{
    float nearness = 0.0;
    [[unroll]] for (int i = 0; i < 9; i++) nearness =
        max(nearness, film_read(PLANE_ALBEDO, neighbor(pixel, i)).w);
    return nearness;
}

// Where the history saw the pixel's point, and at what nearness; z is negative behind its camera.
// In a camera's axes, with x and y in pixels, the point is (x, y, 1) / nearness in perspective.
vec3 history_position(uvec2 pixel, float nearness)
{
    vec2 center = 0.5 * vec2(JOB.size) - 0.5;
    bool parallel = JOB.orthographic != 0u;
    vec4 point = vec4(vec2(pixel) - center, 1.0, nearness);
    if (parallel)
        point.xy *= nearness;
    vec3 seen =
        point
        * mat3x4(JOB.history_from_film[0], JOB.history_from_film[1], JOB.history_from_film[2]);
    float divisor = parallel ? nearness : seen.z;
    return divisor > 0.0 && seen.z > 0.0 ? vec3(seen.xy / divisor + center, nearness / seen.z)
                                         : vec3(-1.0);
}

// Catmull and Rom's, which keeps the history sharp however often it is resampled.
vec4 cubic_weights(float t)
{
    return 0.5
           * vec4(((2.0 - t) * t - 1.0) * t, (3.0 * t - 5.0) * t * t + 2.0,
                  ((4.0 - 3.0 * t) * t + 1.0) * t, (t - 1.0) * t * t);
}

// Its light is tamed. Held between the four nearest pixels, so that highlights do not ring. It is
// worth nothing where those were all at another depth.
denoised_pixel history_read(vec3 position)
{
    ivec2 corner = ivec2(floor(position.xy));
    vec4 across = cubic_weights(fract(position.x)), down = cubic_weights(fract(position.y));
    denoised_pixel p;
    vec4 low, high;
    for (uint plane = 0u; plane < 3u; plane++) {
        vec4 sum = vec4(0.0);
        low = vec4(FAR);
        high = vec4(-FAR);
        [[unroll]] for (int i = 0; i < 16; i++)
        {
            ivec2 tap = clamp(corner + ivec2(i % 4, i / 4) - 1, ivec2(0), ivec2(JOB.size) - 1);
            vec4 value = plane_texel(JOB.history, plane, uvec2(tap)).at[0];
            value = plane == 0u ? tamed(value) : value;
            sum += across[i % 4] * down[i / 4] * value;
            if (i == 5 || i == 6 || i == 9 || i == 10) {
                low = min(low, value);
                high = max(high, value);
            }
        }
        p.planes[plane] = clamp(sum, low, high);
    }
    if (position.z < 0.9 * low.w || position.z > 1.1 * high.w)
        p.planes[1].w = 0.0;
    return p;
}

// History that differs by more than the pixel's own error explains is a reflection that has moved.
void history_blend(inout denoised_pixel now, uvec2 pixel, float squared_error)
{
    float samples = now.planes[1].w, nearness = now.planes[2].w;
    vec3 position = history_position(pixel, nearness);
    float turn_cosine = JOB.history_from_film[2].z;
    if (turn_cosine < HISTORY_LEAST_COSINE || position.z < 0.0
        || any(lessThan(position.xy, vec2(-0.5)))
        || any(greaterThan(position.xy, vec2(JOB.size) - 0.5)))
        return;
    denoised_pixel before = history_read(position);
    denoised_pixel shown = before;
    shown.planes[0] = untamed(before.planes[0]);
    vec3 change = roughly_displayed(shown) - roughly_displayed(now);
    // The less the line of sight has swung, the likelier a difference is noise.
    float allowance = 1.0 / clamp(args.history_depth * nearness, 1.0 / 24.0, 1.0);
    float surprise = mean3(change * change) / (allowance * squared_error + 1e-6);
    float worth = min(before.planes[1].w, HISTORY_WORTH) / (1.0 + surprise)
                  * (float(HISTORY_SAMPLES) - samples) / float(HISTORY_SAMPLES - 1);
    now.planes[0] = tamed(now.planes[0]);
    [[unroll]] for (uint plane = 0u; plane < 3u; plane++) now.planes[plane] =
        mix(now.planes[plane], before.planes[plane], worth / (worth + samples));
    now.planes[0] = untamed(now.planes[0]);
    now.planes[1].w = worth + samples;
    now.planes[2].w = nearness;
}
