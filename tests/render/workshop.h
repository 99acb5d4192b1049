// Models that all have the same materials and a moved node, and so compile their kernels once.
#pragma once

#include "render/rig.h"

// For a node's `material`.
#define PAINT "0"  // Lambertian, of 0.5
#define FLAT "1"   // unlit and white
#define MIRROR "2" // white
#define GLASS "3"  // a thin wall that reflects nothing
#define LACE "4"   // unlit, double-sided, and masked by the image `holes`
#define GLOW "5"   // emits 1 and reflects nothing

// Writes the images `quarters` (red and green over blue and grey) and `holes` (the same, with its
// green and blue quarters clear), and calls rig_setup.
int workshop_setup(void **state);

// As rig_open, given the model's nodes with commas between them. Variant `swapped` gives a node its
// `variant_material`.
void workshop_open(const char *nodes);

struct shot *workshop_shot(uvec2 size);
