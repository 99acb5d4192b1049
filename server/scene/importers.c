#include "scene/importers.h"

#include <math.h>

#include "base/file.h"

#define MIB (1024.0 * 1024.0)

// Decoded data may take the allowance plus so many times the size of the files, up to the limit.
static const double decoded_allowance_bytes = 512 * MIB, decoded_limit_bytes = 8192 * MIB;
static const double decoded_bytes_per_file_byte = 256;

bool model_check_memory(double decoded_bytes, size_t file_bytes, struct error *err)
{
    double limit = fmin(decoded_allowance_bytes + decoded_bytes_per_file_byte * (double)file_bytes,
                        decoded_limit_bytes);
    return decoded_bytes <= limit
           || fail_as(
               err, ERROR_LIMIT,
               "decoding would take %.0f MiB; the limit for a model of %zu bytes is %.0f MiB",
               ceil(decoded_bytes / MIB), file_bytes, floor(limit / MIB));
}

bool model_is_foreign(const char *path)
{
    return file_has_extension(path, ".obj") || file_has_extension(path, ".stl")
           || file_has_extension(path, ".ply") || file_has_extension(path, ".fbx");
}

bool model_is_named(const char *path)
{
    return file_has_extension(path, ".gltf") || file_has_extension(path, ".glb")
           || model_is_foreign(path);
}

bool model_parse(struct model *model, const char *path, struct sandbox_desk desk, struct error *err)
{
    return (model_is_foreign(path) ? foreign_parse : gltf_parse)(model, path, desk, err);
}
