// Single rays on the host, through the trees that the device traces. They wait for no frame.
#pragma once

#include "scene/pose.h"
#include "scene/texels.h"

// A pose with its trees and materials. All is borrowed.
struct surfaces {
    const struct pose *pose;
    const struct geometry *stores[STORE_COUNT]; // only their trees and instances are read
    const struct material *materials; // or NULL, with the rest, where every triangle stops a ray
    const uint32_t *part_materials;
    const struct host_texture *added_textures; // slots count on past the model's into these
};

static inline const struct material *surfaces_material(const struct surfaces *surfaces,
                                                       uint32_t part)
{
    return &surfaces->materials[surfaces->part_materials[part]];
}

// In scene space. It passes what is hidden or cut out, and what blends at less than half opacity.
struct ray {
    struct direction origin, direction;
    double t_max;
    bool culls;        // like a camera's, it passes the backs that are not drawn
    bool passes_glass; // that is clear enough to see through
    bool ignores_alpha;
};

struct ray_hit {
    uint32_t part;
    double t;
    bool on_back;
    struct pose_point point;
};

// Finds the nearest hit from t = 0 on. False for a miss.
bool ray_cast(struct ray_hit *hit, const struct surfaces *surfaces, struct ray ray);

// Finds the hit that is nearest to the origin, ahead or behind, where its `t` is negative.
bool ray_cast_both_ways(struct ray_hit *hit, const struct surfaces *surfaces, struct ray ray);

// Of a slot's texture there, as stored; 1 without one.
float ray_hit_channel(const struct surfaces *surfaces, const struct ray_hit *hit, int index,
                      int channel);

static inline struct direction ray_point(struct ray ray, double t)
{
    return direction_add(ray.origin, ray.direction, t);
}
