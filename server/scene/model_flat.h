// A model on its way to the disk cache or from a parser, and back.
#pragma once

#include "scene/model.h"
#include "store/flat.h"

// A model that is restored from a mapping owns its `ignored`, and nothing else.
void model_walk(struct flat *flat, struct model *model);

// Whether one that was received keeps the promises of model.h. It takes nothing on trust but the
// lengths of the arrays that are not NULL, and its time is linear in their sizes.
bool model_check(const struct model *model, struct error *err);
