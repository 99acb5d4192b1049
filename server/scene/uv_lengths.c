#include "scene/uv_lengths.h"

#include <float.h>
#include <sys/param.h>
#include <xxhash.h>

#include "scene/pose_layout.h"

enum { SAMPLE_LIMIT = 1024 };

struct sample {
    double length, area;
};

static int compare_lengths(const void *left, const void *right)
{
    const struct sample *a = left, *b = right;
    return (a->length > b->length) - (a->length < b->length);
}

// A mean would follow the seams and caps, where coordinates are often stretched without limit.
static float median_length(struct sample *samples, uint32_t count)
{
    qsort(samples, count, sizeof *samples, compare_lengths);
    double left = 0;
    for (uint32_t i = 0; i < count; i++)
        left += samples[i].area / 2;
    for (uint32_t i = 0; i < count; i++)
        if ((left -= samples[i].area) <= 0)
            return (float)fmin(fmax(samples[i].length, 1e-18), 1e18);
    return 1;
}

// False where the triangle has no area, in the world or in the texture.
static bool measure_triangle(struct sample *u, struct sample *v,
                             const struct model_primitive *primitive, vec2 *uvs,
                             const struct transform *transform, size_t triangle)
{
    const uint32_t *corners = primitive->indices + 3 * triangle;
    struct direction edges[2];
    double steps[2][2], first[3], other[3];
    transform_tangent(transform, primitive->positions[corners[0]], first);
    for (int i = 0; i < 2; i++) {
        transform_tangent(transform, primitive->positions[corners[i + 1]], other);
        edges[i] = direction_add(direction_from(other), direction_from(first), -1);
        for (int axis = 0; axis < 2; axis++)
            steps[i][axis] = (double)uvs[corners[i + 1]][axis] - uvs[corners[0]][axis];
    }
    double covered = fabs(steps[0][0] * steps[1][1] - steps[0][1] * steps[1][0]);
    double area = direction_length(direction_cross(edges[0], edges[1]));
    if (covered < DBL_MIN || area < DBL_MIN)
        return false;
    for (int axis = 0; axis < 2; axis++) {
        struct direction along = direction_add(direction_scale(edges[0], steps[1][1 - axis]),
                                               edges[1], -steps[0][1 - axis]);
        *(axis ? v : u) = (struct sample){direction_length(along) / covered, area};
    }
    return true;
}

void uv_lengths_measure(vec2 lengths, const struct pose *pose, uint32_t part, int set,
                        uint32_t sample_limit)
{
    const struct model_primitive *primitive = pose->scene->parts[part].primitive;
    struct transform transform = draw_transform(&pose->layout->draws[pose->parts[part].draw], NULL);
    vec2 *uvs = primitive->uvs[set] ? primitive->uvs[set] : primitive->uvs[0];
    uint64_t total = primitive->triangle_count, runs = MIN(total, MIN(sample_limit, SAMPLE_LIMIT));
    struct sample samples[2][SAMPLE_LIMIT];
    uint32_t count = 0;
    // One from each run, at random: an even stride could keep to one row of a grid.
    for (uint64_t run = 0; uvs && run < runs; run++) {
        uint64_t start = run * total / runs, end = (run + 1) * total / runs;
        count +=
            measure_triangle(&samples[0][count], &samples[1][count], primitive, uvs, &transform,
                             start + XXH3_64bits(&run, sizeof run) % (end - start));
    }
    for (int axis = 0; axis < 2; axis++)
        lengths[axis] = median_length(samples[axis], count);
}
