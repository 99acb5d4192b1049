// /v1/scenes and /v1/scenes/NAME.
#pragma once

#include "net/call.h"

call_step scenes_get, scene_get;
bool schema_get(struct call *call);
