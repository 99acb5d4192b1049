// A room's notes with their pictures.
#pragma once

#include "net/call.h"

call_step notes_get; // on the HTTP thread
