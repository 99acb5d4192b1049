// The MIS weights that the kernels compute step by step, against whole paths' densities.
#include <stdlib.h>

#include "render/probe_kernel.h"

enum { PATH_COUNT = 2000, WAY_LIMIT = 2 + 2 * WAYS_VERTEX_LIMIT };

// Stands for the density of what is perfectly smooth or has no size. It cancels among the ways that
// can take such a path.
#define SINGULAR 1.0

static float decades(double low, double high)
{
    return (float)pow(10, low + (high - low) * drand48());
}

static struct ways_path random_path(void)
{
    struct ways_path path = {1 + (uint32_t)lrand48() % WAYS_VERTEX_LIMIT,
                             .pixel_area = decades(-2, 1),
                             .disc = drand48() < 0.7 ? decades(-2, 2) : 0,
                             .emitted = decades(-2, 1),
                             .light_pdf = decades(-2, 2),
                             .is_sharp = drand48() < 0.3};
    for (uint32_t i = 0; i < path.count; i++)
        path.vertices[i] = (struct ways_vertex){drand48() < 0.25 ? 0 : decades(-2, 0.5),
                                                .camera_cosine = decades(-1, 0),
                                                .light_cosine = decades(-1, 0),
                                                .distance2 = decades(-2, 1),
                                                .joins = drand48() < 0.85,
                                                .bars = drand48() < 0.08};
    return path;
}

// Per solid angle, of leaving the vertex at this cosine.
static double scattering_pdf(struct ways_vertex v, double cosine)
{
    return cosine * (v.spread > 0 ? 1 / v.spread : SINGULAR);
}

// Per area, that a camera path has the first `count` vertices, and a light path those from `first`.
// The camera's is over the light paths of a sample, as the kernels have it.
static double camera_density(const struct ways_path *path, uint32_t count)
{
    const struct ways_vertex *v = path->vertices;
    double density = count ? v[0].camera_cosine / path->pixel_area : 1;
    for (uint32_t i = 1; i < count; i++)
        density *=
            scattering_pdf(v[i - 1], v[i - 1].light_cosine) * v[i].camera_cosine / v[i].distance2;
    return density;
}

static double light_density(const struct ways_path *path, uint32_t first)
{
    const struct ways_vertex *v = path->vertices;
    double density = path->emitted * v[path->count - 1].light_cosine;
    for (uint32_t i = path->count - 1; i > first; i--)
        density *= v[i].bars ? 0
                             : scattering_pdf(v[i], v[i].camera_cosine) * v[i - 1].light_cosine
                                   / v[i].distance2;
    return density;
}

static bool may_meet(struct ways_vertex v)
{
    return v.joins && v.spread > 0;
}

// With the light's point measured by the solid angle at the last vertex. 0 if it is not a way.
static double way_density(const struct ways_path *path, uint32_t kind, uint32_t at)
{
    const struct ways_vertex *v = path->vertices;
    bool is_last = at + 1 == path->count;
    switch (kind) {
    case WAY_FOUND:
        return is_last && !path->is_sharp
                   ? camera_density(path, at + 1) * scattering_pdf(v[at], v[at].light_cosine)
                   : 0;
    case WAY_SAMPLED:
        return is_last && v[at].spread > 0 ? camera_density(path, at + 1) * path->light_pdf : 0;
    case WAY_JOINED:
        return may_meet(v[at]) && (at ? may_meet(v[at - 1]) : !is_last)
                   ? camera_density(path, at) * light_density(path, at)
                   : 0;
    default:
        return may_meet(v[at]) && at && !is_last && v[at + 1].spread < 0.05f
                   ? camera_density(path, at + 1) * light_density(path, at) * path->disc
                   : 0;
    }
}

TEST(the_weights_of_a_path_are_the_power_heuristic_and_sum_to_one)
{
    static struct ways_path paths[PATH_COUNT];
    static probe_item items[PATH_COUNT * WAY_LIMIT];
    static double squares[PATH_COUNT * WAY_LIMIT], totals[PATH_COUNT];
    static uint32_t ends[PATH_COUNT], kinds[PATH_COUNT * WAY_LIMIT];
    uint32_t count = 0;
    srand48(1);
    for (uint32_t i = 0; i < PATH_COUNT; ends[i++] = count) {
        paths[i] = random_path();
        for (uint32_t way = 0; way < WAY_KINDS * paths[i].count; way++) {
            uint32_t kind = way % WAY_KINDS, at = way / WAY_KINDS;
            double square = pow(way_density(&paths[i], kind, at), 2);
            if (square > 0) {
                memcpy(items[count][0], (vec4){(float)i, (float)kind, (float)at}, sizeof(vec4));
                kinds[count] = kind;
                totals[i] += squares[count++] = square;
            }
        }
    }
    struct probe probe = probe_create("ways", 0);
    probe_run(&probe, (struct bytes){(void *)paths, sizeof paths}, items, count);
    probe_destroy(&probe);

    int shared[WAY_KINDS] = {0};
    for (uint32_t i = 0, way = 0; i < PATH_COUNT; i++) {
        double sum = 0;
        for (; way < ends[i]; way++) {
            double weight = items[way][0][0];
            expect_near(weight, squares[way] / totals[i], 1e-5);
            shared[kinds[way]] += weight > 0.1 && weight < 0.9;
            sum += weight;
        }
        expect_near(sum, totals[i] > 0, 1e-5);
    }
    for (int kind = 0; kind < WAY_KINDS; kind++)
        assert_true(shared[kind] > 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_weights_of_a_path_are_the_power_heuristic_and_sum_to_one)};
    return cmocka_run_group_tests(tests, rig_setup, rig_teardown);
}
