#pragma once

#include <time.h>

// Seconds on the monotonic clock.
static inline double clock_now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

// A deadline on that clock.
static inline struct timespec clock_after_ms(long delay_ms)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    long ns = now.tv_nsec + delay_ms % 1000 * 1000000;
    return (struct timespec){now.tv_sec + delay_ms / 1000 + ns / 1000000000, ns % 1000000000};
}
