// Gathers what a view needs on the device.
#include <string.h>
#include <sys/param.h>
#include <xxhash.h>

#include "render/film.h"

struct attempt {
    struct shot *shot;
    struct renderer *renderer;
    const struct view *view;
    uvec2 size;
    struct stage_listener listener;
    bool is_live;
};

static bool pose_acquire(struct shot *shot, struct renderer *renderer, const struct view *view,
                         struct error *err)
{
    struct pose_request request;
    if (!view_pose_request(&request, view, &shot->scene->scene->model, err))
        return false;
    shot->device_pose = device_pose_acquire(renderer, shot->scene, &request, err);
    shot->pose = shot->device_pose ? &shot->device_pose->pose : NULL;
    free(request.edits);
    return shot->pose != NULL;
}

// A model with a room has the compass from outside too, so that walking in waits for no compiler.
static bool kernels_choose(const struct attempt *attempt, struct error *err)
{
    struct shot *shot = attempt->shot;
    struct specialization wanted = shot->look->needs;
    wanted.features |= shot->lamps->count ? FEATURE_LAMPS : 0;
    wanted.features |= view_has_references(attempt->view) ? FEATURE_REFERENCES : 0;
    shot->is_indoors = compass_suits_camera(shot);
    if (!light_paths_choose(shot, attempt->renderer, attempt->view, err))
        return false;
    wanted.features |= shot->survey                                ? FEATURE_LIGHT_PATHS
                       : shot->is_indoors || shot->scene->has_room ? FEATURE_COMPASS
                                                                   : 0;
    shot->features = wanted.features;
    return (attempt->is_live && (shot->kernels = stand_in_acquire(attempt->renderer, wanted)))
           || (shot->kernels = kernels_acquire(attempt->renderer, wanted, attempt->listener, err));
}

// The finisher is compiled here, so that no run waits for it.
static bool display_gather(struct shot *shot, struct renderer *renderer, const struct view *view,
                           struct stage_listener listener, struct error *err)
{
    shot->display = view->display;
    bool is_plain = !view->lut_name && !view->channel && isnan(view->render.region[0])
                    && !white_balance_find((vec3[3]){0}, view->display);
    return (!view->lut_name
            || (shot->lut = device_lut_acquire(&shot->display.lut, renderer, view->lut_name,
                                               listener, err)))
           && (is_plain || finisher_find(renderer, err));
}

static bool gather(const struct attempt *attempt, struct error *err)
{
    struct shot *shot = attempt->shot;
    struct renderer *renderer = attempt->renderer;
    const struct view *view = attempt->view;
    struct stage_listener listener = attempt->listener;
    return (shot->environment =
                device_environment_acquire(renderer, view->environment.map, listener, err))
           && (shot->scene = device_scene_acquire(renderer, view, listener, err))
           && pose_acquire(shot, renderer, view, err)
           && view_frame_camera(&shot->camera, view, shot->pose, attempt->size, err)
           && (shot->look =
                   look_acquire(renderer, shot->scene, shot->device_pose, view, listener, err))
           && (shot->lamps = device_lamps_acquire(renderer, shot->device_pose, view, err))
           && kernels_choose(attempt, err) && display_gather(shot, renderer, view, listener, err)
           && (!view->render.denoise || channel_is_of_surfaces(view->channel)
               || (shot->denoiser = denoiser_acquire(renderer, err)));
}

static void let_go(struct shot *shot)
{
    cache_release(shot->denoiser);
    cache_release(shot->lut);
    cache_release(shot->kernels);
    cache_release(shot->survey);
    cache_release(shot->lamps);
    cache_release(shot->look);
    cache_release(shot->device_pose);
    cache_release(shot->scene);
    cache_release(shot->environment);
}

// What a failed attempt gathered is held until the next one has it too, so it is not evicted.
static bool attempt_gathering(void *context, struct error *err)
{
    const struct attempt *attempt = context;
    struct shot earlier = *attempt->shot;
    *attempt->shot = (struct shot){0};
    bool ok = gather(attempt, err);
    let_go(&earlier);
    return ok;
}

// The camera counts as framed: a `fov` that is written out overrides a named camera's.
static uint64_t identity_of(const struct shot *shot, const struct view *view)
{
    _Static_assert(sizeof shot->camera == 13 * sizeof(double), "padding would be hashed");
    const uint64_t parts[] = {shot->device_pose->identity,
                              shot->look->identity,
                              catalog_identity(shot->environment->environment),
                              view_lamps_key(view),
                              view_setting_key(view),
                              XXH3_64bits(&shot->camera, sizeof shot->camera)};
    uint64_t identity = XXH3_64bits(parts, sizeof parts);
    // Where they stand depends on the size at which the shot was first made.
    return view_has_references(view)
               ? XXH3_64bits_withSeed(shot->job.references_origin, sizeof(vec3), identity)
               : identity;
}

static struct shot *shot_allocate(uvec2 size, struct error *err)
{
    if (size.x && size.y && size.x <= RENDER_SIDE_LIMIT && size.y <= RENDER_SIDE_LIMIT)
        return memory_allocate(1, sizeof(struct shot), err);
    error_set(err, ERROR_LIMIT, "the size is %ux%u; each side must be from 1 to %d", size.x, size.y,
              RENDER_SIDE_LIMIT);
    return NULL;
}

