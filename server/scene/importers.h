// The readers behind model_read, and the limit that they share.
#pragma once

#include "sandbox/sandbox.h"
#include "scene/model.h"
#include "store/sources.h"

// Whether the extension is that of a format that model_read knows.
bool model_is_named(const char *path);
bool model_is_foreign(const char *path); // and not glTF

// As model_read, adding the files that it reads or seeks to `sources`, which may be NULL.
bool model_read_noting(struct model *model, const char *path, struct sources *sources,
                       struct error *err);

// Only a glTF's JSON, for cJSON_Delete, read in the sandbox. NULL on failure.
cJSON *gltf_read_json(const char *path, struct error *err);

// What model_read runs in the sandbox.
extern const struct sandbox_job model_job;

// ---- The parsers themselves. Only the sandbox and tests call them. ----

// The desk is a model_folder's; the path only names the format, and the file in errors.
bool model_parse(struct model *model, const char *path, struct sandbox_desk desk,
                 struct error *err);
bool gltf_parse(struct model *model, const char *path, struct sandbox_desk desk, struct error *err);
cJSON *gltf_parse_json(const char *path, struct sandbox_desk desk, struct error *err);

// OBJ, STL, PLY and FBX.
bool foreign_parse(struct model *model, const char *path, struct sandbox_desk desk,
                   struct error *err);

// Fails if files of that size may not decode to so much.
bool model_check_memory(double decoded_bytes, size_t file_bytes, struct error *err);
