#include "export/placement.h"

#include <math.h>

// The cosine between two axes that count as square: well above the rounding of floats.
#define SKEW_LIMIT 4e-6

struct uv_set uv_set_plain(uint32_t source)
{
    return (struct uv_set){source, {1, 0}, {0, 1}};
}

struct uv_set uv_set_along(const struct texture_slot *map)
{
    const float *u = map->u_axis, *v = map->v_axis;
    float size = fmaxf(hypotf(u[0], u[1]), hypotf(v[0], v[1]));
    return size > 0 ? (
               struct uv_set){map->uv_set, {u[0] / size, u[1] / size}, {v[0] / size, v[1] / size}}
                    : uv_set_plain(map->uv_set);
}

void uv_set_read(vec2 out, const struct uv_set *set, const struct model_primitive *primitive,
                 uint32_t vertex)
{
    vec2 *uvs = primitive->uvs[set->source] ? primitive->uvs[set->source] : primitive->uvs[0];
    for (int i = 0; i < 2; i++)
        out[i] = uvs ? uvs[vertex][0] * set->u_axis[i] + uvs[vertex][1] * set->v_axis[i] : 0;
}

// From the axes that a map has over some coordinates. False if they shear. A mirrored map gets the
// smaller of its two turns.
static bool take_axes(struct placement *out, const double u[2], const double v[2])
{
    double u_length = hypot(u[0], u[1]), v_length = hypot(v[0], v[1]);
    double sign = u[0] * v[1] < u[1] * v[0] && u[0] < 0 ? -1 : 1;
    double angle = u_length > 0 ? atan2(-sign * u[1], sign * u[0]) : atan2(v[0], v[1]);
    out->rotation = fabs(angle) < SKEW_LIMIT ? 0 : (float)angle;
    out->scale[0] = (float)(sign * u_length);
    out->scale[1] = (float)(v[0] * sin(angle) + v[1] * cos(angle));
    return fabs(u[0] * v[0] + u[1] * v[1]) <= SKEW_LIMIT * u_length * v_length;
}

// Whether the map can read that set. One that flattens the coordinates serves only its like.
static bool place_on(struct placement *out, const struct texture_slot *map,
                     const struct uv_set *set)
{
    const float *a = set->u_axis, *b = set->v_axis;
    double determinant = (double)a[0] * b[1] - (double)a[1] * b[0], u[2], v[2];
    if (set->source != map->uv_set || fabs(determinant) < SKEW_LIMIT)
        return false;
    for (int i = 0; i < 2; i++) {
        u[i] = ((double)map->u_axis[i] * b[1] - (double)map->v_axis[i] * a[1]) / determinant;
        v[i] = ((double)map->v_axis[i] * a[0] - (double)map->u_axis[i] * b[0]) / determinant;
    }
    return take_axes(out, u, v);
}

static void place(struct placement *out, const struct texture_slot *map, struct uv_plan *plan)
{
    for (out->set = 0; out->set < plan->count; out->set++)
        if (place_on(out, map, &plan->sets[out->set]))
            return;
    struct uv_set *set = &plan->sets[plan->count++];
    *set = uv_set_plain(map->uv_set);
    if (place_on(out, map, set))
        return;
    *set = uv_set_along(map);
    out->rotation = 0;
    out->scale[0] = out->scale[1] =
        fmaxf(hypotf(map->u_axis[0], map->u_axis[1]), hypotf(map->v_axis[0], map->v_axis[1]));
}

struct uv_plan placement_plan(struct placement placements[MAP_COUNT],
                              const struct texture_slot maps[MAP_COUNT], uint32_t mask)
{
    struct uv_plan plan = {.is_plain = true, .sets = {uv_set_plain(0), uv_set_plain(1)}};
    for (int i = 0; i < MAP_COUNT; i++) {
        if (!(mask >> i & 1))
            continue;
        uint32_t set = maps[i].uv_set;
        placements[i] = (struct placement){set, .offset = {maps[i].offset[0], maps[i].offset[1]}};
        plan.is_plain &= place_on(&placements[i], &maps[i], &plan.sets[set]);
        plan.count = plan.count > set ? plan.count : set + 1;
    }
    if (plan.is_plain)
        return plan;
    plan = (struct uv_plan){0};
    for (int i = 0; i < MAP_COUNT; i++)
        if (mask >> i & 1)
            place(&placements[i], &maps[i], &plan);
    return plan;
}