static struct shot *create(struct attempt attempt, struct error *err)
{
    const struct view *view = attempt.view;
    struct shot *shot = attempt.shot = shot_allocate(attempt.size, err);
    if (!shot || !renderer_enter(attempt.renderer, NULL, 0, err)) {
        free(shot);
        return NULL;
    }
    bool ok = caches_make_room(attempt.renderer, attempt_gathering, &attempt, err);
    shot->renderer = attempt.renderer;
    atomic_init(&shot->references, 1);
    if (!ok) {
        shot_release(shot);
        return NULL;
    }
    shot->background = view->background;
    shot->quality_db = view->render.quality_db;
    shot->channel = view->channel;
    memcpy(shot->region, isnan(view->render.region[0]) ? (vec4){0, 0, 1, 1} : view->render.region,
           sizeof(vec4));
    shot->whole_size = attempt.size;
    shot->job = job_of(shot, view, attempt.size);
    shot->identity = identity_of(shot, view);
    return shot;
}

struct shot *shot_create(struct renderer *renderer, const struct view *view, uvec2 size,
                         struct error *err)
{
    return create((struct attempt){.renderer = renderer, .view = view, .size = size}, err);
}

struct shot *shot_create_with(struct renderer *renderer, const struct view *view, uvec2 size,
                              struct stage_listener listener, struct error *err)
{
    return create((struct attempt){NULL, renderer, view, size, listener, .is_live = true}, err);
}

static struct shot *shot_borrow(struct shot *shot, uvec2 size, struct error *err)
{
    struct shot *copy = shot_allocate(size, err);
    if (!copy)
        return NULL;
    // Not the count, which other threads may be changing.
    size_t start = offsetof(struct shot, identity);
    memcpy((char *)copy + start, (char *)shot + start, sizeof *shot - start);
    atomic_init(&copy->references, 1);
    copy->original = shot_retain(shot->original ? shot->original : shot);
    return copy;
}

struct shot *shot_scaled(struct shot *shot, uvec2 size, struct error *err)
{
    struct shot *scaled = shot_borrow(shot, size, err);
    if (!scaled)
        return NULL;
    scaled->whole_size = size;
    job_resize(&scaled->job, shot, size);
    return scaled;
}

struct shot *shot_cropped(struct shot *shot, uvec2 origin, uvec2 size, struct error *err)
{
    uvec2 room = shot->job.size;
    if ((uint64_t)origin.x + size.x > room.x || (uint64_t)origin.y + size.y > room.y) {
        error_set(err, ERROR_LIMIT, "a crop of %ux%u at %u, %u passes the edge of a %ux%u picture",
                  size.x, size.y, origin.x, origin.y, room.x, room.y);
        return NULL;
    }
    struct shot *cropped = shot_borrow(shot, size, err);
    if (!cropped)
        return NULL;
    cropped->job.size = size;
    cropped->job.center[0] -= (float)origin.x;
    cropped->job.center[1] -= (float)origin.y;
    return cropped;
}

// The first pixel and the count, on one axis of a crop. An edge that is a float's rounding away
// from a pixel's is taken to be on it.
static uvec2 region_span(float low, float high, uint32_t whole, uint32_t crop_origin,
                         uint32_t crop_size)
{
    double first = fmin(floor(low * (1 + 0x1p-22) * whole), whole - 1);
    double end = fmax(ceil(high * (1 - 0x1p-22) * whole), first + 1);
    first = fmin(fmax(first - crop_origin, 0), crop_size);
    return (uvec2){(uint32_t)first,
                   (uint32_t)(fmin(fmax(end - crop_origin, first), crop_size) - first)};
}

struct window shot_window(const struct shot *shot)
{
    uvec2 whole = shot->whole_size, size = shot->job.size;
    uvec2 crop = {(uint32_t)(0.5f * (float)whole.x - shot->job.center[0]),
                  (uint32_t)(0.5f * (float)whole.y - shot->job.center[1])};
    uvec2 across = region_span(shot->region[0], shot->region[2], whole.x, crop.x, size.x);
    uvec2 down = region_span(shot->region[1], shot->region[3], whole.y, crop.y, size.y);
    struct window window = {size, .stripe_phase = crop.x + crop.y,
                            .stripe_width = MAX(whole.y / 45, 2)};
    if (across.y && down.y) {
        window.origin = (uvec2){across.x, down.x};
        window.size = (uvec2){across.y, down.y};
    }
    return window;
}

// A film has at least one pixel, though none may show.
struct shot *shot_for_film(struct shot *shot, bool with_guides, struct error *err)
{
    struct window window = shot_window(shot);
    if (window_is_whole(window) && !with_guides)
        return shot_retain(shot);
    uvec2 size = {MAX(window.size.x, 1), MAX(window.size.y, 1)};
    struct shot *cropped = shot_cropped(shot, window.origin, size, err);
    if (cropped && with_guides)
        cropped->job.planes |= 1 << PLANE_ALBEDO | 1 << PLANE_NORMAL;
    return cropped;
}

struct shot *shot_retain(struct shot *shot)
{
    atomic_fetch_add(&shot->references, 1);
    return shot;
}

void shot_release(struct shot *shot)
{
    if (!shot || atomic_fetch_sub(&shot->references, 1) > 1)
        return;
    if (shot->original) {
        shot_release(shot->original);
    } else {
        let_go(shot);
        renderer_leave(shot->renderer);
    }
    free(shot);
}

bool shot_is_lost(const struct shot *shot)
{
    return renderer_is_lost(shot->renderer);
}

uint64_t shot_key(const struct shot *shot)
{
    const struct job *job = &shot->job;
    const double frame[] = {shot->whole_size.x, shot->whole_size.y, job->size.x,
                            job->size.y,        job->center[0],     job->center[1]};
    return XXH3_64bits_withSeed(frame, sizeof frame, shot->identity);
}

const char *shot_variant(const struct shot *shot, size_t index)
{
    const struct model *model = &shot->scene->scene->model;
    return index < model->variant_count ? model->variants[index] : NULL;
}

struct view_camera shot_camera(const struct shot *shot)
{
    return shot->camera;
}

struct view_display shot_display(const struct shot *shot)
{
    return shot->display;
}
