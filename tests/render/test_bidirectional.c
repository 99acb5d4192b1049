// The bidirectional integrator against the path tracer. With PATHCAST_THOROUGH=N, every comparison
// takes N times the samples, and the rarer views are compared too; those need an N of 6.
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "render/agreement.h"
#include "render/booth.h"
#include "render/film.h"

enum { SAMPLES = 64 };

// With more noise than this share of the light, an error of 3% could pass.
#define MOST_STD_ERROR 0.006

static uint32_t thoroughness(void)
{
    const char *value = getenv("PATHCAST_THOROUGH");
    return value ? (uint32_t)strtoul(value, NULL, 10) : 0;
}

// Members of `render`.
static const char tracing[] = "'integrator': 'path'";
static const char joining[] = "'integrator': 'bidirectional', 'merging': false";
static const char merging[] = "'integrator': 'bidirectional', 'merging': true";
static const char by_default[] = "'integrator': null";

static void take(struct runs *runs, const char *way, exposure *expose, uint32_t samples)
{
    rig_patch("{'render': {%s}}", way);
    struct film *film = rig_film((uvec2){RUN_SIDE, RUN_SIDE}, (struct film_options){0});
    assert_int_equal(shot_integrator(film->shot) == INTEGRATOR_PATH, way == tracing);
    film_destroy(film);
    runs_take(runs, expose, samples * MAX(thoroughness(), 1),
              (struct film_options){.seed = way == tracing      ? 1
                                            : way == by_default ? 2000
                                                                : 1000,
                                    .full_textures = true});
}

static bool agree(const char *name, const struct runs *found, const struct runs *wanted,
                  double bias)
{
    struct agreement result = runs_compare(name, found, wanted, bias);
    return result.holds && result.std_error < MOST_STD_ERROR;
}

struct trial {
    const char *name, *patch;
};

#define DARK "'panel': {'visible': false}"
#define OPEN "'nodes': {" DARK ", 'walls': {'visible': false}}"
#define SHOWN(node) "'nodes': {'" node "': {'visible': true}}"
#define GLASSWARE "'materials': {'ball': {" GLASS "}, 'block': {" MIRROR "}}"
#define LAMP(members) GLASSWARE ", 'nodes': {" DARK "}, 'lights': {'lamp': {" members "}}"
#define ABOVE "'position': [0.3, 1.9, 0.6], 'target': [0, 0, 0], 'intensity': 6"

// What merging blurs, in the booth's large pixels.
#define MERGING_BIAS 0.01
// The catcher's ratio of two means is off by their relative variance.
#define RATIO_BIAS 0.003
// Samples that look noisy bring more, so a pixel's count depends on its light.
#define ADAPTIVE_BIAS 0.005

