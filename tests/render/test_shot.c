// Shots: which share a key, and what a scaled one shows.
#include <string.h>

#include "render/tour.h"

enum { SIDE = 16 };

static struct shot *shot_at(uvec2 size)
{
    struct error err;
    struct shot *shot = shot_create(rig_renderer(), rig_view(), size, &err);
    expect_ok(shot, &err);
    return shot;
}

static uint64_t key_at(uvec2 size)
{
    struct shot *shot = shot_at(size);
    uint64_t key = shot_key(shot);
    shot_release(shot);
    return key;
}

static uint64_t key(void)
{
    return key_at((uvec2){SIDE, SIDE});
}

// The rig's view stays as it is.
static uint64_t key_with(const char *patch)
{
    cJSON *start = cJSON_Duplicate(rig_view()->document, true);
    rig_patch("%s", patch);
    uint64_t patched = key();
    rig_reopen(start);
    cJSON_Delete(start);
    return patched;
}

// The tour gives like fields the same value, so one that passes for another is caught too.
static bool has_a_key_of_its_own(const char *path, cJSON *patch)
{
    static uint64_t seen[256];
    static size_t count;
    uint64_t before = key();
    if (rig_patch_document(patch) != VIEW_RESTARTED)
        return key() == before;
    assert_true(count < COUNT_OF(seen));
    uint64_t after = seen[count++] = key();
    size_t first = 0;
    while (seen[first] != after)
        first++;
    bool respells = strcmp(path, "materials.baseColorTexture.image.") == 0;
    return after != before && first == count - (respells ? 2 : 1);
}

TEST(each_field_that_restarts_a_film_changes_the_key)
{
    tour_fields(has_a_key_of_its_own);
}

TEST(views_that_are_spelled_alike_but_differ_have_different_keys)
{
    static const char *const pairs[][2] = {
        {"{'camera': {'height': 2}}", "{'floor': {'height': 2}}"},
        {"{'camera': {'name': '#0'}}", "{'camera': {'name': '#0', 'fov': 30}}"},
        {"{'background': 'transparent'}", "{'background': '#ffffff'}"},
        {"{'lights': {'a': {}}}", "{'lights': {'a': {}, 'b': {}}}"},
        {"{'nodes': {'#0': {'visible': false}}}", "{'nodes': {'#1': {'visible': false}}}"},
        {"{'nodes': {'#0': {'materials': {'#0': {'metallic': 0.5}}}}}",
         "{'nodes': {'#1': {'materials': {'#0': {'metallic': 0.5}}}}}"},
    };
    open_rich_model(1);
    assert_int_not_equal(key_with("{'materials': {'m': {'normalTexture': 'tint'}}}"),
                         key_with("{'materials': {'m': {'normalTexture': 'shade'}}}"));
    assert_int_not_equal(key_at((uvec2){8, 16}), key_at((uvec2){16, 8}));
    rig_patch("{'scene': 'staged', 'decals': null}");
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        assert_int_not_equal(key_with(pairs[i][0]), key_with(pairs[i][1]));
}

TEST(spelling_does_not_change_the_key)
{
    static const char *const spellings[] = {
        "{'scene': null}",
        "{'stage': '#0', 'animation': {'time': 3}}",
        "{'camera': {'fov': 30, 'up': [0, 1, 0], 'projection': 'perspective', 'aperture': 0}}",
        "{'environment': {'rotation': 0, 'intensity': 1}, 'render': {'bounces': 32}}",
        "{'nodes': {'m': {'translation': [0, 0, 0], 'scale': [1, 1, 1]}}}",
        "{'materials': {'m': {'roughness': 1}}}",
        "{'decals': {'m': {'normal': [0, 0, 2], 'opacity': 1}, 'blank': {'position': [0, 0, 1]}}}",
        "{'hotspots': {'a': {'position': [0, 0, 1]}}}",
    };
    open_rich_model(1);
    rig_patch("{'scene': '0'}");
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        assert_int_equal(key_with(spellings[i]), key());
    assert_int_equal(
        key_with("{'background': '#ffffff', 'materials': {'m': {'ior': 2, 'metallic': 0}}}"),
        key_with("{'materials': {'#0': {'metallic': 0, 'ior': 2}}, 'background': [1, 1, 1]}"));
}

TEST(the_variant_that_a_model_starts_in_has_the_key_of_none)
{
    rig_open("{'nodes': [{'shape': 'cube', 'variant_material': 0}], 'materials': [{}],"
             "'extensions': {'KHR_materials_variants': {'variants': [{'name': 'plain'}]}}}");
    assert_int_equal(key_with("{'variant': 'plain'}"), key());
    struct shot *shot = shot_at((uvec2){SIDE, SIDE});
    assert_string_equal(shot_variant(shot, 0), "plain");
    assert_null(shot_variant(shot, 1));
    shot_release(shot);
}

