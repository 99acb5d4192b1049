#include "scene/gltf_files.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <search.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "scene/uri.h"

struct loaded {
    char *name; // a file's number or a whole data URI
    struct bytes contents;
};

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const struct loaded *)a)->name, ((const struct loaded *)b)->name);
}

static void loaded_destroy(void *entry)
{
    struct loaded *loaded = entry;
    free(loaded->name);
    free(loaded->contents.data);
    free(loaded);
}

// The entry of that name; a new one has no contents.
static struct loaded *find_or_add(struct gltf_files *files, const char *name, struct error *err)
{
    struct loaded *entry, **found = NULL;
    if (!allocate(entry, 1, err))
        return NULL;
    if ((entry->name = strdup(name)))
        found = tsearch(entry, &files->loaded, compare_names);
    if (!found || *found != entry)
        loaded_destroy(entry);
    if (!found)
        error_set(err, ERROR_INTERNAL, "out of memory");
    return found ? *found : NULL;
}

// The contents are followed by a NUL. A file that has shrunk ends early.
static bool read_all(struct bytes *contents, struct sandbox_answer file, struct error *err)
{
    if (!allocate(contents->data, file.size_bytes + 1, err))
        return false;
    ssize_t got = 1;
    for (; got > 0 && contents->size < file.size_bytes; contents->size += (size_t)got) {
        got = read(file.descriptor, contents->data + contents->size,
                   file.size_bytes - contents->size);
        if (got < 0)
            return fail(err, "cannot read a file: %s", strerror(errno));
    }
    return true;
}

static bool load_file(struct gltf_files *files, struct bytes question, struct bytes *contents,
                      struct error *err)
{
    struct sandbox_answer file;
    if (!files->desk.answer(files->desk.context, question, &file, err))
        return false;
    char name[24];
    snprintf(name, sizeof name, "%" PRIu64, file.number);
    struct loaded *entry = find_or_add(files, name, err);
    bool ok = entry != NULL;
    if (file.descriptor >= 0) {
        ok = ok && read_all(&entry->contents, file, err);
        close(file.descriptor);
        files->total_bytes += file.size_bytes;
    }
    if (ok)
        *contents = entry->contents;
    return ok && (contents->data || fail_as(err, ERROR_INTERNAL, "out of memory for a file"));
}

bool gltf_files_open(struct gltf_files *files, struct sandbox_desk desk, struct bytes *contents,
                     struct error *err)
{
    *files = (struct gltf_files){.desk = desk};
    return load_file(files, (struct bytes){0}, contents, err);
}

// RFC 2397.
static bool load_data(struct gltf_files *files, const char *uri, struct bytes *contents,
                      struct error *err)
{
    const char *comma = strchr(uri, ',');
    if (!comma)
        return fail(err, "the data URI has no comma");
    struct loaded *entry = find_or_add(files, uri, err);
    if (entry && !entry->contents.data) {
        if (!allocate(entry->contents.data, strlen(comma), err))
            return false;
        entry->contents.size = uri_unescape((char *)entry->contents.data, comma + 1);
        bool base64 = comma - uri >= 7 && strncasecmp(comma - 7, ";base64", 7) == 0;
        if (base64 && !uri_decode_base64(&entry->contents, err))
            return false;
    }
    if (entry)
        *contents = entry->contents;
    return entry != NULL;
}

bool gltf_files_resolve(struct gltf_files *files, const char *uri, struct bytes *contents,
                        struct error *err)
{
    if (strncasecmp(uri, "data:", 5) == 0)
        return load_data(files, uri, contents, err);
    if (strlen(uri) >= PATH_MAX)
        return fail_as(err, ERROR_LIMIT, "the path is longer than %d bytes", PATH_MAX - 1);
    return load_file(files, (struct bytes){(uint8_t *)uri, strlen(uri) + 1}, contents, err);
}

void gltf_files_destroy(struct gltf_files *files)
{
    tdestroy(files->loaded, loaded_destroy);
    *files = (struct gltf_files){0};
}
