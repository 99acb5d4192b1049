// Refuses a scene that rays cannot get through.
#pragma once

#include "scene/scene.h"

// A ray may have to try each of them.
enum { SCENE_LAMP_LIMIT = 1 << 14 };

// The mean steps of a ray that crosses a node's box and stops at nothing, for the worst node.
bool scene_worst_steps(double *steps, const struct scene *scene, struct error *err);

// Fails if that is past TRAVERSAL_STEP_LIMIT, or the model has too many lamps.
bool scene_check_tangle(const struct scene *scene, struct error *err);
