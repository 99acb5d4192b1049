// A posed model against the same model saved that way.
#include "base/file.h"
#include "render/internal.h"
#include "render/pick.h"
#include "render/rig.h"

enum { SIDE = 24, SAMPLES = 16 };

// Equal geometry under equal random numbers differs only where rounding turns a path aside.
static const double SAME = 2e-3, DIFFERENT = 2e-2;

// Two things over a half-mirror, and a lamp. Each argument is more of one node's JSON.
static void open_room(const char *cube, const char *gem, const char *lamp)
{
    rig_open(
        "{'materials': [{" LAMBERT(
            0.8, 0.3,
            0.1) "}, {'pbrMetallicRoughness':"
                 "   {'metallicFactor': 0.5, 'roughnessFactor': 0.1}}, {'emissiveFactor': [9, 9, "
                 "9]}],"
                 " 'nodes': [{'name': 'cube', 'material': 0 %s}, {'name': 'gem', 'material': 0 %s},"
                 "   {'name': 'lamp', 'material': 2 %s}, {'shape': 'square', 'material': 1,"
                 "    'translation': [0, -1, 0], 'scale': [4, 4, 4], " FACING_UP "}]}",
        cube, gem, lamp);
    rig_patch("{'camera': {'position': [0, 3, 7]}, 'environment': {'intensity': 0.2}}");
}

#define CUBE ", 'shape': 'cube', 'translation': [-1, 0, 0], 'scale': [0.5, 0.5, 0.5]"
#define GEM ", 'shape': 'gem', 'translation': [1, 0.1, 0]"
#define LAMP ", 'shape': 'square', 'translation': [0, 3, 0], " FACING_DOWN

static void expect_patch_gives(const char *patch, const char *cube, const char *gem,
                               const char *lamp)
{
    open_room(cube, gem, lamp);
    struct frame saved = rig_render(SIDE, SAMPLES);
    open_room(CUBE, GEM, LAMP);
    struct frame before = rig_render(SIDE, SAMPLES);
    rig_patch("%s", patch);
    struct frame posed = rig_render(SIDE, SAMPLES);
    expect_near(frame_distance(&posed, &saved), 0, SAME);
    assert_true(frame_distance(&before, &saved) > DIFFERENT);
}

TEST(a_moved_node_is_as_if_saved_there)
{
    expect_patch_gives("{'nodes': {'cube': {'translation': [0, 0.5, 1], 'rotation': [0, 60, 0]}}}",
                       ", 'shape': 'cube', 'translation': [-1, 0.5, 1], 'scale': [0.5, 0.5, 0.5],"
                       "'rotation': [0, 0.5, 0, 0.8660254]",
                       GEM, LAMP);
}

// The mirror scales evenly: a stretched instance blends its normals before stretching them, and a
// baked copy after.
TEST(a_mirrored_or_flattened_node_keeps_its_front)
{
    expect_patch_gives("{'nodes': {'gem': {'scale': [-0.5, 0.5, 0.5]}}}", CUBE,
                       GEM ", 'scale': [-0.5, 0.5, 0.5]", LAMP);
    expect_patch_gives("{'nodes': {'lamp': {'scale': [2, 0, 1]}}}", CUBE, GEM,
                       LAMP ", 'scale': [2, 1, 0]");
}

TEST(a_moved_emitter_is_sampled_where_it_is)
{
    expect_patch_gives("{'nodes': {'lamp': {'translation': [2, 0, 1]}}}", CUBE, GEM,
                       ", 'shape': 'square', 'translation': [2, 3, 1], " FACING_DOWN);
}

TEST(a_hidden_node_is_gone_from_shadows_and_reflections)
{
    expect_patch_gives("{'nodes': {'gem': {'visible': false}}}", CUBE, "", LAMP);
    expect_patch_gives("{'nodes': {'gem': {'visible': false, 'translation': [0, 1, 0]},"
                       "'cube': {'scale': [0, 0, 0]}}}",
                       "", "", LAMP);
}

