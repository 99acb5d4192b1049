#include "stream/fit.h"

#include <libyuv/planar_functions.h>
#include <libyuv/scale.h>
#include <libyuv/scale_argb.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"
#include "stream/region.h"

enum { BLOCK_SIDE = 16, RGBA_BYTES = 4 };

static uint32_t whole_pixels(double length)
{
    return (uint32_t)fmax(round(length), 1);
}

double fit_share(uvec2 whole, uvec2 screen)
{
    return fmin(size_aspect(screen) / size_aspect(whole), 1);
}

struct fit fit_of(uvec2 source, uvec2 whole, uvec2 screen, uint32_t height)
{
    if (height == source.y && size_equal(screen, whole))
        return (struct fit){0, source.x, source};
    uvec2 size = {whole_pixels(size_aspect(screen) * height), height};
    uint32_t width = height == source.y ? size.x // resampling by one column would blur all of them
                                        : whole_pixels(source.x * fit_share(whole, screen));
    width = MIN(width, source.x);
    return (struct fit){(source.x - width) / 2, width, size};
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
        ScalePlane(from.first, (int)from.stride_bytes, (int)from.size.x, (int)from.size.y, next,
                   (int)padded[i].x, (int)size.x, (int)size.y, kFilterBox);
        pad(next, size, padded[i]);
        next += (size_t)padded[i].x * padded[i].y;
    }
    return true;
}

// Straight colours would bleed from where nothing is seen, so they are scaled premultiplied.
static bool fit_pixels(struct picture *fitted, const struct picture *source, struct fit fit,
                       struct error *err)
{
    int width = (int)fit.width, height = (int)source->size.y;
    int stride = (int)source->strides_bytes[0], fitted_stride = RGBA_BYTES * (int)fit.size.x;
    const uint8_t *from = source->planes[0] + (size_t)RGBA_BYTES * fit.left;
    bool blends =
        source->format == PICTURE_RGBA8 && !size_equal(fit.size, (uvec2){fit.width, height});
    uint8_t *premultiplied = NULL;
    if ((blends && !allocate(premultiplied, (size_t)stride * height, err))
        || !allocate(fitted->planes[0], (size_t)fitted_stride * fit.size.y, err)) {
        free(premultiplied);
        return false;
    }
    uint8_t *to = fitted->planes[0];
    fitted->strides_bytes[0] = (uint32_t)fitted_stride;
    if (blends)
        ARGBAttenuate(from, stride, premultiplied, stride, width, height);
    ARGBScale(blends ? premultiplied : from, stride, width, height, to, fitted_stride,
              (int)fit.size.x, (int)fit.size.y, kFilterBox);
    if (blends)
        ARGBUnattenuate(to, fitted_stride, to, fitted_stride, (int)fit.size.x, (int)fit.size.y);
    free(premultiplied);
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
        cJSON_SetNumberValue(x, round(1e5 * (0.5 + (x->valuedouble - 0.5) / share)) / 1e5);
        if (x->valuedouble < 0 || x->valuedouble > 1)
            cJSON_GetObjectItemCaseSensitive(hotspot, "visible")->type = cJSON_False;
    }
    char *text = all ? cJSON_PrintUnformatted(all) : NULL;
    cJSON_Delete(all);
    return text;
}
