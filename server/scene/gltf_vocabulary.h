// Where glTF keeps a material's values, for the reader and the writer alike. A material extension
// is rows in these tables.
#pragma once

#include "scene/model.h"

enum { GL_NEAREST = 9728, GL_REPEAT = 10497, GL_CLAMP = 33071, GL_MIRRORED_REPEAT = 33648 };

// The objects within a material that hold its values.
enum gltf_group {
    GROUP_CORE,
    GROUP_PBR,
    GROUP_EMISSIVE_STRENGTH,
    GROUP_IOR,
    GROUP_TRANSMISSION,
    GROUP_VOLUME,
    GROUP_SPECULAR,
    GROUP_SHEEN,
    GROUP_CLEARCOAT,
    GROUP_DISPERSION,
    GROUP_IRIDESCENCE,
    GROUP_ANISOTROPY,
    GROUP_DIFFUSE_TRANSMISSION,
    GROUP_UNLIT,
    GROUP_SPECULAR_GLOSSINESS,
    GROUP_COUNT,
};

// NULL for the two of the core.
extern const char *const gltf_group_extensions[GROUP_COUNT];

// `count` floats from 0 to `max`, at `offset` in struct material.
struct gltf_factor {
    enum gltf_group group;
    const char *key;
    size_t offset;
    uint32_t count;
    float max;
};

extern const struct gltf_factor gltf_factors[]; // ended by a zeroed row

struct gltf_slot {
    enum gltf_group group;
    const char *key;
};

extern const struct gltf_slot gltf_slots[SLOT_COUNT], gltf_spare_slots[SPARE_COUNT];

// Each is ended by NULL.
extern const char *const gltf_alpha_modes[], *const gltf_lamp_types[];
