// The importers go by extensions, and read what is in a model's folder. So a parcel is laid out in
// a folder of its own, where it can reach nothing else in the store.
#include "catalog/parcel.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zip.h>

#include "base/file.h"
#include "base/log.h"
#include "catalog/fault.h"
#include "catalog/unzip.h"
#include "scene/importers.h"
#include "store/folder.h"

enum { HEAD_BYTES = 4096, BLOCK_BYTES = 4096 };

// What a ZIP may unpack to: the allowance plus so many times its size, up to the limit.
static const uint64_t allowance_bytes = 64 << 20, bytes_per_byte = 64, limit_bytes = 4ull << 30;

struct layout {
    char folder[PATH_MAX];
    char model[PATH_MAX], rival[PATH_MAX]; // the rival has as good a claim to be the model
    uint64_t limit_bytes, room_bytes;
    unsigned file_count;
    FILE *file; // that is being unpacked
    bool is_zip;
};

static bool fail_to_unpack(struct error *err)
{
    return fail_as(err, ERROR_INTERNAL, "cannot unpack the upload: %s", strerror(errno));
}

// ---- One file ----

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

// A binary STL may begin with anything, but states its size.
static bool is_binary_stl(const char *head, uint64_t size_bytes)
{
    uint32_t triangle_count;
    memcpy(&triangle_count, head + 80, sizeof triangle_count);
    return size_bytes == 84 + 50 * (uint64_t)triangle_count;
}

// OBJ has no signature. NULL for a file that is not text either.
static const char *extension_of(const char *head, uint64_t size_bytes)
{
    static const char *const signatures[][2] = {
        {"glTF", ".glb"},        {"{", ".gltf"},    {"PK\3\4", ".zip"}, {"ply", ".ply"},
        {"Kaydara FBX", ".fbx"}, {"; FBX", ".fbx"}, {"solid", ".stl"},
    };
    if (is_binary_stl(head, size_bytes))
        return ".stl";
    const char *text = starts_with(head, "\xef\xbb\xbf") ? head + 3 : head;
    text += strspn(text, " \t\r\n");
    for (size_t i = 0; i < COUNT_OF(signatures); i++)
        if (starts_with(text, signatures[i][0]))
            return signatures[i][1];
    bool is_text = strlen(head) == (size_bytes < HEAD_BYTES ? size_bytes : HEAD_BYTES);
    return is_text && (strstr(text, "\nv ") || (*text && strchr("#vmog", *text))) ? ".obj" : NULL;
}

static bool read_head(char head[HEAD_BYTES + 1], uint64_t *size_bytes, const char *path,
                      struct error *err)
{
    FILE *file = fopen(path, "rbe");
    struct stat status = {0};
    bool ok = file && fstat(fileno(file), &status) == 0
              && (fread(head, 1, HEAD_BYTES, file) > 0 || !ferror(file));
    if (!ok)
        fail_to_unpack(err);
    if (file)
        fclose(file);
    *size_bytes = (uint64_t)status.st_size;
    return ok;
}

// The file's name can become a node's, so it must not depend on the upload's.
static bool link_alone(struct layout *layout, const char *path, const char *extension,
                       struct error *err)
{
    char target[PATH_MAX];
    return (snprintf(layout->model, PATH_MAX, "%s/model%s", layout->folder, extension) < PATH_MAX
            && realpath(path, target) && symlink(target, layout->model) == 0)
           || fail_to_unpack(err);
}

// ---- A ZIP ----

static size_t count_slashes(const char *path)
{
    size_t count = 0;
    for (; *path; path++)
        count += *path == '/';
    return count;
}

// Lower is better: the shallowest, and then a glTF.
static size_t rank_of(const char *path)
{
    return 2 * count_slashes(path) + model_is_foreign(path);
}

static void consider(struct layout *layout, const char *path)
{
    if (!*layout->model || rank_of(path) < rank_of(layout->model)) {
        stpcpy(layout->model, path);
        *layout->rival = 0;
    } else if (rank_of(path) == rank_of(layout->model)) {
        stpcpy(layout->rival, path);
    }
}

static bool end_file(struct layout *layout, struct error *err)
{
    FILE *file = layout->file;
    layout->file = NULL;
    return !file || fclose(file) == 0 || fail_to_unpack(err);
}

// A link in the ZIP becomes a plain file, so no path can lead out of the folder.
static bool create_file(struct layout *layout, char *path, struct error *err)
{
    char *slash = strrchr(path, '/');
    *slash = 0;
    bool has_folder = folder_create(path);
    *slash = '/';
    if (has_folder && (layout->file = fopen(path, "wbxe")))
        return true;
    return errno == EEXIST || errno == ENOTDIR || errno == ENAMETOOLONG
               ? fail(err, "%s", strerror(errno))
               : fail_to_unpack(err);
}

static bool take_room(struct layout *layout, uint64_t size_bytes, struct error *err)
{
    if (size_bytes > layout->room_bytes)
        return fail_as(err, ERROR_LIMIT,
                       "the ZIP unpacks to too much for its size; the limit is %.0f MiB",
                       (double)layout->limit_bytes / (1 << 20));
    layout->room_bytes -= size_bytes;
    return true;
}

