#include "cli/data.h"

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

// The XDG Base Directory Specification has empty and relative paths ignored.
static bool folder_under(char folder[PATH_MAX], const char *variable, const char *rest)
{
    const char *base = getenv(variable);
    return base && base[0] == '/' && snprintf(folder, PATH_MAX, "%s/%s", base, rest) < PATH_MAX;
}

bool data_user_folder(char folder[PATH_MAX])
{
    return folder_under(folder, "XDG_DATA_HOME", "pathcast")
           || folder_under(folder, "HOME", ".local/share/pathcast");
}

struct catalog *data_open_catalog(const struct cli_arguments *arguments,
                                  struct catalog_options options, struct error *err)
{
    char folder[PATH_MAX], store[PATH_MAX];
    // Uploads and links cannot be made again, so they stay out of a folder that cleaners empty.
    if (!options.data_folder && data_user_folder(store))
        options.store_folder = store;
    if (!options.data_folder
        && (folder_under(folder, "XDG_CACHE_HOME", "pathcast")
            || folder_under(folder, "HOME", ".cache/pathcast")))
        options.data_folder = folder;
    return catalog_create_with(arguments->operands, arguments->operand_count, options, err);
}

bool data_check_not_an_input(const char *output, const struct cli_arguments *arguments,
                             struct error *err)
{
    struct stat written, given;
    if (stat(output, &written) != 0)
        return true;
    for (size_t i = 0; i < arguments->operand_count; i++)
        if (stat(arguments->operands[i], &given) == 0 && given.st_dev == written.st_dev
            && given.st_ino == written.st_ino)
            return fail(err, "cannot write %s: it is also an input", output);
    return true;
}
