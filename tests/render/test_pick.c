// Picking and hotspots.
#include <math.h>
#include <stdio.h>

#include "render/pick.h"
#include "render/workshop.h"
#include "scene/gltf_fixture.h"

enum { SIDE = 32 };

// The picture then spans -2 to 2.
#define FLAT_CAMERA "{'camera': {'projection': 'orthographic', 'height': 4}}"

// Its names stay valid while the scene is cached.
static struct pick pick_at(float x, float y)
{
    struct error err;
    struct pick hit;
    struct shot *shot = workshop_shot((uvec2){SIDE, SIDE});
    expect_ok(shot_pick(shot, (vec2){x, y}, &hit, &err), &err);
    shot_release(shot);
    return hit;
}

static void expect_point(const double point[3], double x, double y, double z)
{
    expect_rgb(point, x, y, z, 1e-5);
}

static void expect_answer(cJSON *json, const char *text)
{
    expect_printed(json, text);
    cJSON_Delete(json);
}

TEST(a_pick_gives_the_node_material_position_normal_and_uv)
{
    rig_open("{'nodes': [{'shape': 'cube', 'translation': [1e6, 0, -4]},"
             "{'shape': 'square', 'name': 'seat', 'material': 1, 'translation': [1e6, 0, 0]}],"
             "'materials': [{}, {'name': 'fabric'}]}");
    rig_patch("{'camera': {'position': [1e6, 0, 5], 'target': [1e6, 0, 0]}}");
    rig_patch(FLAT_CAMERA);
    struct error err;
    struct pick hit = pick_at(0.625f, 0.3125f), miss = pick_at(0, 1);
    expect_answer(pick_describe(&hit, &err),
                  "{'node': 'seat', 'nodeIndex': 1, 'material': 'fabric', 'materialIndex': 1,"
                  "'position': [1000000.5, 0.75, 0], 'normal': [0, 0, 1], 'uv': [0.75, 0.125]}");
    expect_answer(pick_describe(&miss, &err), "null");
    assert_true(pick_at(0.5f, 0.5f).found); // on the edge between two triangles

    struct shot *shot = workshop_shot((uvec2){SIDE, SIDE});
    expect_error(shot_pick(shot, (vec2){1.5f, 0}, &hit, &err), &err, "outside the picture");
    expect_error(shot_pick(shot, (vec2){0, NAN}, &hit, &err), &err, "outside the picture");
    shot_release(shot);
}

// Each node is unlit, with a red that tells its index.
static void expect_picks_match_picture(uint32_t seen_nodes)
{
    uvec2 size = {48, 32};
    struct error err;
    struct shot *shot = workshop_shot(size);
    struct film *film = rig_film(size, (struct film_options){.full_textures = true});
    struct frame frame = rig_develop(film, size, 16, PICTURE_LINEAR);
    uint32_t seen = 0, compared = 0;
    for (uint32_t i = 0; i < size.x * size.y; i++) {
        uint32_t column = i % size.x, row = i / size.x;
        vec2 at = {((float)column + 0.5f) / (float)size.x, ((float)row + 0.5f) / (float)size.y};
        struct pick hit;
        expect_ok(shot_pick(shot, at, &hit, &err), &err);
        const float *pixel = frame.pixels[i];
        if (fabs(pixel[0] * pixel[0] - pixel[1]) > 1e-5) // green is red's square only in one node
            continue;
        expect_near(pixel[0], hit.found ? (hit.node_index + 1) / 8.0 : 0, 1e-3);
        seen |= hit.found ? 1u << hit.node_index : 0;
        compared++;
    }
    assert_int_equal(seen, seen_nodes);
    assert_true(compared > size.x * size.y / 2);
    film_destroy(film);
    shot_release(shot);
}

TEST(a_pick_finds_what_the_picture_shows_in_every_pose)
{
    workshop_open("{'shape': 'cube', 'translation': [-1.5, 0, -1], 'scale': [0.6, 0.6, 0.6]},"
                  "{'shape': 'gem', 'translation': [1.5, 0, -1]},"
                  "{'shape': 'square', 'translation': [0, 0.5, 0.5], 'scale': [-0.8, 0.8, 0.8]},"
                  "{'shape': 'square', 'translation': [0, 0, 2], 'rotation': [0, 1, 0, 0]}");
    rig_patch("{'background': '#000000', 'camera': {'position': [1, 1, 7], 'fov': 32},"
              "'materials': {'paint': {'unlit': true}}}");
    for (int i = 0; i < 4; i++)
        rig_patch("{'nodes': {'#%d': {'materials': {'paint': {'baseColor': [%g, %g, 0]}}}}}", i,
                  (i + 1) / 8.0, pow((i + 1) / 8.0, 2));
    expect_picks_match_picture(0x7);
    rig_patch("{'nodes': {'#0': {'translation': [1, -1, 0], 'rotation': [20, 30, 40]},"
              "'#1': {'scale': [-1, 0.7, 1]}, '#2': {'visible': false}}}");
    expect_picks_match_picture(0x3);
    rig_patch("{'nodes': {'#0': {'visible': false}, '#1': {'scale': [1, 1, 0]},"
              "'#3': {'scale': [0.3, 0.3, 0.3]}}, 'materials': {'paint': {'doubleSided': true}},"
              "'camera': {'projection': 'orthographic'}}");
    expect_picks_match_picture(0xa);
}

