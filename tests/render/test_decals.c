// Decals, and textures with a size: pictures laid on a model by real lengths.
#include <math.h>
#include <string.h>

#include "image/color.h"
#include "render/internal.h"
#include "render/workshop.h"

enum { SIDE = 32 };

// Of the image `quarters`, in sRGB.
static const float RED[] = {230, 30, 20}, GREEN[] = {40, 200, 60}, BLUE[] = {20, 50, 240},
                   GREY[] = {128, 128, 128}, WHITE[] = {255, 255, 255};

#define LOGO(fields) "{'decals': {'logo': {" fields "}}}"

// The picture spans -2 to 2, and the decal -1 to 1.
static void open_with_logo(const char *nodes)
{
    workshop_open(nodes);
    rig_patch("{'camera': {'projection': 'orthographic', 'height': 4}}");
    rig_patch(LOGO("'image': 'quarters', 'position': [0, 0, 0], 'size': 2"));
}

#define BOARD(material)                                                                            \
    "{'name': 'board', 'shape': 'square', 'scale': [2, 2, 2], 'material':" material "}"

// At so many units right of the picture's centre, and above it.
static const float *at(const struct frame *frame, double x, double y)
{
    return frame_at(frame, 0.5 + x / 4, 0.5 - y / 4);
}

#define expect_color(pixel, color) expect_rgb(pixel, (color)[0], (color)[1], (color)[2], 2)

// In reading order, about the picture's centre.
#define expect_quarters(first, second, third, fourth)                                              \
    do {                                                                                           \
        struct frame seen =                                                                        \
            rig_render_with(SIDE, 64, (struct film_options){.no_roulette = true}, PICTURE_RGBA8);  \
        expect_color(at(&seen, -0.55, 0.55), first);                                               \
        expect_color(at(&seen, 0.55, 0.55), second);                                               \
        expect_color(at(&seen, -0.55, -0.55), third);                                              \
        expect_color(at(&seen, 0.55, -0.55), fourth);                                              \
    } while (0)

TEST(a_decal_is_upright_in_srgb_and_as_wide_as_its_size)
{
    open_with_logo(BOARD(FLAT));
    expect_quarters(RED, GREEN, BLUE, GREY);
    struct frame frame = rig_render(SIDE, 64);
    double covered = (1 - frame_estimate(&frame, 2).mean) * 16, blue = 0;
    for (const float *const *color = (const float *[]){RED, GREEN, BLUE, GREY, NULL}; *color;
         color++)
        blue += linear_from_srgb((*color)[2] / 255) / 4;
    expect_near(covered / (1 - blue), 4, 0.05);
    rig_patch(LOGO("'rotation': 90"));
    expect_quarters(GREEN, GREY, RED, BLUE);
    rig_patch(LOGO("'rotation': 0, 'maxHeight': 0.5"));
    expect_quarters(WHITE, WHITE, WHITE, WHITE);
    rig_patch(LOGO("'maxHeight': null, 'image': null"));
    expect_quarters(WHITE, WHITE, WHITE, WHITE);
}

TEST(a_decal_reads_the_right_way_round_on_every_side)
{
    open_with_logo("{'shape': 'cube', 'material':" FLAT "}");
    static const int sides[][3] = {{1, 0, 0}, {0, 0, -1}, {0, 1, 0}, {0, -1, 0}};
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        const int *n = sides[i];
        rig_patch("{'decals': {'logo': {'position': [%1$d, %2$d, %3$d], 'normal': [%1$d.01, %2$d, "
                  "%3$d]}},"
                  "'camera': {'position': [%1$de1, %2$de1, %3$de1]}}",
                  n[0], n[1], n[2]);
        expect_quarters(RED, GREEN, BLUE, GREY);
    }
}

