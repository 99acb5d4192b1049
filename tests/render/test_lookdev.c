// Channels, the region, the probe, layers and the references.
#include <math.h>
#include <string.h>

#include "image/color.h"
#include "render/probe.h"
#include "render/rig.h"

static const uvec2 size = {32, 16};
static const struct film_options seeded = {.seed = 1};

static const double HALF_STEP = 1.0 / 1024;

static void run(struct render_task task)
{
    struct error err;
    task.display = rig_display();
    expect_ok(renderer_run(rig_renderer(), &task, 1, &err), &err);
}

static struct probe probe_at(struct film *film, struct print *print, float x, float y)
{
    struct probe probe;
    struct error err;
    expect_ok(renderer_probe(rig_renderer(), film, print, (vec2){x, y}, &probe, &err), &err);
    return probe;
}

static struct print *printed(struct film *film, uint32_t samples)
{
    struct error err;
    struct print *print = print_create(film, &err);
    expect_ok(print, &err);
    run((struct render_task){film, samples, UINT32_MAX, .print = print});
    return print;
}

// It fills the middle of an orthographic picture 8 wide and 4 high, seen along -x from 7 away.
static void open_wall(const char *patch)
{
    rig_open("{'nodes': [{'shape': 'square', 'rotation': [0, 0.70710678, 0, 0.70710678]}],"
             "'materials': [{" LAMBERT(0.5, 0.25, 0.125) "}]}");
    rig_patch("{'camera': {'position': [7, 0, 0], 'projection': 'orthographic', 'height': 4}}");
    rig_patch("%s", patch);
}

// In the middle of the picture, from the film and from its print.
static void expect_channel(const char *name, const vec3 value, const vec3 bytes)
{
    rig_patch("{'display': {'channel': '%s'}}", name);
    struct film *film = rig_film(size, seeded);
    struct print *print = printed(film, 8);
    struct frame shown = rig_develop(film, size, 8, PICTURE_RGBA8);
    expect_rgb(frame_at(&shown, 0.5, 0.5), bytes[0], bytes[1], bytes[2], 1);
    assert_true(frame_estimate(&shown, 3).min == 255);
    rig_patch("{'display': {'exposure': -1}}");
    for (int i = 0; i < 2; i++) {
        struct probe probe = probe_at(film, i ? print : NULL, 0.5f, 0.5f);
        expect_rgb(probe.value, value[0], value[1], value[2], 2 * HALF_STEP * fmax(value[0], 1));
    }
    if (strcmp(name, "samples") != 0)
        expect_rgb(shown.pixels[0], 0, 0, 0, 0);
    rig_patch("{'display': {'exposure': 2}}");
    print_destroy(print);
    film_destroy(film);
}

TEST(each_channel_has_its_value_and_its_colour_whatever_the_display)
{
    open_wall(
        "{'background': 'transparent', 'floor': {'mode': 'shadow'}, 'render': {'denoise': true},"
        "'display': {'exposure': 2, 'toneMap': 'agx', 'whiteBalance': {'tint': 50}}}");
    expect_channel("albedo", (vec3){0.5f, 0.25f, 0.125f}, (vec3){188, 137, 99});
    expect_channel("normal", (vec3){1, 0, 0}, (vec3){255, 127.5f, 127.5f});
    expect_channel("depth", (vec3){7, 7, 7}, (vec3){127.5f, 127.5f, 127.5f});
    expect_channel("samples", (vec3){8, 8, 8}, (vec3){38, 64, 217});
}

TEST(a_mirror_shows_its_own_normal_and_an_edge_its_own_depth)
{
    open_wall(
        "{'materials': {'#0': {'metallic': 1, 'roughness': 0}}, 'display': {'channel': 'albedo'}}");
    struct frame frame = rig_render(16, 16);
    expect_rgb(frame_at(&frame, 0.5, 0.5), 0.5, 0.25, 0.125, HALF_STEP);
    rig_patch("{'camera': {'height': 4.3}, 'display': {'channel': 'depth'}}");
    frame = rig_render(16, 16);
    for (size_t i = 0; i < 256; i++)
        expect_near(frame.pixels[i][0], frame.pixels[i][0] > 0 ? 7 : 0, 1e-4);
}

