// One session's way from an edit to its final frame: a first frame, as a preview if the link or the
// load asks for one; then the full size, refining; then rest.
#include <math.h>

#include "base/log.h"
#include "session/state.h"

// An edit cuts short a first pass that needs longer than this, though never two in a row.
static const double LONGEST_FINISH_S = 1;
// A session that waits this long for its client gives its canvas back.
static const double LONGEST_WAIT_S = 2;
enum { YOUNG_SAMPLES = 8 };

static double area(uvec2 size)
{
    return (double)size.x * size.y;
}

static bool is_at_full_size(const struct easel *easel)
{
    return easel->is_bound && easel->canvas->key == easel->edit.subject.key;
}

static void hold(struct session *session, struct canvas *canvas)
{
    gallery_hold(&session->station->gallery, &session->easel.canvas, canvas);
    session->easel.is_bound = canvas != NULL;
    if (canvas)
        canvas->is_guess = false;
}

void easel_put_away(struct session *session)
{
    struct easel *easel = &session->easel;
    hold(session, NULL);
    shot_release(easel->edit.subject.shot);
    easel->edit.subject.shot = NULL;
}

void easel_fail(struct session *session, const struct error *err)
{
    session->easel.is_finished = true;
    if (session->newest.subject.shot) // the next edit is already waiting
        return;
    log_error("%s", err->message);
    session->failed = true;
    session_post(session, message_error(NULL, err));
}

// ---- Adopting edits ----

static bool is_in_first_pass(const struct easel *easel)
{
    return easel->is_bound && !easel->is_shown && !easel->is_finished && easel->canvas->samples == 0
           && easel->canvas->progress.paths_traced > 0;
}

// Edits may come faster than passes: if each cut the first pass short, none would be shown.
static bool should_finish_pass(const struct easel *easel)
{
    return is_in_first_pass(easel)
           && (progress_first_pass_s(&easel->canvas->progress) < LONGEST_FINISH_S
               || easel->abandoned);
}

static void adopt(struct session *session)
{
    struct station *station = session->station;
    struct easel *easel = &session->easel;
    struct edit *edit = &session->newest;
    shot_release(easel->edit.subject.shot);
    easel->edit.subject.shot = edit->subject.shot;
    if (edit->revision.number == easel->edit.revision.number) { // only its shot has come back
        edit->subject.shot = NULL;
        return;
    }
    bool restarts = edit->subject.key != easel->edit.subject.key;
    if (easel->is_bound && restarts)
        easel->abandoned = is_in_first_pass(easel);
    if (easel->frame_cost_s == 0)
        easel->frame_cost_s = station->frame_cost_s;
    else if (edit->made_s - easel->edit.made_s < 3 * station->profile->settle_s)
        easel->moved_s = station->now_s;
    free(easel->edit.hotspots);
    easel->edit = *edit;
    edit->subject.shot = NULL;
    edit->hotspots = NULL;
    easel->is_bound &= !restarts;
    easel->is_shown = easel->is_finished = false;
    easel->served_s = station->now_s;
}

// ---- Frames ----

struct finish easel_finish(const struct session *session)
{
    const struct edit *edit = &session->easel.edit;
    return (struct finish){edit->display, session->pacer.options.alpha && edit->is_transparent};
}

static struct pacer_offer offer_at(const struct easel *easel, uvec2 size, uint32_t samples)
{
    uvec2 full = easel->edit.subject.size;
    return (struct pacer_offer){easel->edit.revision.number, samples, size,
                                .is_full_size = size.x == full.x && size.y == full.y};
}

static struct pacer_offer canvas_offer(const struct session *session, uint32_t samples)
{
    const struct canvas *canvas = session->easel.canvas;
    struct pacer_offer offer = offer_at(&session->easel, canvas->size, samples);
    offer.final = canvas->print && offer.is_full_size;
    offer.progress = offer.final ? 1
                     : offer.is_full_size
                         ? film_status(canvas->film, session->station->final_samples).progress
                         : 0;
    return pacer_choose(&session->pacer, offer);
}

static double due_s(const struct session *session, struct pacer_offer offer)
{
    return session->encoding || session->closed || !offer.samples
               ? INFINITY
               : pacer_due_s(&session->pacer, offer, session->station->now_s);
}

bool easel_wants_frame(const struct session *session, uint32_t samples)
{
    return due_s(session, canvas_offer(session, samples)) <= session->station->now_s;
}

void easel_offer(struct session *session, struct plate *plate)
{
    struct easel *easel = &session->easel;
    if (!plate_has_finish(plate, easel_finish(session)) || !plate->samples
        || 2 * plate->samples < easel->canvas->samples)
        return;
    struct pacer_offer offer = offer_at(easel, plate->picture.size, plate->samples);
    offer.final = plate->final && offer.is_full_size;
    offer.progress = offer.is_full_size ? plate->progress : 0;
    offer = pacer_choose(&session->pacer, offer);
    if (due_s(session, offer) > session->station->now_s)
        return;
    encoder_start(session, plate, offer);
    easel->is_shown = true;
    easel->is_finished = offer.final;
    easel->framed_s = easel->served_s = session->station->now_s;
}

