// A view's decals: their images on the device, and the parts that each may lie on.
#include <xxhash.h>

#include "render/internal.h"

_Static_assert(PART_DECAL_SHIFT + DECAL_LIMIT <= PART_STORE_SHIFT, "a part's flags overlap");

static void mix(struct device_decals *device, const void *data, size_t size)
{
    device->identity = XXH3_64bits_withSeed(data, size, device->identity);
}

static void mark_parts(struct device_decals *device, struct part *parts,
                       const struct view_decal *decal, uint32_t center_part,
                       const struct look *look)
{
    for (uint32_t i = 0; i < look->surfaces.pose->part_count; i++) {
        if (view_decal_may_lie_on(decal, center_part, look->surfaces.pose, look->resolved.variant,
                                  i)) {
            parts[i].flags |= 1u << (PART_DECAL_SHIFT + device->count);
            mix(device, &i, sizeof i);
        }
    }
}

static void add_decal(struct device_decals *device, struct part *parts,
                      const struct view_decal *decal, const struct image *image,
                      const struct look *look)
{
    struct placed_decal placed = decal_place(&decal->request, image, &look->surfaces);
    uint64_t contents = catalog_identity(image);
    mix(device, &contents, sizeof contents);
    mix(device, &placed.decal, sizeof placed.decal);
    if (placed.has_area)
        mark_parts(device, parts, decal, placed.center_part, look);
    placed.decal.image = device_image_texture(
        device->images[device->count], &(struct model_texture){.wrap = {WRAP_CLAMP, WRAP_CLAMP}});
    device->decals[device->count++] = placed.decal;
}

bool device_decals_create(struct device_decals *device, struct part *parts,
                          struct renderer *renderer, const struct view *view,
                          const struct look *look, struct stage_listener listener,
                          struct error *err)
{
    struct view_decals resolved;
    if (!view_decals_resolve(&resolved, view, look->surfaces.pose->scene, err))
        return false;
    for (uint32_t i = 0; i < resolved.count; i++) {
        const struct view_decal *decal = &resolved.items[i];
        const struct image *image = catalog_image(renderer->catalog, decal->image, listener, err);
        if (image)
            device->images[i] =
                device_image_acquire(renderer, image, image, READ_PREMULTIPLIED, listener, err);
        if (device->images[i])
            add_decal(device, parts, decal, image, look);
        cache_release(image);
        if (!device->images[i])
            return fail_within(err, "decals.%.160s", decal->name);
    }
    return true;
}

void device_decals_destroy(struct device_decals *device)
{
    for (uint32_t i = 0; i < device->count; i++)
        cache_release(device->images[i]);
    device->count = 0;
}
