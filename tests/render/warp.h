// Drives warp.comp, and tests samples against densities.
#pragma once

#include "render/probe_kernel.h"

// For cmocka_run_group_tests; they include the rig's.
int warp_setup(void **state);
int warp_teardown(void **state);

void warp_run(uint32_t mode, struct warp_setup setup, probe_item *items, uint32_t count);

// Samples from independent uniform numbers. Goes to free().
probe_item *warp_draw(uint32_t mode, struct warp_setup setup, uint32_t count);

// Pearson's statistic over a grid of bins, as a deviate of the standard normal distribution.
double warp_chi_square(uint32_t mode, struct warp_setup sampled, struct warp_setup evaluated);

// A right sampler passes this 1 - 3e-6 of the time, so a program of 300 cases 999 times in 1,000.
#define CHI_SQUARE_LIMIT 4.5

#define expect_agreement(mode, setup)                                                              \
    expect_near(warp_chi_square(mode, setup, setup), 0, CHI_SQUARE_LIMIT)
