// White balance and LUTs, on an environment of one colour.
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "image/color.h"
#include "render/rig.h"

#define STEP 1.0 // of a byte

static void write_text(const char *name, const char *text)
{
    scratch_write(name, text, strlen(text));
}

// (r, g, b) becomes (b, r, g), which any interpolation reproduces.
static void write_rotation(void)
{
    char text[4096] = "LUT_3D_SIZE 5\n";
    for (int i = 0; i < 125; i++)
        snprintf(strchr(text, 0), 64, "%g %g %g\n", (i / 25 % 5) * 0.25, (i % 5) * 0.25,
                 (i / 5 % 5) * 0.25);
    write_text("rotation.cube", text);
}

static int setup(void **state)
{
    write_rotation();
    // White in one corner for each channel, so the result is those corners' weights.
#define MARKED "0 0 0\n0 0 0\n1 0 0\n0 0 0\n0 0 0\n0 0 0\n0 1 0\n0 0 1\n"
    write_text("corners.cube", "LUT_3D_SIZE 2\n" MARKED);
    write_text("shaped.cube",
               "LUT_1D_SIZE 2\nLUT_3D_SIZE 2\nLUT_3D_INPUT_RANGE 0 2\n2 2 2\n0 0 0\n" MARKED);
    write_text("curves.cube", "LUT_1D_SIZE 3\nDOMAIN_MIN 0 0 0.5\nDOMAIN_MAX 1 2 1\n"
                              "0 0 0.1\n1 0.5 0.9\n0 0 1\n");
    int status = rig_setup(state);
    rig_open("{'nodes': [{'shape': 'gem', 'translation': [0, 0, 9]}], 'materials': [{}]}");
    return status;
}

static void light_with(float red, float green, float blue)
{
    rig_environment(1, 1, (const vec4[]){{red, green, blue, 1}});
    rig_patch("{'background': 'environment', 'display': {'lut': null, 'whiteBalance': null}}");
}

static void light_with_srgb(float red, float green, float blue)
{
    light_with(linear_from_srgb(red), linear_from_srgb(green), linear_from_srgb(blue));
}

static void expect_shown(const char *display, double red, double green, double blue)
{
    assert_int_not_equal(rig_patch("{'display': {%s}}", display), VIEW_RESTARTED);
    struct frame frame = rig_show(2, 1);
    expect_rgb(frame.pixels[0], 255 * red, 255 * green, 255 * blue, STEP);
}

// With a luminance of 0.214, which is half way up the sRGB curve.
static void light_with_chromaticity(float x, float y)
{
    float big_y = linear_from_srgb(0.5f), big_x = big_y * x / y, big_z = big_y * (1 - x - y) / y;
    light_with(3.2406f * big_x - 1.5372f * big_y - 0.4986f * big_z,
               -0.9689f * big_x + 1.8758f * big_y + 0.0415f * big_z,
               0.0557f * big_x - 0.2040f * big_y + 1.0570f * big_z);
}

TEST(each_standard_illuminant_is_grey_at_its_temperature)
{
    light_with_chromaticity(0.44757f, 0.40745f); // A
    expect_shown("'whiteBalance': {'temperature': 2856}", 0.5, 0.5, 0.5);
    light_with_chromaticity(0.34567f, 0.35850f); // D50
    expect_shown("'whiteBalance': {'temperature': 5003}", 0.5, 0.5, 0.5);
    light_with_chromaticity(0.29902f, 0.31485f); // D75
    expect_shown("'whiteBalance': {'temperature': 7504}", 0.5, 0.5, 0.5);
}

TEST(a_tint_trades_green_for_magenta_and_the_extremes_stay_in_order)
{
    light_with_srgb(0.5f, 0.5f, 0.5f);
    expect_shown("'whiteBalance': {'temperature': 6501}", 0.5, 0.5, 0.5);
    static const int temperatures[] = {2000, 4500, 6500, 15000};
    for (size_t i = 0; i < COUNT_OF(temperatures); i++) {
        float greenness = INFINITY;
        for (int tint = -100; tint <= 100; tint += 100) {
            rig_patch("{'display': {'whiteBalance': {'temperature': %d, 'tint': %d}}}",
                      temperatures[i], tint);
            struct frame frame = rig_show(1, 1);
            const float *pixel = frame.pixels[0];
            assert_true(2 * pixel[1] - pixel[0] - pixel[2] < greenness);
            greenness = 2 * pixel[1] - pixel[0] - pixel[2];
            assert_true(tint || temperatures[i] == 6500
                        || (pixel[0] > pixel[2]) == (temperatures[i] > 6500));
        }
    }
}

