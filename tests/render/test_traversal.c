// The shipped traversal against every triangle, tested one by one in double precision.
#include <cglm/vec3.h>

#include "render/probe_kernel.h"
#include "render/shapes.h"
#include "scene/scene_transform.h"
#include "scene/soundness.h"
#include "shaders/effort.h"

#define FAR 1e30f

static struct scene scene_of(cJSON *document, bool instanced)
{
    shapes_complete(document);
    char *text = cJSON_PrintUnformatted(document);
    struct path path = scratch_write("traversed/model.gltf", text, strlen(text));
    cJSON_free(text);
    cJSON_Delete(document);
    struct bytes geometry = expect_file(scratch_path("shapes.bin").text);
    scratch_write("traversed/shapes.bin", geometry.data, geometry.size);
    free(geometry.data);

    struct error err;
    struct model model;
    struct scene scene;
    struct scene_options options = {.copied_triangle_budget = instanced ? 0 : 1 << 20};
    expect_ok(model_read(&model, path.text, &err)
                  && scene_build_with(&scene, &model, options, &err),
              &err);
    return scene;
}

static void trace(const struct scene *scene, probe_item *rays, uint32_t count)
{
    struct error err;
    struct gpu_buffer geometry;
    struct hits_setup setup = {0};
    expect_ok(geometry_upload(&geometry, &setup.scene, rig_renderer()->gpu, &scene->geometry, &err),
              &err);
    struct probe probe =
        probe_create("hits", scene->geometry.bvh_instance_count ? FEATURE_INSTANCES : 0);
    probe_run(&probe, (struct bytes){(uint8_t *)&setup, sizeof setup}, rays, count);
    probe_destroy(&probe);
    gpu_buffer_destroy(&geometry);
}

static void corner_at(double out[3], const struct scene *scene, uint32_t part, uint32_t triangle,
                      int corner)
{
    const float *stored =
        scene->geometry.vertices[scene->geometry.indices[3 * triangle + corner]].position;
    const struct instance *instance = &scene->geometry.instances[scene->parts[part].instance];
    for (int i = 0; i < 3; i++) {
        const float *row = instance->world_from_object[i];
        out[i] =
            row[3]
            + dot3((double[]){row[0], row[1], row[2]}, (double[]){stored[0], stored[1], stored[2]});
    }
}

static double triple_product(const double a[3], const double b[3], const double c[3])
{
    return dot3(a, (double[]){b[1] * c[2] - b[2] * c[1], b[2] * c[0] - b[0] * c[2],
                              b[0] * c[1] - b[1] * c[0]});
}

struct crossing {
    double t, weights[3];
};

static struct crossing cross_plane(const struct scene *scene, uint32_t part, uint32_t triangle,
                                   probe_item ray)
{
    double p[3][3], d[3] = {ray[1][0], ray[1][1], ray[1][2]}, sum = 0;
    for (int corner = 0; corner < 3; corner++) {
        corner_at(p[corner], scene, part, triangle, corner);
        for (int i = 0; i < 3; i++)
            p[corner][i] -= ray[0][i];
    }
    struct crossing crossing;
    for (int i = 0; i < 3; i++)
        sum += crossing.weights[i] = triple_product(d, p[(i + 1) % 3], p[(i + 2) % 3]);
    for (int i = 0; i < 3; i++)
        crossing.weights[i] /= sum;
    crossing.t = triple_product(p[0], p[1], p[2]) / sum;
    return crossing;
}

// A ray within rounding of an edge may go either way, so triangles are shrunk or grown by this.
#define EDGE_MARGIN 2e-3

static bool is_inside(struct crossing crossing, double margin)
{
    return crossing.weights[0] >= margin && crossing.weights[1] >= margin
           && crossing.weights[2] >= margin;
}

