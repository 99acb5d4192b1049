// Finds and decodes the materials' maps, and packs those that glTF keeps in one texture.
#include <assimp/material.h>
#include <math.h>
#include <search.h>
#include <string.h>

#include "image/legacy.h"
#include "scene/foreign.h"

enum role { COLOR, OPACITY, ROUGHNESS, METALLIC, NORMAL, BUMP, EMISSION, ROLE_COUNT };

// What assimp calls each, in order of preference.
static const enum aiTextureType role_types[ROLE_COUNT][2] = {
    [COLOR] = {aiTextureType_BASE_COLOR, aiTextureType_DIFFUSE},
    [OPACITY] = {aiTextureType_OPACITY},
    [ROUGHNESS] = {aiTextureType_DIFFUSE_ROUGHNESS},
    [METALLIC] = {aiTextureType_METALNESS},
    [NORMAL] = {aiTextureType_NORMALS, aiTextureType_NORMAL_CAMERA},
    [BUMP] = {aiTextureType_HEIGHT},
    [EMISSION] = {aiTextureType_EMISSION_COLOR, aiTextureType_EMISSIVE},
};

static const struct {
    enum aiTextureType type;
    const char *sentence;
} unused_types[] = {
    {aiTextureType_SPECULAR, "Specular maps are not used."},
    {aiTextureType_SHININESS, "Shininess maps are not used."},
    {aiTextureType_DISPLACEMENT, "Displacement maps are not used."},
    {aiTextureType_REFLECTION, "Reflection maps are not used."},
    {aiTextureType_AMBIENT, "Ambient maps are not used."},
    {aiTextureType_LIGHTMAP, "Light maps are not used."},
    {aiTextureType_AMBIENT_OCCLUSION, "Occlusion maps are not used."},
};

// A file, and the model's image of the same number.
struct picture {
    struct bytes file;
    char *name;
    bool is_legacy, has_alpha, is_grey, is_used;
    struct packing {
        const struct picture *first, *second;
        uint32_t image;
    } packings[2]; // the last made of it, for colour and for roughness
};

// One of a material's maps.
struct map {
    struct picture *picture; // or NULL
    struct texture_slot slot;
    bool clamps;
};

struct textures {
    struct foreign *foreign;
    struct picture *pictures;
    uint32_t picture_count;
    void *by_file; // a tsearch tree of the pictures
    struct map (*maps)[ROLE_COUNT];
    struct error *err;
};

// ---- Finding ----

static int compare_files(const void *a, const void *b)
{
    uintptr_t first = (uintptr_t)((const struct picture *)a)->file.data;
    uintptr_t second = (uintptr_t)((const struct picture *)b)->file.data;
    return (first > second) - (first < second);
}

// assimp refers to an embedded file by its name, or as "*3".
static bool find_embedded(const struct aiScene *scene, const char *name, struct picture *out)
{
    for (unsigned i = 0; i < scene->mNumTextures; i++) {
        const struct aiTexture *texture = scene->mTextures[i];
        bool named = name[0] == '*' ? strtoul(name + 1, NULL, 10) == i
                                    : strcmp(name, texture->mFilename.data) == 0;
        if (named && texture->mHeight == 0) {
            out->is_legacy = image_is_legacy(texture->mFilename.data);
            out->file = (struct bytes){(uint8_t *)texture->pcData, texture->mWidth};
            return true;
        }
    }
    return false;
}

static bool find_picture(struct textures *t, const struct aiString *name, struct picture **result)
{
    struct picture *fresh = &t->pictures[t->picture_count], **found;
    fresh->is_legacy = image_is_legacy(name->data);
    if (!find_embedded(t->foreign->scene, name->data, fresh)
        && !foreign_find_file(t->foreign, name->data, &fresh->file, t->err))
        return false;
    if (!(found = tsearch(fresh, &t->by_file, compare_files)))
        return fail_as(t->err, ERROR_INTERNAL, "out of memory");
    if ((*result = *found) != fresh)
        return true;
    t->picture_count++;
    fresh->name = foreign_name(name);
    struct image size;
    return ((fresh->is_legacy ? image_measure_legacy : image_measure)(&size, fresh->file, t->err)
            || fail_within(t->err, "%.200s", name->data))
           && foreign_reserve(t->foreign, 4.0 * size.width * size.height, t->err);
}

// The file's scale and offset apply to a v that runs up.
static struct texture_slot read_transform(const struct aiMaterial *from, enum aiTextureType type)
{
    struct aiUVTransform given = {.mScaling = {1, 1}};
    aiGetMaterialUVTransform(from, AI_MATKEY_UVTRANSFORM(type, 0), &given);
    struct aiVector2D scale = given.mScaling, offset = given.mTranslation;
    if (!isfinite(scale.x + scale.y + offset.x + offset.y))
        return (struct texture_slot){.u_axis = {1, 0}, .v_axis = {0, 1}};
    return (struct texture_slot){.u_axis = {scale.x, 0},
                                 .v_axis = {0, scale.y},
                                 .offset = {offset.x, 1 - scale.y - offset.y}};
}

