// Small glTF files, made by changing a plain one. JSON here is written with ' for ".
#pragma once

#include "scene/model.h"
#include "support/scratch.h"

// The plain file: one node that draws a unit square in z = 0, from model/square.bin in the scratch
// folder. Accessor and view 0 are the four corners (48 bytes), and 1 the six indices (12 bytes).
// View 2 is all of `extra`, in model/extra.bin. Texture 0 is model/dot.png, one pixel of
// (10, 20, 30, 255).
//
// `changes` is an object from JSON Pointers to the values that go there; NULL changes nothing.
cJSON *fixture_document(const char *changes, struct bytes extra);

#define BYTES_OF(array) ((struct bytes){(uint8_t *)(array), sizeof(array)})
#define NO_BYTES ((struct bytes){0})

// Saves the document as model/x.gltf, and deletes it.
struct path fixture_save(cJSON *document);

struct model fixture_read(const char *changes, struct bytes extra);

// As model_read, but in this process, which is quicker and shows leaks. What it reads must be
// sound.
bool model_read_here(struct model *model, const char *path, struct error *err);

// These read both here and in the sandbox. The second fails with the file's name and `message`, and
// leaves the model empty.
struct model expect_model(struct path path);
enum error_code expect_broken(struct path path, const char *message);

void expect_printed(const cJSON *value, const char *wanted);
void expect_floats(const void *values, const float *wanted, size_t count);
#define expect_values(values, ...)                                                                 \
    expect_floats(values, (float[]){__VA_ARGS__}, COUNT_OF(((float[]){__VA_ARGS__})))
