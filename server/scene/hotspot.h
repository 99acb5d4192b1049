// Points on a model, and whether an eye sees them.
#pragma once

#include "scene/ray.h"

// In glTF's world.
struct hotspot {
    double position[3];
    double normal[3]; // of any length; zero where it faces every way
    uint32_t node;    // or NO_INDEX
};

// How deep one may lie under its surface. Many do, since positions are typed with a few digits.
static inline double hotspot_leeway(const struct pose *pose)
{
    return 0.01 * pose->framing.radius;
}

// Carries one that is given on the model at rest along with its node.
struct hotspot hotspot_posed(struct hotspot hotspot, const struct pose *pose);

// Whether a posed one is shown, faces the eye, and has no part before it but clear glass. `eye` is
// in scene space.
bool hotspot_is_seen(const struct hotspot *hotspot, const struct surfaces *surfaces,
                     struct direction eye);
