// Who holds the other end of a TCP connection within this machine.
#pragma once

#include <stdbool.h>

// Whether it is the server's own user, or root. True also where the kernel cannot tell.
bool peer_is_own_user(int connection);
