// Films: what restarts them, and that they do not depend on how their work is cut up or shared.
#include <string.h>

#include "render/tour.h"

static const struct film_options seeded = {.seed = 7};

// With the same noise, a restart is due exactly where the film's light would differ.
static bool does_as_declared(const char *path, cJSON *patch)
{
    // This model has no light paths, and quality matters only to an adaptive film.
    if (!strcmp(path, "render.integrator.") || !strcmp(path, "render.merging.")
        || !strcmp(path, "render.quality."))
        return rig_patch_document(patch) == VIEW_RESTARTED;
    struct frame light = rig_render(12, 8), shown = rig_show(12, 8);
    enum view_effect effect = rig_patch_document(patch);
    struct frame next_light = rig_render(12, 8), next_shown = rig_show(12, 8);
    return (frame_distance(&light, &next_light) > 1e-5) == (effect == VIEW_RESTARTED)
           && effect != VIEW_UNCHANGED
           && (frame_distance(&shown, &next_shown) > 0) == (strstr(path, "hotspots.") != path);
}

TEST(each_field_restarts_the_film_or_not_as_declared)
{
    tour_fields(does_as_declared);
}

static void run(struct render_task *tasks, size_t count)
{
    struct error err;
    expect_ok(renderer_run(rig_renderer(), tasks, count, &err), &err);
}

// The order of additions differs, and the tail of a batch runs in another kernel.
#define SAME_FILM 1e-4

TEST(a_film_is_the_same_however_its_paths_are_budgeted)
{
    open_rich_model(1);
    uvec2 size = {23, 9};
    struct film *whole = rig_film(size, seeded), *pieced = rig_film(size, seeded);
    struct frame wanted = rig_develop(whole, size, 40, PICTURE_LINEAR);
    uint32_t total = 0;
    for (uint32_t budget = 1; film_samples(pieced) < 40; budget = budget * 7 % 1009) {
        struct render_task task = {pieced, 40, .path_budget = budget};
        run(&task, 1);
        assert_in_range(task.paths_traced, 1, budget);
        total += task.paths_traced;
        assert_int_equal(film_samples(pieced), total / (size.x * size.y));
    }
    assert_int_equal(total, 40 * size.x * size.y);
    struct frame got = rig_develop(pieced, size, 40, PICTURE_LINEAR);
    expect_near(frame_distance(&got, &wanted), 0, SAME_FILM);
    film_destroy(whole);
    film_destroy(pieced);
}

TEST(films_that_share_batches_do_not_touch_each_other)
{
    const char *patches[] = {
        "{}",
        "{'materials': {'m': {'baseColor': '#ff0000'}}, 'render': {'bounces': 2}}",
        "{'background': '#336699', 'floor': {'mode': 'shadow'}, 'environment': {'map': 'outdoor'}}",
        "{'scene': '0'}",
        "{'background': 'transparent', 'floor': {'mode': 'none'}, 'camera': {'fov': 50}}",
    };
    enum { COUNT = COUNT_OF(patches), SAMPLES = 64 };
    open_rich_model(1);
    struct render_task tasks[COUNT];
    static struct frame wanted[COUNT];
    for (uint32_t i = 0; i < COUNT; i++) {
        rig_patch("%s", patches[i]);
        uvec2 size = {20 + 7 * i, 30 - i};
        struct film *alone = rig_film(size, seeded);
        wanted[i] = rig_develop(alone, size, SAMPLES, PICTURE_LINEAR);
        film_destroy(alone);
        tasks[i] = (struct render_task){rig_film(size, seeded), SAMPLES, .path_budget = UINT32_MAX};
    }
    run(tasks, COUNT);
    for (uint32_t i = 0; i < COUNT; i++) {
        assert_int_equal(film_samples(tasks[i].film), SAMPLES);
        struct frame got = rig_develop(tasks[i].film, wanted[i].size, SAMPLES, PICTURE_LINEAR);
        expect_near(frame_distance(&got, &wanted[i]), 0, SAME_FILM);
        film_destroy(tasks[i].film);
    }
}

TEST(a_restart_forgets_every_sample_and_a_new_seed_gives_new_noise)
{
    open_rich_model(1);
    uvec2 size = {16, 16};
    struct film *film = rig_film(size, seeded);
    rig_develop(film, size, 9, PICTURE_LINEAR);
    rig_patch("{'camera': {'fov': 20}}");
    rig_restart(film, size, seeded);
    assert_int_equal(film_samples(film), 0);
    struct frame again = rig_develop(film, size, 2, PICTURE_LINEAR);
    struct frame fresh = rig_render_with(16, 2, seeded, PICTURE_LINEAR), other = rig_render(16, 2);
    expect_near(frame_distance(&again, &fresh), 0, 0);
    assert_true(frame_distance(&again, &other) > 0.01);
    film_destroy(film);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_field_restarts_the_film_or_not_as_declared),
        cmocka_unit_test(a_film_is_the_same_however_its_paths_are_budgeted),
        cmocka_unit_test(films_that_share_batches_do_not_touch_each_other),
        cmocka_unit_test(a_restart_forgets_every_sample_and_a_new_seed_gives_new_noise),
    };
    return cmocka_run_group_tests(tests, tour_setup, rig_teardown);
}
