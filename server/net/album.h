// Encoded stills by key, within a bound on their bytes, and the keys that recent requests came to.
#pragma once

#include "base/cache.h"
#include "base/memory.h"

// NULL on failure. No reference may remain when it is destroyed, which accepts NULL.
struct album *album_create(uint64_t limit_bytes, struct error *err);
void album_destroy(struct album *album);

// Each gives a reference for cache_release, or NULL. Adding takes over the bytes, also on failure.
// Any thread.
const struct bytes *album_find(struct album *album, uint64_t key);
const struct bytes *album_add(struct album *album, uint64_t key, struct bytes file,
                              struct error *err);

// What is referenced stays, even past the limit. Any thread.
struct cache_usage album_usage(struct album *album);

struct album_note {
    uint64_t request; // a hash of all that decides the rest
    uint64_t key;
    bool is_pinned;
};

// A note may displace any other. NULL if there is none. One thread.
void album_note(struct album *album, struct album_note note);
const struct album_note *album_recall(const struct album *album, uint64_t request);
