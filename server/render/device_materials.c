// A view's materials on the device, with the images that it adds to the model's.
#include <math.h>
#include <xxhash.h>

#include "render/internal.h"

struct binder {
    struct device_materials *device;
    struct renderer *renderer;
    const struct device_scene *scene;
    const struct view_materials *resolved;
    struct stage_listener listener;
};

static bool hold_image(struct held_image *held, const struct view_texture *texture, bool srgb,
                       const struct binder *binder, struct error *err)
{
    struct renderer *renderer = binder->renderer;
    const struct scene *scene = binder->scene->scene;
    const struct image *file = NULL;
    if (texture->image_name
        && !(file = catalog_image(renderer->catalog, texture->image_name, binder->listener, err)))
        return false;
    const struct image *image = file ? file : &scene->model.images[texture->sampling.image];
    held->copy = device_image_acquire(renderer, image, file ? (const void *)file : scene,
                                      srgb ? READ_SRGB : READ_LINEAR, binder->listener, err);
    if (held->copy) {
        const struct model_texture *sampling = &texture->sampling;
        size_t number = (size_t)(texture - binder->resolved->textures);
        uint32_t size = (uint32_t)lround(log2((double)image->width * image->height));
        held->slot_index = size << SLOT_SIZE_SHIFT | device_image_texture(held->copy, sampling);
        binder->device->on_host[number] = (struct host_texture){image, *sampling};
        const uint64_t facts[] = {file ? catalog_identity(file) : sampling->image,
                                  sampling->wrap[0], sampling->wrap[1], sampling->nearest, number};
        binder->device->identity =
            XXH3_64bits_withSeed(facts, sizeof facts, binder->device->identity);
    }
    cache_release(file);
    return held->copy != NULL;
}

static bool bind_slot(struct texture_slot *slot, bool srgb, const struct binder *binder,
                      struct error *err)
{
    uint32_t own_count = binder->scene->scene->model.texture_count;
    if (slot->index < own_count) {
        slot->index = binder->scene->slot_indices[slot->index][srgb];
        return true;
    }
    struct held_image *held = &binder->device->images[slot->index - own_count][srgb];
    if (!held->copy
        && !hold_image(held, &binder->resolved->textures[slot->index - own_count], srgb, binder,
                       err))
        return false;
    slot->index = held->slot_index;
    return true;
}

static bool bind_material(struct material *material, const struct binder *binder, struct error *err)
{
    for (int i = 0; i < SLOT_COUNT; i++)
        if (material->slot_mask >> i & 1
            && !bind_slot(&material->slots[i], SLOTS_IN_SRGB >> i & 1, binder, err))
            return false;
    return true;
}

bool device_materials_create(struct device_materials *device, struct renderer *renderer,
                             const struct device_scene *scene,
                             const struct view_materials *resolved, struct stage_listener listener,
                             struct error *err)
{
    *device = (struct device_materials){.image_count = resolved->texture_count};
    const struct binder binder = {device, renderer, scene, resolved, listener};
    struct material *bound = NULL;
    bool ok = allocate(device->images, device->image_count, err)
              && allocate(device->on_host, device->image_count, err)
              && allocate(bound, resolved->count, err);
    for (uint32_t i = 0; ok && i < resolved->count; i++) {
        bound[i] = resolved->materials[i];
        ok = bind_material(&bound[i], &binder, err);
    }
    struct gpu_array array = {bound, resolved->count * sizeof *bound, &device->address};
    ok = ok && gpu_buffer_upload(&device->buffer, renderer->gpu, "materials", &array, 1, err);
    free(bound);
    if (!ok)
        device_materials_destroy(device);
    return ok;
}

void device_materials_destroy(struct device_materials *device)
{
    gpu_buffer_destroy(&device->buffer);
    for (uint32_t i = 0; device->images && i < device->image_count; i++)
        for (int srgb = 0; srgb < 2; srgb++)
            cache_release(device->images[i][srgb].copy);
    free(device->images);
    free(device->on_host);
    *device = (struct device_materials){0};
}