static const struct trial trials[] = {
    {"diffuse", ""},
    {"glossy", "'materials': {'ball': {'metallic': 1, 'roughness': 0.3},"
               "'block': {'specular': 1, 'roughness': 0.2}, 'wall': {'metallic': 0.5, "
               "'specular': 1, 'roughness': 0.5}}"},
    {"glass", "'materials': {'ball': {" GLASS "}, 'block': {" GLASS ", 'ior': 1.3}}"},
    {"textured", "'materials': {'wall': {'baseColorTexture': null},"
                 "'ball': {'baseColorTexture': null}, 'glow': {'emissiveTexture': null}}"},
    {"normal-mapped", "'materials': {'wall': {'normalTexture': null},"
                      "'ball': {'normalTexture': null, 'specular': 1, 'roughness': 0.3}}"},
    {"environment-lit", GLASSWARE ", " OPEN ", 'environment': {'map': 'studio', 'rotation': 70}"},
    // Only if thorough:
    {"one bounce", GLASSWARE ", 'render': {'bounces': 1}"},
    {"32 bounces", GLASSWARE ", 'render': {'bounces': 32}"},
    {"rectangle", LAMP(ABOVE ", 'type': 'rectangle', 'size': [1.5, 0.8], 'radius': null")},
    {"disc", LAMP(ABOVE ", 'type': 'disc', 'radius': 0.6")},
    {"sphere", LAMP(ABOVE ", 'radius': 0.5")},
    {"spot", LAMP(ABOVE ", 'type': 'spot', 'radius': 0.5, 'outerConeAngle': 45,"
                        "'innerConeAngle': 15")},
    {"range", LAMP(ABOVE ", 'radius': 0.5, 'range': 3")},
    {"sun", LAMP(ABOVE ", 'type': 'sun', 'angle': 35, 'radius': null")},
    {"point", "'nodes': {" DARK "}, 'lights': {'lamp': {" ABOVE ", 'radius': 0}}"},
    {"point spot", "'nodes': {" DARK "}, 'lights': {'lamp': {" ABOVE ", 'radius': 0,"
                   "'type': 'spot', 'outerConeAngle': 45}}"},
    {"point sun", "'nodes': {" DARK "}, 'lights': {'lamp': {" ABOVE ", 'radius': null,"
                  "'type': 'sun', 'angle': 0}}"},
    {"all kinds of light",
     GLASSWARE ", 'environment': {'map': 'studio'}, 'lights': {'lamp': {" ABOVE ", 'radius': 0.5},"
               "'sun': {'type': 'sun', 'angle': 35}, 'key': {'position': [1, 1, 2], 'size': 1}}"},
    {"two-sided emitters",
     "'materials': {'glow': {'doubleSided': true, 'baseColor': [0.5, 0.5, 0.5]}},"
     "'nodes': {'panel': {'translation': [0, -0.5, 0]}, 'bulb': {'visible': true}}"},
    {"uniform sky", GLASSWARE ", " OPEN ", 'environment': {'map': 'uniform'}"},
    {"sky and a vast floor",
     GLASSWARE ", " OPEN ", 'environment': {'map': 'studio'}, 'floor': {'size': 1000}"},
    {"rough glass", "'materials': {'ball': {'transmission': 1, 'thickness': 1, 'specular': 1,"
                    "'roughness': 0.3}, 'block': {'transmission': 1, 'specular': 1,"
                    "'roughness': 0.4}}"},
    {"thin glass", SHOWN("pane") ", 'materials': {'pane': {" THIN_GLASS "}}"},
    {"absorbing, nested",
     SHOWN("core") ", 'materials': {'ball': {" GLASS ", 'attenuationColor': [0.9, 0.5, 0.3],"
                   "'attenuationDistance': 0.5}, 'core': {" GLASS ", 'ior': 2}},"
                   "'render': {'bounces': 7}"},
    {"matte in glass", SHOWN("core") ", 'materials': {'ball': {" GLASS ", 'attenuationColor':"
                                     "[0.9, 0.7, 0.5], 'attenuationDistance': 0.5}}"},
    {"emitter in glass",
     "'nodes': {" DARK ", 'core': {'visible': true}}, 'materials': {'ball': {" GLASS ","
     "'attenuationColor': [0.9, 0.7, 0.5], 'attenuationDistance': 0.5},"
     "'core': {'emissive': [1, 1, 1]}}"},
    {"dispersion", "'materials': {'ball': {" GLASS ", 'ior': 2, 'dispersion': 8},"
                   "'block': {" GLASS ", 'dispersion': 8}}"},
    {"rough dispersion", "'materials': {'ball': {'transmission': 1, 'thickness': 1, 'specular': 1,"
                         "'roughness': 0.3, 'dispersion': 8}}"},
    {"normal-mapped glass", "'materials': {'ball': {" GLASS ", 'normalTexture': null}}"},
    {"normal-mapped mirror", "'materials': {'wall': {" MIRROR ", 'normalTexture': null}}"},
    {"translucent", SHOWN("pane") ", 'materials': {'pane': {'diffuseTransmission': 0.6},"
                                  "'ball': {'diffuseTransmission': 0.5}}"},
    {"coat", "'materials': {'wall': {'clearcoat': 1}, 'glow': {'clearcoat': 1},"
             "'ball': {'clearcoat': 1, 'clearcoatRoughness': 0.3}}"},
    {"sheen", "'materials': {'wall': {'sheenColor': [1, 0.5, 0.2], 'sheenRoughness': 0.5}}"},
    {"brushed and iridescent",
     "'materials': {'wall': {'metallic': 1, 'roughness': 0.4, 'anisotropy': 0.8},"
     "'ball': {'iridescence': 1, 'specular': 1, 'roughness': 0.2}}"},
    {"blended", SHOWN("pane") ", 'materials': {'pane': {'opacity': 0.4}, 'ball': {'opacity': 0.5},"
                              "'glow': {'opacity': 0.5}}"},
    {"cut out", SHOWN("pane") ", 'materials': {'pane': {'baseColorTexture': null,"
                              "'alphaMode': 'MASK'}}"},
    {"unseen backs", "'materials': {'wall': {'doubleSided': false}},"
                     "'camera': {'position': [-1, 1.5, -3]}"},
    {"depth of field", GLASSWARE ", 'camera': {'aperture': 0.8, 'focusDistance': 1.8}"},
    {"orthographic", GLASSWARE ", 'camera': {'projection': 'orthographic', 'height': 2.5}"},
    {"wide angle", GLASSWARE ", 'camera': {'position': [0, 1.2, 1.2], 'fov': 110}"},
    {"hidden glass", GLASSWARE ", 'nodes': {'ball': {'visible': false}}"},
    {"instances", GLASSWARE ", 'nodes': {'copy': {'visible': true}, 'ball': {'translation':"
                            "[0, 0.2, -0.5]}, 'panel': {'scale': [1.3, 1, 0.7], 'rotation':"
                            "[20, 0, 0]}}"},
    {"through a window", SHOWN("window") ", 'materials': {'block': {" GLASS "}}"},
    {"backdrop", GLASSWARE ", " OPEN ", 'environment': {'map': 'studio'}, 'background': '#8090a0'"},
    {"mirroring floor", GLASSWARE ", 'floor': {'reflection': 0.5}"},
    // These two need kernels of their own.
    {"unlit", "'materials': {'block': {'unlit': true}, 'ball': {" GLASS "}}"},
    {"references", GLASSWARE ", 'references': {'greyBall': true, 'chromeBall': true,"
                             "'colorChart': true, 'position': [0, 0, 0.9], 'size': 2}"},
};

