// What one screen gets of a picture that several share.
#include <math.h>
#include <string.h>

#include "stream/fit.h"
#include "stream/photo.h"
#include "support/check.h"

static struct error err;

// Waves that depend on the direction from the camera alone, as a scene would.
static struct photo seen_at(uvec2 size)
{
    struct photo photo = photo_create(size);
    for (size_t y = 0; y < size.y; y++)
        for (size_t x = 0; x < size.x; x++) {
            double right = ((double)x + 0.5 - size.x / 2.0) / size.y;
            double down = ((double)y + 0.5) / size.y;
            uint8_t *pixel = photo.rgba + 4 * (y * size.x + x);
            pixel[0] = (uint8_t)(128 + 100 * sin(20 * right));
            pixel[1] = (uint8_t)(128 + 100 * sin(17 * down));
            pixel[2] = (uint8_t)(128 + 100 * sin(9 * (right + down)));
            pixel[3] = 255;
        }
    return photo;
}

// The waves change by up to 7 levels in a pixel of the smallest screen, so a shift of one pixel
// fails. Halving the chroma costs some decibels more.
static const double LEAST_DB = 40, LEAST_420_DB = 35;

TEST(a_fitted_picture_is_what_the_screen_would_see_alone)
{
    const uvec2 whole = {1280, 720};
    const uvec2 screens[] = {{1279, 720}, {1100, 720}, {960, 540}, {1001, 647}, {853, 480},
                             {640, 360},  {601, 401},  {480, 270}, {417, 271}};
    struct pool *pool = pool_create(1, &err);
    struct photo shared = seen_at(whole);
    struct picture source = photo_develop(shared, PICTURE_YUV444, true);
    struct picture pixels = {PICTURE_RGB8, whole, {shared.rgba}, .strides_bytes = {4 * whole.x}};
    for (size_t i = 0; i < COUNT_OF(screens); i++) {
        struct fit fit = fit_of(whole, whole, screens[i], screens[i].y);
        assert_true(size_equal(fit.size, screens[i]));
        struct photo wanted = seen_at(fit.size), drawn = photo_create(fit.size);
        struct picture fitted;
        for (enum picture_format format = PICTURE_YUV420; format <= PICTURE_YUV444; format++) {
            expect_ok(fit_picture(&fitted, &source, fit, format, &err), &err);
            struct packet *packet =
                packet_encode(&fitted, (struct encoding){.quality = 98}, NULL, pool, &err);
            photo_draw(drawn, packet);
            assert_true(photo_psnr_db(drawn, wanted)
                        > (format == PICTURE_YUV420 ? LEAST_420_DB : LEAST_DB));
            packet_release(packet);
            free(fitted.planes[0]);
        }
        expect_ok(fit_picture(&fitted, &pixels, fit, PICTURE_RGB8, &err), &err);
        assert_true(photo_psnr_db((struct photo){fit.size, fitted.planes[0]}, wanted) > LEAST_DB);
        free(fitted.planes[0]);
        free(wanted.rgba);
        free(drawn.rgba);
    }
    free(source.planes[0]);
    free(shared.rgba);
    pool_destroy(pool);
}

TEST(a_fit_stays_inside_its_source_whatever_the_sizes)
{
    uint64_t seed = 1;
    for (int i = 0; i < 100000; i++) {
        uvec2 whole = {1 + (uint32_t)(60 * random_unit(&seed)),
                       1 + (uint32_t)(60 * random_unit(&seed))};
        float scale = random_unit(&seed), share = random_unit(&seed);
        uvec2 source = {1 + (uint32_t)(scale * (float)whole.x),
                        1 + (uint32_t)(scale * (float)whole.y)};
        uvec2 screen = {1 + (uint32_t)(share * (float)whole.x),
                        1 + (uint32_t)(share * (float)whole.y)};
        struct fit fit = fit_of(source, whole, screen, source.y < screen.y ? source.y : screen.y);
        assert_true(fit.width > 0 && fit.left + fit.width <= source.x);
        assert_true(fit.size.x > 0 && fit.size.x <= screen.x && fit.size.y <= screen.y);
    }
}