static bool find_map(struct textures *t, const struct aiMaterial *from, enum aiTextureType type,
                     struct map *map)
{
    struct aiString name = {0};
    int uv_set = 0, wrap = aiTextureMapMode_Wrap;
    aiGetMaterialString(from, AI_MATKEY_TEXTURE(type, 0), &name);
    if (map->picture || type == aiTextureType_NONE || name.length == 0)
        return true;
    aiGetMaterialIntegerArray(from, AI_MATKEY_UVWSRC(type, 0), &uv_set, NULL);
    aiGetMaterialIntegerArray(from, AI_MATKEY_MAPPINGMODE_U(type, 0), &wrap, NULL);
    if (uv_set > 1)
        return foreign_omit(t->foreign, "Textures on a UV set past the second are not used.",
                            t->err);
    map->slot = read_transform(from, type);
    map->slot.uv_set = uv_set == 1;
    map->clamps = wrap == aiTextureMapMode_Clamp;
    return find_picture(t, &name, &map->picture);
}

static bool find_maps(struct textures *t, const struct aiMaterial *from, struct map *maps)
{
    for (int i = 0; i < 2 * ROLE_COUNT; i++)
        if (!find_map(t, from, role_types[i / 2][i % 2], &maps[i / 2]))
            return false;
    for (size_t i = 0; i < COUNT_OF(unused_types); i++)
        if (aiGetMaterialTextureCount(from, unused_types[i].type)
            && !foreign_omit(t->foreign, unused_types[i].sentence, t->err))
            return false;
    return true;
}

// ---- Decoding and packing ----

// A normal map is half as red as it is blue; a height map is grey, but for JPEG's errors.
static bool decode_picture(void *context, size_t index, struct error *err)
{
    struct textures *t = context;
    struct picture *picture = &t->pictures[index];
    struct image *image = &t->foreign->model->images[index];
    if (!(picture->is_legacy ? image_decode_legacy : image_decode)(image, picture->file, err))
        return fail_within(err, "%.200s", picture->name ? picture->name : "a texture");
    int64_t blueness = 0, count = (int64_t)image->width * image->height;
    for (const uint8_t *texel = image->pixels, *end = texel + 4 * count; texel < end; texel += 4) {
        picture->has_alpha |= texel[3] < UINT8_MAX;
        blueness += texel[2] - texel[0];
    }
    picture->is_grey = blueness < 32 * count;
    return true;
}

// The texel nearest to the centre of `grid`'s.
static const uint8_t *texel_at(const struct image *image, const struct image *grid, size_t x,
                               size_t y)
{
    x = (2 * x + 1) * image->width / (2 * (size_t)grid->width);
    y = (2 * y + 1) * image->height / (2 * (size_t)grid->height);
    return (const uint8_t *)image->pixels + 4 * (y * image->width + x);
}

static const struct image *image_of(const struct textures *t, const struct picture *picture)
{
    static const uint8_t white[4] = {UINT8_MAX, UINT8_MAX, UINT8_MAX, UINT8_MAX};
    static const struct image blank = {1, 1, IMAGE_RGBA8, (void *)white};
    return picture ? &t->foreign->model->images[picture - t->pictures] : &blank;
}

// Copies the first picture, and puts the second in one channel: its alpha if that is what is
// wanted and it has any, and otherwise the same channel or its green.
static bool pack(struct textures *t, struct packing *packing, int channel)
{
    struct model *model = t->foreign->model;
    const struct image *first = image_of(t, packing->first), *second = image_of(t, packing->second);
    uint32_t width = first->width > second->width ? first->width : second->width;
    uint32_t height = first->height > second->height ? first->height : second->height;
    int source = channel == 3 && !(packing->second && packing->second->has_alpha) ? 1 : channel;
    struct image *out = &model->images[packing->image = model->image_count++];
    if (!foreign_reserve(t->foreign, 4.0 * width * height, t->err)
        || !image_create(out, width, height, IMAGE_RGBA8, t->err))
        return false;
    uint8_t *texel = out->pixels;
    for (size_t y = 0; y < height; y++)
        for (size_t x = 0; x < width; x++, texel += 4) {
            memcpy(texel, texel_at(first, out, x, y), 4);
            texel[channel] = texel_at(second, out, x, y)[source];
        }
    return true;
}

// ---- Filling the slots ----