TEST(the_noise_channel_is_near_the_true_error_and_an_adaptive_films_samples_differ)
{
    open_wall("{'environment': {'map': 'studio'}, 'background': '#000000', 'camera': {'height': 1},"
              "'display': {'exposure': -1}}");
    struct frame truth = rig_render_with(16, 1024, (struct film_options){.seed = 2}, PICTURE_RGBA8);
    struct frame noisy = rig_show(16, 16);
    double error = frame_distance(&noisy, &truth) / 255;
    rig_patch("{'display': {'channel': 'noise'}}");
    struct frame estimated = rig_render(16, 16);
    // It leaves out the gain from stratified samples.
    assert_in_range(100 * frame_estimate(&estimated, 0).mean / error, 80, 400);

    rig_patch("{'camera': {'height': 4}, 'display': {'channel': 'samples'}}");
    struct film *film = rig_film(size, (struct film_options){.adaptive = true});
    while (!film_status(film, 32).final)
        run((struct render_task){film, 32, .path_budget = UINT32_MAX});
    struct frame counts = rig_develop(film, size, film_samples(film), PICTURE_LINEAR);
    assert_true(counts.pixels[0][0] == 16 && frame_at(&counts, 0.5, 0.5)[0] > 32);
    assert_int_equal((int)frame_estimate(&counts, 0).mean, film_samples(film));
    film_destroy(film);
}

static bool is_stripe(const float *pixel)
{
    return pixel[0] == pixel[2] && (pixel[0] == 44 || pixel[0] == 60) && pixel[3] == 255;
}

TEST(only_a_region_is_traced_and_the_rest_is_marked)
{
    open_wall("{'background': '#ff0000'}");
    struct film *film = rig_film(size, seeded);
    struct frame whole = rig_develop(film, size, 256, PICTURE_LINEAR);
    rig_patch("{'render': {'region': [0.5, 0.13, 0.84, 0.625]}}"); // 16 to 27, and 2 to 10
    rig_restart(film, size, seeded);
    struct render_task task = {film, 256, .path_budget = UINT32_MAX};
    struct error err;
    expect_ok(renderer_run(rig_renderer(), &task, 1, &err), &err);
    assert_int_equal(task.paths_traced, 256 * 11 * 8);
    struct frame part = rig_develop(film, size, 256, PICTURE_LINEAR);
    struct frame shown = rig_develop(film, size, 256, PICTURE_RGBA8);
    for (uint32_t i = 0; i < size.x * size.y; i++) {
        bool is_within = i % size.x - 16 < 11 && i / size.x - 2 < 8;
        assert_int_equal(is_stripe(shown.pixels[i]), !is_within);
        for (int c = 0; c < 4; c++)
            expect_near(part.pixels[i][c], is_within ? whole.pixels[i][c] : 0,
                        is_within ? 0.04 : 0);
    }
    struct print *print = printed(film, 256);
    assert_int_equal(print_bytes(print), 16 * 11 * 8);
    assert_false(probe_at(NULL, print, 0.49f, 0.5f).is_rendered);
    expect_rgb(probe_at(NULL, print, 0.8f, 0.5f).value, 1, 0, 0, HALF_STEP);
    print_destroy(print);
    film_destroy(film);
}

TEST(crops_share_a_region_and_its_stripes_and_a_sliver_has_a_pixel)
{
    open_wall(
        "{'background': '#ff0000', 'render': {'denoise': true, 'region': [0.1, 0, 0.1000001, 1]}}");
    struct film *film = rig_film(size, seeded);
    struct frame whole = rig_develop(film, size, 1, PICTURE_RGBA8);
    expect_rgb(whole.pixels[3], 255, 0, 0, 0);
    assert_true(is_stripe(whole.pixels[2]) && is_stripe(whole.pixels[4]));
    struct error err;
    struct shot *shot = shot_create(rig_renderer(), rig_view(), size, &err);
    for (uint32_t left = 1; left < 20; left += 10) {
        struct shot *crop = shot_cropped(shot, (uvec2){left, 2}, (uvec2){8, 8}, &err);
        expect_ok(crop && film_restart(film, crop, seeded, &err), &err);
        struct frame part = rig_develop(film, (uvec2){8, 8}, 1, PICTURE_RGBA8);
        for (uint32_t i = 0; i < 64; i++)
            assert_memory_equal(part.pixels[i], whole.pixels[(2 + i / 8) * size.x + left + i % 8],
                                sizeof(vec4));
        shot_release(crop);
    }
    shot_release(shot);
    film_destroy(film);
}

