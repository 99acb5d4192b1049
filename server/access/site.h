// RFC 3986's authority without a user, or RFC 6454's origin. Any thread.
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct site {
    char name[256]; // in lower case, without a final dot; an IPv6 address keeps its brackets
    long port;      // 0 if not given
    long scheme_port;
};

// Each is false for a malformed text. An origin may have the final slash that comes with an address
// copied from a browser.
bool site_of_host(struct site *site, const char *text);
bool site_of_origin(struct site *site, const char *text);

// Of the origin that a URL begins with; 0 if there is none.
size_t site_origin_length(const char *url);

bool site_is_origin(const struct site *site, const char *origin);
bool site_same_authority(const struct site *origin, const struct site *other);
bool site_is_loopback(const struct site *site);
bool site_cannot_be_rebound(const struct site *site);
