// What can be asked of rooms without a seat in one. Any thread; each call waits. JSON results are
// as protocol/rooms.md has them, go to cJSON_Delete, and are NULL on failure.
#pragma once

#include "room/room.h"

enum {
    VISITOR_ROOM_LIMIT = 1024, // made with tokens
    MAKER_ROOM_LIMIT = 64,     // of those, by one holder
    STRANGER_ROOM_LIMIT = 256, // made without
};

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

// Replaces the caller's own grant with what the room gives the member who has that secret.
bool rooms_admit_member(struct rooms *rooms, const char *secret, struct access_grant *grant,
                        struct error *err);

// Visits the JSON of each record, of any room, that contains the word. History does not count.
bool rooms_find_mentions(struct rooms *rooms, const char *word,
                         void (*visit)(void *context, const char *text), void *context,
                         struct error *err);

// Whether the secret is that of a member who handles files.
bool rooms_permit_files(struct rooms *rooms, const char *secret, struct error *err);

// The same, and whether its room may upload under that name.
bool rooms_permit_upload(struct rooms *rooms, const char *secret, enum asset_kind kind,
                         const char *name, struct error *err);

// The name is then the room's, until someone else replaces that version.
void rooms_note_upload(struct rooms *rooms, const char *secret, enum asset_kind kind,
                       const char *name, struct hash version);
