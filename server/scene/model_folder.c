#include "scene/model_folder.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <search.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "scene/uri.h"

enum { SOURCES_LIMIT_BYTES = 64 << 20 };

// ---- From a URI to a path ----

static bool fail_outside(const char *uri, struct error *err)
{
    return fail_as(err, ERROR_FORBIDDEN,
                   "\"%.200s\" is outside the model's folder; only files within it are read", uri);
}

// A model that was saved in a home folder must not reach .ssh, or our own keys in .local.
static bool is_in_hidden_folder(const char *name)
{
    for (const char *slash; (slash = strchr(name, '/')); name = slash + 1)
        if (name[0] == '.' && name[1] != '/')
            return true;
    return false;
}

// `path` receives the folder, a slash and the decoded name. The name is judged before the disk is
// touched, so that a model cannot learn which files exist elsewhere.
static bool join(char path[PATH_MAX], const char *folder, const char *uri, struct error *err)
{
    if (strlen(folder) + 1 + strlen(uri) >= PATH_MAX)
        return fail_as(err, ERROR_LIMIT, "the path is longer than %d bytes", PATH_MAX - 1);
    char *name = stpcpy(stpcpy(path, folder), "/");
    size_t length = uri_unescape(name, uri);
    if (length == 0 || length != strlen(name))
        return fail(err, "\"%.200s\" is not a file name", uri);
    for (char *c = name; (c = strchr(c, '\\'));)
        *c = '/';
    bool has_scheme = uri[strspn(uri, URI_ALPHANUMERICS "+-.")] == ':';
    if (has_scheme || name[0] == '/' || strstr(name - 1, "/../"))
        return fail_outside(uri, err);
    return !is_in_hidden_folder(name)
           || fail_as(err, ERROR_FORBIDDEN, "\"%.200s\" is in a hidden folder, which is not read",
                      uri);
}

static bool is_within(const char *path, const char *folder)
{
    size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && path[length] == '/';
}

// Where a name is not there as written, what it comes to depends on all that its folders hold.
static void note_folders(const struct model_folder *folder, const char *path)
{
    for (const char *end = path + strlen(folder->path); end; end = strchr(end + 1, '/')) {
        char part[PATH_MAX];
        snprintf(part, sizeof part, "%.*s", (int)(end - path), path);
        sources_add(folder->sources, part);
    }
}

// Windows and macOS ignore case, so files made there may not be called quite what the model says.
static bool resolve_any_case(const struct model_folder *folder, const char *path,
                             char resolved[PATH_MAX])
{
    size_t folder_length = strlen(folder->path);
    char pattern[4 * PATH_MAX], *end = pattern;
    for (size_t i = 0; path[i]; i++) {
        uint8_t c = (uint8_t)path[i];
        end += i >= folder_length && isalpha(c) ? sprintf(end, "[%c%c]", tolower(c), toupper(c))
               : strchr("*?[\\", c)             ? sprintf(end, "\\%c", c)
                                                : sprintf(end, "%c", c);
    }
    glob_t matches = {0};
    bool found = glob(pattern, 0, NULL, &matches) == 0 && matches.gl_pathc == 1
                 && realpath(matches.gl_pathv[0], resolved);
    if (found)
        note_folders(folder, matches.gl_pathv[0]);
    globfree(&matches);
    return found;
}

// Some exporters do not escape the % in a name such as "oak%20dark.png".
static bool resolve_unescaped(const struct model_folder *folder, const char *uri,
                              char resolved[PATH_MAX])
{
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/%s", folder->path, uri) >= PATH_MAX)
        return false;
    sources_add(folder->sources, path);
    return realpath(path, resolved) != NULL;
}

static bool resolve(const struct model_folder *folder, const char *uri, char resolved[PATH_MAX],
                    struct error *err)
{
    char path[PATH_MAX];
    if (folder->sources && folder->sources->list.size > SOURCES_LIMIT_BYTES)
        return fail_as(err, ERROR_LIMIT, "the names of its files pass the limit of %d MiB",
                       SOURCES_LIMIT_BYTES >> 20);
    if (!join(path, folder->path, uri, err))
        return false;
    sources_add(folder->sources, path); // it may be a link
    int number = realpath(path, resolved) ? 0 : errno;
    if (number)
        note_folders(folder, path);
    if (number && !resolve_unescaped(folder, uri, resolved)
        && !resolve_any_case(folder, path, resolved))
        return fail_as(err, number == ENOMEM ? ERROR_INTERNAL : ERROR_NOT_FOUND,
                       "cannot open \"%.200s\": %s", uri, strerror(number));
    return is_within(resolved, folder->path) || fail_outside(uri, err);
}

