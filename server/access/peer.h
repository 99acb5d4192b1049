// Who holds the other end of a TCP connection within this machine. One thread at a time.
#pragma once

#include "access/relay.h"

enum { PEER_VERDICT_COUNT = 1024 };

// Begins as zero, and needs no freeing.
struct peers {
    struct peer_verdict {
        uint32_t inode;
        bool is_local;
    } verdicts[PEER_VERDICT_COUNT];
    struct relays relays;
};

// Whether it comes over loopback from a program of the server's own user, or of root, that does not
// itself listen beyond loopback, as a proxy does. What the kernel cannot tell is taken on trust.
bool peer_is_local(struct peers *peers, int connection);
