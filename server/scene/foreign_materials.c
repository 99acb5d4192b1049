// Phong's materials, and the physically based keys that some files add, as glTF's.
#include <assimp/material.h>
#include <float.h>
#include <math.h>
#include <string.h>

#include "scene/foreign.h"
#include "scene/gltf.h"

#define AT(member) offsetof(struct material, member)

// Each is `count` floats from 0 to `max`. A later row overrides an earlier.
static const struct factor {
    const char *key;
    unsigned type, index; // the rest of assimp's key
    size_t offset;
    unsigned count;
    float max;
} factors[] = {
    {AI_MATKEY_COLOR_DIFFUSE, AT(base_color), 3, 1},
    {AI_MATKEY_BASE_COLOR, AT(base_color), 3, 1},
    {AI_MATKEY_OPACITY, AT(opacity), 1, 1},
    {AI_MATKEY_COLOR_EMISSIVE, AT(emissive), 3, FLT_MAX},
    {AI_MATKEY_METALLIC_FACTOR, AT(metallic), 1, 1},
    {AI_MATKEY_ROUGHNESS_FACTOR, AT(roughness), 1, 1},
    {AI_MATKEY_CLEARCOAT_FACTOR, AT(clearcoat), 1, 1},
    {AI_MATKEY_CLEARCOAT_ROUGHNESS_FACTOR, AT(clearcoat_roughness), 1, 1},
    {AI_MATKEY_ANISOTROPY_FACTOR, AT(anisotropy), 1, 1},
};

// assimp fails a key that is absent, and then leaves `values` alone.
static bool read_floats(const struct aiMaterial *from, const char *key, unsigned type,
                        unsigned index, float *values, unsigned count, float max)
{
    if (aiGetMaterialFloatArray(from, key, type, index, values, &count) != aiReturn_SUCCESS)
        return false;
    for (unsigned i = 0; i < count; i++)
        values[i] = fminf(fmaxf(values[i], 0), max);
    return true;
}

// Walter et al. 2007, section 5.2: a Phong exponent n is like an alpha of sqrt(2 / (n + 2)).
static void read_phong(const struct aiMaterial *from, struct material *out)
{
    float exponent = 0, ior = 0;
    read_floats(from, AI_MATKEY_SHININESS, &exponent, 1, FLT_MAX);
    out->roughness = powf(2 / (exponent + 2), 0.25f);
    read_floats(from, AI_MATKEY_REFRACTI, &ior, 1, 10);
    if (ior > 1) // 1 is what files say when they do not care
        out->ior = ior;
}

static struct material plain_material(void)
{
    struct material out = material_default();
    out.base_color[0] = out.base_color[1] = out.base_color[2] = 0.6f;
    out.metallic = 0;
    out.roughness = 0.5f;
    out.double_sided = true; // none of the formats promises which way its faces wind
    return out;
}

static struct material read_material(const struct aiMaterial *from)
{
    struct material out = plain_material();
    read_phong(from, &out);
    for (const struct factor *f = factors; f < factors + COUNT_OF(factors); f++)
        read_floats(from, f->key, f->type, f->index, (float *)((char *)&out + f->offset), f->count,
                    f->max);
    material_move_excess_emission(&out);
    out.alpha_mode = out.opacity < 1 ? ALPHA_BLEND : ALPHA_OPAQUE;
    return out;
}

// What assimp makes up for a file that gives no material is replaced by ours.
static struct model_material convert(const struct foreign *foreign, const struct aiMaterial *from)
{
    struct aiString name = {0};
    aiGetMaterialString(from, AI_MATKEY_NAME, &name);
    if (foreign->format == FOREIGN_STL || foreign->format == FOREIGN_PLY
        || strcmp(name.data, AI_DEFAULT_MATERIAL_NAME) == 0)
        return (struct model_material){NULL, plain_material()};
    return (struct model_material){foreign_name(&name), read_material(from)};
}

// `numbers` has room for each of assimp's materials.
static void keep_used(struct foreign *foreign, uint32_t *numbers, const struct aiMaterial **sources)
{
    struct model *model = foreign->model;
    for (size_t i = 0; i < foreign->primitive_count; i++)
        numbers[foreign->primitives[i].out->material] = true;
    for (unsigned i = 0; i < foreign->scene->mNumMaterials; i++)
        if (numbers[i]) {
            numbers[i] = model->material_count++;
            sources[numbers[i]] = foreign->scene->mMaterials[i];
            model->materials[numbers[i]] = convert(foreign, sources[numbers[i]]);
        }
    for (size_t i = 0; i < foreign->primitive_count; i++) {
        struct foreign_primitive *primitive = &foreign->primitives[i];
        primitive->out->material = numbers[primitive->out->material];
        struct model_material *material = &model->materials[primitive->out->material];
        if (!material->name && primitive->from->mColors[0]) // our grey must not dim them
            memcpy(material->values.base_color, (vec3){1, 1, 1}, sizeof(vec3));
    }
}

bool foreign_read_materials(struct foreign *foreign, struct error *err)
{
    unsigned count = foreign->scene->mNumMaterials;
    uint32_t *numbers = NULL;
    const struct aiMaterial **sources = NULL;
    bool ok = foreign_reserve(foreign, (double)count * sizeof(struct model_material), err)
              && allocate(numbers, count, err) && allocate(sources, count, err)
              && allocate(foreign->model->materials, count, err);
    if (ok)
        keep_used(foreign, numbers, sources);
    if (foreign->model->material_count > GLTF_MATERIAL_LIMIT)
        ok = fail_as(err, ERROR_LIMIT, "it has %u materials; the limit is %d",
                     foreign->model->material_count, GLTF_MATERIAL_LIMIT);
    ok = ok && foreign_read_textures(foreign, sources, err);
    free(numbers);
    free(sources);
    return ok;
}
