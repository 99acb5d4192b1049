// Reads a ZIP in the sandbox.
#pragma once

#include "base/memory.h"

// Hears each file's name and then, if it wants the file, its pieces. None of this can be trusted,
// not even the order.
struct unzip_listener {
    bool (*begin_file)(void *context, const char *name, bool *is_wanted, struct error *err);
    bool (*add_piece)(void *context, struct bytes piece, struct error *err);
    void *context;
};

bool unzip(const char *path, struct unzip_listener listener, struct error *err);
