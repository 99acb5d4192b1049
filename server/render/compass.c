// Which films are guided, and when their compasses learn. See shaders/compass.h.
#include "shaders/compass.h"

#include <math.h>
#include <sys/param.h>

#include "render/film.h"
#include "scene/rooms.h"

// Refits come at fixed counts of paths, so that a picture does not depend on its batches. Each one
// ends a batch, so they are few. Past the last, more paths teach too little to repay the atomics.
enum { FIRST_REFIT_PATHS = 1 << 19, REFIT_GROWTH = 4, ENOUGH_PATHS = 6 << 20 };

// From outside a model, the light that matters is found well without help.
bool compass_suits_camera(const struct shot *shot)
{
    const struct pose_bounds *bounds = &shot->pose->shown;
    for (int i = 0; i < 3; i++)
        if (fabs(shot->camera.position[i] - bounds->center[i]) >= bounds->half_extent[i])
            return false;
    return point_is_indoors(&shot->look->surfaces,
                            direction_add(direction_from(shot->camera.position),
                                          direction_from(shot->pose->scene->origin), -1));
}

size_t compass_bytes(const struct shot *shot, struct film_options options)
{
    bool helps = shot->job.inverse_daylight > 0 && shot->is_indoors && !shot->survey;
    return helps && !options.unguided ? COMPASS_BYTES : 0;
}

void compass_prepare(const struct film *film)
{
    if (film->compass.size_bytes && !film->sampling.paths)
        gpu_zero(film->renderer->commands, &film->compass);
}

uint64_t compass_direct(const struct film *film, struct job *job)
{
    if (!film->compass.size_bytes)
        return UINT64_MAX;
    uint64_t paths = film->sampling.paths, pixels = film->sampling.rules.pixel_count;
    uint64_t refit = roundup(FIRST_REFIT_PATHS, pixels);
    job->compass = film->compass.address;
    job->flags |= paths >= refit ? JOB_STEERS : 0;
    for (; refit <= paths; refit *= REFIT_GROWTH)
        if (refit >= ENOUGH_PATHS)
            return UINT64_MAX;
    job->flags |= JOB_LEARNS;
    return refit;
}