#define CATCHING(more) "'background': '#8090a0', 'floor': {'mode': 'shadow'" more "}"

// Dark, since only a bidirectional film may be brighter than the background.
#define SMOKED                                                                                     \
    "'materials': {'ball': {'baseColor': [0.1, 0.1, 0.1], 'transmission': 1,"                      \
    "'thickness': 1, 'roughness': 0}, 'block': {'baseColor': [0.02, 0.02, 0.02]}}"

static const struct trial catcher_trials[] = {
    {"catcher", SMOKED ", " OPEN ", 'environment': {'map': 'studio'}, " CATCHING("")},
    {"catcher under a lamp", SMOKED
     ", " OPEN ", 'lights': {'lamp': {" ABOVE ", 'radius': 0.5}},"
     "'environment': {'map': 'uniform', 'intensity': 0.1}, " CATCHING(", 'reflection': 0.3")},
};

static const struct trial merging_trials[] = {
    {"merging, through a window",
     SHOWN("window") ", 'materials': {'ball': {" GLASS "},"
                     "'block': {" GLASS "}}, 'render': {'bounces': 6}"},
    {"merging, diffuse", ""},
    {"merging, sky", GLASSWARE ", " OPEN ", 'environment': {'map': 'studio'}"},
    {"merging, dispersion",
     SHOWN("window") ", 'materials': {'ball': {" GLASS ", 'dispersion': 8},"
                     "'block': {" GLASS ", 'dispersion': 8}}, 'render': {'bounces': 6}"},
};

// Lights this small leave the path tracer too noisy, or blind, to judge by.
#define SMALL(materials, lamp)                                                                     \
    "'materials': {" materials "}, 'nodes': {" DARK "}, 'lights': {'lamp': {" ABOVE ", " lamp "}}"

static const struct trial auto_trials[] = {
    {"auto, satin",
     SMALL("'ball': {" GLASS
           "}, 'block': {'metallic': 1, 'roughness': 0.15}, 'wall': {'clearcoat': 1}",
           "'radius': 0")},
    {"auto, point", SMALL("'ball': {" GLASS "}, 'block': {" MIRROR "}", "'radius': 0")},
    {"auto, small sun", SMALL("'ball': {" GLASS "}, 'block': {" MIRROR "}",
                              "'type': 'sun', 'angle': 5, 'radius': null")},
    {"auto, small sphere",
     SMALL("'ball': {" GLASS ", 'dispersion': 8}, 'block': {" GLASS "}", "'radius': 0.06")},
};

