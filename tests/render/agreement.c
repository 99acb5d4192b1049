#include "render/agreement.h"

#include <math.h>
#include <string.h>

// Welch's t has at least 31 degrees of freedom here. Each limit is then passed by chance, anywhere
// in a picture, in under 3 of 10,000 comparisons (Bonferroni).
static const struct scale {
    const char *name;
    int side;
    double t_limit;
} scales[] = {{"pixel", 1, 6.3}, {"block", 4, 5.3}, {"whole", RUN_SIDE, 4.5}};

// What floats lose over a path and a film, for pixels that have no noise.
#define ROUNDING 1e-4

struct frame expose_plainly(uint32_t samples, struct film_options options)
{
    return rig_render_with(RUN_SIDE, samples, options, PICTURE_LINEAR);
}

void runs_take(struct runs *runs, exposure *expose, uint32_t samples, struct film_options options)
{
    for (int run = 0; run < RUN_COUNT; run++, options.seed += 16) {
        struct frame frame = expose(samples, options);
        for (int i = 0; i < RUN_PIXELS; i++)
            memcpy(runs->light[run][i], frame.pixels[i], sizeof runs->light[run][i]);
    }
}

struct place {
    int x, y, side, channel;
};

struct sample_mean {
    double mean, variance; // of that mean
};

static struct sample_mean mean_at(const struct runs *runs, struct place at)
{
    double sum = 0, squares = 0;
    for (int run = 0; run < RUN_COUNT; run++) {
        double value = 0;
        for (int y = at.y; y < at.y + at.side; y++)
            for (int x = at.x; x < at.x + at.side; x++)
                value += runs->light[run][y * RUN_SIDE + x][at.channel];
        value /= at.side * at.side;
        sum += value;
        squares += value * value;
    }
    double mean = sum / RUN_COUNT;
    return (struct sample_mean){mean, fmax(squares / RUN_COUNT - mean * mean, 0) / (RUN_COUNT - 1)};
}

struct difference {
    struct place at;
    double found, wanted, std_error, t;
};

static struct difference worst_difference(const struct runs *found, const struct runs *wanted,
                                          int side, double bias)
{
    struct difference worst = {.t = -INFINITY};
    int across = RUN_SIDE / side;
    for (int i = 0; i < 3 * across * across; i++) {
        struct place at = {i / 3 % across * side, i / 3 / across * side, side, i % 3};
        struct sample_mean a = mean_at(found, at), b = mean_at(wanted, at);
        double std_error = sqrt(a.variance + b.variance);
        double t = (fabs(a.mean - b.mean) - (bias + ROUNDING) * b.mean) / fmax(std_error, 1e-9);
        if (t > worst.t)
            worst = (struct difference){at, a.mean, b.mean, std_error, t};
    }
    return worst;
}

struct agreement runs_compare(const char *name, const struct runs *found, const struct runs *wanted,
                              double bias)
{
    struct difference worst[COUNT_OF(scales)], *whole = &worst[COUNT_OF(scales) - 1];
    for (size_t i = 0; i < COUNT_OF(scales); i++)
        worst[i] = worst_difference(found, wanted, scales[i].side, bias);
    struct agreement result = {true, whole->std_error / whole->wanted};
    print_message("%-28s %+.2f%% +- %.2f%%; t %.1f, %.1f, %.1f\n", name,
                  100 * (whole->found / whole->wanted - 1), 100 * result.std_error, worst[0].t,
                  worst[1].t, worst[2].t);
    for (size_t i = 0; i < COUNT_OF(scales); i++) {
        struct difference d = worst[i];
        if (d.t < scales[i].t_limit)
            continue;
        print_message("  DIFFERS: %s at %d, %d, channel %d, is %g and not %g\n", scales[i].name,
                      d.at.x, d.at.y, d.at.channel, d.found, d.wanted);
        result.holds = false;
    }
    return result;
}
