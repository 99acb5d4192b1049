// Links on standard output that open the viewer.
#pragma once

#include "access/access.h"
#include "net/listener.h"

// What a server says once it listens. Only a terminal gets a token: anything else may be a log.
void banner_announce(const struct listener *listener, const struct access_policy *policy);

// `url` is the viewer's. On a terminal, a QR code follows if `with_code`.
bool banner_print_link(const char *prefix, const char *url, const char *token, bool with_code,
                       struct error *err);
