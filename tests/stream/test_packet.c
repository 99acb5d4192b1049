// Packets, decoded as a client would decode them.
#include <stdlib.h>
#include <string.h>

#include "stream/photo.h"
#include "support/check.h"

static const struct encoding DRAFT = {.quality = 80}, ROUGH = {.quality = 30},
                             FINAL = {92, .full_chroma = true};
static const uvec2 SIZE = {1001, 563};

struct viewer {
    struct pool *pool;
    struct photo photo, canvas;
    struct screen screen;
    bool alpha;
};

static int setup(void **state)
{
    static struct viewer viewer;
    struct error err;
    struct photo source = photo_read(SOURCE_DIR "/docs/images/demo.jpg");
    viewer = (struct viewer){.pool = pool_create(4, &err),
                             .photo = photo_tiled(source, SIZE, SIZE),
                             .canvas = photo_create(SIZE)};
    free(source.rgba);
    *state = &viewer;
    return viewer.pool == NULL;
}

static int teardown(void **state)
{
    struct viewer *viewer = *state;
    screen_clear(&viewer->screen);
    free(viewer->photo.rgba);
    free(viewer->canvas.rgba);
    pool_destroy(viewer->pool);
    return 0;
}

static void paint(struct photo photo, struct region region, uint32_t rgba)
{
    for (size_t y = region.corner.y; y < region.corner.y + region.size.y; y++)
        for (size_t x = region.corner.x; x < region.corner.x + region.size.x; x++)
            memcpy(photo.rgba + 4 * (y * photo.size.x + x), &rgba, 4);
}

struct outcome {
    size_t bytes;
    int parts; // -1 where the header has none
};

// The most that packet_describe adds to a header's unformatted text.
enum { PACKET_DESCRIPTION_LIMIT_BYTES = 16 + 2 * SCREEN_REGION_LIMIT * 84 };

static struct outcome draw(struct viewer *viewer, struct photo canvas, struct encoding encoding,
                           struct screen *screen)
{
    struct picture picture = photo_develop(
        viewer->photo, encoding.full_chroma ? PICTURE_YUV444 : PICTURE_YUV420, viewer->alpha);
    struct error err;
    struct screen_changes changes;
    expect_ok(!screen || screen_update(screen, &picture, encoding.quality, &changes, &err), &err);
    struct packet *packet =
        packet_encode(&picture, encoding, screen ? &changes : NULL, viewer->pool, &err);
    expect_ok(packet != NULL, &err);
    free(picture.planes[0]);
    packet_release(packet_retain(packet));
    photo_draw(canvas, packet);

    cJSON *header = cJSON_CreateObject();
    assert_true(packet_describe(packet, header));
    char text[PACKET_DESCRIPTION_LIMIT_BYTES];
    assert_true(cJSON_PrintPreallocated(header, text, sizeof text, false));
    const cJSON *parts = cJSON_GetObjectItem(header, "parts");
    struct outcome outcome = {packet_payload(packet).size, parts ? cJSON_GetArraySize(parts) : -1};
    cJSON_Delete(header);
    packet_release(packet);
    return outcome;
}

// Sends what has changed, and expects the canvas to be what a whole frame would make it.
static struct outcome update(struct viewer *viewer, struct encoding encoding)
{
    struct photo whole = photo_create(viewer->photo.size);
    draw(viewer, whole, encoding, NULL);
    struct outcome outcome = draw(viewer, viewer->canvas, encoding, &viewer->screen);
    assert_true(memcmp(whole.rgba, viewer->canvas.rgba, 4ul * whole.size.x * whole.size.y) == 0);
    free(whole.rgba);
    return outcome;
}

static void test_a_whole_picture_is_one_plain_jpeg(void **state)
{
    struct viewer *viewer = *state;
    assert_int_equal(draw(viewer, viewer->canvas, DRAFT, NULL).parts, -1);
    assert_in_range(photo_psnr_db(viewer->photo, viewer->canvas), 35, 39);
    assert_int_equal(draw(viewer, viewer->canvas, FINAL, NULL).parts, -1);
    assert_in_range(photo_psnr_db(viewer->photo, viewer->canvas), 42, 46);
}

static void test_an_unchanged_picture_is_sent_again_only_if_finer(void **state)
{
    struct viewer *viewer = *state;
    assert_int_equal(update(viewer, ROUGH).parts, -1);
    assert_int_equal(update(viewer, DRAFT).parts, -1);
    struct outcome outcome = update(viewer, DRAFT);
    assert_int_equal(outcome.parts, 0);
    assert_int_equal(outcome.bytes, 0);
    assert_int_equal(draw(viewer, viewer->canvas, ROUGH, &viewer->screen).parts, 0);
    assert_int_equal(update(viewer, FINAL).parts, -1);
    screen_clear(&viewer->screen);
    assert_int_equal(update(viewer, FINAL).parts, -1);
}