static struct frame develop(struct shot *shot, uvec2 size, uint32_t samples)
{
    struct error err;
    struct film *film = film_create(rig_renderer(), &err);
    expect_ok(film && film_restart(film, shot, (struct film_options){0}, &err), &err);
    struct frame frame = rig_develop(film, size, samples, PICTURE_LINEAR);
    film_destroy(film);
    return frame;
}

TEST(a_scaled_shot_is_the_shot_of_that_size_and_outlives_its_original)
{
    rig_open("{'nodes': [{'shape': 'cube'}], 'materials': [{}]}");
    rig_patch("{'camera': null, 'environment': {'map': 'studio'}}");
    struct error err;
    uvec2 size = {24, 16};
    struct shot *large = shot_at((uvec2){96, 64}), *direct = shot_at(size);
    struct shot *half = shot_scaled(large, (uvec2){48, 32}, &err);
    struct shot *scaled = shot_scaled(half, size, &err);
    expect_error(shot_scaled(large, (uvec2){0, 9}, &err), &err, "each side must be from 1");
    assert_int_not_equal(shot_key(large), shot_key(half));
    shot_release(large);
    shot_release(half);
    assert_int_equal(shot_key(scaled), shot_key(direct));
    struct frame wanted = develop(direct, size, 2), got = develop(scaled, size, 2);
    expect_near(frame_distance(&got, &wanted), 0, 0);
    shot_release(direct);
    shot_release(scaled);
}

// A shift of one pixel would change those on the cube's outline by half.
static void expect_crop_matches_whole(void)
{
    struct error err;
    uvec2 size = {21, 16}, part = {9, 7};
    struct shot *whole = shot_at(size);
    struct shot *most = shot_cropped(whole, (uvec2){7, 1}, (uvec2){14, 12}, &err);
    struct shot *cropped = shot_cropped(most, (uvec2){4, 1}, part, &err);
    struct frame all = develop(whole, size, 128), got = develop(cropped, part, 128);
    for (uint32_t i = 0; i < part.x * part.y; i++)
        expect_near(got.pixels[i][0], all.pixels[(2 + i / part.x) * size.x + 11 + i % part.x][0],
                    0.08);
    struct estimate range = frame_estimate(&got, 0);
    assert_true(range.max - range.min > 0.8);
    shot_release(whole);
    shot_release(most);
    shot_release(cropped);
}

TEST(a_cropped_shot_sees_what_that_part_of_the_whole_does)
{
    rig_open("{'nodes': [{'shape': 'cube'}], 'materials': [{}]}");
    rig_patch("{'camera': {'position': [3, 4, 8]}, 'materials': {'#0': {'baseColor': '#000000'}}}");
    expect_crop_matches_whole();
    rig_patch("{'camera': {'aperture': 0.5, 'focusDistance': 7}}");
    expect_crop_matches_whole();
    rig_patch("{'camera': {'projection': 'orthographic', 'aperture': 0}}");
    expect_crop_matches_whole();
}

TEST(each_crop_has_a_key_of_its_own_and_stays_within_the_picture)
{
    rig_open("{'nodes': [{'shape': 'cube'}], 'materials': [{}]}");
    struct error err;
    uvec2 half = {SIDE / 2, SIDE / 2};
    struct shot *whole = shot_at((uvec2){SIDE, SIDE});
    struct shot *middle = shot_cropped(whole, (uvec2){SIDE / 4, SIDE / 4}, half, &err);
    struct shot *corner = shot_cropped(whole, half, half, &err);
    assert_int_not_equal(shot_key(middle), shot_key(corner));
    assert_int_not_equal(shot_key(middle), key_at(half));
    expect_error(shot_cropped(corner, (uvec2){1, 0}, half, &err), &err, "passes the edge");
    expect_error(shot_cropped(whole, (uvec2){0, UINT32_MAX}, half, &err), &err, "passes the edge");
    shot_release(whole);
    shot_release(middle);
    shot_release(corner);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_field_that_restarts_a_film_changes_the_key),
        cmocka_unit_test(views_that_are_spelled_alike_but_differ_have_different_keys),
        cmocka_unit_test(spelling_does_not_change_the_key),
        cmocka_unit_test(the_variant_that_a_model_starts_in_has_the_key_of_none),
        cmocka_unit_test(a_scaled_shot_is_the_shot_of_that_size_and_outlives_its_original),
        cmocka_unit_test(a_cropped_shot_sees_what_that_part_of_the_whole_does),
        cmocka_unit_test(each_crop_has_a_key_of_its_own_and_stays_within_the_picture),
    };
    return cmocka_run_group_tests(tests, tour_setup, rig_teardown);
}
