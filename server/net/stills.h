// /v1/still.* and /v1/pick.
#pragma once

#include "net/call.h"

call_step still_in_jpeg, still_in_png, still_in_webp;
