// From a view to the job that traces it.
#include <cglm/vec3.h>

#include "render/internal.h"
#include "scene/scene_transform.h"

// No kind of light is starved on the strength of a guess that ignores what blocks it.
#define LEAST_LIGHT_SHARE 0.1

// False where the two are parallel.
static bool unit_cross(vec3 out, const double a[3], const double b[3])
{
    double crossed[3];
    for (int i = 0; i < 3; i++)
        crossed[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
    double length = sqrt(dot3(crossed, crossed));
    for (int i = 0; length > 0 && i < 3; i++)
        out[i] = (float)(crossed[i] / length);
    return length > 1e-9 * sqrt(dot3(a, a) * dot3(b, b));
}

static void aim_camera(struct job *job, struct view_camera camera, const struct scene *scene)
{
    double ahead[3];
    for (int i = 0; i < 3; i++) {
        job->eye[i] = (float)(camera.position[i] - scene->origin[i]);
        ahead[i] = camera.target[i] - camera.position[i];
    }
    for (int i = 0; i < 3; i++)
        job->forward[i] = (float)(ahead[i] / sqrt(dot3(ahead, ahead)));
    // Looking straight down or up, +X is to the right.
    if (!unit_cross(job->right, ahead, camera.up)
        && !unit_cross(job->right, ahead, (double[]){0, 1, 0}))
        glm_vec3_copy(GLM_XUP, job->right);

    bool parallel = camera.projection == PROJECTION_ORTHOGRAPHIC;
    double height = parallel ? camera.height : 2 * tan(glm_rad(camera.fov_deg) / 2.0);
    glm_vec3_scale(job->right, (float)(height / job->size.y), job->right);
    glm_vec3_cross(job->forward, job->right, job->down);
    job->flags |= parallel ? JOB_ORTHOGRAPHIC : 0;
    job->lens_radius = (float)(camera.aperture / 2);
    job->focus_distance = (float)camera.focus_distance;
}

// Light reaches the model off the catcher as it would have come from the environment's lower half.
static void color_floor(struct job *job, const struct view *view,
                        const struct environment *environment)
{
    for (int c = 0; c < 3; c++) {
        float matching = environment->above[c] > 0
                             ? fminf(environment->below[c] / environment->above[c], 0.9f)
                             : 0.5f;
        job->floor_color[c] = !isnan(view->floor.color[0])      ? view->floor.color[c]
                              : view->floor.mode == FLOOR_SOLID ? 0.5f
                                                                : matching;
    }
}

static void lay_floor(struct job *job, const struct view *view, const struct pose *pose)
{
    const struct scene *scene = pose->scene;
    const struct pose_bounds *shown = &pose->shown;
    bool catcher = view->floor.mode == FLOOR_SHADOW;
    job->flags |= JOB_FLOOR | (catcher ? JOB_CATCHER : 0);
    job->floor_reflection = view->floor.reflection;
    job->floor_roughness = view->floor.roughness;
    // Slightly lower, so that a face lying on the floor is always the one in front.
    double height =
        isnan(view->floor.height) ? shown->center[1] - shown->half_extent[1] : view->floor.height;
    job->floor_height =
        (float)(height - scene->origin[1] - 0x1p-14 * fmaxf(scene->radius, shown->radius));
    job->floor_center[0] = (float)(shown->center[0] - scene->origin[0]);
    job->floor_center[1] = (float)(shown->center[2] - scene->origin[2]);
    double reach = shown->footprint_radius + 2.0 * shown->half_extent[1];
    job->floor_half_size =
        (float)(isnan(view->floor.size) ? (catcher ? 1.5 : 1e4) * reach : view->floor.size / 2);
}

static double sphere_area(const struct shot *shot)
{
    return 4 * M_PI * pow(shot->scene->scene->radius, 2);
}

struct light_powers light_powers_of(const struct shot *shot, const struct view *view)
{
    double radiance =
        (double)shot->environment->environment->mean_luminance * view->environment.intensity;
    return (struct light_powers){M_PI * sphere_area(shot) * radiance, shot->lamps->sun_power,
                                 shot->lamps->local_power,
                                 shot->look->emitters ? shot->look->emitters->power : 0};
}

// Each kind of light is sampled by its power.
static void share_light_samples(struct job *job, const struct shot *shot,
                                struct light_powers powers)
{
    double daylight = powers.sky + powers.suns, per_radiance = M_PI * sphere_area(shot);
    if (light_powers_are_of_daylight(powers))
        job->inverse_daylight = (float)(per_radiance / daylight);
    job->mean_radiance =
        (float)fmin((daylight + powers.lamps + powers.emitters) / per_radiance, 1e30);
    const struct {
        double power;
        float *share;
    } kinds[] = {
        {shot->environment->environment->table ? powers.sky : 0, &job->environment_share},
        {powers.emitters, &job->emitter_share},
        {powers.lamps, &job->lamp_share},
        {powers.suns, &job->sun_share},
    };
    double total = 0, spare = 1;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        total += kinds[i].power;
        spare -= kinds[i].power > 0 ? LEAST_LIGHT_SHARE : 0;
    }
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (kinds[i].power > 0)
            *kinds[i].share = (float)(LEAST_LIGHT_SHARE + spare * kinds[i].power / total);
}

