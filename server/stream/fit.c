#include "stream/fit.h"

#include <libyuv/planar_functions.h>
#include <libyuv/scale.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"
#include "stream/region.h"

enum { BLOCK_SIDE = 16, RGBA_BYTES = 4 };

// Of the picture's width. A frame below its screen's size is passing, and is stretched anyway, so
// screens of nearly one aspect get the same.
static const double SHARE_STEPS = 128;

static uint32_t whole_pixels(double length)
{
    return (uint32_t)fmax(round(length), 1);
}

double fit_share(uvec2 whole, uvec2 screen)
{
    return fmin(size_aspect(screen) / size_aspect(whole), 1);
}

float fit_across(uvec2 whole, uvec2 screen, float x)
{
    return (float)(0.5 + (x - 0.5) * fit_share(whole, screen));
}

struct fit fit_of(uvec2 source, uvec2 whole, uvec2 screen, uint32_t height)
{
    if (height == source.y && size_equal(screen, whole))
        return (struct fit){0, source.x, source};
    double share = fit_share(whole, screen);
    uvec2 size = screen;
    if (height < screen.y) {
        share = round(share * SHARE_STEPS) / SHARE_STEPS;
        size = (uvec2){MIN(whole_pixels(share * size_aspect(whole) * height), screen.x), height};
    }
    // Resampling by one column would blur all of them; otherwise the margins are made equal.
    uint32_t margin = (uint32_t)round(source.x * (1 - share) / 2);
    uint32_t width =
        height == source.y ? MIN(size.x, source.x) : source.x - 2 * MIN(margin, (source.x - 1) / 2);
    return (struct fit){(source.x - width) / 2, width, size};
}

// libyuv's box filter rounds down, which would tint a plain background. Halving is exact, and
// leaves a bilinear filter no pixel to skip.
static bool scale_plane(uint8_t *to, uint32_t stride_bytes, uvec2 size, struct plane from,
                        struct error *err)
{
    uint8_t *held = NULL;
    for (bool is_last = false; !is_last;) {
        uvec2 half = {MAX(howmany(from.size.x, 2), size.x), MAX(howmany(from.size.y, 2), size.y)};
        is_last = size_equal(half, size);
        uint8_t *next = is_last ? to : malloc((size_t)half.x * half.y);
        if (next)
            ScalePlane(from.first, (int)from.stride_bytes, (int)from.size.x, (int)from.size.y, next,
                       (int)(is_last ? stride_bytes : half.x), (int)half.x, (int)half.y,
                       kFilterBilinear);
        free(held);
        if (!next)
            return fail_as(err, ERROR_INTERNAL, "out of memory");
        held = is_last ? NULL : next;
        from = (struct plane){next, half.x, half};
    }
    return true;
}

// As a developed picture's, so that a JPEG's last blocks hold nothing foreign.
static void pad(uint8_t *plane, uvec2 size, uvec2 padded)
{
    for (size_t y = 0; y < size.y; y++) {
        uint8_t *end = plane + y * padded.x + size.x;
        memset(end, end[-1], padded.x - size.x);
    }
    for (size_t y = size.y; y < padded.y; y++)
        memcpy(plane + y * padded.x, plane + (y - 1) * padded.x, padded.x);
}

static bool fit_planes(struct picture *fitted, const struct picture *source, struct fit fit,
                       struct error *err)
{
    uvec2 luma = {roundup(fit.size.x, BLOCK_SIDE), roundup(fit.size.y, BLOCK_SIDE)};
    uint32_t shift = fitted->format == PICTURE_YUV420;
    uvec2 chroma = {luma.x >> shift, luma.y >> shift};
    const uvec2 padded[] = {luma, chroma, chroma, source->planes[ALPHA_PLANE] ? luma : (uvec2){0}};
    size_t bytes = 0;
    for (size_t i = 0; i < COUNT_OF(padded); i++)
        bytes += (size_t)padded[i].x * padded[i].y;
    uint8_t *next = malloc(bytes); // every byte is written, and frames are too many to clear
    if (!next)
        return fail_as(err, ERROR_INTERNAL, "out of memory");
    struct region crop = {{fit.left, 0}, {fit.width, source->size.y}};
    for (unsigned i = 0; i < COUNT_OF(padded) && padded[i].x; i++) {
        fitted->planes[i] = next;
        fitted->strides_bytes[i] = padded[i].x;
        struct plane from = region_plane(crop, source, i);
        uvec2 size = region_plane(region_whole(fitted), fitted, i).size;
        if (!scale_plane(next, padded[i].x, size, from, err))
            return false;
        pad(next, size, padded[i]);
        next += (size_t)padded[i].x * padded[i].y;
    }
    return true;
}