// PATHCAST_ONLY takes the trials whose names contain it.
static void expect_integrators_agree(const struct trial *list, size_t count, const char *way,
                                     const char *judge, double bias)
{
    static struct runs found, wanted;
    const char *only = getenv("PATHCAST_ONLY");
    int failures = 0;
    for (const struct trial *trial = list; trial < list + count; trial++) {
        if (only && !strstr(trial->name, only))
            continue;
        booth_open(trial->patch);
        take(&wanted, judge, expose_plainly, SAMPLES);
        take(&found, way, expose_plainly, SAMPLES);
        failures += !agree(trial->name, &found, &wanted, bias);
    }
    assert_int_equal(failures, 0);
}

// All of a list if thorough, and otherwise its first few.
#define SOME(list, few) list, thoroughness() ? COUNT_OF(list) : few

TEST(both_integrators_converge_to_one_picture)
{
    expect_integrators_agree(SOME(trials, 6), joining, tracing, 0);
}

TEST(they_agree_on_the_catcher)
{
    expect_integrators_agree(SOME(catcher_trials, 1), joining, tracing, RATIO_BIAS);
}

TEST(merging_only_blurs)
{
    expect_integrators_agree(SOME(merging_trials, 1), merging, tracing, MERGING_BIAS);
}

TEST(the_default_finds_the_same_light_with_fewer_ways)
{
    expect_integrators_agree(SOME(auto_trials, 1), by_default, merging, 0);
}

static void paste(struct frame *whole, const struct frame *part, uvec2 from, uvec2 to, uvec2 size)
{
    for (uint32_t y = 0; y < size.y; y++)
        memcpy(whole->pixels[(to.y + y) * RUN_SIDE + to.x],
               part->pixels[(from.y + y) * part->size.x + from.x], size.x * sizeof *part->pixels);
}

// The left part is a tile, as a large still has them, and the right a region.
static struct frame expose_in_parts(uint32_t samples, struct film_options options)
{
    const uvec2 whole = {RUN_SIDE, RUN_SIDE};
    rig_patch("{'render': {'region': [0.5, 0, 1, 1]}}");
    struct frame frame = expose_plainly(samples, options);
    rig_patch("{'render': {'region': null}}");

    struct error err;
    uvec2 size = {RUN_SIDE / 2, RUN_SIDE / 2};
    struct film *film = rig_film(whole, options);
    struct shot *shot = shot_create(rig_renderer(), rig_view(), whole, &err);
    expect_ok(shot, &err);
    for (uvec2 origin = {0, 0}; origin.y < RUN_SIDE; origin.y += size.y) {
        struct shot *tile = shot_cropped(shot, origin, size, &err);
        options.seed++;
        expect_ok(tile && film_restart(film, tile, options, &err), &err);
        struct frame part = rig_develop(film, size, samples, PICTURE_LINEAR);
        paste(&frame, &part, (uvec2){0, 0}, origin, size);
        shot_release(tile);
    }
    shot_release(shot);
    film_destroy(film);
    return frame;
}

// In runs of uneven lengths, which end inside samples, among films of other views and sizes.
static struct frame expose_in_company(uint32_t samples, struct film_options options)
{
    cJSON *document = cJSON_Duplicate(rig_view()->document, true);
    struct film *film = rig_film((uvec2){RUN_SIDE, RUN_SIDE}, options);
    rig_patch(
        "{'camera': {'position': [1, 2, 2]}, 'materials': {'glow': {'emissiveStrength': 99}}}");
    struct film *brighter = rig_film((uvec2){7, 5}, options);
    rig_patch("{'render': {'integrator': 'path'}}");
    struct film *plain = rig_film((uvec2){3, 4}, options);
    rig_reopen(document);
    cJSON_Delete(document);

