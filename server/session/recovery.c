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

struct succession {
    struct pool_task task;
    struct renderer *lost, *next;
};

static void succeed(void *context)
{
    struct succession *succession = context;
    struct error err;
    if (!renderer_info(succession->next).on_cpu
        && !renderer_prepare_stand_in(succession->next, &err))
        log_error("device.no_stand_in", "%s", err.message);
    renderer_retire(succession->lost);
    free(succession);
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
    struct succession *succession;
    if (!allocate(succession, 1, err))
        return false;
    *succession =
        (struct succession){{.run = succeed, .context = succession}, .lost = station->renderer};
    pthread_mutex_unlock(&station->hub->lock);
    succession->next = renderer_replace(succession->lost, err);
    pthread_mutex_lock(&station->hub->lock);
    if (!succession->next) {
        free(succession);
        return false;
    }
    station->gallery.renderer = succession->next;
    station->renderer = succession->next;
    pool_submit(station->hub->workers, &succession->task);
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
    log_info("device.recovered", "%s is back", station->device.device_name);
    station->pause_s = 0;
    pthread_cond_broadcast(&station->recovered);
    wake_all(station);
    return station->now_s; // it may be lost again already
}
