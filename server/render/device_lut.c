// A colour look-up table on the device.
#include "render/film.h"

struct recipe {
    struct gpu *gpu;
    const struct lut *lut;
};

static struct develop_lut_stage stage_of(struct lut_stage given, uint32_t first_row)
{
    struct develop_lut_stage stage = {.size = given.size, .first_row = first_row};
    for (int c = 0; given.size && c < 3; c++) {
        stage.low[c] = given.low[c];
        stage.scale[c] = (float)(given.size - 1) / (given.high[c] - given.low[c]);
    }
    return stage;
}

static bool build(void *object, const void *context, struct error *err)
{
    struct device_lut *device = object;
    const struct recipe *recipe = context;
    const struct lut *lut = recipe->lut;
    struct develop_lut stages = {stage_of(lut->curves, 0), stage_of(lut->cube, lut->curves.size)};
    struct gpu_array arrays[] = {
        {&stages, sizeof stages, &device->stages},
        {lut->rows, lut_row_count(lut) * sizeof *lut->rows, &device->rows}};
    return gpu_buffer_upload(&device->buffer, recipe->gpu, "the LUT", arrays, COUNT_OF(arrays),
                             err);
}

static void destroy(void *object)
{
    gpu_buffer_destroy(&((struct device_lut *)object)->buffer);
}

static size_t measure(const void *object)
{
    return ((const struct device_lut *)object)->buffer.size_bytes;
}

struct cache device_lut_cache(void)
{
    return (struct cache){
        sizeof(struct device_lut), build, destroy, .keep_unused = true, .stage = "uploading",
        .measure = measure};
}

const struct device_lut *device_lut_acquire(uint64_t *identity, struct renderer *renderer,
                                            const char *name, struct stage_listener listener,
                                            struct error *err)
{
    const struct lut *lut = catalog_lut(renderer->catalog, name, listener, err);
    if (!lut)
        return NULL;
    *identity = catalog_identity(lut) | 1;
    struct cache_order order = {*identity, &(struct recipe){renderer->gpu, lut}, lut, listener};
    const struct device_lut *device = cache_acquire_with(&renderer->luts, order, err);
    cache_release(lut);
    return device;
}
