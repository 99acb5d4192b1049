// Small assets, and checks of what a catalog makes of them.
#pragma once

#include "base/sandbox.h"
#include "catalog/upload.h"

const void *released(const void *loaded);

// Under the default budget, what these tests load stays until the catalog goes.
#define PEEK(kind, catalog, name, err)                                                             \
    released(catalog_##kind(catalog, name, (struct stage_listener){0}, err))

// Each name is followed by a semicolon.
void expect_names(struct catalog *catalog, enum asset_kind kind, const char *wanted);
