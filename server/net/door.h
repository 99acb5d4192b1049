// Lets HTTP connections in, and ends those that dawdle. It accepts them in libmicrohttpd's place,
// which would leave a client unanswered when it is full or out of descriptors. On the HTTP thread.
#pragma once

#include <microhttpd.h>

#include "net/limits.h"

enum {
    DOOR_HEADER_LIMIT_BYTES = 24 << 10, // with the URL
    DOOR_BODY_STEP_BYTES = 64 << 10,    // of a body, for each request timeout
};

struct door_options {
    int socket; // listening; borrowed
    unsigned capacity;
    const struct server_limits *limits; // copied
    struct quotas *quotas;

    // For the requests that get through.
    MHD_AccessHandlerCallback advance;
    MHD_RequestCompletedCallback end;
    void *context;
};

// NULL on failure.
struct door *door_open(struct door_options options, struct error *err);

// No connection may be suspended. Accepts NULL.
void door_close(struct door *door);

// What to poll before the next door_turn, and for how long at most; -1 for no limit.
struct door_wait {
    int listener; // -1 for none
    int connections;
    int timeout_ms;
};

struct door_wait door_wait(struct door *door);
void door_turn(struct door *door, bool has_arrivals);

// These two also serve a worker that has the connection's call.

// Who is asking, without a token.
struct quota_client door_client(struct MHD_Connection *connection);

// Whether the peer is one of the configured proxies.
bool door_is_behind_proxy(struct MHD_Connection *connection);