// ---- Choosing a canvas ----

static bool has_room_for_full_size(const struct session *session)
{
    const struct station *station = session->station;
    const struct canvas *own = session->easel.canvas;
    uint64_t used = station->gallery.film_pixels;
    used -= own && own->film && own->holders == 1 ? own->progress.pixel_count : 0;
    return used == 0
           || (double)used + area(session->easel.edit.subject.size)
                  <= (double)station->film_pixel_limit;
}

// Those in the background make no other visitor's frames smaller.
static double frame_budget_s(const struct session *session)
{
    const uint32_t *counts = session->station->census.sessions;
    uint32_t others = session->pacer.options.background ? counts[STATE_BACKGROUND] : 0;
    return budget_frame_s(session->station->profile, counts[STATE_DRAGGED] + others);
}

// Of the next canvas.
static unsigned wanted_rung(const struct session *session)
{
    const struct easel *easel = &session->easel;
    const struct station *station = session->station;
    if (easel->is_shown || session->pacer.options.full_size)
        return 0;
    // A sparse frame keeps its edges and textures, which a smaller dense one would not.
    double pixels = frame_budget_s(session) / (easel->frame_cost_s * station->profile->sparse_cost);
    struct preview_limits limits = {has_room_for_full_size(session) ? pixels : 0,
                                    (double)pacer_motion_pixels(&session->pacer),
                                    station->profile->least_pixels};
    return preview_rung(easel->rung, easel->edit.subject.size, limits);
}

// Previews and small pictures never wait for room.
static bool lacks_room(const struct session *session, unsigned rung)
{
    return !rung
           && area(session->easel.edit.subject.size) > 4.0 * session->station->profile->least_pixels
           && !has_room_for_full_size(session);
}

static bool needs_canvas(const struct easel *easel)
{
    return !easel->is_bound || (easel->is_shown && !is_at_full_size(easel));
}

static bool begin_canvas(struct session *session, struct subject subject, struct error *err)
{
    struct station *station = session->station;
    struct easel *easel = &session->easel;
    struct canvas *found = gallery_find(&station->gallery, subject.key);
    session->hub->counters.pictures[!found         ? SOURCE_RENDERED
                                    : found->print ? SOURCE_CACHED
                                                   : SOURCE_JOINED]++;
    if (found) {
        hold(session, found);
        return true;
    }
    easel->is_sparse = !easel->is_shown && !session->pacer.options.full_size
                       && area(subject.size) * easel->frame_cost_s > frame_budget_s(session);
    double path_cost_s = easel->canvas ? easel->canvas->progress.path_cost_s : station->path_cost_s;
    return easel->is_bound = gallery_begin(&station->gallery, &easel->canvas, subject,
                                           easel->is_sparse, path_cost_s, err);
}

static bool begin_preview(struct session *session, unsigned rung, struct error *err)
{
    struct subject full = session->easel.edit.subject;
    uvec2 size = preview_size(rung, full.size);
    struct shot *shot = shot_scaled(full.shot, size, err);
    bool ok = shot && begin_canvas(session, subject_of(shot, size, full.display), err);
    shot_release(shot);
    return ok;
}

bool easel_bind(struct session *session)
{
    struct easel *easel = &session->easel;
    if (!needs_canvas(easel))
        return true;
    unsigned rung = wanted_rung(session);
    if (lacks_room(session, rung))
        return false;
    if (!easel->is_shown)
        easel->rung = rung;
    struct error err;
    bool ok = rung ? begin_preview(session, rung, &err)
                   : begin_canvas(session, easel->edit.subject, &err);
    if (!ok)
        easel_fail(session, &err);
    return ok;
}

// A picture that someone else has begun costs nothing at full size, but may still be too much for
// the link, unless it is the final one, which has to be sent anyway.
static void look_in_gallery(struct session *session)
{
    struct easel *easel = &session->easel;
    struct subject subject = easel->edit.subject;
    if (is_at_full_size(easel))
        return;
    const struct canvas *found = gallery_find(&session->station->gallery, subject.key);
    bool is_carried = area(subject.size) <= (double)pacer_motion_pixels(&session->pacer);
    if (found && (found->print || easel->is_shown || (found->samples && is_carried)))
        begin_canvas(session, subject, NULL);
}

// ---- Bidding ----

static struct wish wait_until(const struct session *session, double until_s)
{
    double limit_s = session->easel.served_s + LONGEST_WAIT_S;
    if (isinf(until_s) && session->station->now_s >= limit_s)
        return (struct wish){.kind = WISH_SLEEP};
    return (struct wish){WISH_WAIT, .until_s = isinf(until_s) ? limit_s : until_s};
}

