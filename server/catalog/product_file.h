// A product file, parsed; and its checks against the model, the libraries and the images.
#pragma once

#include <stdatomic.h>

#include "catalog/document.h"
#include "catalog/product_options.h"

struct product {
    cJSON *document;  // checked against product_form; the paths under `personalise` are parsed
    cJSON *view;      // the default view, with the hotspots
    cJSON *editable;  // parsed paths, with those that are always allowed; NULL for all
    char *foreign;    // or NULL; why the file is no product's, in which case this one is empty
    atomic_bool fits; // it has passed product_check once
};

// Errors name the key. NULL on failure.
struct product *product_parse(struct bytes text, struct error *err);
void product_destroy(struct product *product); // accepts NULL

// That every name in it, and in the groups that it takes, stands for something. Loads the model.
bool product_check(const struct product *product, const char *scene,
                   const struct libraries *libraries, struct stage_listener listener,
                   struct error *err);

// The scene's product, checked, as a reference for cache_release; NULL if it has none.
bool product_acquire(const struct document **product, struct catalog *catalog, const char *scene,
                     struct stage_listener listener, struct error *err);

// Whether it keeps visitors from anything that they could do without it.
static inline bool product_restricts(const struct product *product)
{
    return product->editable || json_member(product->document, "cameraLimits");
}

// Puts the product's name before the error's message. The fault is the shop's, not a caller's.
bool product_fail(const char *scene, struct error *err);

// The product's camera that a view's `camera.name` names, or NULL.
const cJSON *product_camera(const cJSON *view, const cJSON *product);

// Puts its fields in place of the name.
bool product_place_camera(cJSON *view, const cJSON *product, struct error *err);

// That its groups are whole, that its images exist, and that no product loses what it uses.
candidate_check library_check;
