// A token bucket, which holds a few seconds' worth. Zero is full.
#pragma once

#include <math.h>
#include <stdbool.h>

enum { RATE_BURST_S = 4 };

struct rate {
    double spent, at_s;
};

// False, and nothing is spent, if that much is not left.
static inline bool rate_spend(struct rate *rate, double per_s, double amount, double now_s)
{
    *rate = (struct rate){fmax(rate->spent - per_s * (now_s - rate->at_s), 0), now_s};
    if (rate->spent + amount > RATE_BURST_S * per_s)
        return false;
    rate->spent += amount;
    return true;
}
