// Samplers, textures and images. Only those that a material's slot leads to are read.
#include <math.h>

#include "scene/gltf.h"
#include "scene/gltf_vocabulary.h"

static enum texture_wrap read_wrap(const struct field *sampler, const char *key)
{
    uint32_t mode = field_integer(sampler, key, GL_REPEAT);
    if (mode != GL_REPEAT && mode != GL_CLAMP && mode != GL_MIRRORED_REPEAT)
        (void)member_fail(sampler, key, "%u is not a wrap mode", mode);
    return mode == GL_CLAMP ? WRAP_CLAMP : mode == GL_MIRRORED_REPEAT ? WRAP_MIRROR : WRAP_REPEAT;
}

bool gltf_read_samplers(struct gltf *gltf)
{
    for (uint32_t i = 0; i < gltf->samplers.count; i++) {
        struct field sampler = field_at(&gltf->samplers, i);
        gltf->sampler_data[i] = (struct model_texture){
            .wrap = {read_wrap(&sampler, "wrapS"), read_wrap(&sampler, "wrapT")},
            .nearest = field_integer(&sampler, "magFilter", 0) == GL_NEAREST,
        };
    }
    return field_ok(&gltf->root);
}

static bool find_image_file(struct gltf *gltf, const struct field *image, struct bytes *file)
{
    const struct gltf_view *view = gltf_view(gltf, image, "bufferView");
    if (!view)
        return gltf_uri(gltf, image, file);
    *file = view->bytes;
    return file->data || member_fail(image, "bufferView", "must not be compressed with meshopt");
}

struct source {
    uint32_t image; // or NO_INDEX
    struct bytes file;
    double pixel_count;
};

static struct source measure_source(struct gltf *gltf, const struct field *owner)
{
    struct source source = {.image = field_index(owner, "source", &gltf->images)};
    if (source.image == NO_INDEX)
        return source;
    struct field image = field_at(&gltf->images, source.image);
    struct image size;
    struct error cause;
    source.file = gltf->image_files[source.image];
    if ((source.file.data || find_image_file(gltf, &image, &source.file))
        && (image_measure(&size, source.file, &cause) || field_blame(&image, &cause)))
        source.pixel_count = (double)size.width * size.height;
    return source;
}

// The largest, as a fallback may be a thumbnail. At equal size the PNG or JPEG is most likely the
// original, and block compression loses most. Only the one chosen is decoded.
static uint32_t choose_image(struct gltf *gltf, const struct field *texture)
{
    static const char *const alternatives[] = {"EXT_texture_webp", "KHR_texture_basisu"};
    struct source best = measure_source(gltf, texture);
    for (size_t i = 0; i < COUNT_OF(alternatives); i++) {
        struct field extensions, extension = gltf_extension(texture, alternatives[i], &extensions);
        struct source other = measure_source(gltf, &extension);
        best = other.pixel_count > best.pixel_count ? other : best;
    }
    if (best.image != NO_INDEX && !gltf->image_files[best.image].data) {
        gltf->image_files[best.image] = best.file;
        gltf->decoded_bytes += 4 * best.pixel_count + (double)best.file.size;
    }
    return best.image;
}

static struct model_texture read_texture(struct gltf *gltf, const struct field *field)
{
    uint32_t sampler = field_index(field, "sampler", &gltf->samplers);
    struct model_texture texture =
        sampler == NO_INDEX ? (struct model_texture){0} : gltf->sampler_data[sampler];
    texture.image = choose_image(gltf, field);
    return texture;
}

// Returns its entry in gltf->texture_numbers.
static uint32_t add_texture(struct gltf *gltf, uint32_t index)
{
    struct field field = field_at(&gltf->textures, index);
    struct model_texture texture = read_texture(gltf, &field);
    if (texture.image == NO_INDEX) {
        gltf_omit(gltf, OMITTED_TEXTURE_SOURCE, &field);
        return NO_INDEX;
    }
    gltf->model->textures[gltf->model->texture_count] = texture;
    return ++gltf->model->texture_count;
}

// KHR_texture_transform: scale, then turn counter-clockwise as seen with v down, then move.
// The sign follows the specification's prose and example; the GLSL that it shows has the other.
static struct texture_slot read_transform(const struct field *info)
{
    struct field extensions, transform = gltf_extension(info, "KHR_texture_transform", &extensions);
    double offset[2] = {0, 0}, scale[2] = {1, 1}, angle = field_number(&transform, "rotation", 0);
    field_numbers(&transform, "offset", offset, 2);
    field_numbers(&transform, "scale", scale, 2);
    return (struct texture_slot){
        .u_axis = {scale[0] * cos(angle), scale[0] * -sin(angle)},
        .v_axis = {scale[1] * sin(angle), scale[1] * cos(angle)},
        .offset = {offset[0], offset[1]},
        .uv_set = field_integer(&transform, "texCoord", field_integer(info, "texCoord", 0)),
    };
}

bool gltf_read_slot(struct gltf *gltf, const struct field *info, struct texture_slot *slot)
{
    if (!info->json || !field_require(info, "index"))
        return false;
    uint32_t index = field_index(info, "index", &gltf->textures);
    struct texture_slot result = read_transform(info);
    if (result.uv_set > 1)
        gltf_omit(gltf, OMITTED_UV_SET, info);
    if (!field_ok(info) || result.uv_set > 1)
        return false;
    uint32_t *number = &gltf->texture_numbers[index];
    if (*number == 0)
        *number = add_texture(gltf, index);
    if (*number == NO_INDEX)
        return false;
    *slot = result;
    slot->index = *number - 1;
    return true;
}

struct spare_map gltf_read_spare_map(struct gltf *gltf, const struct field *info)
{
    uint32_t index = field_index(info, "index", &gltf->textures);
    if (index == NO_INDEX)
        return (struct spare_map){0};
    struct field texture = field_at(&gltf->textures, index);
    struct spare_map map = {.strength = (float)field_number(info, "strength", 1),
                            .texture = read_texture(gltf, &texture),
                            .slot = read_transform(info)};
    map.is_set = map.texture.image != NO_INDEX && map.slot.uv_set <= 1 && gltf_check_memory(gltf)
                 && field_ok(info);
    return map;
}
