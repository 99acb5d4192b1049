// A model with a view's edits applied, as a binary glTF file. It needs no device. Any thread.
#pragma once

#include "catalog/catalog.h"
#include "view/view.h"

// `view` is an offer's `shown`, and `size` that of the picture that the camera frames. The bytes
// are owned, and depend on nothing else but the assets. It waits while those load.
bool export_glb(struct bytes *file, struct catalog *catalog, const struct view *view, uvec2 size,
                struct error *err);

// What glTF could not hold of that view, from the file's `extras`: for cJSON_Delete, or NULL.
cJSON *export_read_view(const char *path, struct error *err);
