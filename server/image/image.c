#include "image/image.h"

#include "image/codecs.h"

bool image_check_size(uint32_t width, uint32_t height, struct error *err)
{
    if (width == 0 || height == 0)
        return fail(err, "the image is empty");
    if (width > IMAGE_SIDE_LIMIT || height > IMAGE_SIDE_LIMIT)
        return fail_as(err, ERROR_LIMIT, "the image is %ux%u; the limit is %d pixels a side", width,
                       height, IMAGE_SIDE_LIMIT);
    return true;
}

bool image_create(struct image *image, uint32_t width, uint32_t height, enum image_format format,
                  struct error *err)
{
    *image = (struct image){0};
    if (!image_check_size(width, height, err))
        return false;
    void *pixels = memory_allocate((size_t)width * height, image_pixel_bytes(format), err);
    if (pixels)
        *image = (struct image){width, height, format, pixels};
    return pixels != NULL;
}

void image_destroy(struct image *image)
{
    free(image->pixels);
    *image = (struct image){0};
}
