// What each of a party's viewers gets of its picture, and when.
#include <math.h>
#include <sys/param.h>

#include "session/state.h"

static bool is_waiting(const struct session *session)
{
    return session->adopted.number && !session_is_gone(session) && session->pass.lapsed_s == 0
           && !session->pacer.options.paused
           && !pacer_is_finished(&session->pacer, session->adopted.number);
}

bool viewer_is_shown(const struct session *session)
{
    return session->adopted.number && session->pacer.shown.revision == session->adopted.number;
}

struct audience viewers_count(const struct party *party)
{
    struct audience audience = {.full_size = true, .background = true};
    PARTY_EACH (session, party) {
        audience.has_probes |= !STAILQ_EMPTY(&session->inquiries);
        if (!is_waiting(session))
            continue;
        const struct pacer *pacer = &session->pacer;
        audience.count++;
        audience.full_size &= pacer->options.full_size;
        audience.background &= pacer->options.background;
        audience.link_pixels =
            fmax(audience.link_pixels,
                 (double)pacer_motion_pixels(pacer)
                     / fit_share(party->easel.edit.subject.size, session->adopted.size));
    }
    audience.full_size &= audience.count > 0;
    audience.background &= audience.count > 0;
    return audience;
}

// The heights are the ladder's, so that screens of many sizes share a few encodings.
static uint32_t motion_height(const struct session *session, uvec2 whole, uint32_t most)
{
    double pixels = (double)pacer_motion_pixels(&session->pacer);
    double carried = fmin(most, sqrt(pixels / size_aspect(session->adopted.size)) + 0.5);
    unsigned rung = 0;
    while (rung + 1 < PREVIEW_RUNGS && preview_size(rung, whole).y > carried)
        rung++;
    return MIN(preview_size(rung, whole).y, most);
}

static const struct sight NEVER = {.due_s = INFINITY};

// A lone viewer's link has chosen the canvas, so it gets that as it is.
struct sight viewer_sight(const struct session *session, struct supply supply)
{
    if (session->encoding || !supply.samples || !is_waiting(session))
        return NEVER;
    const struct pacer *pacer = &session->pacer;
    const struct party *party = session->party;
    const struct station *station = party->station;
    const struct edit *edit = &party->easel.edit;
    uvec2 screen = session->adopted.size, whole = edit->subject.size;
    bool is_shared = party->viewer_count > 1, is_shown = viewer_is_shown(session);
    uint32_t height = MIN(supply.size.y, screen.y);
    if (is_shared && !is_shown && !pacer->options.full_size)
        height = motion_height(session, whole, height);

    struct sight sight = {.fit = fit_of(supply.size, whole, screen, height)};
    bool is_full_size = size_equal(sight.fit.size, screen);
    if (pacer->options.full_size && !is_full_size)
        return NEVER;
    sight.offer = pacer_choose(pacer, (struct pacer_offer){session->adopted.number, supply.samples,
                                                           sight.fit.size, is_full_size,
                                                           is_full_size && supply.final,
                                                           is_full_size ? supply.progress : 0});
    sight.finish = (struct finish){edit->display, pacer->options.alpha && edit->is_transparent,
                                   pacer->options.lossless && sight.offer.final};
    sight.due_s = pacer_due_s(pacer, sight.offer, station->now_s);
    // These are encoded for one viewer or slowly, which must not hold up the next edit of a drag.
    if (sight.finish.lossless || (is_shared && is_shown && height > pacer->shown.size.y))
        sight.due_s = fmax(sight.due_s, edit->made_s + station->profile->settle_s);
    return sight;
}
