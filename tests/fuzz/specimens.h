// Small models that between them use all that the glTF reader reads, and a use of all that one
// holds.
#pragma once

#include "scene/gltf_fixture.h"

enum { SPECIMEN_COUNT = 6 };

// As fixture_document. *extra receives what model/extra.bin holds, which lasts until the next call.
cJSON *specimen_document(size_t index, struct bytes *extra);

// Describes, builds and poses the model, which may fail, but must not break. Destroys it.
void exercise_model(struct model *model);
