// Which shots have light paths, where those are aimed, and how many each sample of a film takes.
#include <math.h>
#include <sys/param.h>
#include <xxhash.h>

#include "render/film.h"
#include "scene/survey.h"

// Light paths about double the cost of a sample, and the denoiser copes with a little. So they pay
// where a camera path's relative variance, as estimated below, passes these.
#define PAYING_CAUSTICS 20.0
#define PAYING_SHADE 60.0

// See GLASS_FOCUS_LIMIT.
#define GLASS_WEIGHT 10.0

// A sample has a light path for so many pixels.
enum { PIXELS_A_LIGHT_PATH = 4 };

// Most light paths land outside a part of the picture, so it is given those of an area up to so
// many times its own: a crop or a region, and then a round of adaptive sampling.
enum { CROP_GROWTH = 8, ROUND_GROWTH = 4 };

// At the first sample: in pixels, and at most of the casters' radius.
#define MERGE_RADIUS 2.0
#define MERGE_RADIUS_LIMIT 0.05

// ---- The survey's cache ----

static bool build(void *survey, const void *context, struct error *err)
{
    const struct shot *shot = context;
    return survey_take(survey, &shot->look->surfaces, shot->lamps->on_host, shot->lamps->sun_count,
                       shot->lamps->count, err);
}

static void destroy(void *survey)
{
    (void)survey;
}

struct cache survey_cache(void)
{
    return (struct cache){sizeof(struct survey), build, destroy, .keep_unused = true,
                          .unused_limit = 1024};
}

static const struct survey *survey_acquire(struct renderer *renderer, const struct shot *shot,
                                           const struct view *view, struct error *err)
{
    const uint64_t key[] = {shot->device_pose->identity, shot->look->identity,
                            view_lamps_key(view)};
    return cache_acquire(&renderer->surveys, XXH3_64bits(key, sizeof key), shot, err);
}

// ---- Choosing ----

// Half the picture's height at the casters, which tells how large they look.
static double seen_radius(const struct shot *shot, struct caster all)
{
    const struct view_camera *camera = &shot->camera;
    struct direction eye = direction_add(direction_from(camera->position),
                                         direction_from(shot->pose->scene->origin), -1);
    double depth = fmax(direction_length(direction_add(all.center, eye, -1)), all.radius / 2);
    return camera->projection == PROJECTION_ORTHOGRAPHIC
               ? camera->height / 2
               : depth * tan(camera->fov_deg * M_PI / 360);
}

// The share of the light that passes the casters, times its focus. Few light paths find their way
// into a room by its windows, so daylight there is left to guiding.
static double caustics_worth(const struct shot *shot, const struct view *view,
                             const struct survey *survey, struct light_powers powers)
{
    if (!survey->caster_count || (shot->is_indoors && light_powers_are_of_daylight(powers)))
        return 0;
    const struct environment *environment = shot->environment->environment;
    double sky = 4 * M_PI * environment->mean_luminance * view->environment.intensity;
    double focused = survey->focused + sky * sky * fmin(environment->focus, FOCUS_LIMIT);
    double for_glass =
        survey->focused_for_glass + sky * sky * fmin(environment->focus, GLASS_FOCUS_LIMIT);
    double seen = M_PI * pow(fmin(seen_radius(shot, survey->all), shot->pose->shown.radius), 2);
    return fmax(focused * fmin(survey->all.area / seen, 1),
                for_glass * fmin(GLASS_WEIGHT * survey->glass_area / seen, 1))
           / pow(fmax(survey->illuminance + sky, 1e-100), 2) / PAYING_CAUSTICS;
}

// What surrounds a lamp is a light in its turn, which camera paths find only by chance.
static double shade_worth(const struct shot *shot, const struct survey *survey,
                          struct light_powers powers)
{
    double local = powers.emitters + powers.lamps;
    double daylight = (powers.sky + powers.suns) * (shot->is_indoors ? ADMITTED_DAYLIGHT : 1);
    double radius = shot->pose->shown.radius;
    double nearness = radius / fmax(survey->shade_distance, 1e-3 * radius);
    return local > 0
               ? fmin(pow(nearness, 2) / PAYING_SHADE, 16) * pow(local / (local + daylight), 2)
               : 0;
}

