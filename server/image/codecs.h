// One file format each, between bytes and pixels. Private to image/. A decoder that fails may leave
// pixels in *image, and an encoder that succeeds leaves owned bytes in *file.
#pragma once

#include "image/image.h"

// What a file says besides its pixels. Owned bytes; each is empty if it is absent or damaged.
struct image_notes {
    struct bytes exif, icc;
};

bool image_has_notes(struct bytes file); // whether its format can
struct image_notes image_read_notes(struct bytes file);
void image_notes_destroy(struct image_notes *notes);

void png_read_notes(struct image_notes *notes, struct bytes file);
bool png_measure(struct image *image, struct bytes file, struct error *err);
bool png_decode_into(const struct image *image, struct bytes file, struct error *err);

void jpeg_read_notes(struct image_notes *notes, struct bytes file);
bool jpeg_measure(struct image *image, struct bytes file, struct error *err);
bool jpeg_decode_into(const struct image *image, struct bytes file, struct error *err);
// At 1/`divisor` of each side, rounded up, for 1, 2, 4 or 8; and in bounded memory.
bool jpeg_decode_divided(const struct image *image, struct bytes file, uint32_t divisor,
                         struct error *err);

void webp_read_notes(struct image_notes *notes, struct bytes file);
bool webp_measure(struct image *image, struct bytes file, struct error *err);
bool webp_decode_into(const struct image *image, struct bytes file, struct error *err);

bool ktx_measure(struct image *image, struct bytes file, struct error *err);
bool ktx_decode_into(const struct image *image, struct bytes file, struct error *err);

bool hdr_decode(struct image *image, struct bytes file, struct error *err);

bool exr_decode(struct image *image, struct bytes file, struct error *err);
bool exr_encode(struct bytes *file, const struct image *image, struct error *err);

bool image_check_size(uint32_t width, uint32_t height, struct error *err);
