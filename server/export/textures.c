// Images, samplers and textures. A PNG, JPEG or WebP goes in as it came, and the rest become PNGs.
#include <string.h>

#include "catalog/original.h"
#include "export/exporter.h"
#include "image/confined.h"
#include "image/encode.h"
#include "scene/gltf_vocabulary.h"

enum { GL_LINEAR = 9729, GL_LINEAR_MIPMAP_LINEAR = 9987 };

// An image's index has this bit if only an extension may refer to it.
#define IS_WEBP (1u << 31)

static bool can_stay(struct bytes file)
{
    const char *type = image_media_type(file);
    return type && strcmp(type, "image/ktx2") != 0;
}

static uint32_t add_file(struct glb *glb, const char *name, struct bytes file)
{
    const char *type = image_media_type(file);
    cJSON *json = cJSON_CreateObject();
    glb_put_text(glb, json, "name", name);
    glb_put_text(glb, json, "mimeType", type);
    glb_put_number(glb, json, "bufferView", glb_view(glb, file));
    return glb_share(glb, LIST_IMAGES, json) | (strcmp(type, "image/webp") == 0 ? IS_WEBP : 0);
}

uint32_t image_of_pixels(struct exporter *exporter, const char *name, const struct image *image)
{
    struct glb *glb = &exporter->glb;
    struct bytes file;
    if (!glb_try(glb, image_encode(&file, image, ".png", exporter->pool, glb->err)))
        return 0;
    uint32_t index = add_file(glb, name, file);
    free(file.data);
    return index;
}

// NO_INDEX for a spare map's that cannot be read: no picture of the model has depended on it.
static uint32_t add_models(struct exporter *exporter, uint32_t index)
{
    const struct model_keepsakes *kept = &exporter->model->kept;
    const struct image *image = &exporter->model->images[index];
    const char *name = kept->image_names ? kept->image_names[index] : NULL;
    struct bytes file = kept->image_files ? kept->image_files[index] : (struct bytes){0};
    if (can_stay(file))
        return add_file(&exporter->glb, name, file);
    if (image->pixels)
        return image_of_pixels(exporter, name, image);
    struct image decoded;
    struct error ignored;
    index = confined_texture(&decoded, file, &ignored) ? image_of_pixels(exporter, name, &decoded)
                                                       : NO_INDEX;
    image_destroy(&decoded);
    return index;
}

uint32_t image_of_model(struct exporter *exporter, uint32_t index)
{
    struct glb_note *note = glb_note(&exporter->glb, TOPIC_IMAGE, &index, sizeof index);
    if (note && !note->is_set)
        *note = (struct glb_note){true, .index = add_models(exporter, index)};
    return note ? note->index : 0;
}

uint32_t image_of_catalog(struct exporter *exporter, const char *name, const struct image *image)
{
    struct glb_note *note =
        glb_note(&exporter->glb, TOPIC_IMAGE, &(uint64_t){catalog_identity(image)}, 8);
    if (note && !note->is_set) {
        struct bytes file = catalog_image_file(exporter->catalog, name, image);
        *note = (struct glb_note){true, .index = can_stay(file)
                                                     ? add_file(&exporter->glb, name, file)
                                                     : image_of_pixels(exporter, name, image)};
        free(file.data);
    }
    return note ? note->index : 0;
}

static uint32_t sampler_write(struct glb *glb, const struct model_texture *sampling)
{
    static const int wraps[] = {
        [WRAP_REPEAT] = GL_REPEAT, [WRAP_CLAMP] = GL_CLAMP, [WRAP_MIRROR] = GL_MIRRORED_REPEAT};
    cJSON *json = cJSON_CreateObject();
    glb_put_number(glb, json, "magFilter", sampling->nearest ? GL_NEAREST : GL_LINEAR);
    glb_put_number(glb, json, "minFilter", GL_LINEAR_MIPMAP_LINEAR);
    glb_put_number(glb, json, "wrapS", wraps[sampling->wrap[0]]);
    glb_put_number(glb, json, "wrapT", wraps[sampling->wrap[1]]);
    return glb_share(glb, LIST_SAMPLERS, json);
}

uint32_t texture_of_image(struct glb *glb, uint32_t image, const struct model_texture *sampling)
{
    static const char WEBP[] = "EXT_texture_webp";
    cJSON *json = cJSON_CreateObject();
    glb_put_number(glb, json, "sampler", sampler_write(glb, sampling));
    if (image & IS_WEBP)
        glb_require(glb, WEBP);
    glb_put_number(glb, image & IS_WEBP ? glb_extension(glb, json, WEBP) : json, "source",
                   image & ~IS_WEBP);
    return glb_share(glb, LIST_TEXTURES, json);
}

struct host_texture texture_pixels(struct exporter *exporter, uint32_t index)
{
    const struct model *model = exporter->model;
    if (index < model->texture_count)
        return model_host_texture(model, index);
    const struct view_texture *texture =
        &exporter->materials.textures[index - model->texture_count];
    if (!texture->image_name)
        return (struct host_texture){&model->images[texture->sampling.image], texture->sampling};
    const struct image **image = &exporter->images[index - model->texture_count];
    if (!*image && !exporter->glb.failed) {
        *image = catalog_image(exporter->catalog, texture->image_name, (struct stage_listener){0},
                               exporter->glb.err);
        glb_check(&exporter->glb, *image != NULL);
    }
    return (struct host_texture){*image, texture->sampling};
}

uint32_t texture_write(struct exporter *exporter, uint32_t index)
{
    struct host_texture texture = texture_pixels(exporter, index);
    if (!texture.image)
        return 0;
    uint32_t image =
        texture.sampling.image != NO_INDEX
            ? image_of_model(exporter, texture.sampling.image)
            : image_of_catalog(
                exporter,
                exporter->materials.textures[index - exporter->model->texture_count].image_name,
                texture.image);
    return texture_of_image(&exporter->glb, image, &texture.sampling);
}
