// Paths into a view, as `editable` and `personalise` give them. A path is a list of keys, in which
// "*" stands for any name.
#pragma once

#include "catalog/product_json.h"

// From keys joined by dots, or a list. A name may have dots of its own, as "Material.001" does.
// Given `to_image`, it must lead to an image or a texture, and then ends in "image". NULL on
// failure.
cJSON *path_parse(const cJSON *given, bool to_image, struct error *err);

// Whether a view's document names an image at such a path.
bool path_has_image(const cJSON *path, const cJSON *view);

// Fails, with the path and then the refusal, if the document sets what none of the paths covers.
bool paths_confine(const cJSON *paths, const cJSON *view, const struct error *refusal,
                   struct error *err);

// Adds to a patch a null for each such thing.
bool paths_list_outside(cJSON *removals, const cJSON *paths, const cJSON *view, struct error *err);

// The paths that cover what both lists do. For cJSON_Delete; NULL on failure.
cJSON *paths_intersect(const cJSON *first, const cJSON *second, struct error *err);