    const uint32_t budgets[] = {RUN_PIXELS / 3, 3 * RUN_PIXELS + 17, samples * RUN_PIXELS / 2};
    for (size_t i = 0; i < COUNT_OF(budgets); i++) {
        struct error err;
        struct render_task tasks[] = {{brighter, samples, .path_budget = 100},
                                      {film, samples, .path_budget = budgets[i]},
                                      {plain, samples, .path_budget = 100}};
        expect_ok(renderer_run(rig_renderer(), tasks, COUNT_OF(tasks), &err), &err);
    }
    struct frame frame = rig_develop(film, (uvec2){RUN_SIDE, RUN_SIDE}, samples, PICTURE_LINEAR);
    film_destroy(film);
    film_destroy(brighter);
    film_destroy(plain);
    return frame;
}

static struct frame expose_adaptively(uint32_t samples, struct film_options options)
{
    struct error err;
    options.adaptive = true;
    rig_patch("{'render': {'quality': 100}}");
    struct film *film = rig_film((uvec2){RUN_SIDE, RUN_SIDE}, options);
    struct render_task task = {film, samples, .path_budget = UINT32_MAX, .display = rig_display()};
    while (!film_status(film, samples).final)
        expect_ok(renderer_run(rig_renderer(), &task, 1, &err), &err);
    struct frame frame = rig_develop(film, (uvec2){RUN_SIDE, RUN_SIDE}, samples, PICTURE_LINEAR);
    film_destroy(film);
    return frame;
}

TEST(the_picture_does_not_depend_on_how_its_samples_are_taken)
{
    static struct runs path, found;
    booth_open(GLASSWARE);
    take(&path, tracing, expose_plainly, SAMPLES);
    take(&found, joining, expose_in_parts, SAMPLES / 2);
    int failures = !agree("tiles and a region", &found, &path, 0);
    take(&found, joining, expose_in_company, SAMPLES / 2);
    failures += !agree("among other films", &found, &path, 0);
    take(&found, joining, expose_adaptively, SAMPLES / 2);
    failures += !agree("adaptive", &found, &path, ADAPTIVE_BIAS);
    assert_int_equal(failures, 0);
}

// In these, one way of sampling brings all of the light, and a second view has that same light as
// direct light, which has almost no noise.
#define BARE                                                                                       \
    "'nodes': {" DARK ", 'walls': {'visible': false}, 'ball': {'visible': false},"                 \
    "'block': {'visible': false}, 'pane': {'visible': true}}, 'floor': {'size': 50}"

static bool matches(const char *name, const char *way, uint32_t samples,
                    const char *patch_to_direct_light)
{
    static struct runs found, direct;
    take(&found, way, expose_plainly, samples);
    rig_patch("{%s}", patch_to_direct_light);
    rig_patch("{'render': {'bounces': %u}}", rig_view()->render.bounces - 1);
    take(&direct, tracing, expose_plainly, SAMPLES / 4);
    return agree(name, &found, &direct, 0);
}

// A spotlight of no size shines up at a mirror. Its caustic is the light of its image.
static bool caustic_matches_image(const char *name, uint32_t samples, const char *patch)
{
    booth_open(BARE ", 'materials': {'pane': {" MIRROR "}},"
                    "'camera': {'position': [0.2, 1.2, 2], 'target': [0, 0, 0], 'fov': 12},"
                    "'lights': {'lamp': {'type': 'spot', 'radius': 0, 'intensity': 10,"
                    "'position': [0, 0.4, 0], 'target': [0, 1, 0], 'outerConeAngle': 16}}");
    rig_patch("{%s}", patch);
    return matches(name, by_default, samples,
                   "'nodes': {'pane': {'visible': false}},"
                   "'lights': {'lamp': {'position': [0, 2.2, 0]}}");
}

#define WINDOW(material)                                                                           \
    "'nodes': {'window': {'visible': true, 'translation': [0, -0.42, -1]}},"                       \
    "'materials': {'block': {" material "}}"

