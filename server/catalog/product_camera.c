#include "catalog/product_camera.h"

#include "view/point.h"

// A client that stops at a limit itself, in floats, is not told that it was clamped.
#define SLACK 1e-6

struct orbit {
    double azimuth_deg, polar_deg, distance;
};

static struct orbit orbit_of(const struct view_camera *camera)
{
    const double *from = camera->target, *to = camera->position;
    double x = to[0] - from[0], y = to[1] - from[1], z = to[2] - from[2];
    return (struct orbit){atan2(x, z) / RADIANS, atan2(hypot(x, z), y) / RADIANS, span(from, to)};
}

static void take_orbit(struct view_camera *camera, struct orbit orbit)
{
    double azimuth = orbit.azimuth_deg * RADIANS, polar = orbit.polar_deg * RADIANS;
    camera->position[0] = camera->target[0] + orbit.distance * sin(polar) * sin(azimuth);
    camera->position[1] = camera->target[1] + orbit.distance * cos(polar);
    camera->position[2] = camera->target[2] + orbit.distance * sin(polar) * cos(azimuth);
}

bool camera_has_angles(const cJSON *named)
{
    return json_member(named, "azimuth") || json_member(named, "polar");
}

// The automatic distance holds all the way round, and down to level. From higher or lower, only the
// model's sphere is sure to fit.
bool camera_take_angles(cJSON *patch, struct view_camera *camera, const cJSON *named,
                        const struct pose_bounds *bounds, uvec2 size, struct error *err)
{
    const cJSON *azimuth = json_member(named, "azimuth"), *polar = json_member(named, "polar");
    struct orbit automatic = orbit_of(camera), orbit = automatic;
    orbit.azimuth_deg = azimuth ? azimuth->valuedouble : orbit.azimuth_deg;
    orbit.polar_deg = polar ? polar->valuedouble : orbit.polar_deg;
    if (orbit.polar_deg < automatic.polar_deg - 1 || orbit.polar_deg > 90) {
        double radius = bounds->radius + span(bounds->center, camera->target);
        double narrowing = fmin((double)size.x / size.y, 1);
        double half_angle = atan(tan(camera->fov_deg * RADIANS / 2) * narrowing);
        orbit.distance = fmax(orbit.distance, radius / sin(half_angle));
        camera->height = fmax(camera->height, 2 * radius / narrowing);
    }
    take_orbit(camera, orbit);
    return json_put(patch, "position", cJSON_CreateDoubleArray(camera->position, 3), err);
}

// ---- Limits ----

struct range {
    double least, greatest;
};

static struct range range_of(const cJSON *limits, const char *key, struct range fallback)
{
    const cJSON *least = json_first(json_member(limits, key));
    return least ? (struct range){least->valuedouble, least->next->valuedouble} : fallback;
}

static double clamp(double value, struct range range, double scale)
{
    double inside = fmin(fmax(value, range.least), range.greatest);
    return fabs(inside - value) > SLACK * scale ? inside : value;
}

// To the nearer end, whichever way round that is.
static double clamp_azimuth(double degrees, struct range range)
{
    double middle = (range.least + range.greatest) / 2;
    double turned = middle + remainder(degrees - middle, 360);
    double inside = clamp(turned, range, 360);
    return inside == turned ? degrees : inside;
}

float limits_fov(const cJSON *limits, float fov_deg)
{
    return (float)clamp(fov_deg, range_of(limits, "fov", (struct range){0, 180}), fov_deg);
}

static bool clamp_target(double target[3], const cJSON *box, double scale)
{
    const cJSON *least = json_first(json_member(box, "min"));
    const cJSON *greatest = json_first(json_member(box, "max"));
    bool moved = false;
    for (int i = 0; least && i < 3; i++, least = least->next, greatest = greatest->next) {
        double inside =
            clamp(target[i], (struct range){least->valuedouble, greatest->valuedouble}, scale);
        moved |= inside != target[i];
        target[i] = inside;
    }
    return moved;
}

static bool clamp_orbit(struct orbit *orbit, const cJSON *limits, struct range distances)
{
    struct orbit given = *orbit;
    *orbit = (struct orbit){
        clamp_azimuth(given.azimuth_deg, range_of(limits, "azimuth", (struct range){0, 360})),
        clamp(given.polar_deg, range_of(limits, "polar", (struct range){0, 180}), 360),
        clamp(given.distance, distances, given.distance)};
    return orbit->azimuth_deg != given.azimuth_deg || orbit->polar_deg != given.polar_deg
           || orbit->distance != given.distance;
}

// A parallel view zooms by its height, so it may show what a perspective one could at its target.
static double clamp_height(const struct view_camera *camera, const cJSON *limits,
                           struct range distances)
{
    struct range fov = range_of(limits, "fov", (struct range){0, 180});
    struct range heights = {2 * distances.least * tan(fov.least * RADIANS / 2),
                            2 * distances.greatest * tan(fov.greatest * RADIANS / 2)};
    return clamp(camera->height, heights, camera->height);
}

bool limits_clamp(cJSON *patch, const char **moved, const cJSON *limits, struct view_camera camera,
                  struct error *err)
{
    struct range distances = range_of(limits, "distance", (struct range){0, INFINITY});
    struct orbit orbit = orbit_of(&camera);
    bool panned = clamp_target(camera.target, json_member(limits, "target"), orbit.distance);
    bool orbited = clamp_orbit(&orbit, limits, distances);
    take_orbit(&camera, orbit);
    float fov_deg = limits_fov(limits, camera.fov_deg);
    bool is_parallel = camera.projection == PROJECTION_ORTHOGRAPHIC;
    double height = is_parallel ? clamp_height(&camera, limits, distances) : camera.height;

    bool ok = true;
    if (panned || orbited) {
        *moved++ = "camera.position";
        ok = json_put(patch, "position", cJSON_CreateDoubleArray(camera.position, 3), err)
             && json_put(patch, "target", cJSON_CreateDoubleArray(camera.target, 3), err);
    }
    if (panned)
        *moved++ = "camera.target";
    if (fov_deg != camera.fov_deg) {
        *moved++ = "camera.fov";
        ok = ok && json_put(patch, "fov", cJSON_CreateNumber(fov_deg), err);
    }
    if (height != camera.height)
        *moved++ = "camera.height";
    if (is_parallel && (patch->child || height != camera.height))
        ok = ok && json_put(patch, "height", cJSON_CreateNumber(height), err);
    *moved = NULL;
    return ok;
}
