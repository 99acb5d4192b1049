#include "stream/pacer.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

// ---- What a frame costs ----

// bytes = HEADER_BYTES + detail * weight * pixels ^ PIXEL_EXPONENT, fitted to renders of five
// scenes at three sizes. Their detail was from 0.65 to 1.5.
static const double HEADER_BYTES = 900, PIXEL_EXPONENT = 0.8, TYPICAL_DETAIL = 1,
                    LEAST_DETAIL = 0.1;

enum grade { ROUGHEST, ROUGH, FAIR, GOOD, DRAFT, POLISHED, THRIFTY_FINAL, FINAL, LOSSLESS };

static const struct {
    struct encoding encoding;
    double weight;
} GRADES[] = {
    [ROUGHEST] = {{.quality = 20}, 0.41},
    [ROUGH] = {{.quality = 30}, 0.49},
    [FAIR] = {{.quality = 45}, 0.59},
    [GOOD] = {{.quality = 60}, 0.69},
    [DRAFT] = {{.quality = 80}, 1},
    [POLISHED] = {{.quality = 88}, 1.33},
    [THRIFTY_FINAL] = {{85, .full_chroma = true}, 1.5},
    [FINAL] = {{92, .full_chroma = true}, 2.1},
    [LOSSLESS] = {{100, true, true}, 10},
};

static double pixels_of(struct pacer_offer offer)
{
    return (double)offer.size.x * offer.size.y;
}

static double weight_of(struct pacer_offer offer, enum grade grade)
{
    return GRADES[grade].weight * pow(pixels_of(offer), PIXEL_EXPONENT);
}

static double detail_of(const struct pacer *pacer)
{
    return pacer->detail > 0 ? pacer->detail : TYPICAL_DETAIL;
}

static double bytes_of(const struct pacer *pacer, struct pacer_offer offer, enum grade grade)
{
    return HEADER_BYTES + detail_of(pacer) * weight_of(offer, grade);
}

static double pixels_within(const struct pacer *pacer, double bytes, enum grade grade)
{
    double weight = fmax(bytes - HEADER_BYTES, 0) / detail_of(pacer);
    return pow(weight / GRADES[grade].weight, 1 / PIXEL_EXPONENT);
}

// ---- What the link affords ----

// Until the first acknowledgement: a fair mobile link.
static const struct link_estimate UNKNOWN_LINK = {.bytes_per_s = 1e6, .round_trip_s = 0.05};
enum { LEAST_MOTION_PIXELS = 320 * 240, FIRST_MOTION_PIXELS = 400000 };

// How long a frame may occupy the link: in motion, and when it is the first at full size.
static const double MOTION_S = 0.024, MOTION_PER_ROUND_TRIP = 0.25, DRAFT_S = 0.5;
static const double FINE_MOTION_SHARE = 0.85;
// Sending a little slower than the link carries drains any queue that has gone unnoticed.
static const double LINK_SHARE = 0.85;
// A cap on bytes adds no lag, so it is better met by fewer frames than by tiny ones.
static const double CAPPED_FRAMES_PER_S = 15;
// How far past its time the roughest frame may go before a smaller size is chosen.
static const double TOLERATED_EXCESS = 1.15;

static bool is_link_known(const struct pacer *pacer)
{
    return pacer->acknowledged > 0;
}

static struct link_estimate estimate_of(const struct pacer *pacer)
{
    return is_link_known(pacer) ? pacer->link.estimate : UNKNOWN_LINK;
}

static double cap_of(const struct pacer *pacer)
{
    return pacer->options.max_bytes_per_s > 0 ? (double)pacer->options.max_bytes_per_s : INFINITY;
}

static double capped_rate(const struct pacer *pacer)
{
    return fmin(estimate_of(pacer).bytes_per_s, cap_of(pacer));
}

static double motion_bytes(const struct pacer *pacer)
{
    struct link_estimate estimate = estimate_of(pacer);
    double seconds = fmax(MOTION_S, MOTION_PER_ROUND_TRIP * estimate.round_trip_s);
    return fmin(seconds * estimate.bytes_per_s, cap_of(pacer) / CAPPED_FRAMES_PER_S);
}

// A change of size costs the denoiser its history, so quality takes up small changes of the link:
// the figure moves only when it would otherwise fall outside a range of grades.
uint64_t pacer_motion_pixels(const struct pacer *pacer)
{
    if (pacer->options.full_size)
        return UINT64_MAX;
    double bytes = motion_bytes(pacer), pixels = FIRST_MOTION_PIXELS;
    if (is_link_known(pacer))
        pixels = fmax((double)pacer->motion_pixels, pixels_within(pacer, bytes, ROUGH));
    pixels = fmin(pixels, pixels_within(pacer, TOLERATED_EXCESS * bytes, ROUGHEST));
    return (uint64_t)fmax(pixels, LEAST_MOTION_PIXELS);
}

