// Product files and libraries: assets that are text, and that are checked against other assets.
#pragma once

#include "catalog/catalog.h"

enum { DOCUMENT_LIMIT_BYTES = 16 << 20 };

struct document_format {
    // Must not call the catalog. The file's name is added to its error.
    void *(*parse)(struct bytes text, struct error *err);
    void (*destroy)(void *parsed);
    // Or NULL. Decides whether an upload, or a changed file, may replace the version in service.
    // `name` is the scene's or the library's.
    bool (*check)(const void *parsed, struct catalog *catalog, const char *name, struct error *err);
};

extern const struct document_format product_format, library_format;

// A reference, for cache_release and catalog_identity.
struct document {
    const void *parsed;
};

// *product is NULL if the scene has no product file; one that cannot be read is an error. A pinned
// scene has the product file that is in service. The model is not loaded.
bool catalog_product(struct catalog *catalog, const char *scene, const struct document **product,
                     struct error *err);

const struct document *catalog_library(struct catalog *catalog, const char *name,
                                       struct error *err);
