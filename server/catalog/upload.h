// Files that arrive in pieces and become assets. One thread at a time for each upload.
#pragma once

#include "catalog/catalog.h"

// What to accept as a body.
enum { UPLOAD_PICTURE_BYTES = 32 << 20, UPLOAD_ASSET_BYTES = 1 << 30 };

// The disk that visitors' pictures may take, and so may replaced versions.
enum { UPLOAD_PICTURES_MIB = 4096, UPLOAD_VERSIONS_MIB = 4096 };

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

// A visitor's picture, as an image with a name that cannot be guessed and is never listed.
bool upload_commit_picture(struct upload *upload, struct uploaded *uploaded, struct error *err);

// An upload, with its earlier versions; or a visitor's picture. ERROR_FORBIDDEN for anything else.
bool catalog_remove(struct catalog *catalog, enum asset_kind kind, const char *name,
                    struct error *err);
