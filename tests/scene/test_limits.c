// Models and pictures just past a limit. The sandbox caps the memory and time of reading them.
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "image/confined.h"
#include "scene/bvh_walk.h"
#include "scene/gltf_fixture.h"
#include "scene/soundness.h"
#include "scene/tangle.h"
#include "shaders/effort.h"

#define PRIMITIVE "/meshes/0/primitives/0"

static void expect_limit(struct path path, const char *message)
{
    struct error err;
    expect_error(model_read(&(struct model){0}, path.text, &err), &err, message);
    assert_int_equal(err.code, ERROR_LIMIT);
}

static struct path save_changed(const char *changes)
{
    return fixture_save(fixture_document(changes, NO_BYTES));
}

// ---- Reading ----

TEST(files_of_over_4_gib_together_are_refused_unread)
{
    struct path path = save_changed("{'/bufferViews/0/buffer': 1}");
    struct bytes text = expect_file(path.text);
    free(text.data);
    off_t past = ((off_t)1 << 32) - (off_t)text.size + 1;
    assert_int_equal(truncate(scratch_path("model/extra.bin").text, past), 0);
    expect_limit(path, "bytes; the limit is 42949");
}

TEST(an_environment_of_over_2_gib_is_refused_unread)
{
    struct error err;
    struct path path = scratch_write("sky.hdr", "#?", 2);
    assert_int_equal(truncate(path.text, IMAGE_RADIANCE_LIMIT_BYTES + 1), 0);
    expect_error(image_read_radiance(&(struct image){0}, path.text, &err), &err,
                 "the limit is 2147483648");
}

TEST(json_with_too_many_values_is_refused_unparsed)
{
    size_t size = (1 << 25) + 1;
    char *text = memset(malloc(size), ',', size);
    expect_limit(scratch_write("model/x.gltf", text, size), "33554433 values; the limit is");
    free(text);
}

// They are zeros, which the file need not hold.
TEST(too_many_copies_are_refused)
{
    expect_limit(
        save_changed("{'/accessors/2': {'componentType': 5126, 'count': 4194305, 'type': 'VEC3'},"
                     " '/nodes/0/extensions/EXT_mesh_gpu_instancing/attributes/SCALE': 2}"),
        "has 4194305 instances; the limit is 4194304");
}

static struct path save_with_joint_sets(int count)
{
    char changes[8192] = "{'/accessors/2': {'componentType': 5121, 'count': 4, 'type': 'VEC4'},"
                         " '" PRIMITIVE "/attributes': {'POSITION': 0";
    char *end = strchr(changes, 0);
    for (int i = 0; i < count; i++)
        end += sprintf(end, ", 'JOINTS_%d': 2, 'WEIGHTS_%d': 2", i, i);
    stpcpy(end, "}}");
    return save_changed(changes);
}

TEST(a_vertex_may_have_256_joints_and_no_more)
{
    struct model model = expect_model(save_with_joint_sets(64));
    assert_int_equal(model.meshes->primitives->influence_count, 256);
    model_destroy(&model);
    expect_limit(save_with_joint_sets(65), "more than 64 sets of joints");
}

// Its header is that of a small picture, with the sides changed.
TEST(a_small_environment_cannot_claim_4_gib)
{
    struct error err;
    struct image image = {1, 1, IMAGE_RGBA32F, (vec4){0}};
    struct path path = scratch_path("bomb.exr");
    expect_ok(image_write(&image, path.text, &err), &err);
    struct bytes small = expect_file(path.text), file = {calloc(1 << 16, 1), 1 << 16};
    memcpy(file.data, small.data, small.size);
    static const char window[] = "dataWindow\0box2i";
    uint8_t *sides = (uint8_t *)memmem(file.data, file.size, window, sizeof window) + sizeof window;
    memcpy(sides + 12, (int32_t[]){IMAGE_SIDE_LIMIT - 1, IMAGE_SIDE_LIMIT - 1}, 8);
    expect_error(confined_radiance(&image, file, &err), &err,
                 "takes more than the limit of 2576 MiB");
    free(small.data);
    free(file.data);
}

// ---- Tracing ----

// So many nodes draw a pile of equal triangles, all in one place.
static struct scene pile(uint32_t triangle_count, uint32_t node_count)
{
    struct model model = loose_model(&triangle_count, 1, node_count);
    for (uint32_t i = 0; i < 3 * triangle_count; i++)
        model.meshes->primitives->positions[i][i % 3] = 1;
    struct error err;
    struct scene scene;
    expect_ok(scene_build_with(&scene, &model, (struct scene_options){0}, &err), &err);
    return scene;
}

static void expect_tangled(struct scene scene, const char *message)
{
    struct error err;
    bool ok = scene_check_tangle(&scene, &err);
    if (message)
        expect_error(ok, &err, message);
    else
        expect_ok(ok, &err);
    scene_destroy(&scene);
}

