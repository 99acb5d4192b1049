// One file format each, from IMAGE_RGBA8 to owned bytes. Private to image/. The pool may be NULL,
// and *file may hold bytes after a failure too.
#pragma once

#include "image/encode.h"

typedef bool encoder(struct bytes *file, const struct image *image, struct pool *pool,
                     struct error *err);

encoder png_encode, jpeg_encode_image, webp_encode;
