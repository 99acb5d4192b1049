// /v1/still.* and /v1/pick.
#pragma once

#include "net/call.h"

call_step picture_get, description_get, pick_get;