static void find_lights(struct job *job, const struct shot *shot, const struct view *view)
{
    const struct device_emitters *emitters = shot->look->emitters;
    if (emitters) {
        job->emitter_tree = emitters->tree;
        job->emitter_leaves = emitters->leaves;
        job->emitters = emitters->triangles;
        job->first_emitters = emitters->firsts;
    }
    job->lamps = shot->lamps->sources;
    job->lamp_tree = shot->lamps->tree;
    job->sun_count = shot->lamps->sun_count;
    job->lamp_count = shot->lamps->count;
    share_light_samples(job, shot, light_powers_of(shot, view));
}

void job_resize(struct job *job, const struct shot *shot, uvec2 size)
{
    job->size = size;
    job->center[0] = 0.5f * (float)size.x;
    job->center[1] = 0.5f * (float)size.y;
    aim_camera(job, shot->camera, shot->scene->scene);
}

bool job_project(double place[2], const struct job *job, struct direction point)
{
    struct direction offset = direction_add(point, direction_of(job->eye), -1);
    double depth = direction_dot(offset, direction_of(job->forward));
    double scale = job->flags & JOB_ORTHOGRAPHIC ? 1 : depth;
    const struct direction axes[] = {direction_of(job->right), direction_of(job->down)};
    const double size[] = {job->size.x, job->size.y};
    for (int i = 0; i < 2; i++) {
        double pixels = direction_dot(offset, axes[i]) / direction_dot(axes[i], axes[i]);
        place[i] = depth > 0 ? (pixels / scale + job->center[i]) / size[i] : -1;
    }
    return depth > 0;
}

// A channel of surfaces needs no light, and shows neither the shadow floor nor the background.
static void stop_at_surfaces(struct job *job)
{
    if (job->flags & JOB_CATCHER)
        job->flags &= ~(JOB_FLOOR | JOB_CATCHER);
    job->flags |= JOB_BACKDROP | JOB_FIRST_GUIDES;
    job->floor_reflection = 0;
    job->bounces = 0;
}

struct job job_of(const struct shot *shot, const struct view *view, uvec2 size)
{
    double turns = view->environment.rotation_deg / 360.0;
    struct job job = {
        .stores = shot->look->stores,
        .parts = shot->look->parts,
        .materials = shot->look->materials,
        .decals = shot->look->decals,
        .environment_table = shot->environment->table,
        .flags = view->background.mode != BACKGROUND_ENVIRONMENT ? JOB_BACKDROP : 0,
        .bounces = view->render.bounces,
        .clamp = view->render.clamp,
        .environment_cells = shot->environment->environment->cells,
        .environment_texture = shot->environment->texture.first,
        .environment_turns = (float)(turns - floor(turns)),
        .environment_intensity = view->environment.intensity,
    };
    job_resize(&job, shot, size);
    if (view->floor.mode != FLOOR_NONE) {
        lay_floor(&job, view, shot->pose);
        color_floor(&job, view, shot->environment->environment);
    }
    find_lights(&job, shot, view);
    if (view_has_references(view))
        references_place(&job, view, shot->pose);
    if (shot->survey)
        light_paths_aim(&job, shot, view);
    bool of_surfaces = channel_is_of_surfaces(view->channel);
    if (of_surfaces)
        stop_at_surfaces(&job);
    job.planes = 1 << PLANE_RADIANCE | 1 << PLANE_MOMENTS
                 | (shot->denoiser || of_surfaces ? 1 << PLANE_ALBEDO | 1 << PLANE_NORMAL : 0)
                 | (job.flags & (JOB_BACKDROP | JOB_CATCHER) ? 1 << PLANE_BACKDROP : 0)
                 | (job.flags & JOB_CATCHER ? 1 << PLANE_LIT | 1 << PLANE_UNSHADOWED : 0)
                 | (shot->features & FEATURE_UNLIT ? 1 << PLANE_UNLIT : 0);
    return job;
}
