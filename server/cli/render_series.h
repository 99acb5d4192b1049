// Renders the pictures of a series that are missing or out of date. Main thread only.
#pragma once

#include "cli/offline.h"
#include "cli/series.h"

// `samples` is 0 for "until clean". Before the first picture it resolves every view and names every
// file, so that a fault does not wait for hours of rendering.
bool render_series(struct offline *offline, const struct series *series,
                   const struct cli_arguments *arguments, uint32_t samples, struct error *err);
