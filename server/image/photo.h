// Pictures as cameras and phones save them: on their side, huge, and in wide colours. Any thread.
#pragma once

#include "image/image.h"

enum {
    PHOTO_SIDE_LIMIT = 2048,
    PHOTO_PIXEL_LIMIT = 1 << 26, // for PNG and WebP, which are decoded at their full size
};

// Whether EXIF asks for no turn.
bool photo_is_upright(struct bytes file);

// As image_decode, and turned as its EXIF orientation says.
bool photo_decode_upright(struct image *image, struct bytes file, struct error *err);

struct photo {
    struct bytes file; // owned
    uint32_t width, height;
};

// From a JPEG, PNG or WebP, a new file that is upright, in sRGB, within PHOTO_SIDE_LIMIT, and holds
// nothing but what can be seen. It is a JPEG if the original was, and otherwise a PNG.
bool photo_clean(struct photo *photo, struct bytes file, struct error *err);
