#version 460
// Turns a film or a print into a picture: shadow, exposure, grade, background, and the format.
#include "prelude.glsl"

#include "print.glsl"

#include "lut.glsl"
#include "tone_map.glsl"

// Otherwise it has no code for white balance, LUTs, regions, channels or layers.
#define IS_FULL (features != 0u)

layers layers_at(uvec2 pixel)
{
    return JOB.film != 0ul ? film_layers(pixel) : print_layers(pixel);
}

// Makes a pixel of the picture into one of the film, if it has one.
bool window_holds(inout uvec2 pixel)
{
    pixel -= JOB.window_origin;
    return all(lessThan(pixel, JOB.window_size));
}

layers not_rendered(uvec2 pixel)
{
    bool is_light = (pixel.x + pixel.y + JOB.stripe_phase) / JOB.stripe_width % 2u == 0u;
    return layers(vec3(is_light ? 0.045 : 0.025), 1.0, vec3(0.0), vec3(0.0));
}

vec3 graded(vec3 light)
{
    if (IS_FULL && JOB.is_balanced != 0u)
        light = mat3(JOB.white_balance[0], JOB.white_balance[1], JOB.white_balance[2]) * light;
    light = tone_map(light, JOB.tone_map);
    return IS_FULL && JOB.lut != 0ul ? lut_apply(Luts(JOB.lut).at[0], LutRows(JOB.lut_rows), light)
                                     : light;
}

// Unlit colour and the background are added after tone mapping, so that they show exactly.
layers layers_displayed(uvec2 pixel)
{
    uvec2 within = pixel;
    if (IS_FULL && !window_holds(within))
        return not_rendered(pixel);
    layers l = layers_at(within);
    l.light = IS_FULL && JOB.channel != DEVELOP_BEAUTY
                  ? l.unlit
                  : l.coverage * graded(l.light / max(l.coverage, 1e-6)) + l.unlit;
    return l;
}

vec3 over_background(layers l)
{
    return l.light + l.backdrop * JOB.background_color;
}

vec3 opaque_srgb(layers displayed)
{
    return srgb_from_linear(clamp(over_background(displayed), 0.0, 1.0));
}

// Alpha cannot brighten, so a caustic on the catcher becomes a veil of white: the one that is right
// over a grey of one quarter.
layers caustic_as_light(layers l)
{
    vec3 veil = clamp((l.backdrop - 1.0) / 3.0, 0.0, 1.0) * (1.0 - l.coverage);
    return layers(l.light + veil, l.coverage, l.unlit, min(l.backdrop, 1.0) - veil);
}

// One alpha cannot hold a tint, so what passes beyond the weakest channel becomes colour: the
// result is right over white.
vec4 premultiplied(layers l)
{
    l = caustic_as_light(l);
    float passes = clamp(min3(l.backdrop), 0.0, 1.0);
    return vec4(l.light + max(min(l.backdrop, 1.0) - passes, 0.0), 1.0 - passes);
}

// Viewers blend PNGs on the sRGB curve, so alpha is chosen there: the picture over white is the
// opaque one, and alpha is raised to keep highlights over black.
vec4 straight_srgb(layers l)
{
    l = caustic_as_light(l);
    vec3 on_white = srgb_from_linear(clamp(l.light + l.backdrop, 0.0, 1.0));
    float alpha = max(1.0 - min3(on_white), mix(1.0 - min3(srgb_from_linear(min(l.backdrop, 1.0))),
                                                1.0 - min3(l.backdrop), l.coverage));
    alpha = clamp(max(alpha, max3(l.light)), 0.0, 1.0);
    return alpha < 0.5 / 255.0 ? vec4(0.0) : vec4(1.0 - (1.0 - on_white) / alpha, alpha);
}

vec4 linear_light(layers l)
{
    l.light = l.light / JOB.gain + l.unlit;
    return JOB.background == DEVELOP_ON_NOTHING ? premultiplied(l) : vec4(over_background(l), 1);
}

vec4 linear_value(uvec2 pixel)
{
    layers l = layers_at(pixel);
    return JOB.channel == DEVELOP_BEAUTY   ? linear_light(l)
           : JOB.channel == DEVELOP_NORMAL ? vec4(2.0 * l.light - 1.0, 1.0)
                                           : vec4(l.light, 1.0);
}

// As IMAGE_LAYERS.
void develop_layers(Vec4s words, uvec2 pixel)
{
    mat4 values = mat4(0.0);
    if (window_holds(pixel))
        values = mat4(linear_value(pixel), linear_light(raw_layers(pixel)),
                      vec4(film_read(PLANE_ALBEDO, pixel).rgb, film_depth(pixel)),
                      vec4(film_world_normal(pixel), film_read(PLANE_MOMENTS, pixel).w));
    [[unroll]] for (int i = 0; i < 4; i++) words.at[i] = values[i];
}

