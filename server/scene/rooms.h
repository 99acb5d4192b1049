// Tells an interior from a product, by a few rays.
#pragma once

#include "scene/ray.h"

// Whether a camera at this point of scene space would see the model in most directions.
bool point_is_indoors(const struct surfaces *surfaces, struct direction point);

// Whether some point of a coarse grid is mostly surrounded by the fronts of the model's faces. The
// inside of a solid is not, since it sees their backs.
bool scene_has_room(bool *has_room, const struct scene *scene, struct error *err);
