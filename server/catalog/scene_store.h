// Built scenes, and copies of other assets' files, in the disk cache. Any thread.
#pragma once

#include <stdatomic.h>

#include "scene/scene.h"
#include "store/disk_cache.h"

// A smaller scene is built in a few hundredths of a second, and is not cached for speed.
enum { SCENE_STORE_LEAST_BYTES = 4 << 20 };

// Zero caches nothing.
struct scene_store {
    struct disk_cache cache;
    struct pool *writer;
    atomic_uint pending_count;
};

// Where an asset is kept: under its file's path, or if that is NULL, under its contents alone.
struct stored_as {
    const char *path;
    struct hash contents; // for finding one, zero means whatever the files hold now
};

bool scene_store_create(struct scene_store *store, const char *data_folder, uint64_t limit_bytes,
                        struct error *err);

// Waits for what is being written.
void scene_store_destroy(struct scene_store *store);

// Lists the file by the path that its entry has, and its place, as a scene's first sources.
void scene_store_note(const char *path, struct sources *sources);

// False if it is not cached. The scene's `mapping` is that of a disk cache's entry.
bool scene_store_map(struct scene *scene, const struct scene_store *store, struct stored_as as);

// The scene is an object of a cache, and is retained until it has been written in the background.
void scene_store_keep(struct scene_store *store, struct stored_as as, struct scene *scene,
                      const struct sources *sources, size_t least_bytes);

// The file borrows the mapping that is returned, which goes to disk_cache_unmap. Zero for none.
struct bytes scene_store_map_file(struct bytes *file, const struct scene_store *store,
                                  struct stored_as as);
void scene_store_keep_file(const struct scene_store *store, struct stored_as as, struct bytes file);
