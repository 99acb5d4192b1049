// Files that arrive in pieces and become assets. One thread at a time for each upload.
#pragma once

#include "catalog/catalog.h"

// What to accept as a body.
enum { UPLOAD_PICTURE_BYTES = 32 << 20, UPLOAD_ASSET_BYTES = 1 << 30 };

enum { UPLOAD_NAME_LIMIT_BYTES = 200 };

// NULL on failure.
struct upload *upload_begin(struct catalog *catalog, uint64_t limit_bytes, struct error *err);

// To disk. After a failure the upload can only be aborted.
bool upload_write(struct upload *upload, struct bytes piece, struct error *err);

void upload_abort(struct upload *upload); // accepts NULL

struct uploaded {
    char name[ASSET_NAME_BYTES];
    struct hash hash;
    uint32_t width, height; // of a visitor's picture
};

// Both free the upload whatever happens, and block while they load it.

// Replaces the name's version in service, unless this one is broken. It hides a given file of that
// name. A model with side files comes as a ZIP.
bool upload_commit(struct upload *upload, enum asset_kind kind, const char *name,
                   struct uploaded *uploaded, struct error *err);

// A visitor's picture, as an image with a name that cannot be guessed and is listed only
// to the operator. `owner` is for store_make_room.
bool upload_commit_picture(struct upload *upload, uint16_t owner, struct uploaded *uploaded,
                           struct error *err);

// The store's spaces that hold uploads, in turn, and then NULL.
const char *upload_space(unsigned index);

// An upload, with its earlier versions; or a visitor's picture. ERROR_FORBIDDEN for anything else.
bool catalog_remove(struct catalog *catalog, enum asset_kind kind, const char *name,
                    struct error *err);
