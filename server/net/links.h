// Share links: /v1/links, /v1/links/ID and /s/ID.
#pragma once

#include "net/call.h"

call_step link_post, link_get, link_follow;
