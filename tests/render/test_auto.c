// Where `auto` spends on light paths, and where it aims them.
#include "render/film.h"
#include "render/rig.h"

#define GLASS(roughness)                                                                           \
    "{'pbrMetallicRoughness': {'metallicFactor': 0, 'roughnessFactor': " #roughness "},"           \
    "'extensions': {'KHR_materials_transmission': {'transmissionFactor': 1}}}"
#define MATTE "{" LAMBERT(0.7, 0.7, 0.7) "}"
#define SMALL_LIGHT "{'lights': {'key': {'type': 'sphere', 'radius': 0.02, 'intensity': 500}}}"

// A shot's job, with only what light paths add to it. Kernels would take seconds each to compile,
// and a light that is off keeps them from being foreseen.
static struct job aimed_job(void)
{
    rig_patch("{'lights': {'off': {'intensity': 0}}}");
    struct renderer *renderer = rig_renderer();
    const struct view *view = rig_view();
    const struct stage_listener none = {0};
    struct shot *shot = calloc(1, sizeof *shot);
    struct pose_request request = {0};
    struct error err;
    expect_ok(shot && renderer_enter(renderer, NULL, 0, &err), &err);
    shot->references = 1;
    shot->renderer = renderer;
    expect_ok(
        (shot->environment =
             device_environment_acquire(renderer, view->environment.map, none, &err))
            && (shot->scene = device_scene_acquire(renderer, view, none, &err))
            && view_pose_request(&request, view, &shot->scene->scene->model, &err)
            && (shot->device_pose = device_pose_acquire(renderer, shot->scene, &request, &err))
            && (shot->pose = &shot->device_pose->pose)
            && view_frame_camera(&shot->camera, view, shot->pose, (uvec2){64, 64}, &err)
            && (shot->look =
                    look_acquire(renderer, shot->scene, shot->device_pose, view, none, &err))
            && (shot->lamps = device_lamps_acquire(renderer, shot->device_pose, view, &err)),
        &err);
    free(request.edits);
    shot->is_indoors = compass_suits_camera(shot);
    expect_ok(light_paths_choose(shot, renderer, view, &err), &err);
    struct job job = {0};
    if (shot_integrator(shot) == INTEGRATOR_BIDIRECTIONAL)
        light_paths_aim(&job, shot, view);
    shot_release(shot);
    return job;
}

static bool has_light_paths(void)
{
    return aimed_job().flags & JOB_LIGHT_PATHS;
}

static void open_ball(const char *material)
{
    rig_open("{'nodes': [{'shape': 'sphere'}], 'materials': [%s]}", material);
    rig_patch("{'floor': {'mode': 'solid'}, 'render': {'integrator': 'auto'}}");
}

static void let_the_sun_shine(void)
{
    static vec4 texels[128 * 64];
    for (size_t i = 0; i < COUNT_OF(texels); i++)
        texels[i][0] = texels[i][1] = texels[i][2] = i == 128 * 12 ? 1e5f : 1;
    rig_environment(128, 64, texels);
}

TEST(caustics_need_a_smooth_object_and_a_small_light)
{
    open_ball(GLASS(0));
    assert_false(has_light_paths());
    rig_patch("{'lights': {'key': {}}}");
    assert_false(has_light_paths());
    rig_patch("{'lights': {'key': {'type': 'sun'}}}");
    assert_true(has_light_paths());
    rig_patch(SMALL_LIGHT);
    assert_true(has_light_paths());
    assert_int_equal(aimed_job().link_count, 0);
    rig_patch("{'render': {'integrator': 'path'}}");
    assert_false(has_light_paths());

    open_ball(GLASS(0));
    let_the_sun_shine();
    assert_true(has_light_paths());
    rig_patch("{'render': {'bounces': 0}}");
    assert_false(has_light_paths());

    const char *others[] = {GLASS(0.5), MATTE};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        open_ball(others[i]);
        rig_patch(SMALL_LIGHT);
        assert_false(has_light_paths());
        rig_patch("{'render': {'integrator': 'bidirectional'}}");
        assert_true(has_light_paths());
    }
}

TEST(small_gems_count_from_close_by_and_get_most_of_the_light_paths)
{
    rig_open("{'nodes': [{'shape': 'cube', 'scale': [50, 0.1, 50], 'translation': [0, -2, 0]},"
             "{'shape': 'gem', 'material': 1, 'name': 'near'},"
             "{'shape': 'gem', 'material': 1, 'name': 'far', 'translation': [30, 0, 0]}],"
             "'materials': [" MATTE "," GLASS(0) "]}");
    rig_patch(
        "{'render': {'integrator': 'auto'}, 'lights': {'sun': {'type': 'sun', 'intensity': 50}},"
        "'camera': {'position': [0, 30, 300]}}");
    assert_false(has_light_paths());
    rig_patch("{'camera': {'position': [0, 1, 5]}}");
    struct job job = aimed_job();
    assert_int_equal(job.aim_count, 3);
    for (int i = 0; i < 2; i++) {
        expect_near(job.aims[i][0], 30 * i, 0.1);
        expect_near(job.aims[i][3], 1.1, 0.1);
        expect_near(job.aim_shares[i], 0.425, 0.01);
    }
    assert_true(job.aims[2][3] > 70);
    expect_near(job.aim_shares[0] + job.aim_shares[1] + job.aim_shares[2], 1, 1e-6);

    rig_patch("{'nodes': {'near': {'visible': false}, 'far': {'visible': false}}}");
    assert_false(has_light_paths());
}

TEST(a_lamp_pays_in_a_shade_and_not_when_it_is_bare_or_outshone)
{
    rig_open("{'nodes': [{'shape': 'cube', 'scale': [8, 8, 8]},"
             "{'shape': 'sphere', 'scale': [0.4, 0.4, 0.4], 'name': 'shade'}],"
             "'materials': [{'doubleSided': true, " LAMBERT(0.7, 0.7, 0.7) "}]}");
    rig_patch(
        "{'render': {'integrator': 'auto'}, 'environment': {'intensity': 0}, 'lights':"
        "{'bulb': {'type': 'sphere', 'position': [0, 0.1, 0], 'radius': 0.05, 'intensity': 1}}}");
    assert_int_equal(aimed_job().link_count, LINK_LIMIT);
    rig_patch("{'environment': {'intensity': 100}}");
    assert_false(has_light_paths());
    rig_patch("{'environment': {'intensity': 0}, 'nodes': {'shade': {'visible': false}}}");
    assert_false(has_light_paths());
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(caustics_need_a_smooth_object_and_a_small_light),
        cmocka_unit_test(small_gems_count_from_close_by_and_get_most_of_the_light_paths),
        cmocka_unit_test(a_lamp_pays_in_a_shade_and_not_when_it_is_bare_or_outshone),
    };
    return cmocka_run_group_tests(tests, rig_setup, rig_teardown);
}
