#pragma once

#include "catalog/catalog.h"

// The file that `image`, which catalog_image gave for that name, was decoded from: owned bytes.
// Empty if the file has changed since, or if the picture had to be turned upright.
struct bytes catalog_image_file(struct catalog *catalog, const char *name,
                                const struct image *image);
