// Why an asset last failed to load. Zero is no failure.
#pragma once

#include "store/sources.h"

struct fault {
    struct error error;
    struct sources sources;
};

// Whether loading would fail in the same way again.
bool fault_stands(const struct fault *fault);

// Takes the sources over. False if the failure is the one already held, from the same files.
bool fault_replace(struct fault *fault, const struct error *error, struct sources *sources);

// Leaves the error as a client may see it: with no folder of the file at `path` that it is about.
void fault_hide_folders(struct error *err, const char *path);

void fault_destroy(struct fault *fault);
