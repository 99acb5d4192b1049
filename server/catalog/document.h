// Product files and libraries: assets that are text, and that are checked against other assets.
#pragma once

#include "catalog/catalog.h"

enum { DOCUMENT_LIMIT_BYTES = 16 << 20 };

// A version that is not in service yet. In a check, it stands in for the catalog's of its name.
struct candidate {
    enum asset_kind kind;
    const char *name;
    const void *contents; // a scene, or a parsed document
    struct candidate *next;
};

// The contents of the one in the list, or NULL.
const void *candidate_find(const struct candidate *list, enum asset_kind kind, const char *name);

// Whether an upload, or a changed file, may replace the version in service. Those that follow it in
// its list would come in with it.
typedef bool candidate_check(const struct candidate *candidate, struct catalog *catalog,
                             struct error *err);

// A model must not break its product.
candidate_check product_check_model;

struct document_format {
    // Must not call the catalog. The file's name is added to its error.
    void *(*parse)(struct bytes text, struct error *err);
    void (*destroy)(void *parsed);
    candidate_check *check;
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
