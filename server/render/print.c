// A film's linear picture, kept after the film has gone. See shaders/print.glsl.
#include <assert.h>

#include "render/film.h"

static uint32_t layers_of(const struct shot *shot)
{
    const struct job *traced = &shot->job;
    if (shot->channel)
        return PRINT_LIGHT | PRINT_UNLIT;
    return PRINT_LIGHT | (traced->flags & JOB_BACKDROP ? PRINT_BACKDROP : 0)
           | (traced->planes & 1 << PLANE_UNLIT ? PRINT_UNLIT : 0);
}

struct print *print_create(const struct film *film, struct error *err)
{
    struct print *print;
    if (!allocate(print, 1, err))
        return NULL;
    print->size = film->shot->job.size;
    print->layers = layers_of(film->shot);
    size_t texels = (size_t)print->size.x * print->size.y * __builtin_popcount(print->layers);
    if (gpu_buffer_create(&print->buffer, film->renderer->gpu, "a print of this size",
                          texels * sizeof(uvec2), GPU_DEVICE_MEMORY, err))
        return print;
    print_destroy(print);
    return NULL;
}

void print_destroy(struct print *print)
{
    if (print)
        gpu_buffer_destroy(&print->buffer);
    free(print);
}

size_t print_bytes(const struct print *print)
{
    return print->buffer.size_bytes;
}

void print_take(struct print *print, const struct film *film, float gain)
{
    assert(print->size.x == film->shot->job.size.x && print->size.y == film->shot->job.size.y
           && print->layers == layers_of(film->shot));
    print->is_filled = true;
    print->gain = gain;
    print->background = film->shot->background;
    print->window = film->window;
    print->channel = film->shot->channel;
}
