// Assets that the operator puts and removes, and visitors' pictures.
#pragma once

#include "net/call.h"

call_step upload_receive; // a piece of the body, for either answer
call_step asset_put, asset_delete, upload_post;

// Whether the caller's room lets it put that asset. On a worker.
call_step upload_permit;
