// Each lobe of the material: its samples against its density, its energy, and its reciprocity.
#include <math.h>

#include "render/warp.h"

// What the albedo tables' interpolation and quadrature may lose or gain.
#define TABLE_ERROR 0.01

#define WHITE .color = {1, 1, 1}, .specular = 1

static const struct lobe {
    const char *name;
    struct warp_setup setup;
    bool absorbs;   // even when white
    bool one_sided; // the glTF model makes it non-reciprocal
} lobes[] = {
    {"Lambert", .setup = {.color = {1, 1, 1}, .eta = 1.5f}},
    {"metal", .setup = {WHITE, .eta = 1.5f, .metallic = 1}},
    {"plastic", .setup = {WHITE, .eta = 1.5f}},
    {"entering glass", .setup = {WHITE, .eta = 1.5f, .transmission = 1}},
    {"leaving glass", .setup = {WHITE, .eta = 1 / 1.5f, .transmission = 1}},
    {"diamond", .setup = {WHITE, .eta = 2.42f, .transmission = 1}},
    {"thin glass", .setup = {WHITE, .eta = 1.5f, .transmission = 1, .thin = 1}},
    {"a blend", .setup = {WHITE, .eta = 1.5f, .metallic = 0.3f, .transmission = 0.5f}},
    {"sheen", {WHITE, .eta = 1.5f, .sheen = 1, .sheen_roughness = 0.5f}, .absorbs = true},
    {"coat", {WHITE, .eta = 1.5f, .coat = 1, .coat_roughness = 0.5f}, .one_sided = true},
    {"brushed metal", .setup = {WHITE, .eta = 1.5f, .metallic = 1, .anisotropy = 0.8f}},
    {"brushed plastic", .setup = {WHITE, .eta = 1.5f, .anisotropy = 0.5f}},
    {"brushed pane", .setup = {WHITE, .eta = 1.5f, .transmission = 1, .thin = 1, .anisotropy = 1}},
    {"leaf", .setup = {WHITE, .eta = 1.5f, .thin = 1, .diffuse_transmission = 0.6f}},
    {"iridescent plastic", {WHITE, .eta = 1.5f, .film_nm = 350}, .absorbs = true},
    {"iridescent metal", {WHITE, .eta = 1.5f, .metallic = 1, .film_nm = 500}, .absorbs = true},
    {"iridescent glass", {WHITE, .eta = 1.5f, .transmission = 1, .film_nm = 90}, .absorbs = true},
};

static const float cosines[] = {1, 0.5f, 0.05f};

static struct warp_setup lobe_at(const struct lobe *lobe, float roughness, float cosine)
{
    struct warp_setup setup = lobe->setup;
    setup.roughness = roughness;
    setup.cosine = cosine;
    setup.azimuth = fmodf(7.3f * roughness + cosine, 1);
    return setup;
}

#define FOR_EACH_LOBE(lobe)                                                                        \
    for (const struct lobe *lobe = lobes; lobe < lobes + COUNT_OF(lobes); lobe++)

#define expect_for(lobe, setup, value, wanted, tolerance)                                          \
    do {                                                                                           \
        double got = (value);                                                                      \
        if (!(fabs(got - (wanted)) <= (tolerance)))                                                \
            print_error("%s, roughness %g, cosine %g\n", (lobe)->name, (setup).roughness,          \
                        (setup).cosine);                                                           \
        expect_near(got, wanted, tolerance);                                                       \
    } while (0)

TEST(samples_follow_the_density)
{
    FOR_EACH_LOBE(lobe)
    {
        // Neither head-on nor grazing is so sharp here that the quadrature would miss it.
        const float cases[][2] = {{0.9f, 1}, {0.45f, 0.6f}, {0.7f, 0.05f}};
        for (size_t i = 0; i < COUNT_OF(cases); i++) {
            struct warp_setup setup = lobe_at(lobe, cases[i][0], cases[i][1]);
            expect_for(lobe, setup, warp_chi_square(WARP_BSDF, setup, setup), 0, CHI_SQUARE_LIMIT);
        }
    }
    struct warp_setup metal = lobe_at(&lobes[1], 0.5f, 0.5f), rougher = metal;
    rougher.roughness *= 1.02f;
    assert_true(warp_chi_square(WARP_BSDF, metal, rougher) > CHI_SQUARE_LIMIT);
}

enum { DRAWS = 20000 };

