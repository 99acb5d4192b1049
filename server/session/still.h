// Finished pictures of views, rendered in the time that live sessions leave. On one kind of device,
// a key always gives the same pixels. For each still, one thread at a time calls these.
#pragma once

#include "session/session.h"

// Resolves the view, which may be NULL for {}, and renders nothing. It waits while assets load.
// NULL on failure.
struct still *still_create(struct hub *hub, struct access_grant grant, const cJSON *view,
                           uvec2 size, struct error *err);
// Also cancels it: `done` is not called afterwards. Accepts NULL. The hub must outlive its stills.
void still_destroy(struct still *still);

// A hash of all that decides its pixels, the renderer's version included.
uint64_t still_key(const struct still *still);

// Whether no asset that it uses can change, so that its key never will.
bool still_is_pinned(const struct still *still);

// Makes its picture IMAGE_LAYERS; its key stays. It may wait for a compiler. Fails if the still is
// too large for that, or if its caller may not see depths.
bool still_add_layers(struct still *still, struct error *err);

// What a session would be told of its view, and what lies at a point of its picture, as
// protocol/http.md has them. For cJSON_Delete; NULL on failure.
cJSON *still_describe(struct still *still, struct error *err);
cJSON *still_pick(struct still *still, vec2 at, struct error *err);

// Queues it, once. Fails with ERROR_BUSY if too many are waiting. `done` is called on another
// thread and under the hub's lock, so it must not block, or take a lock under which these functions
// are called. Without alpha, a transparent background shows as white.
bool still_render(struct still *still, bool with_alpha, void (*done)(void *context), void *context,
                  struct error *err);

// After `done`: the picture, as IMAGE_RGBA8 unless it has layers, or NULL with the cause.
const struct image *still_image(const struct still *still, struct error *err);
