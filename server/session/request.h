// A client's message, parsed and checked for form. Any thread.
#pragma once

#include "stream/message.h"
#include "stream/pacer.h"

enum request_type {
    REQUEST_OPEN,
    REQUEST_PATCH,
    REQUEST_RESIZE,
    REQUEST_ACK,
    REQUEST_STREAM,
    REQUEST_PICK,
    REQUEST_PROBE,
    REQUEST_OVERLAY,
    REQUEST_TOKEN,
    REQUEST_ROOM, // the room checks these two
    REQUEST_SIGNAL,
    REQUEST_REFRESH, // the server's own
    REQUEST_REFUSED
};

struct request {
    struct request *next;
    enum request_type type;
    struct message_id id;
    const cJSON *view, *room; // or NULL
    const char *token;        // or NULL
    uvec2 size;
    vec2 at;
    uint64_t frame;
    struct error refusal;    // for REQUEST_REFUSED
    uint32_t retry_after_ms; // or 0
    size_t cost_bytes;       // what it counts for in a backlog
    cJSON *json;
};

// A bad message gives a REQUEST_REFUSED, to be answered in its turn. NULL when out of memory.
struct request *request_parse(const char *text, size_t size, bool binary);
void request_destroy(struct request *request);

// Changes the options that an `open` or a `stream` gives.
void request_apply_options(const struct request *request, struct stream_options *options);