TEST(a_probe_reads_the_linear_picture_once_there_is_one)
{
    open_wall("{'environment': {'map': 'studio', 'intensity': 50}, 'background': 'transparent',"
              "'render': {'denoise': true}, 'display': {'exposure': -5}}");
    struct film *film = rig_film(size, seeded);
    struct probe probe;
    struct error err;
    expect_error(renderer_probe(rig_renderer(), film, NULL, (vec2){0, 0}, &probe, &err), &err,
                 "no picture");
    assert_int_equal(err.code, ERROR_BUSY);
    struct frame frame = rig_develop(film, size, 4, PICTURE_LINEAR);
    expect_error(renderer_probe(rig_renderer(), film, NULL, (vec2){0, 1.5f}, &probe, &err), &err,
                 "outside");
    const float *pixel = frame_at(&frame, 0.45, 0.6);
    assert_true(pixel[0] > 2);
    expect_rgb(probe_at(film, NULL, 0.45f, 0.6f).value, pixel[0], pixel[1], pixel[2],
               1e-5 * pixel[0]);
    probe = probe_at(film, NULL, 1, 1);
    cJSON *json = probe_describe(&probe),
          *wanted = quoted_json("{'channel': 'beauty', 'value': [0, 0, 0], 'alpha': 0}");
    assert_true(cJSON_Compare(json, wanted, true));
    cJSON_Delete(json);
    cJSON_Delete(wanted);
    film_destroy(film);
}

TEST(a_layered_film_has_guides_even_without_the_denoiser)
{
    open_wall("{}");
    struct film *film = rig_film(size, (struct film_options){.layered = true});
    struct picture picture;
    struct error err;
    expect_ok(picture_create(&picture, rig_renderer(), PICTURE_LAYERS, size, &err), &err);
    run((struct render_task){film, 64, UINT32_MAX, .picture = &picture});
    const float *pixel =
        (float *)(picture.planes[0] + 8 * (size_t)picture.strides_bytes[0]) + (size_t)16 * 16;
    static const float wanted[] = {0.5f, 0.25f, 0.125f, 1, 0.5f, 0.25f, 0.125f, 1,
                                   0.5f, 0.25f, 0.125f, 7, 1,    0,     0,      64};
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        expect_near(pixel[i], wanted[i], i < 8 ? 0.03 : HALF_STEP);
    picture_destroy(&picture);
    film_destroy(film);
}

// The model is out of the way, and the picture is a square of this side around a point of them.
static void open_references(const char *which, double x, double y, double side)
{
    rig_open("{'nodes': [{'shape': 'square', 'translation': [0, 0, 999]}], 'materials': [{}]}");
    rig_patch("{'references': {%s, 'position': [1, 2, 0], 'size': 1}}", which);
    rig_patch("{'camera': {'position': [%1$g, %2$g, 5], 'target': [%1$g, %2$g, 0],"
              "'projection': 'orthographic', 'height': %3$g}}",
              1 + x, 2 + y, side);
}

