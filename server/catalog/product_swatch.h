// The picture that stands for a choice.
#pragma once

#include <stdio.h>

#include "catalog/library.h"

// {"color"}, {"url"} or null, for one of an expanded group's choices. `shared` is the library's
// material that it is from, or NULL. For cJSON_Delete; NULL when out of memory.
cJSON *swatch_describe(const cJSON *choice, const cJSON *shared);

// How a rendered one's URL begins.
#define SWATCH_URL "v1/still.jpg?view="

// Leaves only RFC 3986's unreserved characters, so the URL is also safe in CSS and in an attribute.
void swatch_print_escaped(FILE *out, const char *text);