TEST(a_pick_passes_through_holes_and_stops_at_glass_and_the_floor)
{
    workshop_open("{'shape': 'square', 'material':" LACE ", 'variant_material':" GLASS "},"
                  "{'shape': 'square', 'translation': [0, 0, -1]}");
    rig_patch(FLAT_CAMERA);
    assert_string_equal(pick_at(0.4f, 0.4f).material, "lace");
    assert_string_equal(pick_at(0.6f, 0.4f).material, "paint");
    rig_patch("{'nodes': {'#0': {'scale': [-1, 1, 1]}}}");
    assert_string_equal(pick_at(0.4f, 0.4f).material, "paint");
    expect_near(pick_at(0.6f, 0.35f).uv[0], 0.3, 1e-5);
    expect_near(pick_at(0.6f, 0.35f).uv[1], 0.2, 1e-5);
    rig_patch("{'materials': {'lace': {'baseColorTexture': 'quarters'}}}");
    assert_string_equal(pick_at(0.4f, 0.4f).material, "lace");
    rig_patch("{'materials': {'lace': {'opacity': 0.3, 'alphaMode': 'BLEND'}}}");
    assert_string_equal(pick_at(0.4f, 0.4f).material, "paint");
    rig_patch("{'variant': 'swapped'}");
    assert_string_equal(pick_at(0.4f, 0.4f).material, "glass");

    rig_patch("{'variant': null, 'materials': null, 'nodes': {'#0': {'rotation': [0, 180, 0]}}}");
    expect_point(pick_at(0.4f, 0.4f).normal, 0, 0, 1);
    rig_patch("{'camera': {'position': [0, 1, 5]}, 'floor': {'mode': 'solid', 'height': 0}}");
    assert_true(pick_at(0.4f, 0.4f).found);
    assert_false(pick_at(0.6f, 0.6f).found);
}

struct located {
    double x, y, position[3];
    bool visible;
};

// The hotspot is in a view of its own, as after a patch that makes no new shot.
static struct located locate(const char *fields)
{
    struct error err;
    struct view view;
    cJSON *document = quoted_json("{'hotspots': {'spot': {%s}}}", fields);
    expect_ok(view_create(&view, document, &err), &err);
    struct shot *shot = workshop_shot((uvec2){2 * SIDE, SIDE});
    cJSON *all = shot_hotspots(shot, &view, &err), *spot = cJSON_GetObjectItem(all, "spot");
    expect_ok(all, &err);
    struct located found = {cJSON_GetObjectItem(spot, "x")->valuedouble,
                            cJSON_GetObjectItem(spot, "y")->valuedouble,
                            .visible = cJSON_IsTrue(cJSON_GetObjectItem(spot, "visible"))};
    for (int i = 0; i < 3; i++)
        found.position[i] =
            cJSON_GetArrayItem(cJSON_GetObjectItem(spot, "position"), i)->valuedouble;
    cJSON_Delete(all);
    cJSON_Delete(document);
    shot_release(shot);
    view_destroy(&view);
    return found;
}

TEST(a_hotspot_is_located_and_hidden_outside_the_picture)
{
    workshop_open("{'shape': 'square'}");
    rig_patch("{'camera': {'fov': 90}}");
    struct located found = locate("'position': [1, 0.5, 0]");
    assert_true(found.visible);
    expect_near(found.x, 0.55, 1e-5);
    expect_near(found.y, 0.45, 1e-5);
    assert_false(locate("'position': [11, 0, 0]").visible);
    assert_false(locate("'position': [0, 0, 6]").visible);
    assert_false(locate("'position': [0, 0, 5]").visible);
    assert_false(locate("'position': [0, 0, 1], 'normal': [1, 0, -0.1]").visible);
    rig_patch(FLAT_CAMERA);
    expect_near(locate("'position': [1, 0.5, 3]").x, 0.625, 1e-5);
}

