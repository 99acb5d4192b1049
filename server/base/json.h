// JSON text from outside. Any thread.
#pragma once

#include <cjson/cJSON.h>

#include "base/error.h"

enum { JSON_DEPTH_LIMIT = 64 };

// Parses exactly `size` bytes, which need no NUL after them, as one value of RFC 8259; a byte-order
// mark may come first. Every string in the result is valid UTF-8, and \u0000 is refused. Errors
// give the line and column. The result goes to cJSON_Delete; NULL on failure.
cJSON *json_parse(const char *text, size_t size, struct error *err);

// To seven digits, so that the float nearest 0.8 prints as 0.8.
double json_shortened(double value);
