// Flat objects kept on disk, one file a key, for as long as their sources and this program stay
// the same. Any thread, and any number of processes.
#pragma once

#include "store/flat.h"
#include "store/sources.h"

struct disk_cache {
    char *folder; // made when first written to, and private to the user
    uint64_t limit_bytes;
    uint64_t program; // a hash of this executable's and its libraries' stamps
};

// Touches no file. The folder is `parent`/`name`.
bool disk_cache_create(struct disk_cache *cache, const char *parent, const char *name,
                       uint64_t limit_bytes, struct error *err);
void disk_cache_destroy(struct disk_cache *cache);

// False if the entry is absent, stale, damaged or another user's. Otherwise *flat is ready for the
// object's walk, and its mapping goes to disk_cache_unmap. With `contents`, an entry is stale if it
// was made from others; with NULL, if its sources have changed.
bool disk_cache_map(struct flat *flat, const struct disk_cache *cache, const char *key,
                    const struct hash *contents);
void disk_cache_unmap(struct bytes mapping);

// What a mapped entry was made from. It borrows the mapping.
struct sources disk_cache_sources(struct bytes mapping);
struct hash disk_cache_contents(struct bytes mapping);

struct disk_entry {
    const char *key;
    struct sources sources; // empty for an entry that is only found by its contents
    void (*walk)(struct flat *flat, void *object);
    void *object;
    struct hash contents; // of the sources
};

// Replaces the entry whole or not at all, after evicting the least recently used to make room.
bool disk_cache_write(const struct disk_cache *cache, const struct disk_entry *entry,
                      struct error *err);
