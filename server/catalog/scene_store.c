#include "catalog/scene_store.h"

#include <string.h>

#include "base/cache.h"
#include "base/file.h"
#include "base/log.h"
#include "base/pool.h"
#include "scene/scene_flat.h"

// Scenes that wait to be written cannot be evicted, so a slow disk must not gather many.
enum { PENDING_LIMIT = 8, KEY_BYTES = 2 * PATH_MAX };

struct writing {
    struct pool_task task;
    struct scene_store *store;
    struct disk_entry entry;
    size_t least_bytes;
    char key[KEY_BYTES];
};

bool scene_store_create(struct scene_store *store, const char *data_folder, uint64_t limit_bytes,
                        struct error *err)
{
    *store = (struct scene_store){0};
    return disk_cache_create(&store->cache, data_folder, "scene-cache", limit_bytes, err)
           && (store->writer = pool_create(1, err));
}

void scene_store_destroy(struct scene_store *store)
{
    pool_destroy(store->writer);
    disk_cache_destroy(&store->cache);
    *store = (struct scene_store){0};
}

static void write_scene(void *context)
{
    struct writing *writing = context;
    struct flat measure = {0};
    struct error err;
    scene_flatten(&measure, writing->entry.object);
    if (measure.offset >= writing->least_bytes
        && !disk_cache_write(&writing->store->cache, &writing->entry, &err)
        && measure.offset >= SCENE_STORE_LEAST_BYTES)
        log_warning("cache.not_written", "%s is not cached: %s", basename(writing->key),
                    err.message);
    sources_destroy(&writing->entry.sources);
    cache_release(writing->entry.object);
    writing->store->pending_count--;
    free(writing);
}

// A link to a model is its own entry, as the files that it names are sought beside the link.
static bool find_path_key(char key[KEY_BYTES], const char *path)
{
    char folder[PATH_MAX];
    return file_real_folder(folder, path)
           && snprintf(key, KEY_BYTES, "%s/%s", folder, basename(path)) > 0;
}

static bool find_key(char key[KEY_BYTES], const struct scene_store *store, struct stored_as as)
{
    return store->writer
           && (as.path ? find_path_key(key, as.path) : stpcpy(key, as.contents.text) != key);
}

void scene_store_note(const char *path, struct sources *sources)
{
    char key[KEY_BYTES];
    if (find_path_key(key, path))
        sources_add(sources, key);
    sources_add_place(sources, path);
}

static bool map(struct flat *flat, const struct scene_store *store, struct stored_as as)
{
    char key[KEY_BYTES];
    return find_key(key, store, as)
           && disk_cache_map(flat, &store->cache, key, *as.contents.text ? &as.contents : NULL);
}

bool scene_store_map(struct scene *scene, const struct scene_store *store, struct stored_as as)
{
    struct flat flat;
    struct error err;
    return map(&flat, store, as) && scene_restore(scene, &flat, &err);
}

void scene_store_keep(struct scene_store *store, struct stored_as as, struct scene *scene,
                      const struct sources *sources, size_t least_bytes)
{
    struct writing *writing = store->pending_count < PENDING_LIMIT ? malloc(sizeof *writing) : NULL;
    if (!writing || !find_key(writing->key, store, as)) {
        free(writing);
        return;
    }
    writing->task = (struct pool_task){.run = write_scene, .context = writing};
    writing->store = store;
    writing->entry =
        (struct disk_entry){writing->key, sources_copy(sources), scene_flatten, scene, as.contents};
    writing->least_bytes = least_bytes;
    store->pending_count++;
    cache_retain(scene);
    pool_submit(store->writer, &writing->task);
}

static void walk_file(struct flat *flat, void *object)
{
    struct bytes *file = object;
    flat_value(flat, *file);
    flat_array(flat, file->data, file->size);
}

struct bytes scene_store_map_file(struct bytes *file, const struct scene_store *store,
                                  struct stored_as as)
{
    struct flat flat;
    if (!map(&flat, store, as))
        return (struct bytes){0};
    walk_file(&flat, file);
    return flat.mapping;
}

// The copy is only a fallback, so a failure is passed over.
void scene_store_keep_file(const struct scene_store *store, struct stored_as as, struct bytes file)
{
    char key[KEY_BYTES];
    struct disk_entry entry = {key, .walk = walk_file, .object = &file, .contents = as.contents};
    struct error err;
    if (find_key(key, store, as))
        disk_cache_write(&store->cache, &entry, &err);
}
