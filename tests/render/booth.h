// One model for comparing integrators: a ball and a block on a solid floor, between walls, under a
// glowing panel. It has every feature of materials, a moved node and a dim lamp, so that its views
// share one set of kernels.
//
// Materials: wall, ball, block, pane and glow, all Lambertian. `wall` and `ball` have a colour
// texture and a normal map, and `pane` a texture with alpha, which null restores.
// Nodes: walls, ball, block, panel; and hidden: core (in the ball), copy (of the ball, mirrored),
// pane (level, under the panel), window (before the camera) and bulb.
#pragma once

#include "render/rig.h"

// Goes back to the booth's first view, and applies the members of a patch.
void booth_open(const char *members);

// For cmocka_run_group_tests, with rig_setup.
int booth_teardown(void **state);

// Members of a material.
#define MIRROR "'baseColor': [1, 1, 1], 'metallic': 1, 'roughness': 0, 'specular': 1"
#define THIN_GLASS "'baseColor': [1, 1, 1], 'transmission': 1, 'roughness': 0, 'specular': 1"
#define GLASS THIN_GLASS ", 'thickness': 1"