static double nearest_certain_hit(const struct scene *scene, probe_item ray)
{
    double nearest = ray[0][3];
    for (uint32_t part = 0; part < scene->part_count; part++) {
        for (uint32_t i = 0; i < scene->parts[part].primitive->triangle_count; i++) {
            struct crossing crossing =
                cross_plane(scene, part, scene->parts[part].first_triangle + i, ray);
            if (is_inside(crossing, EDGE_MARGIN) && crossing.t > 0)
                nearest = fmin(nearest, crossing.t);
        }
    }
    return nearest;
}

// Returns whether the ray hit.
static bool expect_right_hit(const struct scene *scene, probe_item ray, probe_item found)
{
    double nearest = nearest_certain_hit(scene, ray), slack = 1e-4 * scene->radius;
    if (found[0][0] < 0) {
        assert_true(nearest >= ray[0][3] - slack);
        return false;
    }
    struct crossing claimed = cross_plane(scene, (uint32_t)found[0][1], (uint32_t)found[0][0], ray);
    assert_true(is_inside(claimed, -EDGE_MARGIN));
    expect_near(found[0][2], claimed.weights[1], EDGE_MARGIN);
    expect_near(found[0][3], claimed.weights[2], EDGE_MARGIN);
    expect_near(found[1][0], claimed.t, slack);
    assert_true(claimed.t <= (ray[1][3] ? ray[0][3] : nearest) + slack);
    return true;
}

// Turned, stretched and mirrored gems and cubes, around a large flat square.
static cJSON *clutter(double scale, uint64_t *seed)
{
    cJSON *document = quoted_json("{'materials': [{}], 'nodes': ["
                                  "{'shape': 'gem', 'scale': [%1$g, %1$g, %1$g]},"
                                  "{'shape': 'cube', 'scale': [%1$g, %1$g, %1$g]},"
                                  "{'shape': 'square', 'scale': [%2$g, %2$g, %2$g]}]}",
                                  scale / 2, 4 * scale);
    for (int i = 0; i < 60; i++) {
        double r[10];
        for (size_t j = 0; j < COUNT_OF(r); j++)
            r[j] = 2 * random_unit(seed) - 1;
        double length = sqrt(dot3(r, r) + r[3] * r[3]);
        cJSON *node = quoted_json("{'mesh': %d, 'rotation': [%.9g, %.9g, %.9g, %.9g],"
                                  "'translation': [%g, %g, %g], 'scale': [%g, %g, %g]}",
                                  i % 2, r[0] / length, r[1] / length, r[2] / length, r[3] / length,
                                  3 * scale * r[4], 3 * scale * r[5], 3 * scale * r[6],
                                  scale * copysign(0.3, r[7]), scale * (0.6 + r[8] / 2),
                                  scale * (0.6 + r[9] / 2));
        cJSON_AddItemToArray(cJSON_GetObjectItem(document, "nodes"), node);
    }
    return document;
}

// Every fourth runs along an axis, every third is short, and every other is a shadow ray.
static void scatter_rays(probe_item *rays, int count, float scale, uint64_t *seed)
{
    for (int i = 0; i < count; i++) {
        for (int axis = 0; axis < 3; axis++) {
            rays[i][0][axis] = scale * (8 * random_unit(seed) - 4);
            rays[i][1][axis] = i % 4 || axis == i / 4 % 3 ? random_unit(seed) - 0.5f : 0;
        }
        glm_vec3_normalize(rays[i][1]);
        rays[i][0][3] = i % 3 ? FAR : 2 * scale;
        rays[i][1][3] = random_unit(seed) < 0.5f;
    }
}

TEST(hits_are_those_of_brute_force_at_any_scale_baked_or_instanced)
{
    enum { RAYS = 600 };
    const float scales[] = {1, 1e-4f, 1e5f};
    uint64_t seed = 11;
    for (size_t i = 0; i < 2 * COUNT_OF(scales); i++) {
        struct scene scene = scene_of(clutter(scales[i / 2], &seed), i % 2);
        assert_int_equal(scene.geometry.bvh_instance_count > 0, i % 2);
        probe_item rays[RAYS], found[RAYS];
        scatter_rays(rays, RAYS, scales[i / 2], &seed);
        memcpy(found, rays, sizeof rays);
        trace(&scene, found, RAYS);
        int hits = 0;
        for (int ray = 0; ray < RAYS; ray++)
            hits += expect_right_hit(&scene, rays[ray], found[ray]);
        assert_in_range(hits, RAYS / 5, RAYS * 4 / 5);
        scene_destroy(&scene);
    }
}

