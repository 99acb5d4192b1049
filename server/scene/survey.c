#include "scene/survey.h"

#include <stdlib.h>
#include <sys/param.h>

#include "image/color.h"
#include "scene/emitters.h"

enum { TRIANGLE_BUDGET = 4096, PART_TRIANGLE_LIMIT = 256, RAY_COUNT = 64 };

// Of the lobe of a roughness of 0.25. Light samples serve anything rougher.
#define LEAST_FOCUS 20.0

#define GOLDEN 0.6180339887498949

// A lamp, or a triangle that stands for some of an emitter's.
struct glow {
    struct direction position, normal;
    double intensity; // its mean over all directions
    double area;      // its mean cross-section
    double clearance; // at which its rays start
    bool is_one_sided;
};

struct surveyor {
    struct survey *survey;
    const struct surfaces *surfaces;
    struct glow *glows; // emitters, and then lamps
    uint32_t glow_count, emitter_count;
};

static double fraction(double x)
{
    return x - floor(x);
}

// ---- Casters ----

struct caster caster_union(struct caster a, struct caster b)
{
    struct direction offset = direction_add(b.center, a.center, -1);
    double apart = direction_length(offset);
    double low = fmin(-a.radius, apart - b.radius), high = fmax(a.radius, apart + b.radius);
    return (struct caster){direction_add(a.center, direction_unit(offset), (low + high) / 2),
                           (high - low) / 2, a.area + b.area};
}

// Two become one where that wastes no light paths, or the fewest if there is no room.
static void casters_add(struct survey *survey, struct caster caster)
{
    struct caster *list = survey->casters;
    survey->all = survey->caster_count ? caster_union(survey->all, caster) : caster;
    list[survey->caster_count++] = caster;
    double least = survey->caster_count == AIM_LIMIT ? INFINITY : 0;
    uint32_t kept = 0, gone = 0;
    for (uint32_t i = 1; i < survey->caster_count; i++) {
        for (uint32_t j = 0; j < i; j++) {
            double waste = caster_claim(caster_union(list[i], list[j])) - caster_claim(list[i])
                           - caster_claim(list[j]);
            if (!(waste > least)) {
                least = waste;
                kept = j;
                gone = i;
            }
        }
    }
    if (gone) {
        list[kept] = caster_union(list[kept], list[gone]);
        list[gone] = list[--survey->caster_count];
    }
}

// From 0 to 1.
static double sharpness(double roughness)
{
    double focus = 1 / (4 * M_PI * pow(fmax(roughness, 0.01), 4));
    return focus < LEAST_FOCUS ? 0 : fmin(focus / FOCUS_LIMIT, 1);
}

static bool may_cast(const struct material *material)
{
    return !material->unlit
           && (sharpness(material->roughness) > 0 || material->clearcoat > 0
               || material->slot_mask >> SLOT_METALLIC_ROUGHNESS & 1);
}

// About the shares of the light that it sends on sharply.
struct casting {
    double reflected, transmitted;
};

static struct casting casting_at(const struct surfaces *surfaces, const struct ray_hit *at)
{
    const double dielectric = 0.04;
    const struct material *m = surfaces_material(surfaces, at->part);
    double roughness = m->roughness * ray_hit_channel(surfaces, at, SLOT_METALLIC_ROUGHNESS, 1);
    double metal = m->metallic * ray_hit_channel(surfaces, at, SLOT_METALLIC_ROUGHNESS, 2);
    double glass = m->transmission * ray_hit_channel(surfaces, at, SLOT_TRANSMISSION, 0);
    double base =
        metal * luminance(m->base_color) + (1 - metal) * (1 - glass) * dielectric * m->specular;
    double coat = dielectric * m->clearcoat * sharpness(m->clearcoat_roughness);
    double opacity = m->alpha_mode == ALPHA_BLEND ? m->opacity : 1;
    return (struct casting){opacity * (base * sharpness(roughness) + coat),
                            opacity * (1 - metal) * glass * sharpness(roughness)};
}

