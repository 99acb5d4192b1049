// A view's lamps on the device.
#include <xxhash.h>

#include "render/internal.h"
#include "scene/lamps.h"

struct recipe {
    struct gpu *gpu;
    const struct pose *pose;
    const struct view *view;
};

static bool upload(struct device_lamps *device, struct gpu *gpu, const struct lamps *lamps,
                   struct error *err)
{
    *device = (struct device_lamps){.count = lamps->count,
                                    .sun_count = lamps->sun_count,
                                    .sun_power = lamps->sun_power,
                                    .local_power = lamps->local_power};
    const struct gpu_array arrays[] = {
        {lamps->sources, lamps->count * sizeof *lamps->sources, &device->sources},
        {lamps->tree.nodes, lamps->tree.node_count * sizeof *lamps->tree.nodes, &device->tree},
    };
    return !lamps->count
           || gpu_buffer_upload(&device->buffer, gpu, "lamps", arrays, COUNT_OF(arrays), err);
}

static bool build(void *device, const void *context, struct error *err)
{
    const struct recipe *recipe = context;
    struct view_lamps resolved;
    struct lamps lamps = {0};
    bool ok = view_lamps_resolve(&resolved, recipe->view, recipe->pose, err)
              && lamps_build(&lamps, recipe->pose, resolved.lamps, resolved.count, err)
              && upload(device, recipe->gpu, &lamps, err);
    ((struct device_lamps *)device)->on_host = lamps.sources;
    lamps.sources = NULL;
    lamps_destroy(&lamps);
    free(resolved.lamps);
    return ok;
}

static void destroy(void *object)
{
    struct device_lamps *device = object;
    gpu_buffer_destroy(&device->buffer);
    free(device->on_host);
}

static size_t measure(const void *object)
{
    const struct device_lamps *device = object;
    return device->buffer.size_bytes;
}

struct cache device_lamps_cache(void)
{
    return (struct cache){
        sizeof(struct device_lamps), build, destroy, .keep_unused = true, .measure = measure,
        .unused_limit = 1024};
}

const struct device_lamps *device_lamps_acquire(struct renderer *renderer,
                                                const struct device_pose *pose,
                                                const struct view *view, struct error *err)
{
    struct cache_order order = {XXH3_64bits_withSeed(&pose, sizeof pose, view_lamps_key(view)),
                                &(struct recipe){renderer->gpu, &pose->pose, view}, .parent = pose};
    return cache_acquire_with(&renderer->lamps, order, err);
}