// ---- From a path to a descriptor ----

// For a path that has no link. It is walked a step at a time, so that a link which has been put in
// its way since then leads nowhere. The descriptor cannot be read.
static int locate(const char *resolved)
{
    char copy[PATH_MAX], *rest = copy;
    stpcpy(copy, resolved);
    int place = open("/", O_PATH | O_CLOEXEC);
    for (const char *step; place >= 0 && (step = strtok_r(rest, "/", &rest));) {
        int next = openat(place, step, O_PATH | O_CLOEXEC | O_NOFOLLOW), number = errno;
        close(place);
        place = next;
        errno = number;
    }
    return place;
}

// An internal error ends the reading, but a parser may do without a file that it cannot have.
static bool fail_to_open(const struct model_folder *folder, const char *path, struct error *err)
{
    bool is_lacking = errno == ENOENT || (errno == EACCES && path != folder->model);
    return fail_as(err, is_lacking ? ERROR_NOT_FOUND : ERROR_INTERNAL, "cannot open %s: %s", path,
                   strerror(errno));
}

// Merely opening a device or a FIFO can act or wait, so it is looked at first.
static bool open_place(struct model_folder *folder, int place, const char *path,
                       struct sandbox_answer *answer, struct error *err)
{
    struct stat status;
    if (fstat(place, &status) != 0 || !S_ISREG(status.st_mode))
        return fail(err, "%s is not a regular file", path);
    size_t size = (size_t)status.st_size, room = MODEL_FILES_LIMIT_BYTES - folder->total_bytes;
    if (size > room)
        return fail_as(err, ERROR_LIMIT, "%s has %zu bytes; the limit is %zu", path, size, room);
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", place);
    if ((answer->descriptor = open(link, O_RDONLY | O_CLOEXEC)) < 0)
        return fail_to_open(folder, path, err);
    answer->size_bytes = size;
    folder->total_bytes += size;
    return true;
}

// A name is followed by its file's number.
static char *remember(struct model_folder *folder, const char *path, struct error *err)
{
    char *name;
    if (!allocate(name, strlen(path) + 1 + sizeof folder->opened_count, err))
        return NULL;
    memcpy(stpcpy(name, path) + 1, &folder->opened_count, sizeof folder->opened_count);
    if (tsearch(name, &folder->opened, (comparison_fn_t)strcmp))
        return name;
    free(name);
    error_set(err, ERROR_INTERNAL, "out of memory");
    return NULL;
}

// The model's own path is the caller's, and may lead through any link.
static bool open_once(struct model_folder *folder, const char *path, struct sandbox_answer *answer,
                      struct error *err)
{
    *answer = (struct sandbox_answer){folder->opened_count, .descriptor = -1};
    char **known = tfind(path, &folder->opened, (comparison_fn_t)strcmp);
    if (known)
        return memcpy(&answer->number, strchr(*known, 0) + 1, sizeof answer->number);
    sources_add(folder->sources, path);
    int place = path == folder->model ? open(path, O_PATH | O_CLOEXEC) : locate(path);
    if (place < 0)
        return fail_to_open(folder, path, err);
    bool ok = open_place(folder, place, path, answer, err) && remember(folder, path, err);
    close(place);
    if (!ok && answer->descriptor >= 0)
        close(answer->descriptor);
    folder->opened_count += ok;
    return ok;
}

static bool answer_question(void *context, struct bytes question, struct sandbox_answer *answer,
                            struct error *err)
{
    struct model_folder *folder = context;
    char resolved[PATH_MAX];
    if (question.size > 0)
        return (*folder->path || fail_as(err, ERROR_INTERNAL, "the model's folder cannot be found"))
               && resolve(folder, (const char *)question.data, resolved, err)
               && open_once(folder, resolved, answer, err);
    if (file_real_folder(resolved, folder->model))
        stpcpy(folder->path, resolved);
    return open_once(folder, folder->model, answer, err);
}

struct sandbox_desk model_folder_desk(struct model_folder *folder)
{
    return (struct sandbox_desk){answer_question, folder};
}

void model_folder_destroy(struct model_folder *folder)
{
    tdestroy(folder->opened, free);
    *folder = (struct model_folder){0};
}
