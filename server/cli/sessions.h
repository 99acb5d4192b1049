// The options that bound one session.
#pragma once

#include "cli/arguments.h"
#include "session/session.h"

// A row of a command's options, for a pointer to its hub_options.
#define SESSION_OPTIONS(options)                                                                   \
    {                                                                                              \
        "requests-per-second", "N", "patches and other requests of one session (250)", cli_count,  \
            .target = &(options)->requests_per_s, .min = 1, .max = 1 << 20                         \
    }
