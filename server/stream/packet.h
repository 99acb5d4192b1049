// A frame's payload: one or more JPEGs and where they go, or a PNG. Immutable, so that viewers and
// caches share it. Any thread.
#pragma once

#include <cjson/cJSON.h>

#include "base/memory.h"
#include "base/pool.h"
#include "stream/encoding.h"
#include "stream/screen.h"

// Encodes a YUV picture, whose format decides the chroma: its changed regions, or with `changes`
// NULL all of it. If the picture has an alpha plane, each colour part is followed by an alpha part
// for the same region. A lossless encoding takes a whole RGB8 or RGBA8 picture. Returns one
// reference, or NULL with the cause.
struct packet *packet_encode(const struct picture *picture, struct encoding encoding,
                             const struct screen_changes *changes, struct pool *pool,
                             struct error *err);
struct packet *packet_retain(struct packet *packet);
void packet_release(struct packet *packet); // accepts NULL

// Borrowed, and empty if nothing changed.
struct bytes packet_payload(const struct packet *packet);

// Adds `parts`, unless the payload is one whole colour JPEG. False when out of memory.
bool packet_describe(const struct packet *packet, cJSON *header);
