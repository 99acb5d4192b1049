// Pictures in memory, and the file formats that hold them. Any thread.
#pragma once

#include "base/memory.h"

enum { IMAGE_SIDE_LIMIT = 16384 };

enum image_format {
    IMAGE_RGBA8,   // bytes as stored, straight alpha; gamma and ICC data are ignored
    IMAGE_RGBA32F, // linear floats, premultiplied alpha
    // Sixteen floats: such RGBA, the same before denoising, albedo and depth, normal and samples.
    IMAGE_LAYERS,
};

static inline uint32_t image_pixel_bytes(enum image_format format)
{
    return format == IMAGE_RGBA8 ? 4 : format == IMAGE_RGBA32F ? 16 : 64;
}

// Rows run from the top, with no padding.
struct image {
    uint32_t width, height;
    enum image_format format;
    void *pixels;
};

// Zeroed pixels. Refuses a side of 0 or past IMAGE_SIDE_LIMIT.
bool image_create(struct image *image, uint32_t width, uint32_t height, enum image_format format,
                  struct error *err);
void image_destroy(struct image *image);

// A texture: PNG, JPEG, WebP or KTX2, told apart by content, to IMAGE_RGBA8.
bool image_decode(struct image *image, struct bytes file, struct error *err);

// The size that image_decode would give, from the header alone. Leaves `pixels` NULL.
bool image_measure(struct image *image, struct bytes file, struct error *err);

// Such as "image/png"; NULL for what image_decode would not know.
const char *image_media_type(struct bytes file);

#define IMAGE_RADIANCE_LIMIT_BYTES ((size_t)1 << 31)

// An environment: .hdr or .exr, to IMAGE_RGBA32F. The second's errors name the file.
bool image_decode_radiance(struct image *image, struct bytes file, struct error *err);
bool image_read_radiance(struct image *image, const char *path, struct error *err);

// By extension: .png, .jpg and .webp from IMAGE_RGBA8 (JPEG drops alpha), .exr from the others.
bool image_write(const struct image *image, const char *path, struct error *err);
