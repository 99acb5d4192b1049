// Whether two ways of rendering converge to one picture: Welch's t test on independent runs, for
// each channel of each pixel, of each block, and of the whole.
#pragma once

#include "render/rig.h"

enum { RUN_COUNT = 32, RUN_SIDE = 12, RUN_PIXELS = RUN_SIDE * RUN_SIDE };

struct runs {
    float light[RUN_COUNT][RUN_PIXELS][3];
};

// One run of the rig's view.
typedef struct frame exposure(uint32_t samples, struct film_options options);

exposure expose_plainly;

// The runs' seeds follow that of the options.
void runs_take(struct runs *runs, exposure *expose, uint32_t samples, struct film_options options);

struct agreement {
    bool holds;
    double std_error; // of the whole pictures' difference, as a share of their light
};

// `bias` is the share by which the two are known to differ at most. Prints a line, and the worst
// place of each size that fails.
struct agreement runs_compare(const char *name, const struct runs *found, const struct runs *wanted,
                              double bias);
