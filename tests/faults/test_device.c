// A device that fails while it is opened, is lost, or hangs.
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vulkan/vulkan.h>

#include "faults/inject.h"
#include "gpu/gpu.h"
#include "render/render.h"
#include "render/shapes.h"
#include "support/scratch.h"
#include "view/quoted.h"

static const uvec2 SIZE = {16, 16};

static bool upload_texture(struct gpu *gpu, struct error *err)
{
    static const uint8_t texels[64 * 64][4];
    struct gpu_textures set;
    bool ok = gpu_textures_create(&set, gpu, "a texture",
                                  &(struct gpu_image){texels, 64, 64, GPU_RGBA8, true}, 1,
                                  &(struct gpu_texture){0}, 1, err);
    gpu_textures_destroy(&set);
    return ok;
}

TEST(each_call_in_opening_a_device_may_fail)
{
    int failures = 0;
    for (bool has_struck = true; has_struck; failures++) {
        struct error err;
        inject(INJECT_VULKAN, VK_ERROR_OUT_OF_HOST_MEMORY, failures, 1);
        struct gpu *gpu = gpu_create(NULL, 0, &err);
        has_struck = inject_end();
        if (!gpu)
            expect_error(false, &err, "out of memory");
        gpu_destroy(gpu);
        assert_int_equal(inject_vulkan_objects(), 0);
    }
    assert_true(failures > 20);
}

// The validation layer would see anything destroyed under the submission, which does run.
TEST(a_hung_device_keeps_its_objects_until_it_stops)
{
    struct error err;
    struct gpu *gpu = gpu_create(NULL, 0, &err);
    expect_ok(gpu, &err);
    inject(INJECT_HANG, 0, 0, 1);
    expect_error(upload_texture(gpu, &err), &err, "the device was lost");
    assert_true(inject_end() && gpu_is_lost(gpu));
    gpu_destroy(gpu);
    assert_int_equal(inject_vulkan_objects(), 0);
}

static bool is_left_alone_when_hung_for_good(void)
{
    struct error err;
    struct gpu *gpu = gpu_create(NULL, 0, &err);
    inject(INJECT_HANG, 0, 0, 1000);
    if (!gpu || upload_texture(gpu, &err))
        return false;
    int objects = inject_vulkan_objects();
    gpu_retire(gpu);
    inject_end();
    struct gpu *next = inject_vulkan_objects() > objects ? gpu_create_again(gpu, &err) : NULL;
    return next && upload_texture(next, &err);
}

// It leaks on purpose, so it has a process of its own, forked before there are threads.
TEST(a_device_that_never_stops_is_abandoned_for_another)
{
    int status;
    pid_t child = fork();
    if (child == 0)
        _exit(!is_left_alone_when_hung_for_good());
    assert_true(waitpid(child, &status, 0) == child && status == 0);
}

struct studio {
    struct renderer *renderer;
    struct shot *shot;
    struct film *film;
    struct picture picture;
};

static struct studio studio_open(struct renderer *renderer, const struct view *view)
{
    struct error err;
    struct studio studio = {renderer, .shot = shot_create(renderer, view, SIZE, &err)};
    expect_ok(studio.shot && (studio.film = film_create(renderer, &err))
                  && film_restart(studio.film, studio.shot, (struct film_options){0}, &err)
                  && picture_create(&studio.picture, renderer, PICTURE_RGB8, SIZE, &err),
              &err);
    return studio;
}

static bool studio_run(struct studio *studio, struct renderer *renderer, struct error *err)
{
    struct render_task task = {studio->film, 1, SIZE.x * SIZE.y, &studio->picture,
                               .display = shot_display(studio->shot)};
    return renderer_run(renderer, &task, 1, err);
}

static struct catalog *catalog_of_a_square(void)
{
    cJSON *model = quoted_json("{'nodes': [{'shape': 'square'}], 'materials': [{}]}");
    shapes_complete(model);
    char *text = cJSON_PrintUnformatted(model);
    struct path path = scratch_write("square.gltf", text, strlen(text));
    cJSON_free(text);
    cJSON_Delete(model);
    struct error err;
    struct catalog *catalog = catalog_create((const char *[]){path.text}, 1, &err);
    expect_ok(catalog, &err);
    return catalog;
}

static atomic_bool is_retired;

static void *retire(void *renderer)
{
    renderer_retire(renderer);
    is_retired = true;
    return NULL;
}

TEST(a_lost_renderer_is_replaced_and_goes_after_its_last_object)
{
    struct error err;
    struct catalog *catalog = catalog_of_a_square();
    struct renderer *lost = renderer_create(catalog, NULL, &err);
    expect_ok(lost, &err);
    struct view view = quoted_view("{'render': {'denoise': false}, 'floor': {'mode': 'none'},"
                                   "'environment': {'map': 'uniform'}}");
    struct studio old = studio_open(lost, &view);
    expect_ok(studio_run(&old, lost, &err), &err);
    inject_loss();
    expect_error(studio_run(&old, lost, &err), &err, "the device was lost");
    assert_true(inject_end() && err.code == ERROR_BUSY && shot_is_lost(old.shot));

    int objects = inject_vulkan_objects();
    inject(INJECT_VULKAN, VK_ERROR_OUT_OF_DEVICE_MEMORY, 30, 1000);
    expect_error(renderer_replace(lost, &err), &err, "out of device memory");
    assert_true(inject_end() && inject_vulkan_objects() == objects);
    struct renderer *next = renderer_replace(lost, &err);
    expect_ok(next, &err);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, retire, lost), 0);

    struct studio new = studio_open(next, &view);
    expect_error(studio_run(&old, next, &err), &err, "the device was lost");
    expect_error(film_restart(new.film, old.shot, (struct film_options){0}, &err), &err, "lost");
    expect_ok(studio_run(&new, next, &err), &err);
    film_destroy(old.film);
    shot_release(old.shot);
    usleep(100000);
    assert_false(is_retired);
    assert_memory_equal(new.picture.planes[0], old.picture.planes[0], 4 * SIZE.x * SIZE.y);
    picture_destroy(&old.picture);
    pthread_join(thread, NULL);
    assert_int_equal(inject_vulkan_objects(), objects);
    expect_error(shot_create(lost, &view, SIZE, &err), &err, "the device was lost");
    expect_error(picture_create(&old.picture, lost, PICTURE_RGB8, SIZE, &err), &err, "lost");

    picture_destroy(&new.picture);
    film_destroy(new.film);
    shot_release(new.shot);
    view_destroy(&view);
    renderer_destroy(lost);
    catalog_destroy(catalog);
    assert_int_equal(inject_vulkan_objects(), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_device_that_never_stops_is_abandoned_for_another),
        cmocka_unit_test(each_call_in_opening_a_device_may_fail),
        cmocka_unit_test(a_hung_device_keeps_its_objects_until_it_stops),
        cmocka_unit_test(a_lost_renderer_is_replaced_and_goes_after_its_last_object),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
