// Reads textures on the host.
#pragma once

#include "scene/model.h"

struct host_texture {
    const struct image *image;
    struct model_texture sampling;
};

static inline struct host_texture model_host_texture(const struct model *model, uint32_t index)
{
    const struct model_texture *texture = &model->textures[index];
    return (struct host_texture){&model->images[texture->image], *texture};
}

// Where the slot reads its texture, for a mesh's coordinates.
void texture_slot_place(vec2 uv, const struct texture_slot *slot, const float stored[2]);

// The RGBA of the texel that holds the point.
const uint8_t *texture_texel(const struct host_texture *texture, const vec2 uv);

// From 0 to 1, as stored, and filtered as when it is magnified.
float texture_channel(const struct host_texture *texture, const vec2 uv, int channel);
