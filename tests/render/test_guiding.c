// Path guiding: it lowers the noise of a room, and changes nothing else.
#include <math.h>

#include "render/internal.h"
#include "render/rig.h"

// The compass is first refitted after 128 samples of a film of this size.
enum { SIDE = 64, UNSTEERED_SAMPLES = 128 };

static const struct film_options guided = {.seed = 3}, unguided = {.seed = 4, .unguided = true};

// A box whose lid is ajar, under a sky with a sun. The camera sees one point of the floor, in
// shade, so that all pixels have one true value.
static void open_room(double scale)
{
#define WALL "{'shape': 'square', 'scale': [%1$g, %1$g, %1$g],"
#define SIDEWAYS "'rotation': [0, 0.70710678, 0, 0.70710678]"
    // clang-format off
    rig_open("{'nodes': ["
             WALL "'translation': [0, -%1$g, 0], " FACING_UP "},"
             WALL "'translation': [%2$g, %1$g, 0], " FACING_DOWN "},"
             WALL "'translation': [0, 0, -%1$g]},"
             WALL "'translation': [0, 0, %1$g], 'rotation': [0, 1, 0, 0]},"
             WALL "'translation': [-%1$g, 0, 0], " SIDEWAYS "},"
             WALL "'translation': [%1$g, 0, 0], " SIDEWAYS "}],"
             "'materials': [{'name': 'm', 'doubleSided': true, 'pbrMetallicRoughness':"
             "{'baseColorFactor': [0.5, 0.5, 0.5, 1], 'metallicFactor': 0}}]}",
             scale, 0.1 * scale);
    // clang-format on
    enum { WIDTH = 32, HEIGHT = 16 };
    static vec4 sky[HEIGHT][WIDTH];
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            sky[y][x][1] = y == 0 ? 200 : 10;
    rig_environment(WIDTH, HEIGHT, sky[0]);
    rig_patch("{'camera': {'position': [0, 0, %1$g], 'target': [%1$g, %2$g, 0], 'fov': 0.1}}",
              0.5 * scale, -scale);
}

// Of the samples from `first` to `end` alone.
static struct estimate estimate_samples(struct film_options options, uint32_t first, uint32_t end)
{
    uvec2 size = {SIDE, SIDE};
    struct film *film = rig_film(size, options);
    struct frame before = rig_develop(film, size, first, PICTURE_LINEAR);
    struct frame after = rig_develop(film, size, end, PICTURE_LINEAR);
    film_destroy(film);
    for (int i = 0; i < SIDE * SIDE; i++)
        after.pixels[i][1] = (after.pixels[i][1] * (float)end - before.pixels[i][1] * (float)first)
                             / (float)(end - first);
    return frame_estimate(&after, 1);
}

static void expect_same_light_and_less_noise(void)
{
    struct estimate with = estimate_samples(guided, UNSTEERED_SAMPLES, 2 * UNSTEERED_SAMPLES);
    struct frame frame = rig_render_with(SIDE, UNSTEERED_SAMPLES, unguided, PICTURE_LINEAR);
    struct estimate without = frame_estimate(&frame, 1);
    expect_near(with.mean, without.mean, 4 * hypot(with.std_error, without.std_error));
    assert_true(without.std_error < 0.01 * without.mean);
    assert_true(with.std_error < 0.8 * without.std_error);
}

TEST(a_room_of_any_size_keeps_its_light_and_loses_noise)
{
    const double scales[] = {1e-4, 1e4};
    for (size_t i = 0; i < COUNT_OF(scales); i++) {
        open_room(scales[i]);
        expect_same_light_and_less_noise();
    }
}

TEST(a_clamped_glossy_room_in_any_light_keeps_its_light_too)
{
    open_room(1);
    rig_patch("{'materials': {'m': {'roughness': 0.3}}, 'environment': {'intensity': 1e-4},"
              "'render': {'clamp': 1e-4}}");
    expect_same_light_and_less_noise();
}

static struct frame render_in_pieces(struct film *film, uint32_t samples)
{
    struct error err;
    for (uint32_t budget = 1; film_samples(film) < samples; budget = budget * 7 % 30011) {
        struct render_task task = {film, samples, .path_budget = budget};
        expect_ok(renderer_run(rig_renderer(), &task, 1, &err), &err);
    }
    return rig_develop(film, (uvec2){SIDE, SIDE}, samples, PICTURE_LINEAR);
}

TEST(what_is_learned_depends_on_neither_budgets_nor_earlier_views)
{
    enum { SAMPLES = UNSTEERED_SAMPLES + 16 };
    uvec2 size = {SIDE, SIDE};
    open_room(1);
    struct film *film = rig_film(size, guided);
    struct frame whole = rig_develop(film, size, SAMPLES, PICTURE_LINEAR);
    struct error err;
    struct shot *shot = shot_create(rig_renderer(), rig_view(), size, &err);
    expect_ok(shot && film_restart(film, shot, guided, &err), &err);
    shot_release(shot);
    struct frame pieced = render_in_pieces(film, SAMPLES);
    film_destroy(film);
    expect_near(frame_distance(&pieced, &whole), 0, 1e-4);
}

TEST(views_from_outside_and_lamplit_rooms_are_not_guided)
{
    const char *patches[] = {
        "{'camera': {'position': [-0.95, 3, 0], 'target': [-0.95, -1, 0]}}",
        "{'materials': {'m': {'emissive': [1, 1, 1], 'emissiveStrength': 10}}}",
    };
    struct film_options off = {guided.seed, .unguided = true};
    for (size_t i = 0; i < COUNT_OF(patches); i++) {
        open_room(1);
        rig_patch("%s", patches[i]);
        struct frame with = rig_render_with(SIDE, UNSTEERED_SAMPLES + 1, guided, PICTURE_LINEAR);
        struct frame without = rig_render_with(SIDE, UNSTEERED_SAMPLES + 1, off, PICTURE_LINEAR);
        expect_near(frame_distance(&with, &without), 0, 0);
        assert_true(frame_estimate(&with, 1).std_error > 0);
    }
}

static bool has_compass_from(const char *position)
{
    struct error err;
    rig_patch("{'camera': {'position': %s}}", position);
    struct shot *shot = shot_create(rig_renderer(), rig_view(), (uvec2){SIDE, SIDE}, &err);
    expect_ok(shot, &err);
    bool has_compass = shot->features & FEATURE_COMPASS;
    shot_release(shot);
    return has_compass;
}

TEST(only_a_room_has_the_code_wherever_the_camera_goes)
{
    rig_open("{'nodes': [{'shape': 'cube', 'translation': [-2, 0, 0]},"
             "{'shape': 'cube', 'translation': [2, 0, 0]}], 'materials': [{}]}");
    assert_false(has_compass_from("[0, 0, 5]"));
    assert_false(has_compass_from("[0, 0.5, 0.5]"));
    assert_false(has_compass_from("[2, 0, 0]"));
    open_room(1);
    assert_true(has_compass_from("[-0.3, 0, 0]"));
    assert_true(has_compass_from("[0, 0, 5]"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_room_of_any_size_keeps_its_light_and_loses_noise),
        cmocka_unit_test(a_clamped_glossy_room_in_any_light_keeps_its_light_too),
        cmocka_unit_test(what_is_learned_depends_on_neither_budgets_nor_earlier_views),
        cmocka_unit_test(views_from_outside_and_lamplit_rooms_are_not_guided),
        cmocka_unit_test(only_a_room_has_the_code_wherever_the_camera_goes),
    };
    return cmocka_run_group_tests(tests, rig_setup, rig_teardown);
}
