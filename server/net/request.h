// Takes each request through libmicrohttpd's callbacks: the access check, the route, the body and
// the answer. Every request passes the check here, those for the WebSocket included.
#pragma once

#include "net/call.h"

// An MHD_AccessHandlerCallback and an MHD_RequestCompletedCallback, for a `struct desk`.
enum MHD_Result request_advance(void *desk, struct MHD_Connection *connection, const char *path,
                                const char *method, const char *version, const char *piece,
                                size_t *piece_size, void **state);
void request_end(void *desk, struct MHD_Connection *connection, void **state,
                 enum MHD_RequestTerminationCode reason);
