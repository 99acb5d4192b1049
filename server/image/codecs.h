// One file format each, between bytes and pixels. Private to image/. A decoder that fails may leave
// pixels in *image, and an encoder that succeeds leaves owned bytes in *file.
#pragma once

#include "image/image.h"

bool png_measure(struct image *image, struct bytes file, struct error *err);
bool png_decode_into(const struct image *image, struct bytes file, struct error *err);

bool jpeg_measure(struct image *image, struct bytes file, struct error *err);
bool jpeg_decode_into(const struct image *image, struct bytes file, struct error *err);

bool webp_measure(struct image *image, struct bytes file, struct error *err);
bool webp_decode_into(const struct image *image, struct bytes file, struct error *err);

bool ktx_measure(struct image *image, struct bytes file, struct error *err);
bool ktx_decode_into(const struct image *image, struct bytes file, struct error *err);

bool hdr_decode(struct image *image, struct bytes file, struct error *err);

bool exr_decode(struct image *image, struct bytes file, struct error *err);
bool exr_encode(struct bytes *file, const struct image *image, struct error *err);

bool image_check_size(uint32_t width, uint32_t height, struct error *err);
