// The denoiser's passes: features, the network, and the filter that it steers.
#include <cglm/vec3.h>
#include <sys/param.h>

#include "base/file.h"
#include "render/film.h"

_Static_assert(NETWORK_LEVELS == FILTER_LEVELS, "a head for each level");

// A picture larger than a region is denoised in pieces that overlap by this much on each side,
// which is further than anything that the network looks at has a visible effect.
enum { OVERLAP = 128 };

enum { WEIGHTS_LIMIT_BYTES = 64 << 20 };

static bool network_load(struct network *network, struct gpu *gpu, struct error *err)
{
    bool on_cpu = gpu_info(gpu).on_cpu;
    struct network_options options = {.portable = on_cpu};
    const char *path = getenv("PATHCAST_DENOISER");
    if (!path) {
        const struct embedded_file *file = embedded_find(
            embedded_files, on_cpu ? "weights/light.safetensors" : "weights/full.safetensors");
        return network_create(network, gpu,
                              (struct bytes){(uint8_t *)file->begin, embedded_size(file)}, options,
                              err);
    }
    struct bytes file;
    bool ok = file_read(&file, path, WEIGHTS_LIMIT_BYTES, err)
              && network_create(network, gpu, file, options, err);
    free(file.data);
    return ok || fail_within(err, "PATHCAST_DENOISER");
}

// See pyramid_pixel in pyramid.glsl.
static size_t region_bytes(const struct denoiser *denoiser, uvec2 size)
{
    return network_layout(&denoiser->network, size).scratch_bytes
           + 2 * sizeof(vec4[3]) * size.x * size.y;
}

static uvec2 largest_region(const struct renderer *renderer)
{
    return (uvec2){renderer->tuning.region_side, renderer->tuning.region_side};
}

static const char SCRATCH_NAME[] = "the denoiser";

static bool build(void *object, const void *context, struct error *err)
{
    struct denoiser *denoiser = object;
    struct renderer *renderer = (struct renderer *)context;
    struct gpu *gpu = renderer->gpu;
    if (!network_load(&denoiser->network, gpu, err))
        return false;
    // Growing it later would hold up every frame for some 40 ms. If this fails, it grows as needed.
    if (!gpu_info(gpu).on_cpu && !renderer->scratch.size_bytes)
        gpu_buffer_create(&renderer->scratch, gpu, SCRATCH_NAME,
                          region_bytes(denoiser, largest_region(renderer)), GPU_DEVICE_MEMORY,
                          &(struct error){0});
    return kernel_create(&denoiser->features, gpu, "features", NULL, err)
           && kernel_create(&denoiser->pyramid, gpu, "pyramid", NULL, err)
           && kernel_create(&denoiser->filter, gpu, "filter", NULL, err);
}

static void destroy(void *object)
{
    struct denoiser *denoiser = object;
    network_destroy(&denoiser->network);
    gpu_kernel_destroy(&denoiser->features);
    gpu_kernel_destroy(&denoiser->pyramid);
    gpu_kernel_destroy(&denoiser->filter);
}

struct cache denoiser_cache(void)
{
    return (struct cache){sizeof(struct denoiser), build, destroy, .keep_unused = true};
}

const struct denoiser *denoiser_acquire(struct renderer *renderer, struct error *err)
{
    return cache_acquire(&renderer->denoisers, 0, renderer, err);
}

// One side of a film, cut into pieces of `step` pixels.
struct cutting {
    uint32_t length, step, region;
};

static struct cutting cut(const struct film *film, uint32_t length)
{
    uint32_t padded = roundup(length, FILTER_BLOCK), limit = film->renderer->tuning.region_side;
    if (padded <= limit)
        return (struct cutting){length, padded, padded};
    uint32_t pieces = howmany(length, limit - 2 * OVERLAP);
    uint32_t step = roundup(howmany(length, pieces), FILTER_BLOCK);
    return (struct cutting){length, step, step + 2 * OVERLAP};
}

static uint32_t region_start(struct cutting cutting, uint32_t piece_start)
{
    return MIN(piece_start - MIN(piece_start, OVERLAP),
               roundup(cutting.length, FILTER_BLOCK) - cutting.region);
}

static uvec2 region_size(const struct film *film)
{
    return (uvec2){cut(film, film->shot->job.size.x).region,
                   cut(film, film->shot->job.size.y).region};
}

static uint32_t piece_count(struct cutting cutting)
{
    return howmany(cutting.length, cutting.step);
}

uint32_t denoiser_region_count(const struct film *film)
{
    uvec2 size = film->shot->job.size;
    return piece_count(cut(film, size.x)) * piece_count(cut(film, size.y));
}

// What is seen through a surface does not move with it, and so smears at a smaller swing.
static float history_depth(const struct film *film)
{
    bool is_see_through = film->shot->features & (FEATURE_ALPHA | FEATURE_TRANSMISSION);
    float shift = glm_vec3_distance((float *)film->history.camera.eye, film->shot->job.eye);
    return shift / glm_rad(is_see_through ? 0.75f : 3);
}

static struct develop_args region_args(const struct film *film, uint32_t index)
{
    struct cutting across = cut(film, film->shot->job.size.x),
                   down = cut(film, film->shot->job.size.y);
    uint32_t x = index % piece_count(across) * across.step,
             y = index / piece_count(across) * down.step;
    return (struct develop_args){
        .origin = {region_start(across, x), region_start(down, y)},
        .size = region_size(film),
        .kept_low = {x, y},
        .kept_high = {MIN(x + across.step, across.length), MIN(y + down.step, down.length)},
        .history_depth = history_depth(film),
    };
}

