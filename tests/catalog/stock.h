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

// Of the folder "shop", which it makes, with ".data" for its data.
struct catalog *stock_open(struct catalog_options options);

struct text {
    char text[1024];
};

// A glTF of one triangle, `width` wide; its corners are in "corners.bin" if it `has_side_file`.
struct text stock_model(int width, bool has_side_file);

// What that file holds, for a triangle that is so many times as wide.
void stock_write_corners(const char *path, float scale);

// A PNG of one row.
void stock_write_image(const char *path, uint32_t width);

// Of the scene's triangle; it must load.
int stock_width(struct catalog *catalog, const char *name);

struct hash stock_hash(struct catalog *catalog, enum asset_kind kind, const char *name);
struct text stock_pin(const char *name, struct hash hash);

// Waits for whatever is being written to the disk cache.
void stock_evict_all(struct catalog *catalog);

// What a listener has heard, as "KIND NAME;" for each change.
void stock_hear(void *text, enum asset_kind kind, const char *name);

struct bytes stock_bytes(const char *text);

// In pieces, and not committed.
struct upload *stock_send(struct catalog *catalog, struct bytes file);

struct hash stock_put_model(struct catalog *catalog, const char *name, int width);