TEST(a_hotspot_behind_a_wall_is_hidden_however_close_the_wall_is)
{
    const char *on_board = "'position': [0.5, 0.5, 0], 'normal': [0, 0, 1]";
    workshop_open("{'shape': 'square'}, {'name': 'wall', 'shape': 'square', 'material':" FLAT ","
                  "'translation': [0, 0, 1], 'variant_material':" GLASS "}");
    assert_false(locate(on_board).visible);
    assert_false(locate("'position': [0.5, 0.5, 0.5]").visible);
    rig_patch("{'nodes': {'wall': {'translation': [0, 0, -0.998]}}}");
    assert_false(locate(on_board).visible);
    assert_false(locate("'position': [0.5, 0.5, -0.0005]").visible);
    rig_patch("{'variant': 'swapped'}");
    assert_true(locate(on_board).visible);
    rig_patch("{'materials': {'glass': {'roughness': 0.6}}}");
    assert_false(locate(on_board).visible);
    rig_patch("{'nodes': {'wall': {'visible': false}}}");
    assert_true(locate(on_board).visible);
    rig_patch("{'camera': {'position': [0, 2, 5]}, 'floor': {'mode': 'solid', 'height': 0.7}}");
    assert_false(locate(on_board).visible);
}

// Each is put where a pick found it, as an author would, and seen from elsewhere.
TEST(a_hotspot_on_a_surface_does_not_hide_itself)
{
    workshop_open("{'shape': 'sphere'}");
    uint64_t seed = 1;
    for (int i = 0; i < 60; i++) {
        rig_patch("{'camera': {'position': [0, 0, 5], 'fov': 30}}");
        struct pick hit =
            pick_at(0.25f + 0.5f * random_unit(&seed), 0.25f + 0.5f * random_unit(&seed));
        const double *p = hit.position, *n = hit.normal;
        rig_patch("{'camera': {'position': [5, 0, 1], 'fov': 40}}");
        double facing = (5 * p[0] + p[2] - 1) / hypot(hypot(5 - p[0], p[1]), 1 - p[2]);
        char exact[128], typed[128];
        snprintf(exact, sizeof exact, "'position': [%.17g, %.17g, %.17g]", p[0], p[1], p[2]);
        snprintf(typed, sizeof typed,
                 "'position': [%.2f, %.2f, %.2f], 'normal': [%.2f, %.2f, %.2f]", p[0], p[1], p[2],
                 n[0], n[1], n[2]);
        if (fabs(facing) > 0.1) {
            assert_int_equal(locate(exact).visible, facing > 0);
            assert_int_equal(locate(typed).visible, facing > 0);
        }
    }
}

TEST(a_hotspot_moves_and_hides_with_its_node)
{
    const char *on_door = "'position': [1.5, 0, 0], 'normal': [0, 0, 1], 'node': 'door'";
    workshop_open("{'name': 'door', 'shape': 'square', 'translation': [1, 0, 0]}");
    rig_patch("{'nodes': {'door': {'rotation': [0, 0, 90], 'translation': [-1, 0, 1]}}}");
    assert_true(locate(on_door).visible);
    expect_point(locate(on_door).position, 0, 0.5, 1);
    expect_point(locate("'node': 'door'").position, 0, 0, 1);
    rig_patch("{'nodes': {'door': {'rotation': [0, 180, 0]}}}");
    assert_false(locate(on_door).visible);
    rig_patch("{'nodes': {'door': {'rotation': null, 'visible': false}}}");
    assert_false(locate(on_door).visible);
}

TEST(a_faulty_hotspot_is_refused_by_name)
{
    static const char *const cases[][2] = {
        {"'node': 'dor'", "hotspots.a: unknown node \"dor\"; the nearest is \"door\""},
        {"'normal': [0, 0, 1]", "hotspots.a: it needs a position or a node"},
        {"'node': 'door', 'normal': [0, 0, 0]", "hotspots.a: its normal is zero"},
    };
    workshop_open("{'name': 'door', 'shape': 'square'}");
    struct error err;
    struct shot *shot = workshop_shot((uvec2){SIDE, SIDE});
    expect_answer(shot_hotspots(shot, rig_view(), &err), "{}");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        rig_patch("{'hotspots': null}");
        assert_int_equal(rig_patch("{'hotspots': {'a': {%s}}}", cases[i][0]), VIEW_REDISPLAYED);
        expect_error(shot_hotspots(shot, rig_view(), &err), &err, cases[i][1]);
    }
    shot_release(shot);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pick_gives_the_node_material_position_normal_and_uv),
        cmocka_unit_test(a_pick_finds_what_the_picture_shows_in_every_pose),
        cmocka_unit_test(a_pick_passes_through_holes_and_stops_at_glass_and_the_floor),
        cmocka_unit_test(a_hotspot_is_located_and_hidden_outside_the_picture),
        cmocka_unit_test(a_hotspot_behind_a_wall_is_hidden_however_close_the_wall_is),
        cmocka_unit_test(a_hotspot_on_a_surface_does_not_hide_itself),
        cmocka_unit_test(a_hotspot_moves_and_hides_with_its_node),
        cmocka_unit_test(a_faulty_hotspot_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, workshop_setup, rig_teardown);
}
