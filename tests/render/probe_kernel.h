// Runs a test's own kernel, which calls the shipped shader libraries, over an array of inputs.
#pragma once

#include "render/internal.h"
#include "render/probe_args.h"
#include "render/rig.h"

struct probe {
    struct gpu_kernel kernel;
    struct probe_args args;
};

// Compiles tests/render/NAME.comp for these features, on the rig's device.
struct probe probe_create(const char *name, uint32_t features);
void probe_destroy(struct probe *probe);

// Each thread has two vec4 in and two out. `setup` is copied to where args.setup points.
typedef vec4 probe_item[2];
void probe_run(const struct probe *probe, struct bytes setup, probe_item *items, uint32_t count);
