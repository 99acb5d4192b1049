// What can be asked of rooms without a seat in one. Any thread; each call waits. JSON results are
// as protocol/rooms.md has them, go to cJSON_Delete, and are NULL on failure.
#pragma once

#include "room/room.h"

enum { VISITOR_ROOM_LIMIT = 256 };

// In rising order.
enum role { ROLE_VIEWER, ROLE_EDITOR, ROLE_OWNER };

// The operator counts as an owner of every room.
struct room_caller {
    struct access_grant grant;
    const char *secret; // a member's, or NULL
};

// `request` may have `name` and `view`.
cJSON *rooms_make(struct rooms *rooms, struct access_grant maker, const cJSON *request,
                  struct error *err);

cJSON *rooms_list(struct rooms *rooms, struct error *err);

cJSON *rooms_describe(struct rooms *rooms, const char *id, struct room_caller caller,
                      struct error *err);
cJSON *rooms_history(struct rooms *rooms, const char *id, struct room_caller caller,
                     uint64_t before_seq, struct error *err);
cJSON *rooms_invite(struct rooms *rooms, const char *id, struct room_caller caller,
                    const cJSON *request, struct error *err);
bool rooms_delete(struct rooms *rooms, const char *id, struct room_caller caller,
                  struct error *err);

// Whether the secret is that of a member who handles files.
bool rooms_permit_files(struct rooms *rooms, const char *secret, struct error *err);

// The same, and whether its room may upload under that name.
bool rooms_permit_upload(struct rooms *rooms, const char *secret, enum asset_kind kind,
                         const char *name, struct error *err);

// The name is then the room's, until someone else replaces that version.
void rooms_note_upload(struct rooms *rooms, const char *secret, enum asset_kind kind,
                       const char *name, struct hash version);
