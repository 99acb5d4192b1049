// An image that a view names, on the device.
#include "image/color.h"
#include "render/internal.h"

enum { SAMPLER_COUNT = 2 * GPU_WRAP_COUNT * GPU_WRAP_COUNT };
_Static_assert((int)WRAP_REPEAT == GPU_REPEAT && (int)WRAP_CLAMP == GPU_CLAMP
                   && (int)WRAP_MIRROR == GPU_MIRROR,
               "the wraps differ");

struct device_image_copy {
    struct gpu_textures textures;
    size_t size_bytes;
};

struct recipe {
    struct gpu *gpu;
    const struct image *image;
    enum image_reading reading;
};

uint32_t device_image_texture(const struct device_image_copy *copy,
                              const struct model_texture *sampling)
{
    return copy->textures.first + (sampling->wrap[0] * GPU_WRAP_COUNT + sampling->wrap[1]) * 2
           + sampling->nearest;
}

// In linear light, which is where the device filters: the colour of a clear texel then never shows.
static bool premultiply(struct image *result, const struct image *image, struct error *err)
{
    uint8_t(*products)[256] = NULL;
    if (!allocate(products, 256, err)
        || !image_create(result, image->width, image->height, IMAGE_RGBA8, err)) {
        free(products);
        return false;
    }
    for (int value = 0; value < 256; value++) {
        float linear = linear_from_srgb((float)value / 255);
        for (int alpha = 0; alpha < 256; alpha++)
            products[alpha][value] =
                (uint8_t)lroundf(255 * srgb_from_linear(linear * (float)alpha / 255));
    }
    const uint8_t *from = image->pixels;
    uint8_t *to = result->pixels;
    for (size_t i = 0; i < 4 * (size_t)image->width * image->height; i += 4) {
        for (size_t c = 0; c < 3; c++)
            to[i + c] = products[from[i + 3]][from[i + c]];
        to[i + 3] = from[i + 3];
    }
    free(products);
    return true;
}

// One copy of the pixels, under every sampler, so that no change of `wrap` uploads them again.
static bool build(void *object, const void *context, struct error *err)
{
    struct device_image_copy *copy = object;
    const struct recipe *recipe = context;
    const struct image *image = recipe->image;
    struct gpu_texture textures[SAMPLER_COUNT];
    for (int i = 0; i < SAMPLER_COUNT; i++)
        textures[i] =
            (struct gpu_texture){0, {i / 2 / GPU_WRAP_COUNT, i / 2 % GPU_WRAP_COUNT}, i % 2};
    struct image premultiplied = {0};
    if (recipe->reading == READ_PREMULTIPLIED && !premultiply(&premultiplied, image, err))
        return false;
    struct gpu_image pixels = {premultiplied.pixels ? premultiplied.pixels : image->pixels,
                               image->width, image->height,
                               recipe->reading == READ_LINEAR ? GPU_RGBA8 : GPU_RGBA8_SRGB, true};
    copy->size_bytes = image_device_bytes(pixels);
    bool ok = gpu_textures_create(&copy->textures, recipe->gpu, "a view's image", &pixels, 1,
                                  textures, SAMPLER_COUNT, err);
    image_destroy(&premultiplied);
    return ok;
}

static void destroy(void *object)
{
    struct device_image_copy *copy = object;
    gpu_textures_destroy(&copy->textures);
}

static size_t measure(const void *object)
{
    const struct device_image_copy *copy = object;
    return copy->size_bytes;
}

struct cache device_image_cache(void)
{
    return (struct cache){sizeof(struct device_image_copy),
                          build,
                          destroy,
                          .keep_unused = true,
                          .stage = "uploading",
                          .measure = measure,
                          .unused_limit = 256};
}

const struct device_image_copy *
device_image_acquire(struct renderer *renderer, const struct image *image, const void *owner,
                     enum image_reading reading, struct stage_listener listener, struct error *err)
{
    struct cache_order order = {(uintptr_t)image + reading,
                                &(struct recipe){renderer->gpu, image, reading}, owner, listener};
    return cache_acquire_with(&renderer->images, order, err);
}
