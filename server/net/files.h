// The web files that the build embeds.
#pragma once

#include "net/call.h"

bool files_have(const char *name);

call_step page_get, studio_get, element_get, file_get;