TEST(a_point_lights_caustic_appears_by_default_also_through_glass_and_in_a_mirror)
{
    int failures =
        !caustic_matches_image("a point's caustic", SAMPLES / 2, "'render': {'bounces': 1}");
    failures += !caustic_matches_image("through glass", 2 * SAMPLES,
                                       WINDOW(GLASS) ", 'render': {'bounces': 3}");
    failures += !caustic_matches_image(
        "in a mirror", 2 * SAMPLES,
        WINDOW(MIRROR) ", 'render': {'bounces': 2},"
                       "'camera': {'position': [0.2, 1.2, 1.78], 'target': [0, 0, 3.78]}");
    assert_int_equal(failures, 0);
}

// A level sun lights only an upright card, which then shines as an emitter would. The camera sees
// too little of the floor for light paths to be of use but by links.
TEST(links_bring_the_light_of_a_sunlit_card)
{
    booth_open(BARE ", 'render': {'bounces': 1}, 'camera': {'target': [0, 0, 1], 'fov': 1},"
                    "'lights': {'lamp': {'type': 'sun', 'radius': null, 'angle': 0,"
                    "'position': [0, 0, 5], 'target': [0, 0, 0], 'intensity': 314.159}}");
    rig_patch("{'nodes': {'pane': {'scale': [0.1, 1, 0.1], 'rotation': [90, 0, 0]}}}");
    assert_true(matches("a sunlit card", joining, SAMPLES / 2,
                        "'lights': {'lamp': {'intensity': 1e-6}},"
                        "'materials': {'pane': {'emissive': [1, 1, 1], 'emissiveStrength': 80}}"));
}

// Before an upright mirror, the floor has the sun's light twice.
TEST(a_caustic_brightens_the_background_on_the_catcher)
{
    booth_open(BARE ", 'materials': {'pane': {" MIRROR "}}, 'background': [0.1, 0.2, 0.3],"
                    "'render': {'bounces': 1}, 'camera': {'target': [0, 0, 1], 'fov': 15},"
                    "'lights': {'lamp': {'type': 'sun', 'radius': null, 'angle': 0,"
                    "'position': [0, 5, 5], 'target': [0, 0, 0], 'intensity': 1}}");
    rig_patch("{'floor': {'mode': 'shadow'},"
              "'nodes': {'pane': {'rotation': [90, 0, 0], 'translation': [0, -0.4, 0]}}}");
    assert_true(matches("a caustic on the catcher", by_default, SAMPLES / 2,
                        "'background': [0.2, 0.4, 0.6]"));
}

static size_t bytes_to_trace(const char *way, uvec2 size)
{
    struct error err;
    rig_patch("{'render': {%s}}", way);
    struct film *film = rig_film(size, (struct film_options){0});
    struct render_task task = {film, 1, .path_budget = 4096};
    expect_ok(renderer_run(rig_renderer(), &task, 1, &err), &err);
    assert_int_equal(film->light_paths > 0, way != tracing);
    assert_in_range(light_paths_a_sample(film, size.x * size.y), 0,
                    batch_light_capacity(film->shot));
    size_t bytes = rig_renderer()->workspace.size_bytes + film->planes.size_bytes
                   + film->tiles.size_bytes + film->list.size_bytes + film->compass.size_bytes;
    film_destroy(film);
    return bytes;
}

TEST(light_paths_take_no_more_memory_however_large_the_picture)
{
    booth_open(GLASSWARE);
    for (uint32_t side = 128; side <= 2048; side *= 16) {
        size_t path_bytes = bytes_to_trace(tracing, (uvec2){side, side});
        assert_int_equal(bytes_to_trace(merging, (uvec2){side, side}), path_bytes);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_integrators_converge_to_one_picture),
        cmocka_unit_test(they_agree_on_the_catcher),
        cmocka_unit_test(merging_only_blurs),
        cmocka_unit_test(the_default_finds_the_same_light_with_fewer_ways),
        cmocka_unit_test(the_picture_does_not_depend_on_how_its_samples_are_taken),
        cmocka_unit_test(
            a_point_lights_caustic_appears_by_default_also_through_glass_and_in_a_mirror),
        cmocka_unit_test(links_bring_the_light_of_a_sunlit_card),
        cmocka_unit_test(a_caustic_brightens_the_background_on_the_catcher),
        cmocka_unit_test(light_paths_take_no_more_memory_however_large_the_picture),
    };
    return cmocka_run_group_tests(tests, rig_setup, booth_teardown);
}
