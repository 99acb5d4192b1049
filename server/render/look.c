// A view's materials and decals on the device, and what they need of the kernels.
#include <string.h>
#include <xxhash.h>

#include "render/internal.h"

struct recipe {
    struct renderer *renderer;
    const struct device_scene *scene;
    const struct device_pose *pose;
    const struct view *view;
    struct stage_listener listener;
};

static struct part part_of(const struct pose *pose, const struct view_materials *resolved,
                           uint32_t index)
{
    const struct pose_part *part = &pose->parts[index];
    const struct material *material = &resolved->materials[resolved->part_materials[index]];
    return (struct part){
        .material = resolved->part_materials[index],
        .flags = (material_is_culled(material) ? PART_CULLED : 0)
                 | (material->alpha_mode != ALPHA_OPAQUE ? PART_CUT_OUT : 0)
                 | (part->primitive->uvs[1] ? PART_SECOND_UV : 0) | (part->hidden ? PART_HIDDEN : 0)
                 | part->store << PART_STORE_SHIFT,
        .instance = part->instance,
        .first_triangle = part->first_triangle,
    };
}

static bool upload(struct look *look, const struct recipe *recipe, struct view_materials *resolved,
                   struct error *err)
{
    const struct scene *scene = recipe->scene->scene;
    struct part *parts;
    if (!allocate(parts, scene->part_count, err))
        return false;
    for (uint32_t i = 0; i < scene->part_count; i++)
        parts[i] = part_of(&recipe->pose->pose, resolved, i);
    struct device_decals *decals = &look->device_decals;
    bool ok = device_decals_create(decals, parts, recipe->renderer, recipe->view, look,
                                   recipe->listener, err);
    const struct gpu_array arrays[] = {
        {parts, scene->part_count * sizeof *parts, &look->parts},
        {recipe->pose->stores, sizeof recipe->pose->stores, &look->stores},
        {decals->decals, decals->count * sizeof *decals->decals, &look->decals},
    };
    ok = ok
         && gpu_buffer_upload(&look->buffer, recipe->renderer->gpu, "parts", arrays,
                              COUNT_OF(arrays), err);
    free(parts);
    return ok;
}

// By value, so that naming the variant that the model starts in changes nothing.
static bool identify(struct look *look, const struct view_materials *resolved, uint32_t part_count,
                     struct error *err)
{
    uint64_t *hashes;
    if (!allocate(hashes, resolved->count, err))
        return false;
    for (uint32_t i = 0; i < resolved->count; i++)
        hashes[i] = XXH3_64bits(&resolved->materials[i], sizeof resolved->materials[i]);
    look->identity = look->device_materials.identity ^ look->device_decals.identity;
    for (uint32_t i = 0; i < part_count; i++)
        look->identity = XXH3_64bits_withSeed(&hashes[resolved->part_materials[i]], sizeof *hashes,
                                              look->identity);
    free(hashes);
    return true;
}

static struct specialization needs_of(const struct look *look, const struct pose *pose)
{
    struct specialization wanted = specialization_of(pose->scene, &look->resolved);
    // Motion brings hiding with it, so that a view that does both waits for one compiler.
    wanted.features |= pose->moves   ? FEATURE_POSED | FEATURE_INSTANCES | FEATURE_HIDDEN
                       : pose->hides ? FEATURE_HIDDEN
                                     : 0;
    wanted.features |= look->device_decals.count ? FEATURE_DECALS : 0;
    return wanted;
}

static bool build(void *object, const void *context, struct error *err)
{
    struct look *look = object;
    const struct recipe *recipe = context;
    const struct pose *pose = &recipe->pose->pose;
    struct view_materials *resolved = &look->resolved;
    if (!view_materials_resolve(resolved, recipe->view, pose->scene, err)
        || !view_materials_fit(resolved, pose, err)
        || !device_materials_create(&look->device_materials, recipe->renderer, recipe->scene,
                                    resolved, recipe->listener, err))
        return false;
    free(resolved->textures); // they point into the view
    resolved->textures = NULL;
    look->materials = look->device_materials.address;
    look->surfaces = (struct surfaces){pose, .materials = resolved->materials,
                                       .part_materials = resolved->part_materials,
                                       .added_textures = look->device_materials.on_host};
    memcpy(look->surfaces.stores, recipe->pose->host_stores, sizeof look->surfaces.stores);
    if (!upload(look, recipe, resolved, err) || !identify(look, resolved, pose->part_count, err))
        return false;
    look->needs = needs_of(look, pose);
    return !(look->needs.features & FEATURE_EMITTERS)
           || (look->emitters = device_emitters_acquire(recipe->renderer, pose, resolved, err));
}

static void destroy(void *object)
{
    struct look *look = object;
    gpu_buffer_destroy(&look->buffer);
    device_decals_destroy(&look->device_decals);
    device_materials_destroy(&look->device_materials);
    view_materials_destroy(&look->resolved);
    cache_release(look->emitters);
}

static size_t measure(const void *object)
{
    const struct look *look = object;
    const struct view_materials *resolved = &look->resolved;
    return look->buffer.size_bytes + look->device_materials.buffer.size_bytes
           + resolved->capacity * (sizeof *resolved->materials + sizeof *resolved->repeats_m)
           + look->surfaces.pose->part_count * sizeof *resolved->part_materials;
}

struct cache look_cache(void)
{
    return (struct cache){
        sizeof(struct look), build, destroy, .keep_unused = true, .measure = measure,
        .unused_limit = 1024};
}

const struct look *look_acquire(struct renderer *renderer, const struct device_scene *scene,
                                const struct device_pose *pose, const struct view *view,
                                struct stage_listener listener, struct error *err)
{
    // A view knows its images only by name, and a name may come to mean another picture.
    const uint64_t key[] = {(uintptr_t)pose, view_materials_key(view),
                            catalog_generation(renderer->catalog)};
    struct cache_order order = {XXH3_64bits(key, sizeof key),
                                &(struct recipe){renderer, scene, pose, view, listener},
                                .parent = pose};
    return cache_acquire_with(&renderer->looks, order, err);
}
