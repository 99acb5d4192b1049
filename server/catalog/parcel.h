// An uploaded model: one file of any format, or a ZIP of a model and the files that it names.
#pragma once

#include "scene/model.h"
#include "store/sources.h"
#include "store/store.h"

enum { PARCEL_FILE_LIMIT = 10000 };

// The format is told from the contents. Errors begin with `name`, and name no folder.
bool parcel_read(struct model *model, const char *path, const char *name, struct store *store,
                 struct error *err);

// Makes a ZIP of a model, and of those of its sources that are in its folder or below.
bool parcel_write(const char *path, const char *model, const struct sources *sources,
                  struct error *err);