// Room for one film at a time will do, if there is none for more. The size doubles, so that a
// growing crowd seldom changes it.
bool denoiser_prepare(struct renderer *renderer, const struct render_task *tasks, size_t task_count,
                      struct error *err)
{
    size_t least_bytes = 0, all_bytes = 0, limit_bytes = 0;
    for (size_t i = 0; i < task_count; i++) {
        const struct denoiser *denoiser = tasks[i].film ? tasks[i].film->shot->denoiser : NULL;
        if (!denoiser)
            continue;
        size_t size_bytes = region_bytes(denoiser, region_size(tasks[i].film));
        least_bytes = MAX(least_bytes, size_bytes);
        all_bytes += size_bytes;
        limit_bytes = MAX(least_bytes, region_bytes(denoiser, largest_region(renderer)));
    }
    struct gpu_buffer *scratch = &renderer->scratch, larger;
    if (!all_bytes || scratch->size_bytes >= MIN(all_bytes, limit_bytes))
        return true;
    size_t wanted_bytes = MIN(MAX(all_bytes, 2 * scratch->size_bytes), limit_bytes);
    bool has_grown = gpu_buffer_create(&larger, renderer->gpu, SCRATCH_NAME, wanted_bytes,
                                       GPU_DEVICE_MEMORY, err);
    if (!has_grown && scratch->size_bytes >= least_bytes)
        return true;
    gpu_buffer_destroy(scratch);
    *scratch = larger;
    return has_grown
           || gpu_buffer_create(scratch, renderer->gpu, SCRATCH_NAME, least_bytes,
                                GPU_DEVICE_MEMORY, err);
}

// Regions that go through each step together, each in its own slice of the scratch memory.
struct group {
    const struct denoiser *denoiser;
    size_t count, used_bytes;
    struct lap lap;
    struct network_input inputs[RENDER_TASK_LIMIT];
    struct network_layout layouts[RENDER_TASK_LIMIT];
    struct develop_args args[RENDER_TASK_LIMIT];
};

static void group_step(const struct group *group, const struct renderer *renderer,
                       const struct gpu_kernel *kernel, uint32_t level)
{
    const struct denoiser *denoiser = group->denoiser;
    for (size_t i = 0; i < group->count; i++) {
        const struct network_layout *layout = &group->layouts[i];
        struct develop_args args = group->args[i];
        args.level = level;
        args.pyramid = group->inputs[i].scratch + layout->scratch_bytes;
        args.tensor = group->inputs[i].scratch
                      + (kernel == &denoiser->features ? layout->input : layout->heads[level]);
        uint32_t pixels = args.size.x * args.size.y;
        gpu_dispatch(renderer->commands, kernel,
                     kernel == &denoiser->filter ? group_count_for(renderer, pixels >> 2 * level)
                                                 : pixels / (FILTER_BLOCK * FILTER_BLOCK),
                     &args, sizeof args);
    }
}

// Records the group, and empties it.
static bool group_flush(struct group *group, struct submission *submission, struct error *err)
{
    const struct denoiser *denoiser = group->denoiser;
    const struct renderer *renderer = submission->renderer;
    if (!group->count)
        return true;
    if (!submission_add(submission, &group->lap, err))
        return false;
    group_step(group, renderer, &denoiser->features, 0);
    network_record(&denoiser->network, renderer->commands, group->inputs, group->count);
    group_step(group, renderer, &denoiser->pyramid, 0);
    for (uint32_t level = FILTER_LEVELS; level-- > 0;) {
        gpu_barrier(renderer->commands);
        group_step(group, renderer, &denoiser->filter, level);
    }
    gpu_barrier(renderer->commands);
    *group = (struct group){0};
    return true;
}

static bool group_add(struct group *group, struct submission *submission, size_t task,
                      uint32_t region, struct error *err)
{
    const struct renderer *renderer = submission->renderer;
    const struct film *film = submission->tasks[task].film;
    const struct denoiser *denoiser = film->shot->denoiser;
    struct develop_args args = region_args(film, region);
    args.job = develop_job_address(renderer, task);
    size_t size_bytes = region_bytes(denoiser, args.size);
    uvec2 largest = largest_region(renderer);
    float load = (float)(args.size.x * args.size.y) / (float)(largest.x * largest.y);
    bool fits = group->count < COUNT_OF(group->args) && group->lap.load + load <= 1
                && group->used_bytes + size_bytes <= renderer->scratch.size_bytes;
    if (!fits && !group_flush(group, submission, err))
        return false;
    size_t i = group->count++;
    group->denoiser = denoiser;
    group->inputs[i] =
        (struct network_input){renderer->scratch.address + group->used_bytes, args.size};
    group->layouts[i] = network_layout(&denoiser->network, args.size);
    group->args[i] = args;
    group->used_bytes += size_bytes;
    group->lap.load += load;
    group->lap.shares[task] += load;
    return true;
}

bool denoiser_record(struct submission *submission, const struct regions regions[],
                     struct error *err)
{
    struct group group = {0};
    for (size_t task = 0; task < submission->task_count; task++)
        for (uint32_t i = 0; i < regions[task].count; i++)
            if (!group_add(&group, submission, task, regions[task].first + i, err))
                return false;
    return group_flush(&group, submission, err);
}