// ---- Choosing ----

static bool is_edit(const struct pacer *pacer, struct pacer_offer offer)
{
    return offer.revision != pacer->shown.revision || pacer->shown.samples == 0;
}

// Whether it would replace a frame that is small or coarse, and so be better whatever its samples.
static bool is_draft(const struct pacer *pacer, struct pacer_offer offer)
{
    return pixels_of(offer) > pixels_of(pacer->shown) || (offer.is_full_size && pacer->shown_rough);
}

static enum grade finest_within(const struct pacer *pacer, struct pacer_offer offer, double bytes,
                                enum grade least)
{
    enum grade grade = DRAFT;
    while (grade > least && bytes_of(pacer, offer, grade) > bytes)
        grade--;
    return grade;
}

// Each byte is lag, so a grade above those that keep the size must fit in part of the time.
static enum grade motion_grade(const struct pacer *pacer, struct pacer_offer offer)
{
    double bytes = motion_bytes(pacer);
    return bytes_of(pacer, offer, ROUGH) > bytes
               ? ROUGHEST
               : finest_within(pacer, offer, FINE_MOTION_SHARE * bytes, ROUGH);
}

static enum grade grade_of(const struct pacer *pacer, struct pacer_offer offer)
{
    if (offer.final && pacer->options.lossless)
        return LOSSLESS;
    if (offer.final)
        return pacer->options.max_bytes_per_s ? THRIFTY_FINAL : FINAL;
    if (is_edit(pacer, offer))
        return motion_grade(pacer, offer);
    if (is_draft(pacer, offer))
        return finest_within(pacer, offer, DRAFT_S * capped_rate(pacer), FAIR);
    return POLISHED;
}

static double seconds_of(const struct pacer *pacer, struct pacer_offer offer)
{
    return bytes_of(pacer, offer, grade_of(pacer, offer)) / capped_rate(pacer);
}

struct encoding pacer_encoding(const struct pacer *pacer, struct pacer_offer offer)
{
    return GRADES[grade_of(pacer, offer)].encoding;
}

struct pacer_offer pacer_choose(const struct pacer *pacer, struct pacer_offer offer)
{
    if (offer.final && (is_edit(pacer, offer) || is_draft(pacer, offer)))
        offer.final = !pacer->options.lossless && seconds_of(pacer, offer) <= DRAFT_S;
    return offer;
}

bool pacer_is_finished(const struct pacer *pacer, uint64_t revision)
{
    return pacer->shown.revision == revision && pacer->shown.final
           && (pacer->shown_lossless || !pacer->options.lossless);
}

bool pacer_is_news(const struct pacer *pacer, struct pacer_offer offer)
{
    if (offer.samples == 0)
        return false;
    if (is_edit(pacer, offer))
        return true;
    if (pacer->shown.final)
        return offer.final && !pacer_is_finished(pacer, offer.revision);
    if (offer.final || pixels_of(offer) != pixels_of(pacer->shown))
        return offer.final || is_draft(pacer, offer);
    // A film that was given up during a pause begins again with fewer samples.
    return offer.samples + is_draft(pacer, offer) > pacer->shown.samples;
}

// ---- Timing ----

// Noise falls as the root of time, so frames that look equally improved are spaced geometrically.
static const double INTERVAL_PER_AGE = 0.5, SHORTEST_INTERVAL_S = 0.03, LONGEST_INTERVAL_S = 2;

// A frame in flight delays the next edit, which is less likely the longer the view has been still.
// So a refinement waits for stillness in proportion to its time on the link.
static const double STILL_PER_DRAFT = 0.4, STILL_PER_POLISH = 3, LONGEST_DRAFT_WAIT_S = 1;
// A small frame is polished only if no larger one has come by then.
static const double STILL_WHILE_SMALL_S = 0.3;

static double refinement_due_s(const struct pacer *pacer, struct pacer_offer offer, double now_s)
{
    double cost_s = seconds_of(pacer, offer);
    if (is_draft(pacer, offer))
        return pacer->edit_s + fmin(STILL_PER_DRAFT * cost_s, LONGEST_DRAFT_WAIT_S);
    bool visibly_better = offer.samples / 2 >= pacer->shown.samples;
    bool final_is_near = (now_s - pacer->edit_s) * (1 - offer.progress) < cost_s * offer.progress;
    if (!visibly_better || final_is_near)
        return INFINITY;
    double interval_s = SHORTEST_INTERVAL_S + INTERVAL_PER_AGE * (pacer->shown_s - pacer->edit_s);
    double still_s = fmax(STILL_PER_POLISH * cost_s, offer.is_full_size ? 0 : STILL_WHILE_SMALL_S);
    return fmax(pacer->shown_s + fmin(interval_s, LONGEST_INTERVAL_S), pacer->edit_s + still_s);
}

