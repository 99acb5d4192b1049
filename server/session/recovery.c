// Carrying on after a lost device. All that was on it is dropped, and is made again from the views.
#include <math.h>

#include "base/clock.h"
#include "base/log.h"
#include "session/state.h"

// How long a request waits for the next device, and how many it tries.
enum { PATIENCE_MS = 20000, ATTEMPT_LIMIT = 3 };
static const double FIRST_PAUSE_S = 0.25, LONGEST_PAUSE_S = 30;

// ---- For workers ----

static struct renderer *await_renderer(struct station *station)
{
    struct hub *hub = station->hub;
    if (!station_is_lost(station))
        return station->renderer;
    struct timespec until = clock_after_ms(PATIENCE_MS);
    pthread_mutex_lock(&hub->lock);
    pthread_cond_signal(&station->changed);
    while (station_is_lost(station) && !hub->stopping
           && pthread_cond_clockwait(&station->recovered, &hub->lock, CLOCK_MONOTONIC, &until)
                  == 0) {
    }
    pthread_mutex_unlock(&hub->lock);
    return station->renderer;
}

struct shot *station_shot(struct station *station, const struct view *view, uvec2 size,
                          const struct stage_listener *live, struct error *err)
{
    for (int attempt = 1;; attempt++) {
        struct renderer *renderer = await_renderer(station);
        bool is_hopeless = renderer_is_lost(renderer);
        struct shot *shot = live ? shot_create_with(renderer, view, size, *live, err)
                                 : shot_create(renderer, view, size, err);
        if (shot || is_hopeless || !renderer_is_lost(renderer) || attempt == ATTEMPT_LIMIT)
            return shot;
    }
}

// ---- For the scheduler ----

struct retirement {
    struct pool_task task;
    struct renderer *lost;
};

static void retire(void *context)
{
    struct retirement *retirement = context;
    renderer_retire(retirement->lost);
    free(retirement);
}

// At once, since the next one may need its memory.
static bool begin_retiring(struct station *station, struct error *err)
{
    struct retirement *retirement;
    if (station->retired == station->renderer)
        return true;
    if (!allocate(retirement, 1, err))
        return false;
    *retirement =
        (struct retirement){{.run = retire, .context = retirement}, .lost = station->renderer};
    station->retired = station->renderer;
    pool_submit(station->hub->workers, &retirement->task);
    return true;
}

// One that sleeps may have an edit that it has yet to adopt.
static void wake_all(struct station *station)
{
    for (struct session *session = LIST_FIRST(&station->hub->sessions); session;
         session = LIST_NEXT(session, in_hub))
        if (session->party->station == station) {
            party_wake(session->party);
            if (session->party->failed && !station_is_lost(station))
                party_refresh(session->party);
        }
}

static void abandon(struct station *station)
{
    station->hub->counters.losses++;
    station->lost_s = station->now_s;
    station->pause_s = FIRST_PAUSE_S;
    wake_all(station);
    for (struct party *party = TAILQ_FIRST(&station->awake); party; party = TAILQ_NEXT(party, link))
        easel_put_away(party);
    scout_dismiss(station);
    gallery_clear(&station->gallery);
}

static bool replace(struct station *station, struct error *err)
{
    if (!begin_retiring(station, err))
        return false;
    pthread_mutex_unlock(&station->hub->lock);
    struct renderer *next = renderer_replace(station->renderer, err);
    pthread_mutex_lock(&station->hub->lock);
    if (!next)
        return false;
    station->renderer = station->gallery.renderer = next;
    station_warm(station);
    return true;
}

double recovery_review(struct station *station)
{
    if (station_is_shaken(station)) // a worker may have brought guesses from the lost device
        scout_dismiss(station);
    if (!station_is_lost(station))
        return INFINITY;
    station->now_s = clock_now_s();
    if (station->pause_s == 0)
        abandon(station);
    if (station->hub->stopping)
        return INFINITY;
    if (station->now_s < station->retry_s)
        return station->retry_s;
    struct error err;
    if (!replace(station, &err)) {
        log_error("device.failed", "%s", err.message);
        station->pause_s = fmin(2 * station->pause_s, LONGEST_PAUSE_S);
        return station->retry_s = clock_now_s() + station->pause_s;
    }
    log_info("device.replaced", "%s is back", station->device.device_name);
    station->pause_s = 0;
    pthread_cond_broadcast(&station->recovered);
    wake_all(station);
    return station->now_s; // it may be lost again already
}
