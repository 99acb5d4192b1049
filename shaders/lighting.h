// Lamps and light trees, as host and shaders both see them. Compiles as C and as GLSL.
#ifndef LIGHTING_H
#define LIGHTING_H

#include "layout.h"

// A node bounds where its lights are and which way they shine (Conty and Kulla 2018). Node 1 is the
// root, and siblings are nodes 2 k and 2 k + 1.
#define LIGHT_ROOT 1u
#define LIGHT_LEAF 0x80000000u

struct light_node {
    vec3 center;
    float radius;
    vec3 axis;
    float cos_spread; // every light faces within this angle of the axis
    float intensity;  // the sum of their greatest luminous intensities
    float cos_reach;  // none shines further than this from the way it faces
    uint link;        // the first child, or LIGHT_LEAF | the light
    uint parent;      // 0 for the root
};
LAYOUT_SIZE(light_node, 48)

#define SHAPE_SPHERE 0u // or a point
#define SHAPE_RECTANGLE 1u
#define SHAPE_DISC 2u

// In scene space.
struct lamp_source {
    vec3 position;
    uint shape;
    vec3 direction;
    float radius; // of a sphere; of a sun, the sine of half its angle
    vec3 intensity;
    float range;      // 0 for no limit
    vec3 first_side;  // from the centre of a flat one to its edge
    float cone_scale; // a spot fades as (cosine * cone_scale + cone_offset)^2, within [0, 1]
    vec3 second_side;
    float cone_offset;
    float share;        // among the suns, or of the light paths from the other lamps
    float bulb_radius;  // nothing this near casts a shadow
    float share_before; // of those other lamps
    uint leaf;          // in their tree
};
LAYOUT_SIZE(lamp_source, 96)

#endif
