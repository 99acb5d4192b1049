// A product's rendered swatches, for a caller who may see the product but name none of its
// materials. On a worker.
#pragma once

#include "net/call.h"

// Adds the parameter `of`, which names the scene, to each such URL in the product's description.
bool swatches_attribute(cJSON *product, const char *scene, struct error *err);

// That the caller may see the scene, and that `view` is the text of one of its swatches.
bool swatches_check(struct call *call, const char *scene, const char *view);
