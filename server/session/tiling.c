#include "session/tiling.h"

#include <string.h>
#include <sys/param.h>

// The denoiser knows least at a tile's rim, so only the inner half of a margin is ever shown.
enum { LEAST_MARGIN = 16, MARGIN_SHARE = 64 };

struct tiling tiling_of(uvec2 size, uint32_t side)
{
    if (size.x * size.y <= side * side)
        return (struct tiling){size, {1, 1}, 0};
    return (struct tiling){size,
                           {howmany(size.x, side), howmany(size.y, side)},
                           MAX(side / MARGIN_SHARE, LEAST_MARGIN)};
}

struct span {
    uint32_t start, length;
};

static struct span span_at(uint32_t index, uint32_t count, uint32_t length, uint32_t margin)
{
    uint32_t start = index ? index * length / count - margin : 0;
    return (struct span){start, MIN((index + 1) * length / count + margin, length) - start};
}

struct tile tiling_tile(struct tiling tiling, uint32_t index)
{
    uvec2 counts = tiling.counts;
    struct span x = span_at(index % counts.x, counts.x, tiling.size.x, tiling.margin);
    struct span y = span_at(index / counts.x, counts.y, tiling.size.y, tiling.margin);
    return (struct tile){{x.start, y.start}, {x.length, y.length}};
}

// At so many pixels into a tile that has another before it.
static float weight_at(uint32_t depth, uint32_t margin)
{
    return MIN(MAX(((float)depth + 0.5f) / (float)margin - 0.5f, 0), 1);
}

static void fade_pixel(void *under, const void *over, float weight, enum image_format format)
{
    if (format == IMAGE_RGBA8) {
        uint8_t *to = under;
        for (int i = 0; i < 4; i++)
            to[i] = (uint8_t)((float)to[i] + weight * (float)(((const uint8_t *)over)[i] - to[i])
                              + 0.5f);
        return;
    }
    float *to = under;
    for (size_t i = 0; i < image_pixel_bytes(format) / sizeof *to; i++)
        to[i] += weight * (((const float *)over)[i] - to[i]);
}

void tiling_paste(struct tiling tiling, uint32_t index, const uint8_t *pixels, size_t stride_bytes,
                  struct image *whole)
{
    struct tile tile = tiling_tile(tiling, index);
    size_t pixel_bytes = image_pixel_bytes(whole->format);
    for (uint32_t y = 0; y < tile.size.y; y++, pixels += stride_bytes) {
        uint8_t *row = (uint8_t *)whole->pixels
                       + pixel_bytes * ((size_t)(tile.origin.y + y) * whole->width + tile.origin.x);
        float row_weight = tile.origin.y ? weight_at(y, tiling.margin) : 1;
        uint32_t mixed = row_weight < 1 ? tile.size.x : tile.origin.x ? 2 * tiling.margin : 0;
        size_t i = 0;
        for (uint32_t x = 0; x < mixed; x++, i += pixel_bytes)
            fade_pixel(row + i, pixels + i,
                       row_weight * (tile.origin.x ? weight_at(x, tiling.margin) : 1),
                       whole->format);
        memcpy(row + i, pixels + i, pixel_bytes * tile.size.x - i);
    }
}
