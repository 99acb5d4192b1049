// A film's memory, and how far its sampling has come.
#include "render/film.h"

#include <math.h>
#include <sys/param.h>
#include <xxhash.h>

// The samples before the first estimate of error. A raw film's rests on their variance alone.
enum { DENOISED_EVEN_SAMPLES = HISTORY_SAMPLES, RAW_EVEN_SAMPLES = 16 };

enum {
    LIST_BYTES = sizeof(uvec2) + sizeof(uint32_t),
    TILE_BYTES = LIST_BYTES + sizeof(float) + sizeof(uint8_t)
};

struct film *film_create(struct renderer *renderer, struct error *err)
{
    struct film *film;
    if (allocate(film, 1, err))
        film->renderer = renderer;
    return film;
}

void film_destroy(struct film *film)
{
    if (!film)
        return;
    gpu_buffer_destroy(&film->planes);
    gpu_buffer_destroy(&film->compass);
    gpu_buffer_destroy(&film->tiles);
    gpu_buffer_destroy(&film->list);
    gpu_buffer_destroy(&film->denoised.buffer);
    gpu_buffer_destroy(&film->history.buffer);
    shot_release(film->shot);
    free(film);
}

// Gives every buffer the size that the shot needs, or changes none.
static bool film_fit(struct film *film, const struct shot *shot, struct film_options options,
                     struct error *err)
{
    size_t pixels = (size_t)shot->job.size.x * shot->job.size.y;
    size_t denoised_bytes = shot->denoiser || shot->channel ? DENOISED_BYTES * pixels : 0;
    struct {
        struct gpu_buffer *buffer;
        size_t size_bytes;
        enum gpu_memory memory;
        struct gpu_buffer created;
    } needs[] = {
        {&film->planes, .size_bytes = sizeof(vec4) * pixels * __builtin_popcount(shot->job.planes)},
        {&film->tiles, TILE_BYTES * sampling_tile_count(pixels), .memory = GPU_HOST_MEMORY},
        {&film->list, .size_bytes = LIST_BYTES * sampling_tile_count(pixels)},
        {&film->compass, .size_bytes = compass_bytes(shot, options)},
        {&film->denoised.buffer, .size_bytes = denoised_bytes},
        {&film->history.buffer, .size_bytes = options.steady ? denoised_bytes : 0},
    };
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(needs); i++)
        if (needs[i].size_bytes && needs[i].size_bytes != needs[i].buffer->size_bytes)
            ok = gpu_buffer_create(&needs[i].created, film->renderer->gpu, "a film of this size",
                                   needs[i].size_bytes, needs[i].memory, err);
    for (size_t i = 0; i < COUNT_OF(needs); i++) {
        if (ok && needs[i].size_bytes != needs[i].buffer->size_bytes) {
            gpu_buffer_destroy(needs[i].buffer);
            *needs[i].buffer = needs[i].created;
        } else {
            gpu_buffer_destroy(&needs[i].created);
        }
    }
    return ok;
}

// Both shots are alive, so equal addresses in their jobs mean equal contents.
static bool differ_only_in_camera(const struct shot *a, const struct shot *b)
{
    struct job moved = a->job;
    memcpy(moved.eye, b->job.eye, sizeof(vec3));
    memcpy(moved.forward, b->job.forward, sizeof(vec3));
    memcpy(moved.right, b->job.right, sizeof(vec3));
    memcpy(moved.down, b->job.down, sizeof(vec3));
    moved.focus_distance = b->job.focus_distance;
    return memcmp((const char *)&moved, (const char *)&b->job, sizeof moved) == 0
           && memcmp((const char *)&a->background, (const char *)&b->background,
                     sizeof a->background)
                  == 0;
}

static void keep_history(struct film *film, const struct shot *shot, struct film_options options)
{
    if (!options.steady || !film->options.steady || !differ_only_in_camera(film->shot, shot)) {
        film->history.is_filled = false;
    } else if (film->denoised.is_filled && !film->denoised.regions_left) {
        struct denoised older = film->history;
        film->history = film->denoised;
        film->denoised = older;
    }
    film->denoised.is_filled = false;
    film->denoised.regions_left = 0;
}

