// Who holds the other end of a TCP connection within this machine. One thread at a time.
#pragma once

#include "access/relay.h"

enum { PEER_VERDICT_COUNT = 1024 };

// Begins as zero, and needs no freeing.
struct peers {
    struct peer_verdict {
        uint32_t inode;
        enum locality locality;
    } verdicts[PEER_VERDICT_COUNT];
    struct relays relays;
};

// Local if it comes over loopback from a program of the server's own user, or of root, that does
// not itself listen beyond loopback, as a proxy does. What the kernel can never tell is taken on
// trust.
enum locality peer_locality(struct peers *peers, int connection);