bool light_paths_choose(struct shot *shot, struct renderer *renderer, const struct view *view,
                        struct error *err)
{
    const struct environment *environment = shot->environment->environment;
    struct light_powers powers = light_powers_of(shot, view);
    bool is_auto = view->render.integrator == INTEGRATOR_AUTO;
    bool sky_may_pay =
        powers.sky > 0 && environment->table && (!is_auto || environment->focus > PAYING_CAUSTICS);
    if (view->render.integrator == INTEGRATOR_PATH || !view->render.bounces
        || channel_is_of_surfaces(view->channel)
        || !(sky_may_pay || powers.suns + powers.lamps + powers.emitters > 0))
        return true;
    const struct survey *survey = survey_acquire(renderer, shot, view, err);
    if (!survey)
        return false;
    double caustics = caustics_worth(shot, view, survey, powers);
    double shade = shade_worth(shot, survey, powers);
    if (is_auto && caustics + shade < 1) {
        cache_release(survey);
        return true;
    }
    shot->survey = survey;
    shot->has_links = !is_auto || shade > 0.25;
    // In steps, so that a moving camera keeps its job, and so its history.
    shot->shade_share = (float)round(4 * shade / fmax(caustics + shade, 1e-9)) / 4;
    return true;
}

enum integrator shot_integrator(const struct shot *shot)
{
    return shot->survey ? INTEGRATOR_BIDIRECTIONAL : INTEGRATOR_PATH;
}

// ---- Aiming ----

static void aims_add(struct job *job, struct caster sphere, double share)
{
    direction_store(job->aims[job->aim_count], sphere.center);
    job->aims[job->aim_count][3] = (float)fmax(sphere.radius, 1e-4 * job->unit);
    job->aim_shares[job->aim_count++] = (float)share;
}

void light_paths_aim(struct job *job, const struct shot *shot, const struct view *view)
{
    const struct survey *survey = shot->survey;
    const struct pose_bounds *shown = &shot->pose->shown;
    job->flags |= JOB_LIGHT_PATHS | (view->render.merging ? JOB_MERGES : 0);
    job->unit = shown->radius;
    job->link_count = !shot->has_links ? 0 : shot->shade_share > 0.5f ? LINK_LIMIT : 2;
    double aimed_share = 0.85 - 0.75 * shot->shade_share, claims = 0;
    for (uint32_t i = 0; i < survey->caster_count; i++)
        claims += caster_claim(survey->casters[i]);
    for (uint32_t i = 0; claims > 0 && i < survey->caster_count; i++)
        aims_add(job, survey->casters[i], aimed_share * caster_claim(survey->casters[i]) / claims);

    struct caster scene = {
        direction_add(direction_from(shown->center), direction_from(shot->pose->scene->origin), -1),
        .radius = shown->radius};
    if (view_has_references(view))
        scene = caster_union(scene, (struct caster){direction_of(job->references_origin),
                                                    .radius = 1.5 * job->references_size});
    aims_add(job, scene, claims > 0 ? 1 - aimed_share : 1);
}

// ---- Films ----

uint32_t light_paths_a_sample(const struct film *film, uint32_t pixel_count)
{
    if (!film->shot->survey)
        return 0;
    uvec2 whole = film->shot->whole_size;
    uint64_t growth = film->sampling.is_listed ? ROUND_GROWTH : CROP_GROWTH;
    uint64_t pixels = MIN((uint64_t)whole.x * whole.y, growth * pixel_count);
    uint64_t count = roundup(howmany(pixels, PIXELS_A_LIGHT_PATH), GROUP_SIZE);
    return (uint32_t)MIN(count, batch_light_capacity(film->shot));
}

static float merge_radius(const struct shot *shot)
{
    struct caster all = shot->survey->all;
    if (!shot->survey->caster_count)
        all = (struct caster){direction_of(shot->job.aims[0]), .radius = shot->job.aims[0][3]};
    double pixel = 2 * seen_radius(shot, all) / shot->whole_size.y;
    return (float)fmin(MERGE_RADIUS * pixel, MERGE_RADIUS_LIMIT * all.radius);
}

void light_paths_direct(struct film *film, struct job *job)
{
    job->light_paths = light_paths_a_sample(film, job->pixel_count);
    if (!job->light_paths)
        return;
    if (job->flags & JOB_SPARSE)
        job->light_paths = howmany(job->light_paths, 4);
    job->merge_radius = job->flags & JOB_MERGES ? merge_radius(film->shot) : 0;
    job->first_light_index = (uint32_t)film->light_paths;
    job->light_seed = XXH32(&job->seed, sizeof job->seed, (uint32_t)(film->light_paths >> 32));
    film->light_paths += (uint64_t)job->light_paths * job->sample_count;
}
