// Opens files for a model's parser: the model's own, and regular files in its folder or below.
#pragma once

#include <limits.h>

#include "sandbox/sandbox.h"
#include "store/sources.h"

#define MODEL_FILES_LIMIT_BYTES ((size_t)1 << 32)

// Fill in the first two, and leave the rest zero.
struct model_folder {
    const char *model;       // its path
    struct sources *sources; // borrowed, or NULL: gains every file that is read or sought
    char path[PATH_MAX];     // the folder's, with links resolved
    void *opened;            // a tsearch tree, so that a file that is named often is read once
    uint64_t opened_count;
    size_t total_bytes;
};

// The first question is empty, and asks for the model. Each other is a URI with its NUL. An answer
// has the file's number, counting from 0, and a descriptor unless that file was given before.
struct sandbox_desk model_folder_desk(struct model_folder *folder);

void model_folder_destroy(struct model_folder *folder);
