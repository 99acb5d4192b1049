// What a request says of a picture: in its URL, or if it has one, in its JSON body.
#pragma once

#include "net/call.h"
#include "render/render.h"

struct query {
    cJSON *json;       // owns the view
    const cJSON *view; // NULL for {}
    uvec2 size;
};

// It may read a share link from the disk. The query goes to query_destroy, also on failure.
bool query_read(struct query *query, struct call *call);
void query_destroy(struct query *query);

// A hash of the text that query_read would read, in microseconds.
uint64_t query_hash(const struct call *call, uint64_t seed);

// The parameter `at`.
bool query_read_point(vec2 point, struct call *call);
