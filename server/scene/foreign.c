// Reads OBJ, STL, PLY and FBX: the order of the steps.
#include "scene/foreign.h"

#include <assimp/cimport.h>
#include <ctype.h>
#include <string.h>

#include "base/file.h"
#include "base/utf8.h"

bool foreign_omit(struct foreign *foreign, const char *sentence, struct error *err)
{
    const cJSON *item;
    cJSON_ArrayForEach(item, foreign->model->ignored) if (strcmp(item->valuestring, sentence)
                                                          == 0) return true;
    return cJSON_AddItemToArray(foreign->model->ignored, cJSON_CreateString(sentence))
           || fail_as(err, ERROR_INTERNAL, "out of memory");
}

bool foreign_reserve(struct foreign *foreign, double bytes, struct error *err)
{
    foreign->decoded_bytes += bytes;
    return model_check_memory(foreign->decoded_bytes, foreign->files.total_bytes, err);
}

char *foreign_name(const struct aiString *name)
{
    size_t length = strlen(name->data);
    while (length > 0 && isspace((uint8_t)name->data[length - 1]))
        length--;
    char *copy = length ? strndup(name->data, length) : NULL;
    if (copy)
        utf8_repair(copy);
    return copy;
}

static bool report_omissions(struct foreign *foreign, struct error *err)
{
    const struct aiScene *scene = foreign->scene;
    bool deforms = false, has_lines = false;
    for (unsigned i = 0; i < scene->mNumMeshes; i++) {
        const struct aiMesh *mesh = scene->mMeshes[i];
        deforms |= mesh->mNumBones || mesh->mNumAnimMeshes;
        has_lines |= (mesh->mPrimitiveTypes & (aiPrimitiveType_POINT | aiPrimitiveType_LINE)) != 0;
    }
    const char *sentences[] = {
        has_lines ? "Points and lines are not drawn." : NULL,
        deforms ? "Skins and blend shapes are not applied." : NULL,
        scene->mNumAnimations ? "Animations are not read." : NULL,
        scene->mNumCameras ? "Cameras are not read." : NULL,
        scene->mNumLights ? "Lights are not read." : NULL,
    };
    for (size_t i = 0; i < COUNT_OF(sentences); i++)
        if (sentences[i] && !foreign_omit(foreign, sentences[i], err))
            return false;
    return true;
}

static bool read_file(struct foreign *foreign, const char *name, struct bytes file,
                      struct error *err)
{
    foreign->model->ignored = cJSON_CreateArray();
    struct bytes replacement = {0};
    bool ok = foreign_prepare(foreign, file, &replacement, err)
              && foreign_import(foreign, name, replacement.data ? replacement : file, err);
    free(replacement.data);
    return ok && (foreign->pool = pool_create(pool_core_count(), err))
           && report_omissions(foreign, err) && foreign_read_nodes(foreign, err)
           && foreign_read_materials(foreign, err) && foreign_read_meshes(foreign, err);
}

static enum foreign_format format_of(const char *path)
{
    return file_has_extension(path, ".obj")   ? FOREIGN_OBJ
           : file_has_extension(path, ".stl") ? FOREIGN_STL
           : file_has_extension(path, ".ply") ? FOREIGN_PLY
                                              : FOREIGN_FBX;
}

bool foreign_parse(struct model *model, const char *path, struct sandbox_desk desk,
                   struct error *err)
{
    *model = (struct model){0};
    struct foreign foreign = {.model = model, .format = format_of(path)};
    struct bytes file;
    bool ok = gltf_files_open(&foreign.files, desk, &file, err)
              && (read_file(&foreign, basename(path), foreign_skip_mark(file), err)
                  || fail_within(err, "%s", path));
    if (foreign.pool)
        pool_destroy(foreign.pool);
    aiReleaseImport(foreign.scene);
    free(foreign.primitives);
    gltf_files_destroy(&foreign.files);
    if (!ok)
        model_destroy(model);
    return ok;
}
