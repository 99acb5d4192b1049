// The routes under /v1/rooms, and what a room's members may do on others. Each runs on a worker.
#pragma once

#include "net/call.h"

#define MEMBER_HEADER "Pathcast-Member"

call_step room_post, rooms_get, room_get, room_delete, invitation_post, history_get;

// The state of the room in the path, for cJSON_Delete. NULL on failure.
cJSON *room_read(struct call *call);

struct rooms *rooms_of(const struct call *call);
