// How maps lie on a mesh, in glTF's terms. KHR_texture_transform scales and then turns, so it
// cannot shear, as a turned texture of an oblong `size` does. Such a map gets a set of coordinates
// with the shear applied.
#pragma once

#include "scene/model.h"

// A material's slots, then its spare maps.
enum { MAP_COUNT = SLOT_COUNT + SPARE_COUNT };

// Coordinates made from one of a mesh's two sets, as u * u_axis + v * v_axis.
struct uv_set {
    uint32_t source;
    vec2 u_axis, v_axis;
};

struct uv_plan {
    uint32_t count;
    uint32_t is_plain; // the sets are the mesh's own, in order; those that no map reads stay too
    struct uv_set sets[MAP_COUNT];
};

struct placement {
    uint32_t set;
    vec2 offset, scale;
    float rotation; // in radians
};

// Fills the placements of the maps in `mask`. Earlier maps get earlier sets.
struct uv_plan placement_plan(struct placement placements[MAP_COUNT],
                              const struct texture_slot maps[MAP_COUNT], uint32_t mask);

// Where the map reads, but for its offset and its size.
struct uv_set uv_set_along(const struct texture_slot *map);
struct uv_set uv_set_plain(uint32_t source);

// A mesh without the second set has the first for it, and without that, zeros.
void uv_set_read(vec2 out, const struct uv_set *set, const struct model_primitive *primitive,
                 uint32_t vertex);
