// What was on a device when it was lost. A suspect has its runs to itself, so that the next loss
// shows whose fault it is. These are rules alone: the clock is the caller's.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SUSPECT_LIMIT = 256, SUSPECT_MEMORY_S = 600 };

// Zero is empty.
struct suspects {
    size_t count;
    struct suspect {
        uint64_t key;
        uint32_t losses;
        bool is_barred;
        double blamed_s;
    } items[SUSPECT_LIMIT];
};

// NULL if it has not been blamed lately.
const struct suspect *suspects_find(const struct suspects *suspects, uint64_t key, double now_s);

// It is barred if it `was_alone` and has now been blamed `bar` times.
void suspects_blame(struct suspects *suspects, uint64_t key, bool was_alone, uint32_t bar,
                    double now_s);
