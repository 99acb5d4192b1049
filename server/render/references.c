// Where the reference balls and the colour chart stand. See shaders/references.glsl.
#include "render/internal.h"

#define USUAL_SIZE 0.6    // in radii of the model
#define LEAST_MARGIN 0.02 // of the picture, between them and its edge

enum { PLACES = 180 }; // on a quarter turn

// How far they would pass the picture's margin if they stood at `foot`.
static double overflow(const struct job *job, struct direction foot, struct direction right)
{
    double height = 2 * REFERENCE_RADIUS + (job->flags & JOB_COLOR_CHART ? REFERENCE_CHART_TOP : 0);
    double most = 0;
    for (int i = 0; i < 4; i++) {
        struct direction corner =
            direction_add(foot, right, (i & 1 ? 0.5 : -0.5) * job->references_size);
        corner.y += i & 2 ? height * job->references_size : 0;
        double place[2];
        job_project(place, job, corner);
        most = fmax(most, fmax(fabs(place[0] - 0.5), fabs(place[1] - 0.5)) - 0.5 + LEAST_MARGIN);
    }
    return most;
}

// On a circle that clears the model, from the camera's left round to the front.
static struct direction find_foot(const struct job *job, const struct pose *pose,
                                  struct direction facing)
{
    const struct pose_bounds *shown = &pose->shown;
    struct direction center =
        direction_add(direction_from(shown->center), direction_from(pose->scene->origin), -1);
    center.y = job->flags & JOB_FLOOR ? job->floor_height : center.y - shown->half_extent[1];
    struct direction right = {facing.z, 0, -facing.x}, best = center;
    double radius = shown->footprint_radius + 0.55 * job->references_size, least = INFINITY;
    for (int i = 0; i <= PLACES && least > 0; i++) {
        double angle = M_PI_2 * i / PLACES;
        struct direction foot = direction_add(direction_add(center, right, -radius * cos(angle)),
                                              facing, radius * sin(angle));
        double excess = overflow(job, foot, right);
        if (excess < least) {
            least = excess;
            best = foot;
        }
    }
    return best;
}

// Level, and back along the line of sight; or down the picture, for a camera that looks down.
static struct direction find_facing(const struct job *job)
{
    struct direction back = {-job->forward[0], 0, -job->forward[2]};
    return direction_unit(
        direction_length(back) > 1e-3 ? back : (struct direction){job->down[0], 0, job->down[2]});
}

void references_place(struct job *job, const struct view *view, const struct pose *pose)
{
    const struct view_references *asked = &view->references;
    job->flags |= (asked->grey_ball ? JOB_GREY_BALL : 0)
                  | (asked->chrome_ball ? JOB_CHROME_BALL : 0)
                  | (asked->color_chart ? JOB_COLOR_CHART : 0);
    job->references_size =
        (float)(isnan(asked->size) ? USUAL_SIZE * pose->shown.radius : asked->size);
    struct direction facing = find_facing(job);
    direction_store(job->references_facing, facing);
    direction_store(job->references_origin,
                    isnan(asked->position[0])
                        ? find_foot(job, pose, facing)
                        : direction_add(direction_from(asked->position),
                                        direction_from(pose->scene->origin), -1));
}
