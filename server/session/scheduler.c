// The thread that drives one device. It holds the hub's lock except while the device works, and
// waits for nothing else. It looks only at parties that are awake, and only it puts one to sleep.
#include <math.h>

#include "base/clock.h"
#include "session/state.h"

// Runs stay short for this long after an edit.
static const double EDITING_S = 1;

struct round {
    struct bid bids[SESSION_COUNT_LIMIT + STILL_BID_LIMIT];
    size_t bid_count;
    double wake_s;
};

static void put_to_sleep(struct party *party)
{
    struct station *station = party->station;
    if (party->easel.canvas && party->easel.canvas->print && !party->failed)
        station->scout.visitor = party;
    easel_put_away(party);
    TAILQ_REMOVE(&station->awake, party, link);
    party->is_awake = false;
    party_retire(party);
}

static void note_wish(struct round *round, struct wish wish)
{
    if (wish.kind == WISH_RUN)
        round->bids[round->bid_count++] = wish.bid;
    if (wish.kind == WISH_WAIT)
        round->wake_s = fmin(round->wake_s, wish.until_s);
}

static void gather_bids(struct round *round, struct station *station)
{
    struct census census = {0};
    round->bid_count = 0;
    round->wake_s = INFINITY;
    station->now_s = clock_now_s();
    station->round++;
    for (struct party *party = TAILQ_FIRST(&station->awake), *next; party; party = next) {
        next = TAILQ_NEXT(party, link);
        party_sweep(party);
        struct wish wish = easel_review(party, &census);
        note_wish(round, wish);
        if (wish.kind == WISH_SLEEP)
            put_to_sleep(party);
    }
    fading_follow(&station->saturation, station->census.load, station->now_s);
    station->census = census;
    round->bid_count += stills_review(station, round->bids + round->bid_count);
    if (round->bid_count == 0)
        note_wish(round, scout_review(station));
}

static void wait_until(struct station *station, double wake_s)
{
    double limit_s = fmin(wake_s, station->now_s + 3600);
    struct timespec time = {(time_t)limit_s, (long)(1e9 * (limit_s - floor(limit_s)))};
    pthread_cond_clockwait(&station->changed, &station->hub->lock, CLOCK_MONOTONIC, &time);
}

static double run_length_s(const struct station *station, const struct round *round)
{
    bool is_short = station->now_s - station->edited_s < EDITING_S || !round->bids[0].owner;
    return is_short ? station->profile->short_run_s : station->profile->long_run_s;
}

// A still has a run to itself, so only one is served in a round. So has a party under suspicion.
static void run_winners(struct station *station, struct bid *bids, size_t count, double run_s)
{
    struct still *still = NULL;
    size_t live_count = 0;
    struct bid lone = {0};
    for (size_t i = 0; i < count; i++)
        if (bids[i].rank == RANK_STILL)
            still = still ? still : bids[i].owner;
        else if (bids[i].owner && party_runs_alone(bids[i].owner))
            lone = lone.owner && lone.waited_s >= bids[i].waited_s ? lone : bids[i];
        else
            bids[live_count++] = bids[i];
    if (live_count)
        run_bids(station, bids, live_count, run_s);
    if (lone.owner && !station_is_lost(station))
        run_bids(station, &lone, 1, run_s);
    if (still && !station_is_lost(station))
        stills_run(still);
}

void *scheduler_run(void *context)
{
    struct station *station = context;
    struct round round;
    pthread_mutex_lock(&station->hub->lock);
    for (;;) {
        double recovery_s = recovery_review(station);
        probes_answer(station); // before the next edit is adopted, or a drag would leave no chance
        gather_bids(&round, station);
        if (station->hub->stopping && station->hub->party_count + station->still_count == 0
            && !station->scout.is_out)
            break;
        if (round.bid_count == 0) {
            bool is_news = station_is_lost(station) && station->pause_s == 0;
            wait_until(station, is_news ? station->now_s : fmin(round.wake_s, recovery_s));
            continue;
        }
        struct run_limits limits = {run_length_s(station, &round), RENDER_TASK_LIMIT / 2};
        run_winners(station, round.bids, policy_choose(round.bids, round.bid_count, limits),
                    limits.run_s);
    }
    scout_dismiss(station);
    pthread_mutex_unlock(&station->hub->lock);
    return NULL;
}