static bool begin_file(void *context, const char *name, bool *is_wanted, struct error *err)
{
    struct layout *layout = context;
    char path[PATH_MAX], *inner = path + strlen(layout->folder);
    if (!end_file(layout, err))
        return false;
    if (++layout->file_count > PARCEL_FILE_LIMIT)
        return fail_as(err, ERROR_LIMIT, "the ZIP has more than %d files", PARCEL_FILE_LIMIT);
    if (snprintf(path, sizeof path, "%s/%s", layout->folder, name) >= PATH_MAX)
        return fail(err, "the name \"%.200s\" is too long", name);
    for (char *c = inner; (c = strchr(c, '\\'));)
        *c = '/';
    if (strstr(inner, "/../") || starts_with(inner, "//"))
        return fail(err, "\"%.200s\" is outside the ZIP's folder", name);
    *is_wanted = *basename(inner) && *basename(inner) != '.' && !starts_with(inner, "/__MACOSX/");
    if (!*is_wanted)
        return true;
    if (model_is_named(basename(inner)))
        consider(layout, path);
    // Each folder takes a block of the disk, so a name pays for all that it could make.
    return (take_room(layout, BLOCK_BYTES * count_slashes(inner), err)
            && create_file(layout, path, err))
           || fail_within(err, "%.200s", name);
}

static bool add_piece(void *context, struct bytes piece, struct error *err)
{
    struct layout *layout = context;
    return (layout->file || fail(err, "no file has been begun"))
           && take_room(layout, piece.size, err)
           && (fwrite(piece.data, 1, piece.size, layout->file) == piece.size
               || fail_to_unpack(err));
}

static bool check_model(const struct layout *layout, struct error *err)
{
    size_t skip = strlen(layout->folder) + 1;
    if (!*layout->model)
        return fail(err, "the ZIP holds no .gltf, .glb, .obj, .stl, .ply or .fbx");
    return !*layout->rival
           || fail(err, "the ZIP holds more than one model: \"%.200s\" and \"%.200s\"",
                   layout->model + skip, layout->rival + skip);
}

static bool unpack(struct layout *layout, const char *path, uint64_t size_bytes, struct error *err)
{
    layout->limit_bytes = MIN(allowance_bytes + bytes_per_byte * size_bytes, limit_bytes);
    layout->room_bytes = layout->limit_bytes;
    bool ok = unzip(path, (struct unzip_listener){begin_file, add_piece, layout}, err);
    return end_file(layout, ok ? err : &(struct error){0}) && ok && check_model(layout, err);
}

// ---- Either ----

static bool lay_out(struct layout *layout, const char *path, struct error *err)
{
    char head[HEAD_BYTES + 1] = "";
    uint64_t size_bytes;
    if (!read_head(head, &size_bytes, path, err))
        return false;
    const char *extension = extension_of(head, size_bytes);
    if (!extension)
        return fail(err, "not a GLB, glTF, OBJ, STL, PLY or FBX model, nor a ZIP of one");
    layout->is_zip = strcmp(extension, ".zip") == 0;
    return layout->is_zip ? unpack(layout, path, size_bytes, err)
                          : link_alone(layout, path, extension, err);
}

bool parcel_read(struct model *model, const char *path, const char *name, struct store *store,
                 struct error *err)
{
    struct layout layout = {0};
    if (!store_scratch(store, layout.folder, err))
        return false;
    bool is_laid_out = lay_out(&layout, path, err);
    bool ok = is_laid_out && model_read(model, layout.model, err);
    if (is_laid_out && !ok) {
        log_warning_with("model.unreadable", LOG_FIELDS(LOG_TEXT("asset", name)), "%s: %s", name,
                         err->message);
        fault_hide_folders(err, layout.model);
        if (err->code == ERROR_NOT_FOUND && !layout.is_zip)
            error_add_context(err, "a model with other files must come as one ZIP");
    }
    folder_remove(layout.folder);
    return ok || fail_within(err, "%s", name);
}

// ---- Packing ----

static bool pack(zip_t *zip, const char *name, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || zip_name_locate(zip, name, 0) >= 0)
        return true;
    zip_source_t *source = zip_source_file(zip, path, 0, -1);
    zip_int64_t index = source ? zip_file_add(zip, name, source, 0) : -1;
    if (index < 0)
        zip_source_free(source);
    return index >= 0 && zip_set_file_compression(zip, (zip_uint64_t)index, ZIP_CM_STORE, 0) == 0;
}

// The sources have the model under other names too, if it is a link.
bool parcel_write(const char *path, const char *model, const struct sources *sources,
                  struct error *err)
{
    char folder[PATH_MAX];
    int status;
    zip_t *zip = file_real_folder(folder, model) ? zip_open(path, ZIP_CREATE, &status) : NULL;
    if (!zip)
        return fail_as(err, ERROR_INTERNAL, "cannot make a ZIP: %s", strerror(errno));
    size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    bool ok = pack(zip, basename(model), model);
    for (const char *file = NULL; ok && (file = sources_next(sources, file));)
        if (strncmp(file, folder, length) == 0 && file[length] == '/' && !strstr(file, "/./")
            && !strstr(file, "/../") && !model_is_named(basename(file)))
            ok = pack(zip, file + length + 1, file);
    if (ok && zip_close(zip) == 0)
        return true;
    error_set(err, ERROR_INTERNAL, "cannot make a ZIP: %s", zip_strerror(zip));
    zip_discard(zip);
    return false;
}
