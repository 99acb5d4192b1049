#include "scene/hotspot.h"

// In radii of the model: a gap that is well above any rounding.
#define CLEARANCE 1e-5

struct hotspot hotspot_posed(struct hotspot hotspot, const struct pose *pose)
{
    struct affine motion = pose_motion(pose, hotspot.node);
    direction_to(hotspot.position, affine_point(motion, direction_from(hotspot.position)));
    direction_to(hotspot.normal, affine_normal(motion, direction_from(hotspot.normal)));
    return hotspot;
}

static bool is_blocked(const struct surfaces *surfaces, struct direction eye,
                       struct direction point)
{
    struct ray_hit hit;
    return ray_cast(
        &hit, surfaces,
        (struct ray){eye, direction_add(point, eye, -1), 1, .culls = true, .passes_glass = true});
}

// Only the nearest surface can be its own. So one that lies on a shelf is hidden by a door, however
// close that is.
static bool rise_to_surface(struct direction *point, const struct surfaces *surfaces,
                            struct direction outward)
{
    struct ray ray = {*point, outward, .t_max = hotspot_leeway(surfaces->pose)};
    struct ray_hit own;
    if (!ray_cast_both_ways(&own, surfaces, ray) || own.t <= 0)
        return false;
    if (!own.on_back && !surfaces_material(surfaces, own.part)->double_sided)
        return false;
    *point = ray_point(ray, own.t + CLEARANCE * surfaces->pose->framing.radius);
    return true;
}

bool hotspot_is_seen(const struct hotspot *hotspot, const struct surfaces *surfaces,
                     struct direction eye)
{
    const struct pose *pose = surfaces->pose;
    struct direction point =
        direction_add(direction_from(hotspot->position), direction_from(pose->scene->origin), -1);
    struct direction to_eye = direction_unit(direction_add(eye, point, -1));
    struct direction outward =
        dot3(hotspot->normal, hotspot->normal) > 0 ? direction_from(hotspot->normal) : to_eye;
    if (direction_dot(outward, to_eye) <= 0
        || (hotspot->node != NO_INDEX && !pose->nodes[hotspot->node].shown))
        return false;
    return !is_blocked(surfaces, eye,
                       direction_add(point, outward, CLEARANCE * pose->framing.radius))
           || (rise_to_surface(&point, surfaces, outward) && !is_blocked(surfaces, eye, point));
}
