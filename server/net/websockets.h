// The thread that serves every WebSocket, with libwebsockets. It runs on libuv, since its own loop
// polls every socket for each message.
#pragma once

#include "session/session.h"

// A socket has `opening_s` to open a view. NULL on failure.
struct websockets *websockets_start(struct hub *hub, double opening_s, struct error *err);

// Closes every connection, waiting a moment at most for clients to hear of it. Accepts NULL.
void websockets_stop(struct websockets *websockets);

// Answers an upgrade request that has been read and admitted, on a duplicate of its socket. `key`
// is its Sec-WebSocket-Key, or NULL. Any thread.
bool websockets_adopt(struct websockets *websockets, int socket, const char *key,
                      struct access_grant grant, struct error *err);
