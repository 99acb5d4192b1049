// What follows tracing in a run: denoising films, estimating their error, printing and developing.
#include <assert.h>
#include <cglm/vec3.h>

#include "render/film.h"

// For each task.
struct plan {
    struct develop_job jobs[RENDER_TASK_LIMIT];
    struct regions denoised[RENDER_TASK_LIMIT];
    bool diagnosed[RENDER_TASK_LIMIT], printed[RENDER_TASK_LIMIT];
    const struct finisher *finisher; // or NULL, if no job needs it
};

// A clean film is assessed again when it is shown, since that may be at another exposure.
static bool wants_assessing(const struct render_task *task)
{
    const struct sampling *sampling = &task->film->sampling;
    return sampling_width(sampling) == 0 && film_samples(task->film) < task->sample_limit
           && (task->picture || !sampling_is_done(sampling, task->sample_limit));
}

// A camera's axes are at right angles, so their inverse is each over its squared length.
static void relate_cameras(vec4 rows[3], struct job before, struct job now)
{
    vec3 shift;
    glm_vec3_sub(now.eye, before.eye, shift);
    float *axes[] = {before.right, before.down, before.forward};
    float *columns[] = {now.right, now.down, now.forward, shift};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            rows[row][column] =
                glm_vec3_dot(axes[row], columns[column]) / glm_vec3_norm2(axes[row]);
}

_Static_assert(CHANNEL_ALBEDO == DEVELOP_ALBEDO && CHANNEL_NORMAL == DEVELOP_NORMAL
                   && CHANNEL_DEPTH == DEVELOP_DEPTH && CHANNEL_SAMPLES == DEVELOP_SAMPLES
                   && CHANNEL_NOISE == DEVELOP_NOISE,
               "a job holds the view's channel");

static struct develop_job job_for(const struct render_task *task, uvec2 size, struct window window,
                                  const struct view_background *background)
{
    static const uint32_t formats[] = {
        [PICTURE_YUV420] = DEVELOP_YUV420, [PICTURE_YUV444] = DEVELOP_YUV444,
        [PICTURE_RGB8] = DEVELOP_RGB8,     [PICTURE_RGBA8] = DEVELOP_RGBA8,
        [PICTURE_LINEAR] = DEVELOP_LINEAR, [PICTURE_INPUTS] = DEVELOP_INPUTS,
        [PICTURE_LAYERS] = DEVELOP_LAYERS};
    static const uint32_t tone_maps[] = {[TONE_MAP_NEUTRAL] = DEVELOP_NEUTRAL,
                                         [TONE_MAP_ACES] = DEVELOP_ACES,
                                         [TONE_MAP_AGX] = DEVELOP_AGX,
                                         [TONE_MAP_NONE] = DEVELOP_CLAMP};
    static const uint32_t backgrounds[] = {[BACKGROUND_COLOR] = DEVELOP_ON_COLOR,
                                           [BACKGROUND_ENVIRONMENT] = DEVELOP_ON_ENVIRONMENT,
                                           [BACKGROUND_TRANSPARENT] = DEVELOP_ON_NOTHING};
    const struct picture *picture = task->picture;
    struct develop_job job = {
        .picture = picture ? picture->buffer->address : 0,
        .size = size,
        .background = backgrounds[background->mode],
        .format = picture ? formats[picture->format] : 0,
        .has_alpha = picture && picture->planes[3],
        .tone_map = tone_maps[task->display.tone_map],
        .gain = exp2f(task->display.exposure_stops),
        .regain = 1,
        .picture_size = window.picture_size,
        .window_origin = window.origin,
        .window_size = window.size,
        .stripe_phase = window.stripe_phase,
        .stripe_width = window.stripe_width,
    };
    job.is_balanced = white_balance_find(job.white_balance, task->display);
    memcpy(job.background_color, background->color, sizeof(vec3));
    return job;
}

// What channels and layers need to know of the camera and the model.
static void describe_shot(struct develop_job *job, const struct film *film)
{
    const struct shot *shot = film->shot;
    const float *axes[] = {shot->job.right, shot->job.down, shot->job.forward};
    for (int i = 0; i < 3; i++)
        direction_store(job->camera_axes[i], direction_unit(direction_of(axes[i])));
    const struct pose_bounds *shown = &shot->pose->shown;
    struct direction to_center =
        direction_add(direction_from(shown->center), direction_from(shot->camera.position), -1);
    job->near_depth =
        (float)fmax(direction_dot(to_center, direction_of(axes[2])) - shown->radius, 0);
    job->depth_scale = shown->radius;
    job->clean_error = (float)film->sampling.rules.clean_error;
    job->is_filtered = shot->denoiser != NULL;
    job->channel = shot->channel;
}