// Under uniform light, a Lambertian surface shows its colour.
TEST(a_decal_is_lit_and_shows_in_a_mirror_and_in_the_albedo_guide)
{
    open_with_logo(
        BOARD(PAINT) ", {'name': 'mirror', 'shape': 'square', 'material':" MIRROR ","
                     "'translation': [0, 0, 60], 'scale': [3, 3, 3], 'rotation': [0, 1, 0, 0]}");
    expect_quarters(RED, GREEN, BLUE, GREY);
    rig_patch("{'camera': {'target': [0, 0, 9]}}");
    expect_quarters(GREEN, RED, GREY, BLUE);

    rig_patch("{'render': {'denoise': true}}");
    struct error err;
    struct picture inputs;
    struct film *film = rig_film((uvec2){SIDE, SIDE}, (struct film_options){0});
    struct render_task task = {film, 1, UINT32_MAX, .picture = &inputs};
    expect_ok(picture_create(&inputs, rig_renderer(), PICTURE_INPUTS, (uvec2){SIDE, SIDE}, &err)
                  && renderer_run(rig_renderer(), &task, 1, &err),
              &err);
    const float *albedo = ((const float(*)[12])inputs.planes[0])[11 * SIDE + 20] + 3;
    for (int c = 0; c < 3; c++)
        expect_near(albedo[c], linear_from_srgb(RED[c] / 255), 0.01);
    picture_destroy(&inputs);
    film_destroy(film);
}

TEST(a_decal_keeps_off_the_back_the_sides_and_other_parts)
{
    open_with_logo(BOARD(FLAT) ", {'name': 'behind', 'shape': 'cube', 'material':" FLAT ","
                               "'translation': [0, 0, -0.3], 'scale': [0.9, 0.9, 0.1]}");
    rig_patch("{'materials': {'flat': {'doubleSided': true}}, 'nodes': {'board': {'scale': [0.1, "
              "0.1, 1]}}}");
    expect_quarters(WHITE, WHITE, WHITE, WHITE);
    rig_patch(LOGO("'material': 'flat'"));
    expect_quarters(RED, GREEN, BLUE, GREY);
    rig_patch(LOGO("'depth': 0.15"));
    expect_quarters(WHITE, WHITE, WHITE, WHITE);
    rig_patch(LOGO("'depth': null, 'node': 'board'"));
    expect_quarters(WHITE, WHITE, WHITE, WHITE);
    rig_patch(LOGO("'node': null"));
    rig_patch("{'camera': {'position': [3, 2, -3]}, 'nodes': {'board': {'scale': [0.5, 0.5, 1], "
              "'translation': [0, 0, -0.5]}}}");
    struct frame frame = rig_show(SIDE, 4);
    assert_true(frame_estimate(&frame, 0).min > 254);
}

TEST(a_decal_follows_the_node_that_it_names)
{
    open_with_logo("{'name': 'lid', 'shape': 'square', 'translation': [5, 0, 0], 'material':" FLAT
                   "}");
    rig_patch(LOGO("'position': [5, 0, 0], 'node': 'lid'"));
    rig_patch("{'nodes': {'lid': {'translation': [-5, 0, 1], 'rotation': [0, 0, 90]}}}");
    expect_quarters(GREEN, GREY, RED, BLUE);
    rig_patch("{'nodes': {'lid': {'scale': [0, 0, 0]}}}");
    expect_quarters(WHITE, WHITE, WHITE, WHITE);
}

// The clear quarters of `holes` are green and blue, which straight alpha would smear into its
// edges.
TEST(a_decals_clear_texels_leave_no_fringe_and_later_names_lie_on_top)
{
    open_with_logo(BOARD(FLAT));
    rig_patch("{'materials': {'flat': {'baseColor': '#000000'}}}");
    for (int i = 0; i < 2; i++) {
        rig_patch(LOGO("'image': 'holes', 'size': %g"), i ? 0.3 : 3.9);
        struct frame frame = rig_render(SIDE, 1);
        assert_true(frame_estimate(&frame, 0).max > 0.1);
        for (int j = 0; j < SIDE * SIDE; j++)
            assert_true(fmaxf(frame.pixels[j][1], frame.pixels[j][2]) <= frame.pixels[j][0] + 1e-3);
    }
    rig_patch(LOGO("'size': 2, 'image': 'quarters', 'rotation': 180"));
    rig_patch("{'decals': {'seal': {'image': 'holes', 'position': [0, 0, 0], 'size': 2}}}");
    expect_quarters(RED, BLUE, GREEN, GREY);
}

TEST(a_fine_decal_is_filtered_from_the_first_sample)
{
    open_with_logo(BOARD(FLAT));
    rig_patch(LOGO("'image': 'checks', 'size': 5"));
    struct frame frame = rig_render(8, 1);
    expect_rgb(frame_at(&frame, 0.5, 0.5), 0.5, 0.5, 0.5, 0.02);
    expect_rgb(frame_at(&frame, 0.3, 0.7), 0.5, 0.5, 0.5, 0.02);
    frame = rig_render_with(8, 1, (struct film_options){.full_textures = true}, PICTURE_LINEAR);
    assert_true(frame_estimate(&frame, 0).min < 0.3);
}