static float *tile_errors(const struct film *film)
{
    return (float *)((char *)film->tiles.mapped + film->list.size_bytes);
}

bool film_restart(struct film *film, struct shot *whole, struct film_options options,
                  struct error *err)
{
    if (whole->renderer != film->renderer)
        return gpu_fail_as_lost(err);
    struct window window = shot_window(whole);
    options.steady &= window_is_whole(window) && !whole->channel;
    struct shot *shot = shot_for_film(whole, options.layered, err);
    if (!shot || !film_fit(film, shot, options, err)) {
        shot_release(shot);
        return false;
    }
    keep_history(film, shot, options);
    shot_release(film->shot);
    film->shot = shot;
    film->window = window;
    film->options = options;
    film->light_paths = 0;
    uint32_t even_samples = shot->denoiser ? DENOISED_EVEN_SAMPLES : RAW_EVEN_SAMPLES;
    struct sampling_rules rules = {shot->job.size.x * shot->job.size.y,
                                   options.adaptive ? even_samples : 0,
                                   pow(10, -0.1 * shot->quality_db)};
    film->sampling = sampling_begin(
        rules, (uint8_t *)(tile_errors(film) + sampling_tile_count(rules.pixel_count)));
    return true;
}

uint32_t film_pixel_count(const struct film *film)
{
    return film->sampling.rules.pixel_count;
}

uint32_t film_samples(const struct film *film)
{
    return (uint32_t)(film->sampling.paths / film->sampling.rules.pixel_count);
}

struct film_status film_status(const struct film *film, uint32_t sample_limit)
{
    return (struct film_status){sampling_is_done(&film->sampling, sample_limit),
                                sampling_progress(&film->sampling, sample_limit),
                                -10 * log10(film->sampling.error)};
}

void film_prepare(const struct film *film)
{
    const struct sampling *sampling = &film->sampling;
    if (sampling->is_listed && !sampling->samples && !sampling->cursor)
        gpu_copy(film->renderer->commands, &film->list, &film->tiles);
    compass_prepare(film);
}

struct job film_advance(struct film *film, uint32_t path_limit, uint32_t sample_limit)
{
    struct film_options options = film->options;
    struct job job = film->shot->job;
    job.film = film->planes.address;
    job.tiles = film->sampling.is_listed ? film->list.address : 0;
    job.seed = XXH32(&options.seed, sizeof options.seed, 0);
    job.flags |=
        (options.no_roulette ? 0 : JOB_ROULETTE) | (options.full_textures ? 0 : JOB_MIP_MAPS);
    // Alone, since its pixels end with different counts.
    if (options.sparse && film->shot->denoiser && film_samples(film) == 0) {
        job.flags |= JOB_SPARSE;
        sample_limit = 1;
    }
    job.samples_before = film_samples(film);
    uint64_t refit_paths = compass_direct(film, &job);
    path_limit = (uint32_t)MIN(path_limit, refit_paths - film->sampling.paths);
    struct stretch stretch = sampling_take(&film->sampling, path_limit, sample_limit);
    job.flags |= film->sampling.paths == refit_paths ? JOB_REFITS : 0;
    job.first_pixel = stretch.first_pixel;
    job.first_sample = stretch.first_sample;
    job.sample_count = stretch.sample_count;
    job.pixel_count = stretch.pixel_count;
    light_paths_direct(film, &job);
    return job;
}

uint64_t film_errors_address(const struct film *film)
{
    return film->tiles.address + ((char *)tile_errors(film) - (char *)film->tiles.mapped);
}

void film_plan(struct film *film)
{
    uvec2 *list = film->tiles.mapped;
    sampling_plan(&film->sampling, tile_errors(film), list);
    if (!film->shot->survey)
        return;
    // Light paths know their pixel, and look for its place in the list.
    uint32_t tile_count = sampling_tile_count(film_pixel_count(film));
    uint32_t *places = (uint32_t *)(list + tile_count);
    memset(places, 0xff, tile_count * sizeof *places);
    for (uint32_t i = 0; i < film->sampling.listed[0]; i++)
        places[list[i].x] = i;
}
