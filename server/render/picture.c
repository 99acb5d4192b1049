// The host memory that films are developed into.
#include <assert.h>
#include <sys/param.h>

#include "render/internal.h"

static bool planes_create(struct picture *picture, struct renderer *renderer, bool alpha,
                          struct error *err)
{
    enum picture_format format = picture->format;
    uvec2 size = picture->size, planes[COUNT_OF(picture->planes)] = {0}; // in bytes and rows
    if (format == PICTURE_YUV420 || format == PICTURE_YUV444) {
        uint32_t shift = format == PICTURE_YUV420;
        planes[0] = (uvec2){roundup(size.x, 16), roundup(size.y, 16)};
        planes[1] = planes[2] = (uvec2){planes[0].x >> shift, planes[0].y >> shift};
        planes[3] = alpha ? planes[0] : planes[3];
    } else {
        assert(!alpha);
        uint32_t pixel_bytes =
            format == PICTURE_INPUTS ? 48 : image_pixel_bytes(picture_image_format(format));
        planes[0] = (uvec2){size.x * pixel_bytes, size.y};
    }
    size_t offsets[COUNT_OF(planes) + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(planes); i++)
        offsets[i + 1] = offsets[i] + (size_t)planes[i].x * planes[i].y;
    if (!allocate(picture->buffer, 1, err)
        || !gpu_buffer_create(picture->buffer, renderer->gpu, "a picture of this size",
                              offsets[COUNT_OF(planes)], GPU_HOST_MEMORY, err)) {
        picture_destroy(picture);
        return false;
    }
    for (size_t i = 0; i < COUNT_OF(planes) && planes[i].x; i++) {
        picture->planes[i] = (uint8_t *)picture->buffer->mapped + offsets[i];
        picture->strides_bytes[i] = planes[i].x;
    }
    return true;
}

bool picture_create(struct picture *picture, struct renderer *renderer, enum picture_format format,
                    uvec2 size, struct error *err)
{
    *picture = (struct picture){.format = format, .size = size};
    return planes_create(picture, renderer, false, err);
}

bool picture_create_with_alpha(struct picture *picture, struct renderer *renderer,
                               enum picture_format format, uvec2 size, struct error *err)
{
    *picture = (struct picture){.format = format, .size = size};
    return planes_create(picture, renderer, true, err);
}

void picture_destroy(struct picture *picture)
{
    if (picture->buffer)
        gpu_buffer_destroy(picture->buffer);
    free(picture->buffer);
    *picture = (struct picture){0};
}
