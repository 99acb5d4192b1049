// A quick look at whether light paths would pay, and where to aim them. It reads a few thousand
// triangles and casts a few dozen rays, always the same ones.
#pragma once

#include "scene/ray.h"
#include "shaders/lighting.h"
#include "shaders/passes.h"

// The focus of a light or a lobe is the inverse of its solid angle. Past this, a camera path finds
// it too seldom for more to matter.
#define FOCUS_LIMIT 1000.0

// Without its caustic glass throws a black shadow, which shows far sooner than a missing
// reflection.
#define GLASS_FOCUS_LIMIT 5000.0

// A sphere around surfaces that cast caustics.
struct caster {
    struct direction center;
    double radius;
    double area; // their cross-section, less as far as they are dim or rough
};

struct survey {
    uint32_t caster_count;
    struct caster casters[AIM_LIMIT]; // the last is spare
    struct caster all;                // of no area if there are none
    double glass_area;                // the part of its area that lets light through

    // Over the lamps and emitters, at the casters: their illuminance, and its square times focus.
    double illuminance, focused, focused_for_glass;

    // Half of the light of lamps and emitters meets a surface within this distance; or infinite.
    double shade_distance;
};

// Suns come first among the lamps.
bool survey_take(struct survey *survey, const struct surfaces *surfaces,
                 const struct lamp_source *lamps, uint32_t sun_count, uint32_t lamp_count,
                 struct error *err);

// The least sphere around both, with the area of both.
struct caster caster_union(struct caster a, struct caster b);

// The best split of light paths among casters is in proportion to this.
static inline double caster_claim(struct caster caster)
{
    return caster.radius * sqrt(caster.area);
}
