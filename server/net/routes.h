// Every HTTP route, in one table. protocol/openapi.json describes them.
#pragma once

#include "net/call.h"

enum audience {
    FOR_VISITORS, // callers that pass the Host and Origin checks
    FOR_ANYONE,   // pages of any origin too
    FOR_EDITORS,  // the operator, and the members of its rooms who handle files
    FOR_OPERATOR, // only those whose grant `manages`
};

struct route {
    const char *method; // GET covers HEAD
    const char *path;   // one pair of {braces} stands for any text, slashes included
    enum audience audience;
    uint64_t body_limit_bytes;
    enum lane lane;
    call_step *answer; // in that lane, once the body has arrived
    // NULL to keep the whole body in memory. Otherwise it gets the body piece by piece, in
    // LANE_DISK.
    call_step *receive;
};

struct route_match {
    const struct route *first; // with the path, whatever its method; NULL if there is none
    const struct route *route; // with the method too, or NULL
    const char *name;
    size_t name_length;
    char methods[48]; // those that the path takes, as in an Allow header
};

struct route_match routes_find(const char *method, const char *path);

// Says that no route has the path, and which is nearest.
void routes_report_unknown(const char *path, struct error *err);
