// /v1/stream: hands a connection over to the WebSocket thread.
#pragma once

#include "net/call.h"

call_step upgrade_get;
