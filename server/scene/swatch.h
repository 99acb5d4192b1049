// The built-in model that a material is shown on: a folded sheet, 0.2 m square, that faces +Z.
#pragma once

#include "scene/model.h"

#define SWATCH_SCENE "_swatch"
#define SWATCH_MATERIAL "sample"

bool model_swatch(struct model *model, struct error *err);
