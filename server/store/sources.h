// The files that a result came from, as they were just before they were read. Zero is empty.
#pragma once

#include "store/hash.h"

struct sources {
    struct bytes list; // for each, a stamp and then an absolute path with its NUL
    size_t capacity_bytes;
    bool incomplete; // as when memory ran out; they can never be called unchanged
};

// A hash of the inode, the size and the times of change, through links. 0 for no file.
uint64_t source_stamp(const char *path);

// Call before reading the file, or on finding that it is missing. Accepts NULL.
void sources_add(struct sources *sources, const char *path);

// Which folder the path leads into, whatever comes and goes in it. A link on the way may be turned
// to another folder that has the very same file, but other neighbours.
void sources_add_place(struct sources *sources, const char *path);

bool sources_unchanged(const struct sources *sources);

// A hash of the stamps that the files have now.
uint64_t sources_stamp(const struct sources *sources);

// Of the files' contents alone, so it is the same on any machine. For one file it is that file's.
// Reads them all, and is random if they are no longer as they were listed.
struct hash sources_hash(const struct sources *sources);

// Begin with NULL. The next path, or NULL after the last.
const char *sources_next(const struct sources *sources, const char *path);

struct sources sources_copy(const struct sources *sources);

// The same files, as they are now. Incomplete if a place has changed.
struct sources sources_renew(const struct sources *sources);

void sources_destroy(struct sources *sources);