// Straight colours would bleed from where nothing is seen, so they are scaled premultiplied.
static bool scale_pixels(uint8_t *to, uvec2 size, struct plane from, bool has_alpha,
                         struct error *err)
{
    int width = (int)from.size.x, height = (int)from.size.y, stride = (int)from.stride_bytes;
    int x = (int)size.x, y = (int)size.y;
    size_t area = (size_t)width * height, scaled_area = (size_t)x * y;
    uint8_t *scratch, *planes[RGBA_BYTES], *scaled[RGBA_BYTES];
    if (!allocate(scratch, RGBA_BYTES * (area + scaled_area + (has_alpha ? area : 0)), err))
        return false;
    for (size_t i = 0; i < RGBA_BYTES; i++) {
        planes[i] = scratch + i * area;
        scaled[i] = scratch + RGBA_BYTES * area + i * scaled_area;
    }
    if (has_alpha) {
        uint8_t *premultiplied = scratch + RGBA_BYTES * (area + scaled_area);
        ARGBAttenuate(from.first, stride, premultiplied, RGBA_BYTES * width, width, height);
        from.first = premultiplied;
        stride = RGBA_BYTES * width;
    }
    SplitARGBPlane(from.first, stride, planes[0], width, planes[1], width, planes[2], width,
                   planes[3], width, width, height);
    bool ok = true;
    for (size_t i = 0; ok && i < RGBA_BYTES; i++)
        ok = scale_plane(scaled[i], size.x, size, (struct plane){planes[i], from.size.x, from.size},
                         err);
    MergeARGBPlane(scaled[0], x, scaled[1], x, scaled[2], x, has_alpha ? scaled[3] : NULL, x, to,
                   RGBA_BYTES * x, x, y);
    if (has_alpha)
        ARGBUnattenuate(to, RGBA_BYTES * x, to, RGBA_BYTES * x, x, y);
    free(scratch);
    return ok;
}

static bool fit_pixels(struct picture *fitted, const struct picture *source, struct fit fit,
                       struct error *err)
{
    struct plane from = {source->planes[0] + (size_t)RGBA_BYTES * fit.left,
                         source->strides_bytes[0],
                         {fit.width, source->size.y}};
    uint32_t stride = fitted->strides_bytes[0] = RGBA_BYTES * fit.size.x;
    if (!allocate(fitted->planes[0], (size_t)stride * fit.size.y, err))
        return false;
    if (!size_equal(from.size, fit.size))
        return scale_pixels(fitted->planes[0], fit.size, from, source->format == PICTURE_RGBA8,
                            err);
    CopyPlane(from.first, (int)from.stride_bytes, fitted->planes[0], (int)stride, (int)stride,
              (int)fit.size.y);
    return true;
}

bool fit_picture(struct picture *fitted, const struct picture *source, struct fit fit,
                 enum picture_format format, struct error *err)
{
    *fitted = (struct picture){.format = format, .size = fit.size};
    return (source->planes[1] ? fit_planes : fit_pixels)(fitted, source, fit, err);
}

char *fit_hotspots(const char *hotspots, double share)
{
    cJSON *all = cJSON_Parse(hotspots), *hotspot;
    cJSON_ArrayForEach(hotspot, all)
    {
        cJSON *x = cJSON_GetObjectItemCaseSensitive(hotspot, "x");
        double across = 0.5 + (cJSON_GetNumberValue(x) - 0.5) / share;
        cJSON_SetNumberValue(x, round(1e5 * across) / 1e5);
        if (across < 0 || across > 1)
            cJSON_GetObjectItemCaseSensitive(hotspot, "visible")->type = cJSON_False;
    }
    char *text = all ? cJSON_PrintUnformatted(all) : NULL;
    cJSON_Delete(all);
    return text;
}
