// The assets of one kind, by name and in the order they were added. Zero is empty.
#pragma once

#include <sys/stat.h>

#include "base/memory.h"

struct asset {
    char *stem;
    char *path; // NULL for one that is built in
    dev_t device;
    ino_t inode;
    struct asset *next; // another with this stem
    const char *name;   // as listed: the stem or an end of the path. NULL if it is not listed
    struct record *_Atomic record; // NULL until it is first asked for; not the shelf's to free
};

struct shelf {
    size_t stem_count, capacity, asset_count;
    struct asset **firsts;   // of each stem
    void *by_stem, *by_name; // for tsearch
    struct asset **listed;   // ended by NULL; from shelf_name
    bool answers_to_paths;   // even a file that is alone with its stem
};

// Meeting one file twice is harmless.
bool shelf_add_file(struct shelf *shelf, const char *stem, const char *path,
                    const struct stat *status, struct error *err);

// Does nothing if a file has that stem.
bool shelf_add_built_in(struct shelf *shelf, const char *name, struct error *err);

// Lists the assets, once all are added. Each goes by its stem, or where files share one, by as much
// of its path as tells it apart. But of a model in several formats, the glTF, or else the first,
// keeps the stem.
bool shelf_name(struct shelf *shelf, struct error *err);

// The asset listed by that name, or else the one file whose path ends in it, with or without its
// extension. NULL on failure; of ERROR_NOT_FOUND, it sets only the code.
struct asset *shelf_find(const struct shelf *shelf, const char *kind, const char *name,
                         struct error *err);

// NULL if none is listed by just that name.
struct asset *shelf_listed(const struct shelf *shelf, const char *name);

// The listed asset that has the other's stem and path, or NULL.
struct asset *shelf_twin(const struct shelf *shelf, const struct asset *other);

void shelf_destroy(struct shelf *shelf);
