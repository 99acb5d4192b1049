#include "store/sources.h"

#include <limits.h>
#include <search.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

static bool is_place(const char *path)
{
    return strcmp(basename(path), ".") == 0;
}

// No program can set st_ctim, so it shows even an edit that keeps the size and st_mtim.
static uint64_t stamp_of(const char *path, const struct stat *status)
{
    if (is_place(path))
        return status->st_ino;
    const int64_t facts[] = {(int64_t)status->st_ino, status->st_size,
                             status->st_mtim.tv_sec,  status->st_mtim.tv_nsec,
                             status->st_ctim.tv_sec,  status->st_ctim.tv_nsec};
    return XXH3_64bits(facts, sizeof facts);
}

uint64_t source_stamp(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? stamp_of(path, &status) : 0;
}

// Two changes in one tick of the file system's clock leave the same times, so a file is not read
// until its tick is over. Linux's takes up to 10 ms; where times are in whole seconds, up to 2 s.
static uint64_t settled_stamp(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return 0;
    struct timespec now, changed = status.st_ctim;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    if (is_place(path))
        return stamp_of(path, &status);
    if (changed.tv_nsec == 0 && now.tv_sec >= changed.tv_sec && now.tv_sec < changed.tv_sec + 2)
        sleep(2);
    else if (now.tv_sec == changed.tv_sec && now.tv_nsec <= changed.tv_nsec)
        usleep(10000);
    return stamp_of(path, &status);
}

static void append(struct sources *sources, const void *data, size_t size)
{
    struct bytes *list = &sources->list;
    if (!list->data || list->size + size > sources->capacity_bytes) {
        size_t capacity_bytes = 2 * (list->size + size);
        uint8_t *grown = realloc(list->data, capacity_bytes);
        if (!grown) {
            sources->incomplete = true;
            return;
        }
        list->data = grown;
        sources->capacity_bytes = capacity_bytes;
    }
    memcpy(list->data + list->size, data, size);
    list->size += size;
}

void sources_add(struct sources *sources, const char *path)
{
    if (!sources)
        return;
    uint64_t stamp = settled_stamp(path);
    append(sources, &stamp, sizeof stamp);
    char folder[PATH_MAX];
    if (path[0] != '/' && getcwd(folder, sizeof folder)) {
        append(sources, folder, strlen(folder));
        append(sources, "/", 1);
    }
    append(sources, path, strlen(path) + 1);
}

void sources_add_place(struct sources *sources, const char *path)
{
    char place[PATH_MAX + 2];
    snprintf(place, sizeof place, "%.*s.", (int)(basename(path) - path), path);
    sources_add(sources, place);
}

struct source {
    const uint8_t *stamp; // unaligned
    const char *path;
};

// Begin with zero. A list that came from a file may be cut anywhere.
static bool next_source(const struct sources *sources, struct source *source)
{
    struct bytes list = sources->list;
    size_t at = source->path ? (size_t)((uint8_t *)strchr(source->path, 0) - list.data) + 1 : 0;
    if (list.size - at <= sizeof(uint64_t) || list.data[list.size - 1] != 0)
        return false;
    *source = (struct source){list.data + at, (const char *)list.data + at + sizeof(uint64_t)};
    return true;
}

const char *sources_next(const struct sources *sources, const char *path)
{
    struct source source = {.path = path};
    return next_source(sources, &source) ? source.path : NULL;
}

static bool has_changed(struct source source)
{
    return memcmp(&(uint64_t){source_stamp(source.path)}, source.stamp, sizeof(uint64_t)) != 0;
}

bool sources_unchanged(const struct sources *sources)
{
    struct source source = {0};
    while (next_source(sources, &source))
        if (has_changed(source))
            return false;
    return source.path && !sources->incomplete;
}

uint64_t sources_stamp(const struct sources *sources)
{
    uint64_t all = 0;
    for (struct source source = {0}; next_source(sources, &source);)
        all = XXH3_64bits_withSeed(&(uint64_t){source_stamp(source.path)}, sizeof(uint64_t), all);
    return all;
}

static int compare_stamps(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(uint64_t));
}

struct hashed {
    uint8_t stamp[sizeof(uint64_t)]; // first, so that a stamp can stand for it in a search
    struct hash hash;
};

// Reads each file once, however often it is listed. NULL on failure.
static const struct hashed *hash_once(void **seen, struct source source)
{
    struct hashed **found = tfind(source.stamp, seen, compare_stamps), *hashed;
    if (found || !(hashed = malloc(sizeof *hashed)))
        return found ? *found : NULL;
    memcpy(hashed->stamp, source.stamp, sizeof hashed->stamp);
    if (hash_file(&hashed->hash, source.path) && tsearch(hashed, seen, compare_stamps))
        return hashed;
    free(hashed);
    return NULL;
}

// A link and its file are listed in a row, and count as one.
struct hash sources_hash(const struct sources *sources)
{
    struct hash all = {0};
    void *seen = NULL;
    const struct hashed *last = NULL;
    for (struct source source = {0}; next_source(sources, &source);) {
        struct stat status;
        if (stat(source.path, &status) != 0 || !S_ISREG(status.st_mode)
            || (last && compare_stamps(last, source.stamp) == 0))
            continue;
        if (!(last = hash_once(&seen, source)))
            break;
        all = *all.text ? hash_pair(all, last->hash) : last->hash;
    }
    bool ok = last && sources_unchanged(sources);
    tdestroy(seen, free);
    return ok ? all : hash_random();
}

struct sources sources_copy(const struct sources *sources)
{
    struct sources copy = {.incomplete = sources->incomplete};
    if (sources->list.size)
        append(&copy, sources->list.data, sources->list.size);
    return copy;
}

struct sources sources_renew(const struct sources *sources)
{
    struct sources renewed = {.incomplete = sources->incomplete};
    for (struct source source = {0}; next_source(sources, &source);) {
        renewed.incomplete |= is_place(source.path) && has_changed(source);
        sources_add(&renewed, source.path);
    }
    return renewed;
}

void sources_destroy(struct sources *sources)
{
    free(sources->list.data);
    *sources = (struct sources){0};
}
