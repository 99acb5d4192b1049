#include "scene/texels.h"

#include <math.h>

void texture_slot_place(vec2 uv, const struct texture_slot *slot, const float stored[2])
{
    for (int i = 0; i < 2; i++)
        uv[i] = slot->offset[i] + stored[0] * slot->u_axis[i] + stored[1] * slot->v_axis[i];
}

static uint32_t wrap_texel(float coordinate, uint32_t size, enum texture_wrap wrap)
{
    float phase = coordinate - 2 * floorf(0.5f * coordinate);
    float unit = wrap == WRAP_CLAMP    ? coordinate
                 : wrap == WRAP_MIRROR ? 1 - fabsf(1 - phase)
                                       : coordinate - floorf(coordinate);
    return (uint32_t)fminf(fmaxf(unit * (float)size, 0), (float)(size - 1));
}

const uint8_t *texture_texel(const struct host_texture *texture, const vec2 uv)
{
    const struct image *image = texture->image;
    size_t x = wrap_texel(uv[0], image->width, texture->sampling.wrap[0]);
    size_t y = wrap_texel(uv[1], image->height, texture->sampling.wrap[1]);
    return (const uint8_t *)image->pixels + 4 * (y * image->width + x);
}

float texture_channel(const struct host_texture *texture, const vec2 uv, int channel)
{
    if (texture->sampling.nearest)
        return (float)texture_texel(texture, uv)[channel] / 255;
    const vec2 size = {(float)texture->image->width, (float)texture->image->height};
    float sum = 0;
    for (int corner = 0; corner < 4; corner++) {
        vec2 center;
        float weight = 1;
        for (int i = 0; i < 2; i++) {
            float at = uv[i] * size[i] - 0.5f, texel = floorf(at) + (float)(corner >> i & 1);
            weight *= 1 - fabsf(at - texel);
            center[i] = (texel + 0.5f) / size[i];
        }
        sum += weight * (float)texture_texel(texture, center)[channel];
    }
    return sum / 255;
}