TEST(what_is_not_seen_lends_no_colour_to_what_is)
{
    uint8_t stripes[4][4][4];
    for (size_t i = 0; i < 16; i++)
        memcpy(stripes[i / 4][i % 4], i % 2 ? "\xff\0\0\0" : "\0\xc8\0\xff", 4);
    const uvec2 size = {4, 4};
    struct picture fitted,
        source = {PICTURE_RGBA8, size, {&stripes[0][0][0]}, .strides_bytes = {16}};
    expect_ok(
        fit_picture(&fitted, &source, fit_of(size, size, (uvec2){2, 2}, 2), PICTURE_RGBA8, &err),
        &err);
    assert_int_equal(fitted.planes[0][0], 0);
    expect_near(fitted.planes[0][1], 200, 2);
    expect_near(fitted.planes[0][3], 127.5, 1);
    free(fitted.planes[0]);
}

TEST(fine_stripes_become_grey_in_a_small_lossless_picture)
{
    const uvec2 size = {700, 70}, screen = {130, 13};
    struct photo stripes = photo_create(size);
    for (size_t i = 0; i < (size_t)size.x * size.y; i += 2)
        memset(stripes.rgba + 4 * i, 255, 4);
    struct picture fitted,
        source = {PICTURE_RGB8, size, {stripes.rgba}, .strides_bytes = {4 * size.x}};
    expect_ok(
        fit_picture(&fitted, &source, fit_of(size, size, screen, screen.y), PICTURE_RGB8, &err),
        &err);
    for (size_t x = 0; x < screen.x; x++) // five columns are two of one kind and three of the other
        expect_near(fitted.planes[0][4 * x], 127.5, 255 / 10.0 + 1);
    free(fitted.planes[0]);
    free(stripes.rgba);
}

TEST(a_plain_background_keeps_its_exact_colour_at_every_size)
{
    const uvec2 whole = {192, 96};
    struct photo plain = photo_create(whole);
    memset(plain.rgba, 255, (size_t)4 * whole.x * whole.y);
    struct picture fitted, source = photo_develop(plain, PICTURE_YUV444, true);
    for (uint32_t height = 1; height < whole.y; height++) {
        struct fit fit = fit_of(whole, whole, (uvec2){2 * height, height}, height);
        expect_ok(fit_picture(&fitted, &source, fit, PICTURE_YUV420, &err), &err);
        for (unsigned i = 0; i < COUNT_OF(fitted.planes); i++)
            for (size_t x = 0; x < 2 * (size_t)fitted.strides_bytes[i]; x++)
                assert_int_equal(fitted.planes[i][x], source.planes[i][0]);
        free(fitted.planes[0]);
    }
    free(source.planes[0]);
    free(plain.rgba);
}

TEST(screens_of_one_aspect_share_a_passing_frame)
{
    const uvec2 whole = {1280, 720};
    for (uint32_t height = 241; height <= whole.y; height++) {
        uvec2 screen = {(uint32_t)lround(height * 16.0 / 9), height};
        struct fit fit = fit_of(whole, whole, screen, 240);
        assert_true(fit.width == whole.x && size_equal(fit.size, (uvec2){427, 240}));
    }
}

TEST(a_hotspot_beside_a_narrower_screen_is_not_visible)
{
    char *text = fit_hotspots(
        "{\"a\":{\"x\":0.7,\"visible\":true},\"b\":{\"x\":0.06,\"visible\":true}}", 0.8);
    assert_string_equal(
        text, "{\"a\":{\"x\":0.75,\"visible\":true},\"b\":{\"x\":-0.05,\"visible\":false}}");
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fitted_picture_is_what_the_screen_would_see_alone),
        cmocka_unit_test(a_fit_stays_inside_its_source_whatever_the_sizes),
        cmocka_unit_test(what_is_not_seen_lends_no_colour_to_what_is),
        cmocka_unit_test(fine_stripes_become_grey_in_a_small_lossless_picture),
        cmocka_unit_test(a_plain_background_keeps_its_exact_colour_at_every_size),
        cmocka_unit_test(screens_of_one_aspect_share_a_passing_frame),
        cmocka_unit_test(a_hotspot_beside_a_narrower_screen_is_not_visible),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
