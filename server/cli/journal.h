// The list of the pictures that a series has written, kept beside them as JSON Lines. It lets a
// later run pass over those that are still right. Main thread only.
#pragma once

#include <cjson/cJSON.h>
#include <stdio.h>

#include "base/file.h"

#define JOURNAL_NAME "pathcast-index.jsonl"

struct journal {
    char path[PATH_MAX];
    size_t folder_length; // of the start of `path`, which every picture's path shares
    FILE *file;
    size_t stamp_count;
    uint64_t *stamps; // sorted, with the hash of each file's name
};

// In the deepest folder of the pattern that has no {place}, which must exist.
bool journal_open(struct journal *journal, const char *pattern, struct error *err);
void journal_close(struct journal *journal);

// Whether a picture was ever written there.
bool journal_names(const struct journal *journal, const char *path);

// Whether the file is, byte for byte, what was once written for this key.
bool journal_has(const struct journal *journal, const char *path, uint64_t key);

// Records the file as it now is, and takes over `entry`, an object that describes it.
bool journal_add(struct journal *journal, const char *path, uint64_t key, cJSON *entry,
                 struct error *err);
