// Live views begin on the general kernels, which give the same picture, and then get their own.
#include <unistd.h>

#include "render/internal.h"
#include "render/rig.h"

static const uvec2 SIZE = {16, 16};

static struct shot *live_shot(void)
{
    struct error err;
    struct shot *shot =
        shot_create_with(rig_renderer(), rig_view(), SIZE, (struct stage_listener){0}, &err);
    expect_ok(shot, &err);
    return shot;
}

static struct frame picture_of(struct shot *shot)
{
    struct error err;
    struct film *film = film_create(rig_renderer(), &err);
    expect_ok(film && film_restart(film, shot, (struct film_options){0}, &err), &err);
    struct frame frame = rig_develop(film, SIZE, 256, PICTURE_LINEAR);
    film_destroy(film);
    return frame;
}

TEST(a_live_view_does_not_wait_for_its_kernels)
{
    struct error err;
    for (int hub = 0; hub < 2; hub++) // as in `pathcast bench`
        expect_ok(renderer_prepare_stand_in(rig_renderer(), &err), &err);
    rig_open("{'nodes': [{'shape': 'sphere'}], 'materials': [{" LAMBERT(0.8, 0.5, 0.2) "}]}");
    rig_patch("{'floor': {'mode': 'solid'}, 'camera': {'position': [0, 2, 5]}}");
    struct gate *gate = catalog_compile_gate(rig_renderer()->catalog);
    for (unsigned i = 0; i < gate->width; i++)
        gate_enter(gate);
    struct shot *first = live_shot();
    usleep(200000); // for its own kernels to be on their way, and held up at the gate
    alarm(60);
    struct shot *later = live_shot();
    alarm(0);
    assert_ptr_equal(later->kernels, first->kernels);
    for (unsigned i = 0; i < gate->width; i++)
        gate_leave(gate);

    for (int waited_ms = 0; later->kernels == first->kernels; waited_ms += 10) {
        assert_true(waited_ms < 120000);
        usleep(10000);
        shot_release(later);
        later = live_shot();
    }
    struct shot *still = shot_create(rig_renderer(), rig_view(), SIZE, &err);
    assert_ptr_equal(still->kernels, later->kernels);
    assert_int_equal(shot_key(first), shot_key(later));
    struct frame general = picture_of(first), own = picture_of(later);
    expect_near(frame_distance(&general, &own), 0, 0.005);
    shot_release(first);
    shot_release(later);
    shot_release(still);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_live_view_does_not_wait_for_its_kernels)};
    return cmocka_run_group_tests(tests, rig_setup, rig_teardown);
}