// A channel's values are not light, so no exposure scales them.
static void regain(struct develop_job *job, float earlier_gain)
{
    job->regain = job->channel ? 1 : job->gain / earlier_gain;
}

static struct develop_job job_for_film(const struct render_task *task)
{
    const struct film *film = task->film;
    const struct job *traced = &film->shot->job;
    struct develop_job job = job_for(task, traced->size, film->window, &film->shot->background);
    assert(job.format != DEVELOP_LAYERS || film->options.layered);
    describe_shot(&job, film);
    job.film = film->planes.address;
    job.tile_errors = film_errors_address(film);
    job.planes = traced->planes;
    job.orthographic = traced->flags & JOB_ORTHOGRAPHIC;
    job.layer_count = traced->planes & 1 << PLANE_UNLIT ? 3 : traced->flags & JOB_BACKDROP ? 2 : 1;
    return job;
}

static struct develop_job job_for_print(const struct render_task *task)
{
    const struct print *print = task->print;
    assert(task->picture->format != PICTURE_INPUTS && task->picture->format != PICTURE_LAYERS);
    struct develop_job job = job_for(task, print->size, print->window, &print->background);
    job.print = print->buffer.address;
    job.print_layers = print->layers;
    job.channel = print->channel;
    regain(&job, print->gain);
    return job;
}

// Returns the regions to denoise now. A film is not denoised again with the same samples and
// exposure.
static struct regions take_regions(struct develop_job *job, struct film *film, bool in_pieces)
{
    struct denoised *denoised = &film->denoised;
    uint32_t total = film->shot->denoiser ? denoiser_region_count(film) : 0;
    if (!denoised->is_filled || denoised->paths != film->sampling.paths
        || denoised->gain != job->gain) {
        denoised->is_filled = true;
        denoised->regions_left = total;
        denoised->paths = film->sampling.paths;
        denoised->gain = job->gain;
        denoised->camera = film->shot->job;
    }
    if (film->history.is_filled && film->history.gain == job->gain) {
        job->history = film->history.buffer.address;
        relate_cameras(job->history_from_film, film->history.camera, film->shot->job);
    }
    uint32_t left = denoised->regions_left, count = in_pieces && left ? 1 : left;
    denoised->regions_left -= count;
    return (struct regions){total - left, count};
}

// Returns whether the film is assessed, which only its first task does. The first that needs it
// denoised fixes the exposure for that.
static bool plan_film(struct plan *plan, struct render_task *tasks, size_t index)
{
    struct render_task *task = &tasks[index];
    struct film *film = task->film;
    bool assessed = wants_assessing(task), printed = task->print, is_denoised = false;
    for (size_t i = 0; i < index; i++) {
        assert(tasks[i].film != film || !task->path_budget);
        assessed &= tasks[i].film != film;
        is_denoised |= tasks[i].film == film && plan->jobs[i].denoised;
        printed &= !(plan->printed[i] && tasks[i].print == task->print);
    }
    struct develop_job *job = &plan->jobs[index];
    *job = job_for_film(task);
    bool is_shown = printed || (job->picture && job->format != DEVELOP_INPUTS);
    if ((film->shot->denoiser || job->channel)
        && (assessed || is_shown || (task->in_pieces && film->denoised.regions_left))) {
        if (!is_denoised)
            plan->denoised[index] = take_regions(job, film, task->in_pieces);
        job->denoised = film->denoised.buffer.address;
        regain(job, film->denoised.gain);
        task->is_unfinished = film->denoised.regions_left > 0;
        plan->diagnosed[index] = job->channel && !is_denoised && !task->is_unfinished;
    }
    if (task->is_unfinished) {
        job->picture = 0;
        return false;
    }
    if (printed) {
        print_take(task->print, film, job->gain);
        job->print = task->print->buffer.address;
        job->print_layers = task->print->layers;
        plan->printed[index] = true;
    }
    return assessed;
}

static void dispatch(struct renderer *renderer, const struct gpu_kernel *kernel, size_t task,
                     uint32_t thread_count)
{
    struct develop_args args = {.job = develop_job_address(renderer, task)};
    gpu_dispatch(renderer->commands, kernel, group_count_for(renderer, thread_count), &args,
                 sizeof args);
}

static bool needs_finisher(const struct develop_job *job)
{
    return job->channel || job->is_balanced || job->lut || job->format == DEVELOP_LAYERS
           || memcmp(&job->window_size, &job->picture_size, sizeof(uvec2)) != 0;
}

