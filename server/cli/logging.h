// How a server's log is written.
#pragma once

#include "base/log.h"
#include "cli/arguments.h"

// A row of a command's options, for a pointer to an enum log_format.
#define LOG_OPTIONS(format)                                                                        \
    {                                                                                              \
        "log", "FORMAT", "text or json (text on a terminal, else json)", logging_parse_format,     \
            .target = (format)                                                                     \
    }

bool logging_parse_format(const struct cli_option *option, const char *text, struct error *err);
