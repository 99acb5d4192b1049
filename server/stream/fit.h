// One screen's part of a picture that several share. The field of view is vertical, so a narrower
// screen sees the middle columns. Any thread.
#pragma once

#include "render/render.h"

struct fit {
    uint32_t left, width; // the source's columns
    uvec2 size;           // what they are scaled to
};

// `source` shows at some scale a picture of `whole`, which is no narrower than `screen`. The result
// has `height` rows, at most those of the source and of the screen. At the screen's size it is
// within half a source pixel of what the screen would see by itself.
struct fit fit_of(uvec2 source, uvec2 whole, uvec2 screen, uint32_t height);

static inline bool size_equal(uvec2 a, uvec2 b)
{
    return a.x == b.x && a.y == b.y;
}

static inline double size_area(uvec2 size)
{
    return (double)size.x * size.y;
}

static inline double size_aspect(uvec2 size)
{
    return (double)size.x / size.y;
}

// The share of the picture's width that the screen sees.
double fit_share(uvec2 whole, uvec2 screen);

// Where a point from 0 to 1 across the screen is across the picture.
float fit_across(uvec2 whole, uvec2 screen, float x);

// Makes a picture in the host's own memory, whose first plane goes to free() even after a failure.
// YUV gives either YUV format; RGB8 and RGBA8 give their own, with no padding.
bool fit_picture(struct picture *fitted, const struct picture *source, struct fit fit,
                 enum picture_format format, struct error *err);

// Hotspots, as JSON, for a screen that sees this share of the picture's width. For free(); NULL
// when out of memory.
char *fit_hotspots(const char *hotspots, double share);
