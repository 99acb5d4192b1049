// The decoders of image/, each run in the sandbox. Whatever comes from a user's file goes through
// these. Any thread.
#pragma once

#include "image/lut.h"
#include "image/photo.h"
#include "sandbox/sandbox.h"

// As image_decode, photo_decode_upright, image_decode_radiance, lut_decode and photo_clean.
bool confined_texture(struct image *image, struct bytes file, struct error *err);
bool confined_photo_upright(struct image *image, struct bytes file, struct error *err);
bool confined_radiance(struct image *image, struct bytes file, struct error *err);
bool confined_lut(struct lut *lut, struct bytes file, struct error *err);
bool confined_photo_clean(struct photo *photo, struct bytes file, struct error *err);

// As photo_is_upright, and false on failure.
bool confined_is_upright(struct bytes file);

// What they run.
extern const struct sandbox_job texture_job, radiance_job, lut_job, photo_job;
