// Every HTTP route, in one table. protocol/openapi.json describes them.
#pragma once

#include "net/call.h"

// In rising order of what is asked of the caller.
enum audience {
    FOR_ANYONE,   // with any Host, and from any page
    FOR_PAGES,    // callers that pass the Host and Origin checks; a token is ignored
    FOR_SOCKETS,  // the same, but a token must be good. A member joins by `open`, which can end it
    FOR_CALLERS,  // the same, but a token or a member's secret must be good
    FOR_VISITORS, // and must be there, unless the caller is local or a scene is public
    FOR_MEMBERS,  // the same, if rooms are on; the room then judges the caller
    FOR_SCENE,    // visitors whose grant has the scene that the path names
    FOR_ASSET,    // or the other asset
};

struct route {
    const char *method; // GET covers HEAD
    const char *path;   // one pair of {braces} stands for any text, slashes included
    enum audience audience;
    uint32_t powers; // bits of enum power: all that the caller needs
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