static struct caster caster_around(const struct direction *points, uint32_t count, double area)
{
    struct direction low = points[0], high = points[0];
    for (const struct direction *p = points; p < points + count; p++) {
        low = (struct direction){fmin(low.x, p->x), fmin(low.y, p->y), fmin(low.z, p->z)};
        high = (struct direction){fmax(high.x, p->x), fmax(high.y, p->y), fmax(high.z, p->z)};
    }
    struct caster caster = {direction_scale(direction_add(low, high, 1), 0.5), .area = area};
    // A little more, for the triangles that were not read.
    for (uint32_t i = 0; i < count; i++)
        caster.radius = fmax(caster.radius,
                             1.1 * direction_length(direction_add(points[i], caster.center, -1)));
    return caster;
}

// ---- Glows ----

// Squaring is near enough to the sRGB curve.
static void glows_add_triangle(struct surveyor *surveyor, const struct ray_hit *at,
                               struct direction center, double area)
{
    const struct material *material = surfaces_material(surveyor->surfaces, at->part);
    double radiance = luminance(material->emissive) * material->emissive_strength
                      * pow(ray_hit_channel(surveyor->surfaces, at, SLOT_EMISSIVE, 1), 2);
    double across = area * (material->double_sided ? 0.5 : 0.25);
    if (radiance > 0)
        surveyor->glows[surveyor->glow_count++] =
            (struct glow){center,
                          at->point.face,
                          radiance * across,
                          across,
                          1e-5 * surveyor->surfaces->pose->scene->radius,
                          !material->double_sided};
}

// A spot counts as its cone would if spread over its side.
static struct glow glow_of_lamp(const struct lamp_source *lamp)
{
    double sides = direction_length(direction_of(lamp->first_side))
                   * direction_length(direction_of(lamp->second_side));
    return (struct glow){direction_of(lamp->position),
                         direction_of(lamp->direction),
                         luminance(lamp->intensity),
                         lamp->shape == SHAPE_SPHERE ? M_PI * lamp->radius * lamp->radius
                                                     : 4 * sides,
                         lamp->bulb_radius,
                         lamp->shape != SHAPE_SPHERE || lamp->cone_scale > 0};
}

// `repeats` is how many parts it stands for.
static void survey_part(struct surveyor *surveyor, uint32_t part, uint32_t limit, uint32_t repeats)
{
    const struct surfaces *surfaces = surveyor->surfaces;
    const struct material *material = surfaces_material(surfaces, part);
    bool casts = may_cast(material), emits = material_emits(material);
    uint32_t total = surfaces->pose->parts[part].primitive->triangle_count;
    uint32_t count = casts || emits ? MIN(total, limit) : 0, point_count = 0;
    struct direction points[3 * PART_TRIANGLE_LIMIT];
    double casting_area = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = count == total ? i : (uint32_t)(fraction(i * GOLDEN) * total);
        struct pose_triangle triangle = pose_triangle(surfaces->pose, part, index);
        struct direction first = direction_between(triangle.corners[0], triangle.corners[1]);
        struct direction second = direction_between(triangle.corners[0], triangle.corners[2]);
        double area =
            direction_length(direction_cross(first, second)) / 2 * repeats * total / count;
        if (!(area > 0))
            continue;
        const double middle[3] = {1.0 / 3, 1.0 / 3, 1.0 / 3};
        struct ray_hit at = {part, .point = pose_point(surfaces->pose, part, index, middle)};
        if (emits)
            glows_add_triangle(surveyor, &at,
                               direction_add(direction_of(triangle.corners[0]),
                                             direction_add(first, second, 1), 1.0 / 3),
                               area);
        struct casting casting = casts ? casting_at(surfaces, &at) : (struct casting){0};
        double share = casting.reflected + casting.transmitted;
        surveyor->survey->glass_area += casting.transmitted * area / 4;
        casting_area += share * area / 4;
        for (int corner = 0; share > 0 && corner < 3; corner++)
            points[point_count++] = direction_of(triangle.corners[corner]);
    }
    if (point_count)
        casters_add(surveyor->survey, caster_around(points, point_count, casting_area));
}

