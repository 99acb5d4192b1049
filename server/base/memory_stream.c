#include "base/memory_stream.h"

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

struct stream {
    char **text;
    size_t *size, capacity;
    bool is_incomplete;
};

static ssize_t append(void *cookie, const char *data, size_t size)
{
    struct stream *stream = cookie;
    size_t needed = *stream->size + size + 1;
    if (needed > stream->capacity && !stream->is_incomplete) {
        char *grown = realloc(*stream->text, needed + needed / 2);
        stream->is_incomplete = !grown;
        *stream->text = grown ? grown : *stream->text;
        stream->capacity = needed + needed / 2;
    }
    if (stream->is_incomplete)
        return 0;
    *(char *)mempcpy(*stream->text + *stream->size, data, size) = 0;
    *stream->size += size;
    return (ssize_t)size;
}

// For ftell.
static int tell(void *cookie, off64_t *offset, int whence)
{
    if (*offset != 0 || whence != SEEK_CUR)
        return -1;
    *offset = (off64_t) * ((struct stream *)cookie)->size;
    return 0;
}

static int finish(void *cookie)
{
    struct stream *stream = cookie;
    append(stream, "", 0);
    bool is_incomplete = stream->is_incomplete;
    if (is_incomplete) {
        free(*stream->text);
        *stream->text = NULL;
        *stream->size = 0;
        errno = ENOMEM;
    }
    free(stream);
    return is_incomplete ? EOF : 0;
}

FILE *memory_stream_open(char **text, size_t *size)
{
    *text = NULL;
    *size = 0;
    struct stream *stream = malloc(sizeof *stream);
    if (!stream)
        return NULL;
    *stream = (struct stream){text, .size = size};
    FILE *file =
        fopencookie(stream, "w", (cookie_io_functions_t){NULL, append, tell, .close = finish});
    if (!file)
        free(stream);
    return file;
}
