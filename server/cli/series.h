// The pictures that one `pathcast render` writes: a view, under each combination of options, from
// each side. Main thread only.
#pragma once

#include <limits.h>

#include "catalog/product.h"

struct series {
    const char *pattern;  // a file's path, perhaps with {GROUP} and {frame}
    uint32_t frame_count; // of a turntable, or 0
    bool has_all_options;

    // From series_open.
    struct offer base;
    struct offer_terms terms;
    cJSON *selections;   // a list of {group: choice}
    double sweep_deg[2]; // of azimuth; NAN for a full turn from where the camera is
};

// Completes a series whose first members are set.
bool series_open(struct series *series, const cJSON *view, struct offer_terms terms,
                 struct error *err);
void series_close(struct series *series);

// The view under one of `selections`, before it is turned.
bool series_choose(struct offer *chosen, const struct series *series, const cJSON *selection,
                   struct error *err);

// The same at one frame. `camera` is that of the chosen view, as framed.
bool series_turn(struct offer *turned, const struct series *series, const struct offer *chosen,
                 struct view_camera camera, uint32_t frame, struct error *err);

// The pattern filled in. What varies and has no place in it comes before the extension.
bool series_path(char path[PATH_MAX], const struct series *series, const cJSON *selection,
                 uint32_t frame, struct error *err);
