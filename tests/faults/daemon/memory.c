// The program's allocations, all of cJSON's and SQLite's, and library calls that make an object.
#include <cjson/cJSON.h>
#include <pthread.h>
#include <search.h>
#include <sqlite3.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <turbojpeg.h>
#include <xxhash.h>

#include "faults/daemon/wrap.h"

#define RUNS_OUT STRIKES(INJECT_MEMORY, ENOMEM)

// Without their header, whose versions differ in a `const`.
struct MHD_Response *MHD_create_response_from_buffer_with_free_callback_cls(size_t, const void *,
                                                                            void (*)(void *),
                                                                            void *);
int MHD_add_response_header(struct MHD_Response *, const char *, const char *);

// NOLINTBEGIN(bugprone-reserved-identifier)
// clang-format off
WRAP_SIMPLY(malloc, void *, (size_t size), (size), RUNS_OUT, NULL)
WRAP_SIMPLY(calloc, void *, (size_t count, size_t size), (count, size), RUNS_OUT, NULL)
WRAP_SIMPLY(realloc, void *, (void *old, size_t size), (old, size), RUNS_OUT, NULL)
WRAP_SIMPLY(reallocarray, void *, (void *old, size_t count, size_t size), (old, count, size),
            RUNS_OUT, NULL)
WRAP_SIMPLY(aligned_alloc, void *, (size_t unit, size_t size), (unit, size), RUNS_OUT, NULL)
WRAP_SIMPLY(strdup, char *, (const char *text), (text), RUNS_OUT, NULL)
WRAP_SIMPLY(strndup, char *, (const char *text, size_t size), (text, size), RUNS_OUT, NULL)
WRAP_SIMPLY(fopencookie, FILE *, (void *cookie, const char *mode, cookie_io_functions_t calls),
            (cookie, mode, calls), RUNS_OUT, NULL)
WRAP_SIMPLY(fmemopen, FILE *, (void *data, size_t size, const char *mode), (data, size, mode),
            RUNS_OUT, NULL)
WRAP_SIMPLY(fdopen, FILE *, (int file, const char *mode), (file, mode), RUNS_OUT, NULL)
WRAP_SIMPLY(mmap, void *, (void *at, size_t size, int access, int flags, int file, off_t offset),
            (at, size, access, flags, file, offset), RUNS_OUT, MAP_FAILED)
WRAP_SIMPLY(tsearch, void *,
            (const void *key, void **root, int (*compare)(const void *, const void *)),
            (key, root, compare), !tfind(key, root, compare) && RUNS_OUT, NULL)
WRAP_SIMPLY(pthread_create, int,
            (pthread_t *thread, const pthread_attr_t *options, void *(*run)(void *), void *context),
            (thread, options, run, context), RUNS_OUT, EAGAIN)
WRAP_SIMPLY(XXH3_createState, XXH3_state_t *, (void), (), RUNS_OUT, NULL)
WRAP_SIMPLY(tjInitCompress, tjhandle, (void), (), RUNS_OUT, NULL)
WRAP_SIMPLY(MHD_create_response_from_buffer_with_free_callback_cls, struct MHD_Response *,
            (size_t size, const void *data, void (*release)(void *), void *context),
            (size, data, release, context), RUNS_OUT, NULL)
WRAP_SIMPLY(MHD_add_response_header, int,
            (struct MHD_Response *response, const char *name, const char *value),
            (response, name, value), RUNS_OUT, 0)
// clang-format on

WRAP(asprintf, int, (char **text, const char *format, ...))
{
    va_list args;
    va_start(args, format);
    int length = RUNS_OUT ? -1 : vasprintf(text, format, args);
    va_end(args);
    return length;
}
// NOLINTEND(bugprone-reserved-identifier)

static sqlite3_mem_methods sqlite;

static void *sqlite_allocate(int size)
{
    return RUNS_OUT ? NULL : sqlite.xMalloc(size);
}

static void *sqlite_reallocate(void *old, int size)
{
    return RUNS_OUT ? NULL : sqlite.xRealloc(old, size);
}

__attribute__((constructor(101))) static void hook_libraries(void)
{
    cJSON_InitHooks(&(cJSON_Hooks){__wrap_malloc, free});
    sqlite3_config(SQLITE_CONFIG_GETMALLOC, &sqlite);
    sqlite3_mem_methods methods = sqlite;
    methods.xMalloc = sqlite_allocate;
    methods.xRealloc = sqlite_reallocate;
    if (sqlite3_config(SQLITE_CONFIG_MALLOC, &methods) != SQLITE_OK)
        abort();
}
