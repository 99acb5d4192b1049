#include "catalog/fault.h"

#include <string.h>

#include "base/file.h"

// A failure of memory or of the system may pass.
bool fault_stands(const struct fault *fault)
{
    return fault->error.code != ERROR_INTERNAL && sources_unchanged(&fault->sources);
}

bool fault_replace(struct fault *fault, const struct error *error, struct sources *sources)
{
    bool is_new =
        strcmp(fault->error.message, error->message) != 0 || !sources_unchanged(&fault->sources);
    sources_destroy(&fault->sources);
    *fault = (struct fault){*error, *sources};
    *sources = (struct sources){0};
    return is_new;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

// Messages name the file by `path`, and the files that it names by their resolved paths.
static void copy_without_folders(char *out, const char *message, const char *path)
{
    char folder[PATH_MAX];
    size_t real_length = file_real_folder(folder, path) ? strlen(folder) : 0;
    while (*message) {
        if (starts_with(message, path)) {
            out = stpcpy(out, basename(path));
            message += strlen(path);
        } else if (real_length && starts_with(message, folder) && message[real_length] == '/') {
            message += real_length + 1;
        } else {
            *out++ = *message++;
        }
    }
    *out = 0;
}

void fault_hide_folders(struct error *err, const char *path)
{
    struct error whole = *err;
    if (!strchr(whole.message, '/'))
        return;
    // A path that was cut short would not be recognised.
    if (strlen(whole.message) + 1 < sizeof whole.message && strstr(whole.message, path))
        copy_without_folders(err->message, whole.message, path);
    else
        error_set(err, whole.code, "%s cannot be loaded; the server's log says why",
                  basename(path));
}

void fault_destroy(struct fault *fault)
{
    sources_destroy(&fault->sources);
    *fault = (struct fault){0};
}
