// The answer to an HTTP request, as plain data that any thread may fill in.
#pragma once

#include <cjson/cJSON.h>
#include <microhttpd.h>

#include "base/memory.h"

enum { REPLY_RETRY_AFTER_S = 2 };

// A NULL or empty string leaves its header out.
struct reply {
    unsigned status;
    const char *type;
    struct bytes body;
    // Unless NULL, called with `owner` once the body is no longer needed.
    void (*release)(void *owner);
    void *owner;
    const char *caching; // NULL for "no-cache"
    char tag[24], location[64], allow[48], retry_after[12];
    const char *encoding; // NULL unless it depends on Accept-Encoding
    bool is_preflight;
};

// Empties a reply that will not be sent.
void reply_destroy(struct reply *reply);

// Each takes over the body, and fails if it is NULL, for want of memory.
bool reply_text(struct reply *reply, const char *type, char *body, struct error *err);
bool reply_json(struct reply *reply, unsigned status, cJSON *body, struct error *err);

// For an answer that is worth compressing: compresses its body if `with_gzip`, which takes
// milliseconds.
bool reply_encode(struct reply *reply, bool with_gzip, struct error *err);

// Replaces what the reply held.
void reply_error(struct reply *reply, const struct error *err);

// Sets the ETag. If `known`, an If-None-Match header or NULL, has it, sets the status 304 and is
// true.
bool reply_tag(struct reply *reply, uint64_t hash, const char *known);

// Queues it, with the headers that every answer carries, and empties it. `reader` is the origin
// that may read it, or NULL.
enum MHD_Result reply_send(struct reply *reply, struct MHD_Connection *connection,
                           const char *reader);