TEST(ink_is_opaque_on_glass_on_a_blended_surface_and_on_a_lamp)
{
    open_with_logo(BOARD(GLASS));
    rig_patch("{'materials': {'glass': {'doubleSided': true}}, 'background': '#ffffff'}");
    expect_quarters(RED, GREEN, BLUE, GREY);
    rig_patch("{'camera': {'position': [0, 0, -5]}}");
    expect_quarters(GREEN, RED, GREY, BLUE);
    rig_patch(LOGO("'normal': [0, 0, -1]"));
    expect_quarters(RED, GREEN, BLUE, GREY);
    rig_patch("{'materials': {'glass': {'transmission': 0, 'opacity': 0.1}}}");
    expect_quarters(RED, GREEN, BLUE, GREY);
    open_with_logo(BOARD(GLOW));
    expect_quarters(RED, GREEN, BLUE, GREY);
}

TEST(a_decal_has_a_colour_an_opacity_and_a_finish)
{
    open_with_logo(BOARD(PAINT));
    rig_patch(LOGO("'image': 'white', 'color': [0.9, 0.1, 0.5], 'opacity': 0.5"));
    struct frame frame = rig_render(SIDE, 16);
    expect_rgb(at(&frame, 0, 0), 0.7, 0.3, 0.5, 0.01);

    // A polished foil mirrors only what is straight ahead, so a lamp to one side leaves it black.
    open_with_logo(BOARD(PAINT) ", {'shape': 'square', 'material':" GLOW ","
                                "'translation': [3.5, 0, 2], 'rotation': [0, 1, 0, 0]}");
    rig_patch(
        "{'environment': {'map': 'none'}, 'decals': {'logo': {'image': 'white', 'metallic': 1}}}");
    frame = rig_render(SIDE, 16);
    assert_true(at(&frame, 0, 0)[0] > 5e-3);
    rig_patch(LOGO("'roughness': 0"));
    frame = rig_render(SIDE, 16);
    assert_true(at(&frame, 0, 0)[0] < 1e-5);
}

TEST(a_changed_image_reaches_decals_and_textures)
{
    open_with_logo(BOARD(FLAT));
    rig_patch("{'decals': {'logo': {'image': 'changing', 'position': [-1, 0, 0]}},"
              "'materials': {'flat': {'baseColorTexture': 'changing'}}}");
    expect_quarters(WHITE, WHITE, WHITE, WHITE);
    rig_texture("changing.png", 2, 1, (const uint8_t[][4]){{230, 30, 20, 255}, {230, 30, 20, 255}});
    catalog_refresh(rig_renderer()->catalog);
    expect_quarters(RED, RED, RED, RED);
}

