// The one picture that serves several screens. These are rules alone.
#pragma once

#include "stream/fit.h"

// Zero serves nobody.
struct format {
    uvec2 size;              // the greatest height, at the widest aspect
    uvec2 narrowest, widest; // screens; an automatic camera frames the first
};

struct format format_with(struct format format, uvec2 screen);

// Whether its screens are alike enough that little of the picture is wasted on any, and the picture
// is within a session's limits.
bool format_is_sound(struct format format);

// Whether it can stay in place of one that is wanted, so that no film starts again.
bool format_serves(struct format format, struct format wanted);
