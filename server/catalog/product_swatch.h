// The picture that stands for a choice.
#pragma once

#include "catalog/library.h"

// {"color"}, {"url"} or null, for one of an expanded group's choices. `shared` is the library's
// material that it is from, or NULL. For cJSON_Delete; NULL when out of memory.
cJSON *swatch_describe(const cJSON *choice, const cJSON *shared);
