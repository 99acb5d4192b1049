// Finds the assets among the files and folders that a user gives.
#pragma once

#include "catalog/catalog.h"
#include "catalog/shelf.h"

// For each folder given. Links are followed, so these are what bound a search.
enum { SEARCH_DEPTH_LIMIT = 32, SEARCH_ENTRY_LIMIT = 1000000 };

struct shelves {
    struct shelf of[ASSET_KIND_COUNT];
    uint64_t digest; // of the paths
};

// Lists and names the files, those under a folder in the order of their paths, and what is built
// in. In a folder it passes over hidden names, other kinds of file, and links that lead back up.
// Only the first search warns, and fails on a path that is not there. `paths` ends with NULL. The
// shelves must be destroyed also after a failure.
bool search_paths(struct shelves *shelves, char *const *paths, bool is_first, struct error *err);

const char *shelves_first_scene(const struct shelves *shelves);