TEST(a_hidden_emitter_gives_no_light_and_takes_no_samples)
{
    expect_patch_gives("{'nodes': {'lamp': {'visible': false}}}", CUBE, GEM, "");
}

static struct shot *shot_after(const char *patch)
{
    struct error err;
    rig_patch("%s", patch);
    struct shot *shot = shot_create(rig_renderer(), rig_view(), (uvec2){SIDE, SIDE}, &err);
    expect_ok(shot, &err);
    return shot;
}

static void evict_all(void)
{
    cache_budget_evict(catalog_budget(rig_renderer()->catalog), rig_renderer(), SIZE_MAX);
}

TEST(poses_share_their_trees_and_let_them_go_with_their_last_shot)
{
    evict_all();
    open_room(CUBE, GEM, LAMP);
    struct shot *hiding = shot_after("{'nodes': {'gem': {'visible': false}}}");
    assert_null(rig_renderer()->stores.entries);
    struct shot *moving = shot_after("{'nodes': {'cube': {'translation': [1, 0, 0]}}}");
    struct shot *showing = shot_after("{'nodes': {'gem': null}}");
    struct shot *further = shot_after("{'nodes': {'cube': {'translation': [2, 0, 0]}}}");
    assert_ptr_equal(moving->device_pose->own, showing->device_pose->own);
    assert_ptr_not_equal(moving->device_pose->own, further->device_pose->own);
    assert_ptr_equal(moving->device_pose->loose, further->device_pose->loose);
    assert_ptr_equal(moving->kernels, further->kernels);
    shot_release(hiding);
    shot_release(moving);
    shot_release(showing);
    shot_release(further);
    evict_all();
    assert_true(!rig_renderer()->stores.entries && !rig_renderer()->poses.entries);
}

TEST(films_with_different_poses_trace_together_as_they_do_alone)
{
    const uvec2 size = {SIDE, SIDE};
    struct render_task tasks[2];
    struct frame alone[2];
    open_room(CUBE, GEM, LAMP);
    for (int i = 0; i < 2; i++) {
        rig_patch("{'nodes': {'%s': {'translation': [0, 1, 0]}}}", i ? "gem" : "cube");
        struct film *film = rig_film(size, (struct film_options){0});
        alone[i] = rig_develop(film, size, SAMPLES, PICTURE_LINEAR);
        film_destroy(film);
        tasks[i] = (struct render_task){.film = rig_film(size, (struct film_options){0}),
                                        .path_budget = SIDE * SIDE * SAMPLES,
                                        .sample_limit = SAMPLES};
    }
    struct error err;
    expect_ok(renderer_run(rig_renderer(), tasks, 2, &err), &err);
    for (int i = 0; i < 2; i++) {
        assert_int_equal(tasks[i].paths_traced, SIDE * SIDE * SAMPLES);
        struct frame together = rig_develop(tasks[i].film, size, SAMPLES, PICTURE_LINEAR);
        expect_near(frame_distance(&together, &alone[i]), 0, SAME);
        film_destroy(tasks[i].film);
    }
}

// So many that they are instances in the scene's own trees, beside a cube that is baked.
static struct frame render_crowd(const char *first, const char *patch)
{
    cJSON *model = quoted_json(
        "{'materials': [{" LAMBERT(
            0.8, 0.3, 0.1) "}], 'nodes': ["
                           "{'shape': 'sphere', 'translation': %s}, {'name': 'cube'" CUBE "}]}",
        first);
    for (int i = 0; i < 130; i++)
        cJSON_AddItemToArray(cJSON_GetObjectItem(model, "nodes"),
                             quoted_json("{'mesh': 0, 'translation': [%d, %d, -12]}",
                                         2 * (i % 12) - 11, 2 * (i / 12) - 11));
    rig_open_document(model);
    struct shot *shot = shot_after(patch);
    assert_int_equal(shot->pose->scene->geometry.bvh_instance_count, 132);
    assert_null(shot->device_pose->loose);
    shot_release(shot);
    return rig_render(SIDE, SAMPLES);
}

