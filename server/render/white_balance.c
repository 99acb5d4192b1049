// Von Kries adaptation in Bradford's cone space, from the display's white to that of sRGB.
#include <cglm/mat3.h>
#include <cglm/vec2.h>

#include "render/internal.h"

#define TINT_PER_UV 3000.0f // as in Adobe's DNG

// Krystek 1985, in CIE 1960 uv, from 1,000 to 15,000 K.
static void black_body(vec2 uv, double t)
{
    uv[0] = (float)((0.860117757 + 1.54118254e-4 * t + 1.28641212e-7 * t * t)
                    / (1 + 8.42420235e-4 * t + 7.08145163e-7 * t * t));
    uv[1] = (float)((0.317398726 + 4.22806245e-5 * t + 4.20481691e-8 * t * t)
                    / (1 - 2.89741816e-5 * t + 1.61456053e-7 * t * t));
}

// CIE 15's daylight locus, from 4,000 to 25,000 K.
static void daylight_at(vec2 uv, double t)
{
    double k = 1000 / t;
    double x = t <= 7000 ? ((-4.6070 * k + 2.9678) * k + 0.09911) * k + 0.244063
                         : ((-2.0064 * k + 1.9018) * k + 0.24748) * k + 0.237040;
    double y = (-3 * x + 2.870) * x - 0.275;
    uv[0] = (float)(4 * x / (12 * y - 2 * x + 3));
    uv[1] = (float)(6 * y / (12 * y - 2 * x + 3));
}

// With a luminance of 1. A tint above 0 is a greener light, at right angles to the locus.
static void white_xyz(vec3 xyz, float temperature_k, float tint)
{
    vec2 uv, hotter, day;
    black_body(uv, temperature_k);
    black_body(hotter, 1.01 * temperature_k);
    vec2 greener = {hotter[1] - uv[1], uv[0] - hotter[0]};
    daylight_at(day, fmax(temperature_k, 4000));
    glm_vec2_lerp(uv, day, glm_clamp_zo((temperature_k - 4000) / 1000), uv);
    glm_vec2_muladds(greener, tint / TINT_PER_UV / glm_vec2_norm(greener), uv);
    // No light has a negative Z, though a strong tint of a flame's colour would.
    glm_vec3_copy((vec3){1.5f * uv[0] / uv[1], 1, fmaxf((2 - 0.5f * uv[0]) / uv[1] - 5, 0.06f)},
                  xyz);
}

bool white_balance_find(vec3 columns[3], struct view_display display)
{
    if (!display.temperature_k
        || (display.temperature_k == VIEW_NEUTRAL_TEMPERATURE_K && !display.tint))
        return false;
    mat3 cones_from_xyz = {
        {0.8951f, -0.7502f, 0.0389f}, {0.2664f, 1.7135f, -0.0685f}, {-0.1614f, 0.0367f, 1.0296f}};
    mat3 xyz_from_rgb = {
        {0.4124f, 0.2126f, 0.0193f}, {0.3576f, 0.7152f, 0.1192f}, {0.1805f, 0.0722f, 0.9505f}};
    vec3 from, to;
    white_xyz(from, display.temperature_k, display.tint);
    white_xyz(to, VIEW_NEUTRAL_TEMPERATURE_K, 0);
    glm_mat3_mulv(cones_from_xyz, from, from);
    glm_mat3_mulv(cones_from_xyz, to, to);
    mat3 cones_from_rgb, rgb_from_cones;
    glm_mat3_mul(cones_from_xyz, xyz_from_rgb, cones_from_rgb);
    glm_mat3_inv(cones_from_rgb, rgb_from_cones);
    for (int i = 0; i < 3; i++)
        glm_vec3_scale(rgb_from_cones[i], to[i] / from[i], rgb_from_cones[i]);
    glm_mat3_mul(rgb_from_cones, cones_from_rgb, columns);
    return true;
}