TEST(a_faulty_decal_is_refused_by_name)
{
    static const char *const cases[][2] = {
        {"'image': 'quarter'", "decals.logo: unknown image \"quarter\""},
        {"'image': null, 'node': 'bord'",
         "decals.logo: unknown node \"bord\"; the nearest is \"board\""},
        {"'material': 'pant'", "decals.logo: unknown material \"pant\""},
        {"'normal': [0, 0, 0]", "decals.logo: its normal is zero"},
        {"'position': null", "decals.logo: it needs a position"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error err;
        open_with_logo(BOARD(FLAT));
        rig_patch(LOGO("%s"), cases[i][0]);
        expect_error(shot_create(rig_renderer(), rig_view(), (uvec2){8, 8}, &err), &err,
                     cases[i][1]);
    }
}

static struct frame render_with_texture(const char *fields)
{
    rig_patch("{'materials': null}");
    rig_patch("{'materials': {'flat': {'baseColorTexture': {'image': 'quarters', %s}}}}", fields);
    return rig_render(SIDE, 4);
}

// Each board's coordinates run from 0 to 1: over 4 by 1 metres, and over 2 by 2.
TEST(a_texture_with_a_size_repeats_alike_on_parts_of_any_density)
{
    workshop_open(
        "{'name': 'long', 'shape': 'square', 'translation': [0, 1.5, 0], 'scale': [2, 0.5, 1], "
        "'material':" FLAT "},"
        "{'name': 'short', 'shape': 'square', 'translation': [-1, -1, 0], 'material':" FLAT "}");
    rig_patch("{'camera': {'projection': 'orthographic', 'height': 4}}");
    static const char *const pairs[][3] = {
        {"'size': 0.5", "'scale': [8, 2]", "'scale': 4"},
        {"'size': [2, 1], 'offset': 0.25", "'scale': [2, 1]", "'scale': [1, 2]"},
        {"'size': [2, 1], 'rotation': 90", "'scale': [4, 0.5]", "'scale': [2, 1]"},
        {"'size': 1, 'scale': [-2, 1], 'texCoord': 1", "'scale': [-2, 4]", "'scale': [-4, 2]"},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        struct frame sized = render_with_texture(pairs[i][0]);
        rig_patch("{'materials': {'flat': {'baseColorTexture': {'size': null}}}, 'nodes': {"
                  "'long': {'materials': {'flat': {'baseColorTexture': {%s}}}},"
                  "'short': {'materials': {'flat': {'baseColorTexture': {%s}}}}}}",
                  pairs[i][1], pairs[i][2]);
        struct frame scaled = rig_render(SIDE, 4);
        expect_near(frame_distance(&sized, &scaled), 0, 1e-3);
        assert_true(frame_estimate(&sized, 0).min < 0.2);
        rig_patch("{'nodes': {'long': null, 'short': null}}");
    }
}

TEST(a_size_replaces_an_earlier_scale_and_holds_when_a_node_is_stretched)
{
    workshop_open(BOARD(FLAT));
    rig_patch("{'camera': {'projection': 'orthographic', 'height': 3}}");
    struct frame wanted = render_with_texture("'size': 1");
    render_with_texture("'scale': 7");
    rig_patch("{'nodes': {'board': {'scale': [2, 3, 1], 'materials': {'flat': {'baseColorTexture': "
              "{'size': 1}}}}}}");
    struct frame got = rig_render(SIDE, 4);
    expect_near(frame_distance(&got, &wanted), 0, 1e-3);
    rig_patch("{'nodes': {'board': {'materials': {'flat': {'baseColorTexture': {'size': null, "
              "'scale': 2}}}}}}");
    got = render_with_texture("'size': 2");
    expect_near(frame_distance(&got, &wanted), 0, 1e-3);
}

static int setup(void **state)
{
    enum { CHECKS = 256 };
    static uint8_t checks[CHECKS * CHECKS][4];
    for (int i = 0; i < CHECKS * CHECKS; i++) {
        memset(checks[i], (i / 2 + i / CHECKS / 2) % 2 * 255, 3);
        checks[i][3] = 255;
    }
    rig_texture("checks.png", CHECKS, CHECKS, checks);
    rig_texture("white.png", 1, 1, (const uint8_t[][4]){{255, 255, 255, 255}});
    rig_texture("changing.png", 1, 1, (const uint8_t[][4]){{255, 255, 255, 255}});
    return workshop_setup(state);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_decal_is_upright_in_srgb_and_as_wide_as_its_size),
        cmocka_unit_test(a_decal_reads_the_right_way_round_on_every_side),
        cmocka_unit_test(a_decal_is_lit_and_shows_in_a_mirror_and_in_the_albedo_guide),
        cmocka_unit_test(a_decal_keeps_off_the_back_the_sides_and_other_parts),
        cmocka_unit_test(a_decal_follows_the_node_that_it_names),
        cmocka_unit_test(a_decals_clear_texels_leave_no_fringe_and_later_names_lie_on_top),
        cmocka_unit_test(a_fine_decal_is_filtered_from_the_first_sample),
        cmocka_unit_test(ink_is_opaque_on_glass_on_a_blended_surface_and_on_a_lamp),
        cmocka_unit_test(a_decal_has_a_colour_an_opacity_and_a_finish),
        cmocka_unit_test(a_changed_image_reaches_decals_and_textures),
        cmocka_unit_test(a_faulty_decal_is_refused_by_name),
        cmocka_unit_test(a_texture_with_a_size_repeats_alike_on_parts_of_any_density),
        cmocka_unit_test(a_size_replaces_an_earlier_scale_and_holds_when_a_node_is_stretched),
    };
    return cmocka_run_group_tests(tests, setup, rig_teardown);
}