static void light_add(struct survey *survey, double illuminance, double solid_angle)
{
    survey->illuminance += illuminance;
    survey->focused += illuminance * illuminance / fmax(solid_angle, 1 / FOCUS_LIMIT);
    survey->focused_for_glass +=
        illuminance * illuminance / fmax(solid_angle, 1 / GLASS_FOCUS_LIMIT);
}

// The emitters count as one light.
static void light_casters(const struct surveyor *surveyor)
{
    struct survey *survey = surveyor->survey;
    double emitted = 0, inverse_angles = 0;
    for (uint32_t i = 0; i < surveyor->glow_count; i++) {
        const struct glow *glow = &surveyor->glows[i];
        double apart = direction_length(direction_add(glow->position, survey->all.center, -1));
        double squared = pow(fmax(apart, survey->all.radius), 2);
        if (i >= surveyor->emitter_count) {
            light_add(survey, glow->intensity / squared, glow->area / squared);
        } else {
            emitted += glow->intensity / squared;
            inverse_angles += pow(glow->intensity / squared, 2) * squared / glow->area;
        }
    }
    if (inverse_angles > 0)
        light_add(survey, emitted, emitted * emitted / inverse_angles);
}

static double ray_length(const struct surfaces *surfaces, const struct glow *glow, uint32_t index)
{
    double y = 1 - 2 * fraction((index + 0.5) * (M_SQRT2 - 1)), angle = 2 * M_PI * GOLDEN * index;
    struct direction way = {sqrt(1 - y * y) * cos(angle), y, sqrt(1 - y * y) * sin(angle)};
    if (glow->is_one_sided)
        way = direction_unit(direction_add(way, glow->normal, 1.001));
    struct ray ray = {direction_add(glow->position, way, glow->clearance), way, .t_max = INFINITY};
    struct ray_hit hit;
    return ray_cast(&hit, surfaces, ray) ? hit.t + glow->clearance : INFINITY;
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_ray_length(const struct surveyor *surveyor)
{
    const struct glow *glow = surveyor->glows, *last = glow + surveyor->glow_count - 1;
    double total = 0, before = 0, lengths[RAY_COUNT];
    for (uint32_t i = 0; i < surveyor->glow_count; i++)
        total += surveyor->glows[i].intensity;
    for (uint32_t i = 0; i < RAY_COUNT; i++) {
        for (; glow < last && before + glow->intensity < total * (i + 0.5) / RAY_COUNT; glow++)
            before += glow->intensity;
        lengths[i] = ray_length(surveyor->surfaces, glow, i);
    }
    qsort(lengths, RAY_COUNT, sizeof *lengths, compare_doubles);
    return lengths[RAY_COUNT / 2];
}

bool survey_take(struct survey *survey, const struct surfaces *surfaces,
                 const struct lamp_source *lamps, uint32_t sun_count, uint32_t lamp_count,
                 struct error *err)
{
    *survey = (struct survey){0};
    struct surveyor surveyor = {survey, .surfaces = surfaces};
    if (!allocate(surveyor.glows, (size_t)TRIANGLE_BUDGET + lamp_count, err))
        return false;
    const struct pose *pose = surfaces->pose;
    uint32_t stride = pose->part_count / TRIANGLE_BUDGET + 1;
    uint32_t limit = TRIANGLE_BUDGET / MAX(howmany(pose->part_count, stride), 1);
    for (uint32_t part = 0; part < pose->part_count; part += stride)
        if (!pose->parts[part].hidden)
            survey_part(&surveyor, part, MIN(limit, PART_TRIANGLE_LIMIT), stride);
    surveyor.emitter_count = surveyor.glow_count;
    for (uint32_t i = 0; i < lamp_count; i++) {
        if (i < sun_count)
            light_add(survey, luminance(lamps[i].intensity), M_PI * pow(lamps[i].radius, 2));
        else
            surveyor.glows[surveyor.glow_count++] = glow_of_lamp(&lamps[i]);
    }
    if (survey->caster_count)
        light_casters(&surveyor);
    survey->shade_distance = surveyor.glow_count ? median_ray_length(&surveyor) : INFINITY;
    free(surveyor.glows);
    return true;
}