static void set_image(struct model *model, struct material *out, int slot, const struct map *map,
                      uint32_t image)
{
    enum texture_wrap wrap = map->clamps ? WRAP_CLAMP : WRAP_REPEAT;
    model->textures[model->texture_count] =
        (struct model_texture){.image = image, .wrap = {wrap, wrap}};
    out->slots[slot] = map->slot;
    out->slots[slot].index = model->texture_count++;
    out->slot_mask |= 1u << slot;
}

static void set_map(struct textures *t, struct material *out, int slot, const struct map *map)
{
    if (!map->picture)
        return;
    map->picture->is_used = true;
    set_image(t->foreign->model, out, slot, map, (uint32_t)(map->picture - t->pictures));
}

static bool set_pair(struct textures *t, struct material *out, int slot, const struct map pair[2])
{
    const struct map *lead = pair[0].picture ? &pair[0] : &pair[1];
    if (!lead->picture)
        return true;
    bool is_color = slot == SLOT_BASE_COLOR;
    struct packing *packing = &lead->picture->packings[is_color];
    if (packing->first != pair[0].picture || packing->second != pair[1].picture) {
        *packing = (struct packing){pair[0].picture, pair[1].picture, 0};
        if (!pack(t, packing, is_color ? 3 : 2))
            return false;
    }
    set_image(t->foreign->model, out, slot, lead, packing->image);
    return true;
}

// A map replaces its factor: exporters leave that at black, grey or whatever it was before.
static void replace_factors(struct material *out, const struct map *maps)
{
    for (int i = 0; i < 3; i++) {
        out->base_color[i] = maps[COLOR].picture ? 1 : out->base_color[i];
        out->emissive[i] = maps[EMISSION].picture ? 1 : out->emissive[i];
    }
    out->roughness = maps[ROUGHNESS].picture ? 1 : out->roughness;
    out->metallic = maps[METALLIC].picture ? 1 : out->metallic;
    if (maps[OPACITY].picture) {
        out->opacity = 1;
        out->alpha_mode = ALPHA_BLEND;
    }
}

// Exporters commonly call a normal map a bump map.
static bool fill_slots(struct textures *t, struct material *out, const struct map *maps)
{
    replace_factors(out, maps);
    bool has_heights = maps[BUMP].picture && maps[BUMP].picture->is_grey;
    set_map(t, out, SLOT_NORMAL, &maps[maps[NORMAL].picture || has_heights ? NORMAL : BUMP]);
    set_map(t, out, SLOT_EMISSIVE, &maps[EMISSION]);
    const struct picture *opacity = maps[OPACITY].picture;
    bool is_packed = !opacity || (opacity == maps[COLOR].picture && opacity->has_alpha);
    if (is_packed)
        set_map(t, out, SLOT_BASE_COLOR, &maps[COLOR]);
    return (is_packed || set_pair(t, out, SLOT_BASE_COLOR, &maps[COLOR]))
           && set_pair(t, out, SLOT_METALLIC_ROUGHNESS, &maps[ROUGHNESS])
           && (!has_heights || foreign_omit(t->foreign, "Height maps are not used.", t->err));
}

static bool read_all(struct textures *t, const struct aiMaterial *const *sources)
{
    enum { PACKED_EACH = 2, SLOTS_EACH = 4 };
    struct model *model = t->foreign->model;
    size_t count = model->material_count;
    for (size_t i = 0; i < count; i++)
        if (!find_maps(t, sources[i], t->maps[i]))
            return fail_within(t->err, "material \"%.100s\"",
                               model->materials[i].name ? model->materials[i].name : "");
    if (!allocate(model->images, t->picture_count + PACKED_EACH * count, t->err)
        || !allocate(model->kept.image_files, t->picture_count + PACKED_EACH * count, t->err)
        || !allocate(model->textures, SLOTS_EACH * count, t->err))
        return false;
    model->image_count = t->picture_count;
    bool ok = scene_jobs_run(t->foreign->pool, t->picture_count, decode_picture, t, t->err);
    for (size_t i = 0; ok && i < count; i++)
        ok = fill_slots(t, &model->materials[i].values, t->maps[i]);
    for (uint32_t i = 0; i < t->picture_count; i++) {
        const struct picture *picture = &t->pictures[i];
        if (!picture->is_used)
            image_destroy(&model->images[i]);
        else if (!picture->is_legacy)
            model->kept.image_files[i] = memory_copy(picture->file.data, picture->file.size);
    }
    return ok;
}

static void free_name(void *picture)
{
    free(((struct picture *)picture)->name);
}

bool foreign_read_textures(struct foreign *foreign, const struct aiMaterial *const *sources,
                           struct error *err)
{
    struct textures t = {.foreign = foreign, .err = err};
    size_t count = foreign->model->material_count;
    bool ok = allocate(t.pictures, ROLE_COUNT * count, err) && allocate(t.maps, count, err)
              && read_all(&t, sources);
    tdestroy(t.by_file, free_name);
    free(t.pictures);
    free(t.maps);
    return ok;
}