TEST(in_a_furnace_each_reference_shows_its_reflectance)
{
    open_references("'greyBall': true", -0.28, 0.22, 0.2);
    struct frame frame = rig_render(8, 64);
    expect_estimate(&frame, 1, 0.18, 1e-3);
    rig_patch("{'references': {'greyBall': false, 'chromeBall': true, 'position': [0.44, 2, 0]}}");
    frame = rig_render(8, 4);
    expect_estimate(&frame, 1, 1, 1e-3);
    rig_patch("{'display': {'channel': 'depth'}}");
    frame = rig_render(9, 4);
    expect_near(frame_at(&frame, 0.5, 0.5)[0], 5 - 0.22, 1e-3);

    open_references("'colorChart': true", 0, 0.22, 1);
    frame = rig_render(48, 128);
    expect_rgb(frame_at(&frame, 0.094, 0.094), linear_from_srgb(115 / 255.0f),
               linear_from_srgb(82 / 255.0f), linear_from_srgb(68 / 255.0f), 0.01);
    expect_rgb(frame_at(&frame, 0.906, 0.419), linear_from_srgb(8 / 255.0f),
               linear_from_srgb(133 / 255.0f), linear_from_srgb(161 / 255.0f), 0.02);
    expect_near(frame_at(&frame, 0.094, 0.581)[1], linear_from_srgb(243 / 255.0f), 0.05);
}

// A sphere's form factor from straight under it is (radius / distance)^2.
TEST(a_ball_casts_its_shadow)
{
    open_references("'greyBall': true", 0, 0, 1);
    rig_patch(
        "{'floor': {'mode': 'solid', 'color': '#ffffff', 'size': 9999}, 'render': {'bounces': 0},"
        "'camera': {'position': [0.72, 2, 5], 'target': [0.72, 1.72, 0], 'height': 0.001}}");
    rig_patch("{'floor': {'height': %.9g}}", 1.72 + 0x1p-14 * sqrt(2));
    struct frame frame = rig_render(8, 256);
    expect_estimate(&frame, 0, 1 - pow(0.22 / 0.5, 2), 2e-3);
}

TEST(references_stand_in_the_picture_and_clear_of_the_model_and_leave_the_camera_alone)
{
    rig_open("{'nodes': [{'shape': 'cube', 'translation': [500, 0, 0]}], 'materials': [{" LAMBERT(
        0, 0, 1) "}]}");
    rig_patch("{'camera': null, 'display': {'channel': 'albedo'}}");
    static const uvec2 sizes[] = {{64, 36}, {36, 64}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        rig_patch("{'references': null}");
        struct film *film = rig_film(sizes[i], seeded);
        struct frame bare = rig_develop(film, sizes[i], 1, PICTURE_LINEAR);
        rig_patch("{'references': {'chromeBall': true, 'greyBall': true}}");
        rig_restart(film, sizes[i], seeded);
        struct frame with = rig_develop(film, sizes[i], 1, PICTURE_LINEAR);
        int chrome = 0, grey = 0, covered = 0;
        for (uint32_t p = 0; p < sizes[i].x * sizes[i].y; p++) {
            chrome += with.pixels[p][0] > 0.9f;
            grey += fabsf(with.pixels[p][0] - 0.18f) < 0.01f;
            covered += with.pixels[p][0] > 0 && bare.pixels[p][2] > 0;
            assert_true(with.pixels[p][0] > 0 || with.pixels[p][2] == bare.pixels[p][2]);
        }
        assert_true(chrome >= 6 && grey >= 6 && (i == 1 || covered == 0));
        film_destroy(film);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_channel_has_its_value_and_its_colour_whatever_the_display),
        cmocka_unit_test(a_mirror_shows_its_own_normal_and_an_edge_its_own_depth),
        cmocka_unit_test(
            the_noise_channel_is_near_the_true_error_and_an_adaptive_films_samples_differ),
        cmocka_unit_test(only_a_region_is_traced_and_the_rest_is_marked),
        cmocka_unit_test(crops_share_a_region_and_its_stripes_and_a_sliver_has_a_pixel),
        cmocka_unit_test(a_probe_reads_the_linear_picture_once_there_is_one),
        cmocka_unit_test(a_layered_film_has_guides_even_without_the_denoiser),
        cmocka_unit_test(in_a_furnace_each_reference_shows_its_reflectance),
        cmocka_unit_test(a_ball_casts_its_shadow),
        cmocka_unit_test(
            references_stand_in_the_picture_and_clear_of_the_model_and_leave_the_camera_alone),
    };
    return cmocka_run_group_tests(tests, rig_setup, rig_teardown);
}
