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

// A link gives no right: its reader must have the scene, and is not told which that is otherwise.
// The rest of the view is checked when it is shown.
bool query_check_linked(const cJSON *view, struct call *call);

// For still_destroy; NULL on failure. It waits while assets load.
struct still *query_open_still(const struct query *query, struct call *call);

// A hash of all that decides which still the request comes to, without reading the view. No caller
// can make two collide.
uint64_t query_hash(const struct call *call);

// The parameter `at`.
bool query_read_point(vec2 point, struct call *call);
