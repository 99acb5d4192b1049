// The two encodings in a model's URIs.
#pragma once

#include "base/memory.h"

#define URI_ALPHANUMERICS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

// Decodes %XX and returns the length. Any other % stands for itself, as in a name typed by hand.
size_t uri_unescape(char *out, const char *text);

// In place (RFC 4648). Line breaks and padding are skipped, and the URL alphabet is accepted.
bool uri_decode_base64(struct bytes *data, struct error *err);
