// The readers behind model_read, and the limit that they share.
#pragma once

#include "scene/model.h"
#include "store/sources.h"

// Whether the extension is that of a format that model_read knows.
bool model_is_named(const char *path);
bool model_is_foreign(const char *path); // and not glTF

// As model_read, adding the files that it reads or seeks to `sources`, which may be NULL.
bool model_read_noting(struct model *model, const char *path, struct sources *sources,
                       struct error *err);

bool gltf_read(struct model *model, const char *path, struct sources *sources, struct error *err);

// Only its JSON, for cJSON_Delete. NULL on failure.
cJSON *gltf_read_json(const char *path, struct error *err);

// OBJ, STL, PLY and FBX.
bool foreign_read(struct model *model, const char *path, struct sources *sources,
                  struct error *err);

// Fails if files of that size may not decode to so much.
bool model_check_memory(double decoded_bytes, size_t file_bytes, struct error *err);