TEST(a_cube_has_red_fastest_and_is_cut_into_tetrahedra)
{
    light_with_srgb(0.1f, 0.9f, 0.4f);
    expect_shown("'lut': 'rotation'", 0.4, 0.1, 0.9);
    expect_shown("'lut': 'corners'", 0.5, 0.3, 0.1);
    light_with_srgb(0.9f, 0.1f, 0.6f);
    expect_shown("'lut': 'rotation'", 0.6, 0.9, 0.1);
    expect_shown("'lut': 'shaped'", 0.5, 0.3, 0.1);
    light_with_srgb(0.7f, 0.7f, 0.7f);
    expect_shown("'lut': 'corners'", 0, 0, 0.7);
    light_with(9, 9, 0);
    expect_shown("'lut': 'rotation'", 0, 1, 1);
}

TEST(each_curve_has_its_own_domain_and_holds_its_ends)
{
    light_with_srgb(0.8f, 0.8f, 0.2f);
    expect_shown("'lut': 'curves'", 0.4, 0.4, 0.1);
}

TEST(a_background_colour_and_linear_light_are_not_graded)
{
    light_with(0.1f, 0.2f, 0.3f);
    rig_patch("{'display': {'lut': 'rotation', 'whiteBalance': {'temperature': 3000}}}");
    struct frame frame = rig_render(2, 1);
    expect_rgb(frame.pixels[0], 0.1, 0.2, 0.3, 1e-6);
    rig_patch("{'background': '#3366cc'}");
    expect_shown("", 0.2, 0.4, 0.8);
}

TEST(a_print_takes_a_grade_that_its_film_never_had)
{
    light_with_chromaticity(0.44757f, 0.40745f);
    struct error err;
    struct picture picture;
    struct film *film = rig_film((uvec2){2, 2}, (struct film_options){0});
    struct print *print = print_create(film, &err);
    expect_ok(print && picture_create(&picture, rig_renderer(), PICTURE_RGB8, (uvec2){2, 2}, &err)
                  && renderer_run(rig_renderer(), &(struct render_task){film, 1, 4, .print = print},
                                  1, &err),
              &err);
    film_destroy(film);
    rig_patch("{'display': {'lut': 'corners', 'whiteBalance': {'temperature': 2856}}}");
    struct render_task task = {.picture = &picture, .display = rig_display(), .print = print};
    expect_ok(renderer_run(rig_renderer(), &task, 1, &err), &err);
    expect_rgb(picture.planes[0], 0, 0, 127.5, STEP);
    picture_destroy(&picture);
    print_destroy(print);
}

TEST(an_unknown_lut_is_named_with_the_nearest)
{
    struct error err;
    rig_patch("{'display': {'lut': 'curve'}}");
    expect_error(shot_create(rig_renderer(), rig_view(), (uvec2){1, 1}, &err), &err,
                 "unknown LUT \"curve\"; the nearest is \"curves\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_standard_illuminant_is_grey_at_its_temperature),
        cmocka_unit_test(a_tint_trades_green_for_magenta_and_the_extremes_stay_in_order),
        cmocka_unit_test(a_cube_has_red_fastest_and_is_cut_into_tetrahedra),
        cmocka_unit_test(each_curve_has_its_own_domain_and_holds_its_ends),
        cmocka_unit_test(a_background_colour_and_linear_light_are_not_graded),
        cmocka_unit_test(a_print_takes_a_grade_that_its_film_never_had),
        cmocka_unit_test(an_unknown_lut_is_named_with_the_nearest),
    };
    return cmocka_run_group_tests(tests, setup, rig_teardown);
}
