// The material of a decal's patch. There are three ways to make one:
// - A blended layer of the decal's own image. This is the usual one.
// - The same with the holes of a cut-out surface, in an image for that patch.
// - For ink that is largely translucent, a copy of the surface with the ink mixed into its maps.
//   To a path tracer, a translucent layer would also shade what lies under it.
#pragma once

#include "export/exporter.h"
#include "export/patch.h"

struct sticker {
    const struct view_decal *asked;
    struct placed_decal placed;
    const struct image *image;
    bool is_translucent;
    struct direction center; // in scene space
    double reach, lift;      // half of its box's diagonal; and how far it is raised
};

// One decal on one part.
struct inking {
    struct exporter *exporter;
    const struct sticker *stickers, *sticker; // all, from the bottom up; and this one among them
    const struct material *under;             // the view's
    const struct finish *finish;              // what has been written of that
    struct patch_request request;
};

// Whether much of what it covers shows through.
bool ink_is_translucent(const struct image *image, float opacity);

// The patch has no triangles, and the finish means nothing, where there is nothing to show.
void ink_apply(struct finish *ink, struct model_primitive *patch, struct inking *inking);

// ---- ink_maps.c ----

// Each sets maps of `ink` that read the patch's first set of coordinates, and their factors.
void ink_cut_holes(struct finish *ink, const struct inking *inking);
void ink_mix(struct finish *ink, const struct inking *inking);