void develop_pixel(uint index)
{
    uvec2 pixel = uvec2(index % JOB.picture_size.x, index / JOB.picture_size.x);
    bool transparent = JOB.background == DEVELOP_ON_NOTHING;
    if (JOB.format == DEVELOP_INPUTS) {
        pixel_facts f = film_facts(pixel);
        Vec4s words = Vec4s(JOB.picture + 48ul * uint64_t(index));
        words.at[0] = vec4(f.color, f.albedo.r);
        words.at[1] = vec4(f.albedo.gb, f.normal.xy);
        words.at[2] = vec4(f.normal.z, f.nearness, f.deviation, f.samples);
    } else if (JOB.format == DEVELOP_LINEAR) {
        Vec4s(JOB.picture).at[index] = window_holds(pixel) ? linear_value(pixel) : vec4(0.0);
    } else if (IS_FULL && JOB.format == DEVELOP_LAYERS) {
        develop_layers(Vec4s(JOB.picture + 64ul * uint64_t(index)), pixel);
    } else {
        layers l = layers_displayed(pixel);
        Uints(JOB.picture).at[index] =
            packUnorm4x8(transparent && JOB.format == DEVELOP_RGBA8 ? straight_srgb(l)
                                                                    : vec4(opaque_srgb(l), 1));
    }
}

// ITU-T T.871, section 7.
uvec3 ycbcr_bytes(vec3 rgb)
{
    float luma = dot(rgb, vec3(0.299, 0.587, 0.114));
    vec3 ycbcr = vec3(luma, (rgb.br - luma) / vec2(1.772, 1.402));
    return uvec3(clamp(255.0 * ycbcr + vec3(0.5, 128.5, 128.5), 0.0, 255.0));
}

// Eight pixels by two, which is a whole word of each halved chroma plane.
void develop_yuv_block(uvec2 block, uvec2 padded)
{
    Uints words = Uints(JOB.picture);
    uvec2 chroma_words = uvec2(0u), luma_words = uvec2(0u);
    for (uint pair = 0u; pair < 4u; pair++) {
        vec3 sum = vec3(0.0);
        for (uint i = 0u; i < 4u; i++) {
            uvec2 within = uvec2(2u * pair + (i & 1u), i >> 1);
            vec3 rgb = opaque_srgb(
                layers_displayed(min(block * uvec2(8u, 2u) + within, JOB.picture_size - 1u)));
            uint luma = ycbcr_bytes(rgb).x << (8u * (within.x & 3u));
            luma_words |= i < 2u ? uvec2(luma, 0u) : uvec2(0u, luma);
            sum += rgb;
        }
        chroma_words |= ycbcr_bytes(0.25 * sum).yz << (8u * pair);
        if ((pair & 1u) != 0u) {
            uint upper = (2u * block.y * padded.x + 8u * block.x) / 4u + pair / 2u;
            words.at[upper] = luma_words.x;
            words.at[upper + padded.x / 4u] = luma_words.y;
            luma_words = uvec2(0u);
        }
    }
    uint luma_size = padded.x * padded.y / 4u, within_plane = block.y * padded.x / 8u + block.x;
    words.at[luma_size + within_plane] = chroma_words.x;
    words.at[luma_size + luma_size / 4u + within_plane] = chroma_words.y;
}

// Four pixels, which is a word of each full-size plane: those of 4:4:4, and alpha.
void develop_yuv_word(uint index, uvec2 padded)
{
    uvec2 first = uvec2(4u * index % padded.x, 4u * index / padded.x);
    uvec4 word = uvec4(0u);
    for (uint i = 0u; i < 4u; i++) {
        layers l = layers_displayed(min(first + uvec2(i, 0u), JOB.picture_size - 1u));
        float alpha = JOB.background == DEVELOP_ON_NOTHING ? straight_srgb(l).a : 1.0;
        word |= uvec4(ycbcr_bytes(opaque_srgb(l)), uint(255.0 * alpha + 0.5)) << (8u * i);
    }
    Uints words = Uints(JOB.picture);
    uint plane_size = padded.x * padded.y / 4u;
    bool is_full = JOB.format == DEVELOP_YUV444;
    if (is_full) {
        [[unroll]] for (uint i = 0u; i < 3u; i++) words.at[i * plane_size + index] = word[i];
    }
    if (JOB.has_alpha != 0u)
        words.at[(is_full ? 3u * plane_size : plane_size + plane_size / 2u) + index] = word.a;
}

void main()
{
    uvec2 padded = (JOB.picture_size + 15u) & ~15u;
    uint first = gl_GlobalInvocationID.x, step = gl_NumWorkGroups.x * uint(GROUP_SIZE);
    if (JOB.format == DEVELOP_YUV420) {
        for (uint i = first; i < padded.x * padded.y / 16u; i += step)
            develop_yuv_block(uvec2(i % (padded.x / 8u), i / (padded.x / 8u)), padded);
    } else if (JOB.format != DEVELOP_YUV444) {
        for (uint i = first; i < JOB.picture_size.x * JOB.picture_size.y; i += step)
            develop_pixel(i);
    }
    if (JOB.format == DEVELOP_YUV444 || JOB.has_alpha != 0u) {
        for (uint i = first; i < padded.x * padded.y / 4u; i += step)
            develop_yuv_word(i, padded);
    }
}