// While nothing is known of the link, or an acknowledgement is late.
enum { WARY_WINDOW = 2 };

double pacer_due_s(const struct pacer *pacer, struct pacer_offer offer, double now_s)
{
    if (pacer->options.paused || !pacer_is_news(pacer, offer))
        return INFINITY;
    bool edit = is_edit(pacer, offer);
    double due_s = pacer->free_s;
    // An edit waits for the cap to make up only for the last edit, and not for a large frame since.
    if (pacer->options.max_bytes_per_s)
        due_s =
            fmax(due_s, edit ? pacer->edit_s + pacer->edit_bytes / cap_of(pacer) : pacer->paid_s);
    if (!edit && !offer.final)
        due_s = fmax(due_s, refinement_due_s(pacer, offer, now_s));

    bool wary = !is_link_known(pacer) || fmax(due_s, now_s) > pacer->overdue_s;
    uint64_t credits = wary ? WARY_WINDOW : PACER_WINDOW;
    // Refinement leaves the last credit, so that an edit never waits for a round trip.
    return pacer->issued - pacer->acknowledged + !edit < credits ? due_s : INFINITY;
}

// ---- Keeping account ----

static const double LATE_S = 0.03, LATE_PER_JITTER = 4;

static void forecast(struct pacer *pacer)
{
    size_t count = pacer->issued - pacer->acknowledged;
    struct link_estimate estimate = estimate_of(pacer);
    pacer->free_s = 0;
    if (count > 0) {
        struct link_frame last = pacer->flight[count - 1];
        double last_s = link_expected_s(&pacer->link, estimate, pacer->flight, count);
        pacer->free_s =
            fmax(last_s - estimate.round_trip_s,
                 last.sent_s + (double)last.bytes / (LINK_SHARE * estimate.bytes_per_s));
    }
    pacer->overdue_s = link_expected_s(&pacer->link, estimate, pacer->flight, count > 0) + LATE_S
                       + LATE_PER_JITTER * estimate.jitter_s;
    if (!pacer->options.full_size)
        pacer->motion_pixels = pacer_motion_pixels(pacer);
}

uint64_t pacer_issue(struct pacer *pacer, struct pacer_offer offer, double now_s)
{
    size_t index = pacer->issued - pacer->acknowledged;
    assert(index < PACER_WINDOW);
    enum grade grade = grade_of(pacer, offer);
    double bytes = bytes_of(pacer, offer, grade);
    pacer->flight[index] = (struct link_frame){now_s, (size_t)bytes};
    bool may_be_partial = pacer->options.regions && pixels_of(offer) == pixels_of(pacer->shown);
    pacer->lessons[index].weight = weight_of(offer, grade);
    pacer->lessons[index].is_typical = grade <= DRAFT && !may_be_partial;
    if (is_edit(pacer, offer)) {
        pacer->edit_s = now_s;
        pacer->edit_bytes = bytes;
        pacer->edit_frame = pacer->issued + 1;
    }
    pacer->shown = offer;
    pacer->shown_rough = grade < FAIR;
    pacer->shown_lossless = pacer->lessons[index].is_lossless = grade == LOSSLESS;
    pacer->shown_s = now_s;
    pacer->issued++;
    forecast(pacer);
    return pacer->issued;
}

void pacer_sent(struct pacer *pacer, size_t bytes, double now_s)
{
    assert(pacer->sent < pacer->issued);
    size_t index = pacer->sent++ - pacer->acknowledged;
    pacer->flight[index] = (struct link_frame){now_s, bytes};
    double detail = ((double)bytes - HEADER_BYTES) / pacer->lessons[index].weight;
    if (pacer->lessons[index].is_typical
        || (detail > pacer->detail && !pacer->lessons[index].is_lossless))
        pacer->detail =
            fmax(pacer->detail > 0 ? (pacer->detail + detail) / 2 : detail, LEAST_DETAIL);
    if (pacer->sent == pacer->edit_frame)
        pacer->edit_bytes = (double)bytes;
    if (pacer->options.max_bytes_per_s)
        pacer->paid_s = fmax(pacer->paid_s, now_s) + (double)bytes / cap_of(pacer);
    forecast(pacer);
}

bool pacer_acknowledge(struct pacer *pacer, uint64_t frame, double now_s, struct error *err)
{
    if (frame > pacer->sent)
        return fail(err, "frame %" PRIu64 " has not been sent", frame);
    if (frame <= pacer->acknowledged)
        return true;
    size_t count = frame - pacer->acknowledged, rest = pacer->issued - frame;
    link_acknowledge(&pacer->link, pacer->flight, count, now_s);
    memmove(pacer->flight, pacer->flight + count, rest * sizeof *pacer->flight);
    memmove(pacer->lessons, pacer->lessons + count, rest * sizeof *pacer->lessons);
    pacer->acknowledged = frame;
    forecast(pacer);
    return true;
}
