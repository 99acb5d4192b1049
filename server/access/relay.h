// Finds the processes that could be passing on the network's requests. One thread at a time.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { RELAY_PID_LIMIT = 1 << 22 }; // Linux's own

// Begins as zero. It spares reading the descriptors of every process for every connection.
struct relays {
    uint64_t listeners_hash;
    double cleared_s;
    uint8_t harmless[RELAY_PID_LIMIT / 8]; // a bit for each process that has none of the listeners
};

// Whether a process that /proc shows holds both that socket and one of the listeners, which it
// sorts. All are inodes. True also if the search fails for want of resources.
bool relays_hold(struct relays *relays, uint32_t socket, uint32_t *listeners, size_t count);
