// How finely a picture is encoded.
#pragma once

#include <stdbool.h>

// The pacer chooses among a few, so that viewers of one picture share its packets.
struct encoding {
    int quality;      // JPEG's, 1 to 100
    bool full_chroma; // the picture is to be developed as 4:4:4, and otherwise as 4:2:0
    bool lossless;    // it is to be developed as RGB instead, and becomes a PNG
};
