#include "net/album.h"

enum { NOTE_COUNT = 1 << 16, ENTRY_OVERHEAD_BYTES = 256 };

struct album {
    struct cache files;
    struct cache_budget *budget;
    struct album_note notes[NOTE_COUNT];
};

// The recipe points to the bytes to take, or is NULL for one who only looks.
static bool take_file(void *object, const void *recipe, struct error *err)
{
    if (!recipe)
        return fail_as(err, ERROR_NOT_FOUND, "not in the album");
    struct bytes *file = *(struct bytes *const *)recipe;
    *(struct bytes *)object = *file;
    *file = (struct bytes){0};
    return true;
}

static void destroy_file(void *object)
{
    free(((struct bytes *)object)->data);
}

static size_t measure_file(const void *object)
{
    return ((const struct bytes *)object)->size + ENTRY_OVERHEAD_BYTES;
}

struct album *album_create(uint64_t limit_bytes, struct error *err)
{
    struct album *album;
    if (!allocate(album, 1, err) || !(album->budget = cache_budget_create(limit_bytes, err))) {
        free(album);
        return NULL;
    }
    album->files = (struct cache){sizeof(struct bytes), take_file, destroy_file,
                                  .keep_unused = true, .measure = measure_file};
    cache_budget_join(album->budget, &album->files, album);
    return album;
}

void album_destroy(struct album *album)
{
    if (!album)
        return;
    cache_clear(&album->files);
    cache_budget_destroy(album->budget);
    free(album);
}

const struct bytes *album_find(struct album *album, uint64_t key)
{
    return cache_acquire(&album->files, key, NULL, &(struct error){0});
}

const struct bytes *album_add(struct album *album, uint64_t key, struct bytes file,
                              struct error *err)
{
    const struct bytes *added = cache_acquire(&album->files, key, &(struct bytes *){&file}, err);
    free(file.data);
    return added;
}

struct cache_usage album_usage(struct album *album)
{
    return cache_budget_usage(album->budget);
}

void album_note(struct album *album, struct album_note note)
{
    album->notes[note.request % NOTE_COUNT] = note;
}

const struct album_note *album_recall(const struct album *album, uint64_t request)
{
    const struct album_note *note = &album->notes[request % NOTE_COUNT];
    return note->key && note->request == request ? note : NULL;
}
