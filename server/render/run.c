// Packs tasks into batches, and runs them.
#include <assert.h>
#include <sys/param.h>

#include "render/film.h"

_Static_assert(RENDER_TASK_LIMIT <= JOB_LIMIT, "a batch holds a job of every task");

// A budget that covers a sample is spent in whole ones, which keeps later batches full.
static bool wants_paths(const struct render_task *task)
{
    if (task->in_pieces && task->film->denoised.regions_left)
        return false;
    const struct sampling *sampling = &task->film->sampling;
    uint32_t left = task->path_budget - task->paths_traced, width = sampling_width(sampling);
    if (!left || !width || sampling_is_done(sampling, task->sample_limit))
        return false;
    return !task->paths_traced || sampling->cursor || left >= width;
}

static bool may_join(const struct batch *batch, const struct shot *shot)
{
    return !batch->first_shot
           || (shot->scene == batch->first_shot->scene
               && shot->kernels == batch->first_shot->kernels
               && batch_capacity(shot) == batch_capacity(batch->first_shot));
}

// The most paths of the film that the batch has room for, with their light paths.
static uint32_t room_for(const struct batch *batch, const struct film *film)
{
    uint32_t room = batch_capacity(film->shot) - batch->path_count;
    uint32_t width = sampling_width(&film->sampling), each = light_paths_a_sample(film, width);
    uint32_t light_room = batch_light_capacity(film->shot) - batch->light_path_count;
    return each ? (uint32_t)MIN(room, (uint64_t)width * (light_room / each)) : room;
}

static float batch_load(const struct batch *batch)
{
    return MAX((float)batch->path_count / (float)batch_capacity(batch->first_shot),
               (float)batch->light_path_count / (float)batch_light_capacity(batch->first_shot));
}

// Takes one job from each task that can join, while there is room. False if none wants more.
static bool batch_gather(struct batch *batch, struct lap *lap, struct render_task *tasks,
                         size_t task_count)
{
    *lap = (struct lap){0};
    batch->first_shot = NULL;
    batch->job_count = batch->path_count = batch->light_path_count = 0;
    for (struct render_task *task = tasks; task < tasks + task_count; task++) {
        if (!task->film || !wants_paths(task) || !may_join(batch, task->film->shot))
            continue;
        // A sample that a batch could hold whole waits for the next one rather than be cut.
        uint32_t room = room_for(batch, task->film);
        uint32_t wanted = task->path_budget - task->paths_traced;
        if (batch->job_count && room < MIN(wanted, sampling_width(&task->film->sampling)))
            continue;
        struct job *job = &batch->jobs[batch->job_count++];
        *job = film_advance(task->film, MIN(room, wanted), task->sample_limit);
        job->first_path = batch->path_count;
        job->first_light_path = batch->light_path_count;
        batch->light_path_count += job->light_paths * job->sample_count;
        uint32_t paths = job->pixel_count * job->sample_count;
        batch->path_count += paths;
        task->paths_traced += paths;
        lap->shares[task - tasks] = (float)paths;
        batch->first_shot = task->film->shot;
        lap->load = batch_load(batch);
    }
    return batch->job_count > 0;
}

static bool run(struct renderer *renderer, struct render_task *tasks, size_t task_count,
                struct error *err)
{
    assert(task_count <= RENDER_TASK_LIMIT);
    struct submission submission;
    if (!denoiser_prepare(renderer, tasks, task_count, err)
        || !submission_begin(&submission, renderer, tasks, task_count, err))
        return false;
    for (size_t i = 0; i < task_count; i++) {
        tasks[i].is_unfinished = false;
        tasks[i].paths_traced = 0;
        tasks[i].device_s = 0;
        if (tasks[i].film && tasks[i].path_budget)
            film_prepare(tasks[i].film);
    }
    struct batch batch;
    struct lap lap;
    while (batch_gather(&batch, &lap, tasks, task_count)) {
        if (!submission_add(&submission, &lap, err))
            return false;
        batch_record(&batch, renderer);
    }
    bool assessed[RENDER_TASK_LIMIT];
    if (!develop_record(&submission, assessed, err) || !submission_run(&submission, err))
        return false;
    for (size_t i = 0; i < task_count; i++)
        if (assessed[i])
            film_plan(tasks[i].film);
    return true;
}

bool renderer_run(struct renderer *renderer, struct render_task *tasks, size_t task_count,
                  struct error *err)
{
    if (!renderer_enter(renderer, tasks, task_count, err))
        return false;
    bool ok = run(renderer, tasks, task_count, err);
    renderer_leave(renderer);
    return ok;
}
