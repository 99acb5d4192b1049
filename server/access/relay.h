// Finds the processes that could be passing on the network's requests. One thread at a time.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { RELAY_PID_LIMIT = 1 << 22 }; // Linux's own

// Unknown for want of memory or descriptors.
enum locality { LOCALITY_REMOTE, LOCALITY_LOCAL, LOCALITY_UNKNOWN };

// Begins as zero. It spares reading the descriptors of every process for every connection.
struct relays {
    uint64_t listeners_hash;
    double cleared_s;
    uint8_t harmless[RELAY_PID_LIMIT / 8]; // a bit for each process that has none of the listeners
};

// Remote if a process that /proc shows holds both that socket and one of the listeners, which it
// sorts. All are inodes.
enum locality relays_judge(struct relays *relays, uint32_t socket, uint32_t *listeners,
                           size_t count);
