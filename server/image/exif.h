#pragma once

#include "base/memory.h"

// From 1, which is upright, to 8. Data that is absent or damaged gives 1.
unsigned exif_orientation(struct bytes exif);
