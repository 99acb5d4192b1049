// What must outlast the process: values by space and key, and files by the hash of their contents.
// Each change is whole or absent, also after a power cut. Any thread, and any number of processes.
// Errors name no folder, so clients may see them.
#pragma once

#include <limits.h>

#include "store/hash.h"

enum { STORE_FORMAT = 1, STORE_SPARED_DAYS = 90 };

// It is `parent`/store, and is not made until something is written. With a NULL parent it stays
// empty. Fails on a store of a later format. NULL on failure.
struct store *store_open(const char *parent, struct error *err);
void store_close(struct store *store); // accepts NULL

struct store_value {
    char *text;       // or NULL
    struct hash blob; // or zero; a file that is kept for as long as some value has it
};

// Replaces any value that the key has. `file` is NULL, or holds the blob's contents and is moved
// away; it must be in a scratch folder.
bool store_put(struct store *store, const char *space, const char *key, struct store_value value,
               const char *file, struct error *err);

// The text goes to free(). Counts as a use. ERROR_NOT_FOUND if there is none.
bool store_get(struct store *store, const char *space, const char *key, struct store_value *value,
               struct error *err);

// Removing what is not there succeeds.
bool store_remove(struct store *store, const char *space, const char *key, struct error *err);

// Removes the values that were used longest ago, until the rest and their blobs fit.
bool store_trim(struct store *store, const char *space, uint64_t limit_bytes, struct error *err);

// For what anyone may add, so that a flood cannot push out what is in use. As store_trim, but it
// spares what was used in the last STORE_SPARED_DAYS, and fails if that alone is over the limit.
bool store_make_room(struct store *store, const char *space, uint64_t limit_bytes,
                     struct error *err);

// Visits in the order of strcmp. `visit` must not call the store; if it fails, so does this.
bool store_list(struct store *store, const char *space,
                bool (*visit)(void *context, const char *key, struct hash blob, struct error *err),
                void *context, struct error *err);

// Changes when another process has written.
uint64_t store_revision(struct store *store);

// Where to read a blob.
void store_blob_path(const struct store *store, struct hash blob, char path[PATH_MAX]);

// For a file of the caller's own in the store's folder; empty if the store has none.
void store_file_path(const struct store *store, const char *name, char path[PATH_MAX]);
bool store_make_folder(const struct store *store, struct error *err);

// A new, empty folder, for folder_remove. Its path has no links in it.
bool store_scratch(struct store *store, char folder[PATH_MAX], struct error *err);