static void test_far_changes_are_separate_small_regions(void **state)
{
    struct viewer *viewer = *state;
    size_t whole_bytes = update(viewer, FINAL).bytes;
    paint(viewer->photo, (struct region){{70, 40}, {50, 50}}, 0xff0000ff);
    paint(viewer->photo, (struct region){{SIZE.x - 1, SIZE.y - 1}, {1, 1}}, 0xff00ff00);
    struct outcome outcome = update(viewer, FINAL);
    assert_int_equal(outcome.parts, 2);
    assert_true(outcome.bytes < whole_bytes / 20);
}

static void test_any_changes_add_up_to_the_whole_picture(void **state)
{
    struct viewer *viewer = *state;
    uint64_t seed = 1;
    for (int round = 0; round < 18; round++) {
        viewer->alpha = round >= 6;
        for (int i = 0; i < 1 + round % 6 * 2; i++) {
            uvec2 corner = {(uint32_t)(random_unit(&seed) * (float)(SIZE.x - 40)),
                            (uint32_t)(random_unit(&seed) * (float)(SIZE.y - 9))};
            paint(viewer->photo, (struct region){corner, {41, 10}}, (uint32_t)(seed >> 32));
        }
        int parts = update(viewer, round < 12 ? DRAFT : FINAL).parts;
        assert_true(parts <= (1 + viewer->alpha) * SCREEN_REGION_LIMIT);
    }
}

static void test_a_rough_region_is_mended_by_the_next_finer_frame(void **state)
{
    struct viewer *viewer = *state;
    update(viewer, DRAFT);
    paint(viewer->photo, (struct region){{100, 100}, {10, 10}}, 0xff0000ff);
    paint(viewer->photo, (struct region){{200, 140}, {10, 10}}, 0xff0000ff);
    assert_int_equal(draw(viewer, viewer->canvas, ROUGH, &viewer->screen).parts, 1);
    assert_int_equal(update(viewer, DRAFT).parts, 1);
}

static void test_a_plain_backdrop_is_not_sent_again_after_a_final_frame(void **state)
{
    struct viewer *viewer = *state;
    paint(viewer->photo, (struct region){.size = {SIZE.x, 320}}, 0xffffffff);
    update(viewer, FINAL);
    assert_int_equal(update(viewer, DRAFT).parts, 1);
}

static void test_alpha_comes_with_each_region_and_its_going_redraws_all(void **state)
{
    struct viewer *viewer = *state;
    viewer->alpha = true;
    paint(viewer->photo, (struct region){{99, 77}, {300, 200}}, 0xffffffff);
    assert_int_equal(update(viewer, FINAL).parts, 2);
    paint(viewer->photo, (struct region){{99, 77}, {300, 200}}, 0x00ffffff);
    assert_int_equal(update(viewer, FINAL).parts, 2);
    for (size_t i = 3; i < 4ul * SIZE.x * SIZE.y; i += 4)
        expect_near(viewer->canvas.rgba[i], viewer->photo.rgba[i], 5); // the edges ring
    viewer->alpha = false;
    assert_int_equal(draw(viewer, viewer->canvas, FINAL, &viewer->screen).parts, -1);
}

static void test_another_size_is_sent_whole(void **state)
{
    struct viewer *viewer = *state;
    update(viewer, DRAFT);
    static const uvec2 sizes[] = {{1001, 32}, {33, 17}, {1, 1}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        viewer->photo.size = viewer->canvas.size = sizes[i];
        assert_int_equal(update(viewer, DRAFT).parts, -1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(test_a_whole_picture_is_one_plain_jpeg, setup, teardown),
        cmocka_unit_test_setup_teardown(test_an_unchanged_picture_is_sent_again_only_if_finer,
                                        setup, teardown),
        cmocka_unit_test_setup_teardown(test_far_changes_are_separate_small_regions, setup,
                                        teardown),
        cmocka_unit_test_setup_teardown(test_any_changes_add_up_to_the_whole_picture, setup,
                                        teardown),
        cmocka_unit_test_setup_teardown(test_a_rough_region_is_mended_by_the_next_finer_frame,
                                        setup, teardown),
        cmocka_unit_test_setup_teardown(test_a_plain_backdrop_is_not_sent_again_after_a_final_frame,
                                        setup, teardown),
        cmocka_unit_test_setup_teardown(test_alpha_comes_with_each_region_and_its_going_redraws_all,
                                        setup, teardown),
        cmocka_unit_test_setup_teardown(test_another_size_is_sent_whole, setup, teardown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