TEST(a_samples_weight_is_its_value_over_its_density)
{
    FOR_EACH_LOBE(lobe)
    {
        struct warp_setup setup = lobe_at(lobe, 0.6f, 0.4f);
        memcpy(setup.color, (vec3){0.9f, 0.5f, 0.1f}, sizeof(vec3));
        probe_item *samples = warp_draw(WARP_BSDF, setup, DRAWS);
        probe_item *values = malloc(DRAWS * sizeof *values);
        memcpy(values, samples, DRAWS * sizeof *values);
        warp_run(WARP_BSDF + WARP_DENSITY, setup, values, DRAWS);
        for (int i = 0; i < DRAWS; i++) {
            // The square resolves directions poorly at the poles and has a fold at the horizon.
            float from_horizon = fabsf(samples[i][0][0] - 0.5f);
            for (int c = 0; from_horizon > 0.001f && from_horizon < 0.499f && c < 3; c++)
                expect_for(lobe, setup, samples[i][1][c], values[i][1][c] / values[i][0][2], 0.01);
        }
        free(samples);
        free(values);
    }
}

static struct estimate albedo(struct warp_setup setup)
{
    probe_item *samples = warp_draw(WARP_BSDF, setup, DRAWS);
    double sum = 0, squares = 0;
    for (int i = 0; i < DRAWS; i++) {
        float weight = samples[i][1][1];
        assert_true(isfinite(weight) && weight >= 0);
        sum += weight;
        squares += weight * weight;
    }
    free(samples);
    double mean = sum / DRAWS;
    return (struct estimate){mean,
                             .std_error = sqrt(fmax(squares / DRAWS - mean * mean, 0) / DRAWS)};
}

TEST(white_lobes_neither_lose_nor_gain_light)
{
    FOR_EACH_LOBE(lobe)
    {
        for (int step = 0; step <= 5; step++) {
            for (size_t i = 0; i < COUNT_OF(cosines); i++) {
                struct warp_setup setup = lobe_at(lobe, (float)step / 5, cosines[i]);
                struct estimate found = albedo(setup);
                expect_for(lobe, setup, found.mean,
                           lobe->absorbs ? fmin(fmax(found.mean, 0.75), 1) : 1,
                           TABLE_ERROR + 4 * found.std_error);
            }
        }
    }
}

struct heading {
    float cosine, turns;
};

// f, with wi on wo's side (1) or beyond the surface (-1).
static double bsdf_value(struct warp_setup setup, struct heading wo, struct heading wi, float side)
{
    setup.cosine = wo.cosine;
    setup.azimuth = wo.turns;
    probe_item item = {{0.5f + 0.5f * side * wi.cosine, wi.turns}};
    warp_run(WARP_BSDF + WARP_DENSITY, setup, &item, 1);
    return item[1][0] / wi.cosine;
}

TEST(light_may_be_traced_either_way)
{
    uint64_t seed = 3;
    FOR_EACH_LOBE(lobe)
    {
        for (int i = 0; !lobe->one_sided && i < 24; i++) {
            struct warp_setup setup = lobe_at(lobe, 0.3f + 0.7f * random_unit(&seed), 0);
            memcpy(setup.color, (vec3){0.9f, 0.5f, 0.1f}, sizeof(vec3));
            struct heading a = {i % 4 ? 0.1f + 0.89f * random_unit(&seed) : 0.02f, 0.3f};
            struct heading b = {0.1f + 0.89f * random_unit(&seed), 0.618f * (float)i};
            b.turns = fmodf(b.turns, 1);
            double back = bsdf_value(setup, a, b, 1);
            expect_for(lobe, setup, bsdf_value(setup, b, a, 1), back, 1e-3 * back);

            // Through a solid, it is f over the squared IOR on wi's side that is symmetric.
            double through = bsdf_value(setup, a, b, -1);
            through /= setup.thin ? 1 : setup.eta * setup.eta;
            setup.eta = setup.thin ? setup.eta : 1 / setup.eta;
            expect_for(lobe, setup, bsdf_value(setup, b, a, -1), through, 1e-3 * through + 1e-6);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samples_follow_the_density),
        cmocka_unit_test(a_samples_weight_is_its_value_over_its_density),
        cmocka_unit_test(white_lobes_neither_lose_nor_gain_light),
        cmocka_unit_test(light_may_be_traced_either_way),
    };
    return cmocka_run_group_tests(tests, warp_setup, warp_teardown);
}