// The caller's shot keeps the LUT on the device, so no reference is kept here.
static bool equip(struct plan *plan, struct develop_job *job, struct renderer *renderer,
                  const struct render_task *task, struct error *err)
{
    assert(!job->picture || !memcmp(&task->picture->size, &job->picture_size, sizeof(uvec2)));
    if (job->picture && task->display.lut) {
        const struct device_lut *lut = cache_find(&renderer->luts, task->display.lut);
        if (!lut)
            return fail_as(err, ERROR_INTERNAL, "the display's LUT has left the device");
        job->lut = lut->stages;
        job->lut_rows = lut->rows;
        cache_release(lut);
    }
    return !needs_finisher(job) || (plan->finisher = finisher_find(renderer, err));
}

static void record_channels(struct renderer *renderer, const struct plan *plan, size_t task_count)
{
    bool any = false;
    for (size_t i = 0; i < task_count; i++) {
        if (plan->diagnosed[i])
            dispatch(renderer, &plan->finisher->channel, i,
                     plan->jobs[i].size.x * plan->jobs[i].size.y);
        any |= plan->diagnosed[i];
    }
    if (any)
        gpu_kernel_barrier(renderer->commands);
}

static void record_kernels(struct renderer *renderer, const struct plan *plan,
                           const bool assessed[], size_t task_count)
{
    bool any_printed = false;
    for (size_t i = 0; i < task_count; i++) {
        uint32_t pixels = plan->jobs[i].size.x * plan->jobs[i].size.y;
        if (assessed[i])
            dispatch(renderer, &renderer->assess, i, sampling_tile_count(pixels));
        if (plan->printed[i])
            dispatch(renderer, &renderer->print, i, pixels);
        any_printed |= plan->printed[i];
    }
    if (any_printed)
        gpu_kernel_barrier(renderer->commands);
    for (size_t i = 0; i < task_count; i++) {
        const struct develop_job *job = &plan->jobs[i];
        if (job->picture)
            dispatch(renderer, needs_finisher(job) ? &plan->finisher->develop : &renderer->develop,
                     i, job->picture_size.x * job->picture_size.y);
    }
}

bool develop_record(struct submission *submission, bool assessed[], struct error *err)
{
    struct renderer *renderer = submission->renderer;
    struct render_task *tasks = submission->tasks;
    size_t count = submission->task_count;
    struct plan plan = {0};
    for (size_t i = 0; i < count; i++)
        assessed[i] = tasks[i].film && film_samples(tasks[i].film) && plan_film(&plan, tasks, i);

    struct lap lap = {0};
    bool has_work = false;
    for (size_t i = 0; i < count; i++) {
        struct develop_job *job = &plan.jobs[i];
        if (!tasks[i].film && tasks[i].picture && tasks[i].print->is_filled)
            *job = job_for_print(&tasks[i]);
        if (!equip(&plan, job, renderer, &tasks[i], err))
            return false;
        if (assessed[i] || plan.diagnosed[i] || plan.printed[i] || job->picture)
            lap.shares[i] = (float)(job->size.x * job->size.y);
        has_work |= lap.shares[i] > 0 || plan.denoised[i].count;
    }
    if (!has_work)
        return true;
    gpu_update(renderer->commands, &renderer->develop_jobs, plan.jobs, count * sizeof *plan.jobs);
    gpu_barrier(renderer->commands);
    if (!denoiser_record(submission, plan.denoised, err) || !submission_add(submission, &lap, err))
        return false;
    record_channels(renderer, &plan, count);
    record_kernels(renderer, &plan, assessed, count);
    return true;
}

bool develop_record_pixel(struct submission *submission, uvec2 pixel, struct error *err)
{
    struct renderer *renderer = submission->renderer;
    const struct render_task *task = submission->tasks;
    struct develop_job job = task->film ? job_for_film(task) : job_for_print(task);
    if (task->film && task->film->denoised.is_filled) {
        job.denoised = task->film->denoised.buffer.address;
        regain(&job, task->film->denoised.gain);
    }
    job.picture_size = (uvec2){1, 1};
    job.window_origin = (uvec2){job.window_origin.x - pixel.x, job.window_origin.y - pixel.y};
    if (!submission_add(submission, &(struct lap){.shares = {1}}, err))
        return false;
    gpu_update(renderer->commands, &renderer->develop_jobs, &job, sizeof job);
    gpu_barrier(renderer->commands);
    dispatch(renderer, &renderer->develop, 0, 1);
    return true;
}
