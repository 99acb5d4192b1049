#include "cli/output.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"

#define ERASE_LINE "\r\033[K"
#define BAR_INTERVAL_S 0.1
#define LINE_INTERVAL_S 5.0

bool output_json(cJSON *json, struct error *err)
{
    char *text = cJSON_Print(json);
    cJSON_Delete(json);
    if (!text)
        return fail_as(err, ERROR_INTERNAL, "out of memory for the result");
    puts(text);
    cJSON_free(text);
    return true;
}

struct progress progress_begin(const char *label)
{
    double now_s = clock_now_s();
    return (struct progress){label, isatty(STDERR_FILENO), .start_s = now_s, .shown_s = now_s};
}

static void draw_bar(const char *label, double fraction, double left_s)
{
    char bar[] = "..............................";
    for (size_t i = 0; i < sizeof bar - 1 && (double)(i + 1) <= fraction * (sizeof bar - 1); i++)
        bar[i] = '#';
    fprintf(stderr, ERASE_LINE "%s [%s] %3.0f%%, %.0f s left", label, bar, floor(100 * fraction),
            left_s);
}

static bool is_due(const struct progress *progress, double fraction, double now_s)
{
    if (progress->on_terminal)
        return !progress->drawn || now_s - progress->shown_s >= BAR_INTERVAL_S;
    return now_s - progress->shown_s >= LINE_INTERVAL_S && fraction < 1
           && floor(10 * fraction) > floor(10 * progress->shown_fraction);
}

void progress_update(struct progress *progress, double fraction)
{
    double now_s = clock_now_s();
    if (fraction <= 0 || !is_due(progress, fraction, now_s))
        return;
    double left_s = ceil((now_s - progress->start_s) * (1 - fraction) / fraction);
    if (progress->on_terminal)
        draw_bar(progress->label, fraction, left_s);
    else
        log_info("command.progress", "%s: %.0f%%, %.0f s left", progress->label,
                 floor(100 * fraction), left_s);
    progress->drawn = progress->on_terminal;
    progress->shown_s = now_s;
    progress->shown_fraction = fraction;
}

void progress_end(struct progress *progress)
{
    if (progress->drawn)
        fputs(ERASE_LINE, stderr);
    progress->drawn = false;
}
