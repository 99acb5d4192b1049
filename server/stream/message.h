// What the server sends on the wire, as protocol/stream.md specifies it. Any thread.
#pragma once

#include "base/memory.h"
#include "stream/packet.h"
#include "view/view.h"

enum {
    PROTOCOL_VERSION = 1,
    MESSAGE_HEADROOM_BYTES = 32, // writable before `data`, for the transport's own header
    MESSAGE_ID_LIMIT_BYTES = 64,
};

struct message {
    struct message *next;
    bool is_frame; // binary; all others are text
    uint8_t *data; // in the same allocation
    size_t size;
};

// A request's `id`, as JSON text; empty for null.
struct message_id {
    char json[6 * MESSAGE_ID_LIMIT_BYTES + 8]; // every byte may need a \u escape
};

// One state of a session's view.
struct revision {
    uint64_t number;
    struct message_id id; // the last that it shows
    struct view_camera camera;
    uvec2 size;
    bool is_in_room;
    uint64_t room_seq; // the last edit there that it shows
};

// What `opened`, `applied` and `changed` say.
struct answer {
    struct message_id id;
    const struct revision *revision;
    const char *scene;
    const cJSON *options, *view;
    const char *const *clamped;
    // Only in `applied`.
    bool restarted, shown;
    uint64_t room_seq;
    // Only in `opened`.
    uvec2 size;
    uint32_t final_samples;
    const char *device_name;
    bool on_cpu;
    uint32_t requests_per_s;
    const cJSON *access;
};

// Which picture a probe has read.
struct probed {
    const struct message_id *id;
    uint64_t revision;
    uint32_t samples;
    bool final;
};

struct frame_header {
    uint64_t frame;
    struct revision revision;
    uint32_t samples;
    uvec2 size;
    double progress;
    bool final;
    char *hotspots; // as JSON, or NULL
};

// The answer's `scene`, `camera`, `options` and `clamped`, for cJSON_Delete. NULL when out of
// memory.
cJSON *answer_describe(const struct answer *answer);

// Each is NULL when out of memory.
struct message *message_opened(const struct answer *answer);
struct message *message_applied(const struct answer *answer);
struct message *message_changed(const struct answer *answer);
struct message *message_picked(const struct message_id *id, cJSON *hit);             // deletes it
struct message *message_probed(const struct probed *probed, cJSON *probe);           // deletes it
struct message *message_error(const struct message_id *id, const struct error *err); // id or NULL
struct message *message_refusal(const struct message_id *id, const struct error *err,
                                uint32_t retry_after_ms);                    // or 0
struct message *message_renewed(const struct message_id *id, cJSON *access); // deletes it
struct message *message_progress(const struct message_id *id, const char *stage);
struct message *message_text(const char *text, size_t size);
struct message *message_frame(const struct frame_header *header, const struct packet *packet);

void message_destroy(struct message *message); // accepts NULL
