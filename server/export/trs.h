// From a matrix to what a glTF node may hold, which is no shear.
#pragma once

#include "scene/scene_transform.h"

// The map is `outer` after `inner`, a rotation that is the identity unless the map shears.
struct trs_pair {
    struct model_trs outer, inner;
    bool shears;
};

struct trs_pair trs_decompose(struct affine affine);

// A quaternion of no length becomes the identity.
void trs_normalize(double rotation[4]);
