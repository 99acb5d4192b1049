// Where the commands that load models keep their data.
#pragma once

#include "catalog/catalog.h"
#include "cli/arguments.h"

enum { DATA_CACHE_MIB = 8192 };

// Rows of a command's options, for a pointer to its catalog_options.
#define DATA_OPTIONS(options)                                                                      \
    {"data", "DIR", "for uploads, links and cached scenes (default: the user's)", cli_text,        \
     .target = &(options)->data_folder},                                                           \
    {                                                                                              \
        "cache-size", "MIB", "the most that the cache takes (8192); 0 turns it off", cli_count,    \
            .target = &(options)->cache_limit_mib, .max = UINT32_MAX                               \
    }

// For what cannot be made again, where no --data is given. False if the user has no home.
bool data_user_folder(char folder[PATH_MAX]);

// Of the operands. With no folder in the options, it uses the user's cache and data folders.
struct catalog *data_open_catalog(const struct cli_arguments *arguments,
                                  struct catalog_options options, struct error *err);

// A slip of -o must not cost the user a model, an environment or an image.
bool data_check_not_an_input(const char *output, const struct cli_arguments *arguments,
                             struct error *err);
