// How large a part's texture coordinates are on its surface.
#pragma once

#include "scene/pose.h"

// The lengths in the world of one unit of u and one of v: their medians by area, over at most
// `sample_limit` triangles. Both are 1 where the coordinates span no area. A mesh counts as it is
// at rest, so that a texture does not slide over one that deforms.
void uv_lengths_measure(vec2 lengths, const struct pose *pose, uint32_t part, int set,
                        uint32_t sample_limit);