// In the middle of the picture.
static struct pick pick_after(const char *patch)
{
    struct error err;
    struct pick hit;
    struct shot *shot = shot_after(patch);
    expect_ok(shot_pick(shot, (vec2){0.5f, 0.5f}, &hit, &err), &err);
    assert_true(hit.found);
    shot_release(shot);
    return hit;
}

TEST(a_moved_instance_uses_the_scenes_tree)
{
    struct frame saved = render_crowd("[1, 1, 0]", "{}");
    struct frame posed = render_crowd("[1, 0, 0]", "{'nodes': {'#0': {'translation': [0, 1, 0]}}}");
    expect_near(frame_distance(&posed, &saved), 0, SAME);
    expect_near(pick_after("{'camera': {'position': [1, 1, 5], 'target': [1, 1, 0]}}").position[2],
                1, 0.01);
    assert_int_equal(pick_after("{'nodes': {'#0': {'visible': false}}}").node_index,
                     2 + 6 * 12 + 6);
    assert_int_equal(pick_after("{'nodes': null, 'camera': {'target': [3, 5, -12]}}").node_index,
                     2 + 8 * 12 + 7);
}

TEST(the_floor_lies_under_what_is_shown_and_the_camera_stays)
{
    rig_open("{'materials': [{}], 'nodes': [{'shape': 'cube', 'translation': [3, 4, 0]}, {'shape': "
             "'cube'}]}");
    struct shot *both = shot_after("{'camera': null, 'floor': null}");
    struct shot *upper = shot_after("{'nodes': {'#1': {'visible': false}}}");
    expect_near(upper->job.floor_height - both->job.floor_height, 4, 1e-5);
    expect_near(upper->job.floor_center[0], 1.5, 1e-6);
    assert_memory_equal(upper->job.eye, both->job.eye, sizeof(vec3));
    shot_release(both);
    shot_release(upper);
}

// Moving the skeleton skins the mesh again; the automatic camera and floor go with it.
TEST(a_skin_that_is_carried_away_looks_the_same)
{
    struct bytes fox = expect_file(data_path("models/features/Fox.glb").text);
    scratch_write("63.gltf", fox.data, fox.size);
    free(fox.data);
    rig_open("{}");
    rig_patch("{'scene': '63', 'camera': null, 'floor': null}");
    struct frame rest = rig_render(SIDE, SAMPLES);
    struct pick before = pick_after("{}");
    struct shot *shot = shot_after("{'nodes': {'_rootJoint': {'translation': [90, -30, 20]}}}");
    assert_int_equal(shot->pose->parts[0].store, STORE_OWN);
    shot_release(shot);
    struct frame carried = rig_render(SIDE, SAMPLES);
    expect_near(frame_distance(&carried, &rest), 0, SAME);
    assert_true(frame_estimate(&rest, 2).min < 0.5);
    struct pick after = pick_after("{}");
    expect_rgb(after.position, before.position[0] + 90, before.position[1] - 30,
               before.position[2] + 20, 1e-3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_moved_node_is_as_if_saved_there),
        cmocka_unit_test(a_mirrored_or_flattened_node_keeps_its_front),
        cmocka_unit_test(a_moved_emitter_is_sampled_where_it_is),
        cmocka_unit_test(a_hidden_node_is_gone_from_shadows_and_reflections),
        cmocka_unit_test(a_hidden_emitter_gives_no_light_and_takes_no_samples),
        cmocka_unit_test(poses_share_their_trees_and_let_them_go_with_their_last_shot),
        cmocka_unit_test(films_with_different_poses_trace_together_as_they_do_alone),
        cmocka_unit_test(a_moved_instance_uses_the_scenes_tree),
        cmocka_unit_test(the_floor_lies_under_what_is_shown_and_the_camera_stays),
        cmocka_unit_test(a_skin_that_is_carried_away_looks_the_same),
    };
    return cmocka_run_group_tests(tests, rig_setup, rig_teardown);
}
