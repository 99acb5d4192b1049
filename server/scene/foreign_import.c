// Runs assimp, which sees no file but those that gltf_files gives it.
#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <ctype.h>
#include <search.h>
#include <stdio.h>
#include <string.h>

#include "scene/foreign.h"

// assimp searches the whole list of an OBJ's materials for each one that it meets.
enum { OBJ_MATERIAL_LIMIT = 8192 };

struct access {
    struct foreign *foreign;
    const char *name;
    struct bytes contents;
    bool lacks_file;
    struct error lack;
    void *material_names; // a tree of places in the files
    uint32_t material_count;
    bool has_too_many;
};

struct reader {
    struct aiFile file;
    struct bytes contents;
    size_t offset;
};

static const char *last_part(const char *path)
{
    const char *part = path + strlen(path);
    while (part > path && part[-1] != '/' && part[-1] != '\\')
        part--;
    return part;
}

// These formats often hold paths on their author's machine. The file is then sought by its name.
bool foreign_find_file(struct foreign *foreign, const char *name, struct bytes *contents,
                       struct error *err)
{
    char nested[sizeof(struct aiString) + 16];
    snprintf(nested, sizeof nested, "textures/%s", last_part(name));
    struct error unused;
    return gltf_files_resolve(&foreign->files, name, contents, err)
           || gltf_files_resolve(&foreign->files, last_part(name), contents, &unused)
           || gltf_files_resolve(&foreign->files, nested, contents, &unused);
}

static int compare_lines(const void *a, const void *b)
{
    size_t length = strcspn(a, "\r\n"), other = strcspn(b, "\r\n");
    return length == other ? memcmp(a, b, length) : length < other ? -1 : 1;
}

// False once the OBJ and its libraries have too many different names after such keywords.
static bool count_materials(struct access *access, struct bytes file, const char *keyword)
{
    const char *at = access->foreign->format == FOREIGN_OBJ ? (const char *)file.data : "";
    while (!access->has_too_many && (at = strstr(at, keyword))) {
        at += strlen(keyword);
        if (!isblank((uint8_t)*at))
            continue;
        at += strspn(at, " \t");
        if (!tfind(at, &access->material_names, compare_lines))
            access->material_count += tsearch(at, &access->material_names, compare_lines) != NULL;
        access->has_too_many = access->material_count > OBJ_MATERIAL_LIMIT;
        at += strcspn(at, "\r\n");
    }
    return !access->has_too_many;
}

static size_t read_items(struct aiFile *file, char *out, size_t size, size_t count)
{
    struct reader *reader = (struct reader *)file;
    size_t available = size ? (reader->contents.size - reader->offset) / size : 0;
    count = count < available ? count : available;
    if (count)
        memcpy(out, reader->contents.data + reader->offset, size * count);
    reader->offset += size * count;
    return count;
}

static size_t tell(struct aiFile *file)
{
    return ((struct reader *)file)->offset;
}

static size_t measure(struct aiFile *file)
{
    return ((struct reader *)file)->contents.size;
}

static enum aiReturn seek(struct aiFile *file, size_t offset, enum aiOrigin origin)
{
    offset += origin == aiOrigin_CUR ? tell(file) : origin == aiOrigin_END ? measure(file) : 0;
    if (offset > measure(file))
        return aiReturn_FAILURE;
    ((struct reader *)file)->offset = offset;
    return aiReturn_SUCCESS;
}

// assimp carries on without a library of materials, so the lack is noted here. It first tries the
// library that is named after the model, which makes up for the lack.
static bool find_companion(struct access *access, const char *name, struct bytes *contents)
{
    struct error err;
    bool found = foreign_find_file(access->foreign, name, contents, &err);
    if (!found && !access->lacks_file)
        access->lack = err;
    if (!found || strncmp(name, access->name, strlen(access->name) - strlen("obj")) == 0)
        access->lacks_file = !found;
    if (!found)
        return false;
    *contents = foreign_skip_mark(*contents);
    return contents->size > 0
               ? count_materials(access, *contents, "newmtl")
               : foreign_omit(access->foreign, "A library of materials is empty.", &err);
}

static struct aiFile *open_file(struct aiFileIO *io, const char *name, const char *mode)
{
    struct access *access = (struct access *)io->UserData;
    struct bytes contents = access->contents;
    struct reader *reader;
    if (mode[0] != 'r'
        || (strcmp(name, access->name) != 0 && !find_companion(access, name, &contents))
        || !(reader = malloc(sizeof *reader)))
        return NULL;
    *reader = (struct reader){
        .file = {.ReadProc = read_items,
                 .TellProc = tell,
                 .FileSizeProc = measure,
                 .SeekProc = seek},
        .contents = contents,
    };
    return &reader->file;
}

static void close_file(struct aiFileIO *io __attribute__((unused)), struct aiFile *file)
{
    free(file);
}

// assimp would abort on a face with no corners. If it fails, it releases the scene.
static bool triangulate(struct foreign *foreign, struct error *err)
{
    const struct aiScene *scene = foreign->scene;
    for (unsigned m = 0; m < scene->mNumMeshes; m++)
        for (unsigned i = 0; i < scene->mMeshes[m]->mNumFaces; i++)
            if (scene->mMeshes[m]->mFaces[i].mNumIndices == 0)
                return fail(err, "face %u has no corners", i);
    foreign->scene = aiApplyPostProcessing(scene, aiProcess_Triangulate);
    return foreign->scene || fail(err, "its polygons cannot be cut into triangles");
}

bool foreign_import(struct foreign *foreign, const char *name, struct bytes file, struct error *err)
{
    struct access access = {.foreign = foreign, .name = name, .contents = file};
    struct aiFileIO io = {open_file, close_file, (aiUserData)&access};
    struct aiPropertyStore *options = aiCreatePropertyStore();
    aiSetImportPropertyInteger(options, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
    if (count_materials(&access, file, "usemtl"))
        foreign->scene =
            aiImportFileExWithProperties(name, aiProcess_ValidateDataStructure, &io, options);
    bool ok = foreign->scene || fail(err, "%s", aiGetErrorString());
    aiReleasePropertyStore(options);
    tdestroy(access.material_names, memory_keep);
    if (access.has_too_many)
        return fail_as(err, ERROR_LIMIT, "it has more materials than an OBJ's limit of %d",
                       OBJ_MATERIAL_LIMIT);
    if (access.lacks_file)
        *err = access.lack;
    return ok && !access.lacks_file && triangulate(foreign, err);
}
