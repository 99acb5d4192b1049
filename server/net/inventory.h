// The operator's routes: what the server holds, and removing it. On workers.
#pragma once

#include "net/call.h"

call_step sessions_get, session_delete;
call_step uploads_get, picture_delete, sweep_post;
call_step links_get, link_delete;
