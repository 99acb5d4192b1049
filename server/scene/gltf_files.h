// The bytes behind a model, as its parser sees them: its own file, the files beside it, and data
// URIs.
#pragma once

#include "sandbox/sandbox.h"

// Owns all that it hands out.
struct gltf_files {
    struct sandbox_desk desk; // a model_folder's
    void *loaded;             // a tsearch tree
    size_t total_bytes;       // read from disk
};

bool gltf_files_open(struct gltf_files *files, struct sandbox_desk desk, struct bytes *contents,
                     struct error *err);

// Refuses whatever lies outside the model's folder, and never uses the network.
bool gltf_files_resolve(struct gltf_files *files, const char *uri, struct bytes *contents,
                        struct error *err);

void gltf_files_destroy(struct gltf_files *files);