static struct wish run_with(struct bid bid)
{
    return (struct wish){WISH_RUN, .bid = bid};
}

static struct wish wish_for_canvas(struct session *session, enum rank rank)
{
    struct easel *easel = &session->easel;
    const struct station *station = session->station;
    unsigned rung = wanted_rung(session);
    uvec2 size = preview_size(rung, easel->edit.subject.size);
    double start_s = easel->is_shown ? easel->edit.made_s + station->profile->settle_s
                                     : due_s(session, offer_at(easel, size, 1));
    if (start_s > station->now_s)
        return wait_until(session, start_s);
    if (lacks_room(session, rung)) {
        hold(session, NULL); // or two could each wait for the other's preview to go
        return wait_until(session, station->now_s + station->profile->settle_s);
    }
    struct canvas unmade = {.progress = {(uint64_t)area(size), 0, easel->frame_cost_s}};
    return run_with(run_bid(station, &unmade, rank));
}

// One of those who hold a canvas bids to trace it, and the others only for their own frames.
static struct wish wish_for_frame(struct session *session, enum rank rank)
{
    struct station *station = session->station;
    struct canvas *canvas = session->easel.canvas;
    double frame_s = due_s(session, canvas_offer(session, canvas->samples));
    bool only_shows = canvas->print || (!session->easel.is_shown && canvas->samples > 0);
    if (!only_shows && canvas->bid_round != station->round) {
        canvas->bid_round = station->round;
        return run_with(run_bid(station, canvas, rank));
    }
    if (frame_s > station->now_s)
        return wait_until(session, only_shows ? frame_s : station->now_s + LONGEST_WAIT_S);
    double cost_s = 0.5 * area(canvas->size) * session->easel.frame_cost_s;
    return run_with((struct bid){.rank = rank, .cost_s = cost_s, .is_whole = true});
}

static enum rank rank_of(const struct session *session)
{
    const struct easel *easel = &session->easel;
    const struct station *station = session->station;
    if (!easel->is_shown && session->pacer.options.background)
        return RANK_BACKGROUND;
    if (!easel->is_shown)
        return policy_frame_rank(station->now_s - easel->framed_s,
                                 station->profile->frame_interval_s);
    if (needs_canvas(easel) || easel->canvas->print
        || film_status(easel->canvas->film, station->final_samples).final)
        return RANK_YOUNG;
    // Between two edits of a drag, more samples are a luxury.
    bool is_settled = station->now_s - easel->edit.made_s >= station->profile->settle_s;
    return is_settled && easel->canvas->samples < YOUNG_SAMPLES ? RANK_YOUNG : RANK_POLISH;
}

// A drag needs its smallest frames at their rate, and a picture that was let go of needs a sample.
static void count_in(struct census *census, const struct session *session, enum rank rank)
{
    const struct easel *easel = &session->easel;
    const struct budget_profile *profile = session->station->profile;
    if (session->pacer.options.background) {
        census->sessions[STATE_BACKGROUND]++;
        return;
    }
    double pixels = area(easel->edit.subject.size);
    bool is_dragged = session->station->now_s - easel->moved_s < 3 * profile->settle_s;
    census->sessions[is_dragged            ? STATE_DRAGGED
                     : rank == RANK_POLISH ? STATE_POLISHING
                                           : STATE_YOUNG]++;
    if (is_dragged)
        census->load +=
            fmin(pixels, profile->least_pixels) * easel->frame_cost_s / profile->frame_interval_s;
    else if ((easel->is_shown || session->pacer.options.full_size)
             && (needs_canvas(easel) || !easel->canvas->samples))
        census->load += pixels * easel->frame_cost_s / profile->backlog_s;
}

struct wish easel_review(struct session *session, struct census *census)
{
    struct easel *easel = &session->easel;
    struct station *station = session->station;
    if (session->newest.subject.shot && !should_finish_pass(easel))
        adopt(session);
    if (!easel->edit.subject.shot && easel->edit.revision.number && !easel->is_finished
        && !session->failed)
        session_refresh(session);
    if (!easel->edit.subject.shot || session->pacer.options.paused)
        return (struct wish){.kind = WISH_SLEEP};
    if (session->pacer.options.full_size && !is_at_full_size(easel))
        easel->is_bound = false;
    if (!easel->is_finished)
        look_in_gallery(session);
    if (!easel->is_finished && easel->is_bound)
        easel_offer(session, easel->canvas->plate);
    if (easel->is_finished)
        return (struct wish){.kind = WISH_SLEEP};

    enum rank rank = rank_of(session);
    struct wish wish =
        needs_canvas(easel) ? wish_for_canvas(session, rank) : wish_for_frame(session, rank);
    if (wish.kind != WISH_SLEEP)
        count_in(census, session, rank);
    wish.bid.owner = session;
    wish.bid.used_s = fading_value(easel->used, station->now_s);
    wish.bid.waited_s = station->now_s - easel->served_s;
    return wish;
}
