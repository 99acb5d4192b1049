#include "scene/rooms.h"

// Over open ground, half of the rays escape; in a room that lacks one wall, about a sixth.
enum { RAY_COUNT = 32, ESCAPE_LIMIT = 10 };

// Evenly spread: a Fibonacci lattice.
static struct direction probe_direction(int index)
{
    double y = 1 - (2.0 * index + 1) / RAY_COUNT, angle = index * M_PI * (3 - sqrt(5));
    return (struct direction){sqrt(1 - y * y) * cos(angle), y, sqrt(1 - y * y) * sin(angle)};
}

static bool is_surrounded(const struct surfaces *surfaces, struct direction point, bool by_fronts)
{
    int escapes = 0;
    for (int i = 0; i < RAY_COUNT && escapes <= ESCAPE_LIMIT; i++) {
        struct ray ray = {point, probe_direction(i), INFINITY, .culls = true,
                          .ignores_alpha = true};
        struct ray_hit hit;
        escapes += !ray_cast(&hit, surfaces, ray) || (by_fronts && hit.on_back);
    }
    return escapes <= ESCAPE_LIMIT;
}

bool point_is_indoors(const struct surfaces *surfaces, struct direction point)
{
    return is_surrounded(surfaces, point, false);
}

bool scene_has_room(bool *has_room, const struct scene *scene, struct error *err)
{
    struct pose pose;
    if (!pose_create(&pose, scene, NULL, err))
        return false;
    const struct surfaces bare = {&pose, .stores = {&scene->geometry}};
    const float *half = scene->half_extent;
    *has_room = false;
    for (int i = 0; i < 27 && !*has_room; i++) {
        int steps[] = {i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1};
        struct direction point = {0.5 * steps[0] * half[0], 0.5 * steps[1] * half[1],
                                  0.5 * steps[2] * half[2]};
        *has_room = is_surrounded(&bare, point, true);
    }
    pose_destroy(&pose);
    return true;
}
