// Pictures to the bytes of files. Any thread.
#pragma once

#include "base/pool.h"
#include "image/image.h"

// In the format that `name` ends in, as for image_write, to owned bytes that do not depend on the
// pool. It lends its free threads, unless it is NULL.
bool image_encode(struct bytes *file, const struct image *image, const char *name,
                  struct pool *pool, struct error *err);
