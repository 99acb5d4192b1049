// The linear values at one point of a picture.
#pragma once

#include "render/render.h"

struct probe {
    bool is_rendered; // false outside the view's region
    enum channel channel;
    vec4 value; // as PICTURE_LINEAR has it
};

// Reads the print if it is filled, and otherwise the film as it was last developed; either may be
// NULL. `at` runs from 0 to 1, from the top left. It is a small run of its own, on the thread that
// calls renderer_run. Fails with ERROR_BUSY while there is nothing to read.
bool renderer_probe(struct renderer *renderer, struct film *film, struct print *print,
                    const vec2 at, struct probe *probe, struct error *err);

// As protocol/stream.md has it, for cJSON_Delete: JSON null where nothing is rendered. Any thread.
// NULL when out of memory.
cJSON *probe_describe(const struct probe *probe);
