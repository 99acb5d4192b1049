// The program's and SQLite's use of the disk, and the calls that open a descriptor.
#include <dirent.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "faults/daemon/wrap.h"

#define DISK_FAILS STRIKES(INJECT_DISK, inject_plan->cause)
#define NONE_LEFT STRIKES(INJECT_DESCRIPTORS, EMFILE)

// Not the log, a socket, or a file in memory.
static bool is_on_disk(int file)
{
    struct stat status;
    return inject_plan->kind == INJECT_DISK && file > STDERR_FILENO && fstat(file, &status) == 0
           && S_ISREG(status.st_mode) && status.st_nlink > 0;
}

static bool is_written(FILE *file)
{
    return is_on_disk(fileno(file)) && (fcntl(fileno(file), F_GETFL) & O_ACCMODE) != O_RDONLY;
}

static bool open_fails(int flags)
{
    return NONE_LEFT || ((flags & O_CREAT) && DISK_FAILS);
}

#define MODE_AFTER(flags, mode)                                                                    \
    va_list args;                                                                                  \
    va_start(args, flags);                                                                         \
    mode_t mode = (flags) & (O_CREAT | __O_TMPFILE) ? va_arg(args, mode_t) : 0;                    \
    va_end(args)

// NOLINTBEGIN(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name)
WRAP(open, int, (const char *path, int flags, ...))
{
    MODE_AFTER(flags, mode);
    return open_fails(flags) ? -1 : __real_open(path, flags, mode);
}

WRAP(openat, int, (int folder, const char *path, int flags, ...))
{
    MODE_AFTER(flags, mode);
    return open_fails(flags) ? -1 : __real_openat(folder, path, flags, mode);
}

// What was still in the buffer is lost.
WRAP(fclose, int, (FILE * file))
{
    bool fails = is_written(file) && DISK_FAILS;
    if (fails)
        __fpurge(file);
    int status = __real_fclose(file);
    return fails ? (errno = inject_plan->cause, EOF) : status;
}

WRAP(fwrite, size_t, (const void *data, size_t size, size_t count, FILE *file))
{
    if (!size || !count || !is_written(file) || !DISK_FAILS)
        return __real_fwrite(data, size, count, file);
    size_t written = __real_fwrite(data, size, count / 2, file);
    file->_flags |= _IO_ERR_SEEN;
    errno = inject_plan->cause;
    return written;
}

// clang-format off
WRAP_SIMPLY(write, ssize_t, (int file, const void *data, size_t size), (file, data, size),
            is_on_disk(file) && DISK_FAILS, -1)
WRAP_SIMPLY(read, ssize_t, (int file, void *data, size_t size), (file, data, size),
            inject_plan->cause == EIO && is_on_disk(file) && DISK_FAILS, -1)
WRAP_SIMPLY(rename, int, (const char *from, const char *to), (from, to), DISK_FAILS, -1)
WRAP_SIMPLY(renameat, int, (int in, const char *from, int into, const char *to),
            (in, from, into, to), DISK_FAILS, -1)
WRAP_SIMPLY(mkdir, int, (const char *path, mode_t mode), (path, mode),
            access(path, F_OK) != 0 && DISK_FAILS, -1)
WRAP_SIMPLY(mkdtemp, char *, (char *path), (path), DISK_FAILS, NULL)
WRAP_SIMPLY(fopen, FILE *, (const char *path, const char *mode), (path, mode),
            open_fails(*mode == 'r' ? 0 : O_CREAT), NULL)
WRAP_SIMPLY(opendir, DIR *, (const char *path), (path), NONE_LEFT, NULL)
WRAP_SIMPLY(accept4, int, (int listener, __SOCKADDR_ARG peer, socklen_t *size, int flags),
            (listener, peer, size, flags), NONE_LEFT, -1)
WRAP_SIMPLY(socket, int, (int domain, int type, int protocol), (domain, type, protocol),
            NONE_LEFT, -1)
WRAP_SIMPLY(socketpair, int, (int domain, int type, int protocol, int ends[2]),
            (domain, type, protocol, ends), NONE_LEFT, -1)
WRAP_SIMPLY(pipe2, int, (int ends[2], int flags), (ends, flags), NONE_LEFT, -1)
WRAP_SIMPLY(memfd_create, int, (const char *name, unsigned flags), (name, flags), NONE_LEFT, -1)
// clang-format on

// SQLite calls these too, so they are defined in place of the C library's.
#define REPLACE(name, Result, parameters, arguments, strikes)                                      \
    Result name parameters                                                                         \
    {                                                                                              \
        return (strikes) ? -1 : INJECT_REAL(name) arguments;                                       \
    }

// clang-format off
REPLACE(fsync, int, (int file), (file), DISK_FAILS)
REPLACE(fdatasync, int, (int file), (file), DISK_FAILS)
REPLACE(pwrite64, ssize_t, (int file, const void *data, size_t size, off64_t offset),
        (file, data, size, offset), is_on_disk(file) && DISK_FAILS)
REPLACE(pread64, ssize_t, (int file, void *data, size_t size, off64_t offset),
        (file, data, size, offset), inject_plan->cause == EIO && is_on_disk(file) && DISK_FAILS)
// clang-format on
// NOLINTEND(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name)

static int sqlite_open(const char *path, int flags, int mode)
{
    return open(path, flags, mode);
}

__attribute__((constructor)) static void hook_sqlite(void)
{
    sqlite3_vfs *system = sqlite3_vfs_find(NULL);
    if (system->xSetSystemCall(system, "open", (sqlite3_syscall_ptr)sqlite_open) != SQLITE_OK)
        abort();
}