TEST(a_pile_that_no_ray_gets_through_is_refused_baked_or_instanced)
{
    expect_tangled(pile(TRAVERSAL_STEP_LIMIT * 7 / 8, 1), NULL);
    expect_tangled(pile(TRAVERSAL_STEP_LIMIT, 1), "steps; the limit is 8192");
    expect_tangled(pile(80, 80), NULL);
    expect_tangled(pile(91, 91), "steps; the limit is 8192");
}

TEST(a_pile_is_found_however_small_it_is_in_its_scene)
{
    struct model model = loose_model((uint32_t[]){TRAVERSAL_STEP_LIMIT + 1}, 1, 1);
    for (uint32_t i = 0; i < model.meshes->primitives->vertex_count; i++)
        model.meshes->primitives->positions[i][i % 3] = i < 3 ? 1000 : 1;
    struct error err;
    struct scene scene;
    expect_ok(scene_build(&scene, &model, &err), &err);
    expect_tangled(scene, "so many triangles overlap");
}

TEST(too_many_lamps_are_refused)
{
    static const struct model_lamp lamp;
    for (uint32_t count = SCENE_LAMP_LIMIT; count <= SCENE_LAMP_LIMIT + 1; count++) {
        struct scene scene = pile(0, count);
        for (uint32_t i = 0; i < count; i++)
            scene.model.nodes[i].lamp = &lamp;
        expect_tangled(scene, count > SCENE_LAMP_LIMIT ? "16385 lights; the limit is 16384" : NULL);
    }
}

struct walk {
    const struct geometry *geometry;
    struct bvh_segment inner;
    uint32_t triangle_count;
};

static void count_triangle(void *walk, uint32_t item __attribute__((unused)))
{
    ((struct walk *)walk)->triangle_count++;
}

static void enter_instance(void *context, uint32_t item)
{
    struct walk *walk = context;
    bvh_walk(walk->geometry->bvh_nodes, walk->geometry->bvh_instances[item].root, &walk->inner,
             count_triangle, walk);
}

// A view can make such a pile of a sound scene, by moving its nodes.
TEST(a_ray_on_the_host_gives_up_in_a_pile)
{
    struct scene scene = pile(1000, 1000);
    struct bvh_segment outer = {{-1, -1, -1}, {1, 1, 1}, .t_max = 10};
    struct walk walk = {&scene.geometry, .inner = outer};
    bvh_walk(scene.geometry.bvh_nodes, 0, &outer, enter_instance, &walk);
    assert_in_range(walk.triangle_count, TRAVERSAL_STEP_LIMIT,
                    TRAVERSAL_STEP_LIMIT * BVH_WIDTH * BVH_LEAF_LIMIT);
    scene_destroy(&scene);
}

// A step is one target applied to one vertex. These targets move nothing, so take no room.
TEST(too_much_morphing_is_refused)
{
    enum { TARGETS = 1 << 15 };
    struct model model = loose_model((uint32_t[]){TARGETS / 3 + 1}, 1, 1);
    allocate_or_abort(model.meshes->primitives->targets, TARGETS);
    allocate_or_abort(model.nodes->weights, TARGETS);
    model.nodes->weight_count = model.meshes->primitives->target_count = TARGETS;
    model.meshes->primitives->vertex_count = TARGETS;
    for (uint32_t i = 0; i < TARGETS; i++)
        model.nodes->weights[i] = 1;
    struct error err;
    expect_error(scene_build(&(struct scene){0}, &model, &err), &err,
                 "targets to apply to vertices; the limit is 1073741824");
}

// The count is refused before the vertices are read.
TEST(too_many_vertices_to_deform_are_refused)
{
    struct model model = loose_model((uint32_t[]){1}, 1, 1);
    allocate_or_abort(model.meshes->primitives->targets, 1);
    allocate_or_abort(model.nodes->weights, 1);
    model.nodes->weight_count = model.meshes->primitives->target_count = 1;
    model.nodes->weights[0] = 1;
    model.meshes->primitives->vertex_count = SCENE_STORED_TRIANGLE_LIMIT + 1;
    struct error err;
    expect_error(scene_build(&(struct scene){0}, &model, &err), &err,
                 "33554433 vertices to deform; the limit is 33554432");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_of_over_4_gib_together_are_refused_unread),
        cmocka_unit_test(an_environment_of_over_2_gib_is_refused_unread),
        cmocka_unit_test(json_with_too_many_values_is_refused_unparsed),
        cmocka_unit_test(too_many_copies_are_refused),
        cmocka_unit_test(a_vertex_may_have_256_joints_and_no_more),
        cmocka_unit_test(a_small_environment_cannot_claim_4_gib),
        cmocka_unit_test(a_pile_that_no_ray_gets_through_is_refused_baked_or_instanced),
        cmocka_unit_test(a_pile_is_found_however_small_it_is_in_its_scene),
        cmocka_unit_test(too_many_lamps_are_refused),
        cmocka_unit_test(a_ray_on_the_host_gives_up_in_a_pile),
        cmocka_unit_test(too_much_morphing_is_refused),
        cmocka_unit_test(too_many_vertices_to_deform_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