TEST(no_ray_aimed_at_an_edge_or_corner_leaves_a_closed_mesh)
{
    for (int instanced = 0; instanced < 2; instanced++) {
        struct scene scene = scene_of(
            quoted_json("{'materials': [{}], 'nodes': [{'shape': 'sphere', 'scale': [3, 1.7, 2],"
                        "'rotation': [0.1, 0.7, 0.5, 0.5]}, {'mesh': 0, 'translation': [0, 0, 0],"
                        "'scale': [0.001, 0.001, 0.001]}]}"),
            instanced);
        enum { RAYS = 200000 };
        probe_item *rays = calloc(RAYS, sizeof *rays);
        uint64_t seed = 2;
        for (uint32_t i = 0; i < RAYS; i++) {
            double ends[2][3], along = i % 3 ? random_unit(&seed) : 0;
            uint32_t triangle = scene.parts[0].first_triangle + i % 4096;
            corner_at(ends[0], &scene, 0, triangle, i / 4096 % 3);
            corner_at(ends[1], &scene, 0, triangle, (i / 4096 + 1) % 3);
            for (int axis = 0; axis < 3; axis++) {
                rays[i][0][axis] = random_unit(&seed) - 0.5f;
                rays[i][1][axis] = (float)(ends[0][axis] + along * (ends[1][axis] - ends[0][axis])
                                           - rays[i][0][axis]);
            }
            glm_vec3_normalize(rays[i][1]);
            rays[i][0][3] = FAR;
        }
        trace(&scene, rays, RAYS);
        for (uint32_t i = 0; i < RAYS; i++)
            assert_true(rays[i][0][0] >= 0);
        free(rays);
        scene_destroy(&scene);
    }
}

// Triangles one behind another along z. The last covers the other half of their square.
static struct scene pile(uint32_t count)
{
    struct model model = loose_model(&count, 1, 1);
    for (uint32_t i = 0; i < count; i++) {
        float z = (float)i, far = i + 1 == count;
        memcpy(model.meshes->primitives->positions + 3 * i,
               (vec3[]){{far, far, z}, {1, 0, z}, {0, 1, z}}, 3 * sizeof(vec3));
    }
    struct error err;
    struct scene scene;
    expect_ok(scene_build(&scene, &model, &err), &err);
    return scene;
}

TEST(a_ray_gives_up_in_a_pile_that_is_too_deep)
{
    for (uint32_t count = TRAVERSAL_STEP_LIMIT / 2; count <= 2 * TRAVERSAL_STEP_LIMIT; count *= 4) {
        struct scene scene = pile(count);
        probe_item rays[] = {{{-0.3f, -0.3f, -(float)count, FAR}, {0, 0, 1}},
                             {{0.3f, 0.3f, -(float)count, FAR}, {0, 0, 1}},
                             {{NAN, NAN, NAN, FAR}, {NAN, NAN, NAN}}};
        trace(&scene, rays, COUNT_OF(rays));
        assert_true(rays[0][0][0] == 0);
        assert_true(rays[1][0][0] == (count < TRAVERSAL_STEP_LIMIT ? (float)count - 1 : -1));
        assert_true(rays[2][0][0] == -1);
        scene_destroy(&scene);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hits_are_those_of_brute_force_at_any_scale_baked_or_instanced),
        cmocka_unit_test(no_ray_aimed_at_an_edge_or_corner_leaves_a_closed_mesh),
        cmocka_unit_test(a_ray_gives_up_in_a_pile_that_is_too_deep),
    };
    return cmocka_run_group_tests(tests, rig_setup, rig_teardown);
}
