// Renders a station's stills, tile by tile. Rounding depends on how paths fall into batches, so a
// still has its runs to itself, and their length does not depend on the clock.
#include <sys/param.h>

#include "base/clock.h"
#include "base/log.h"
#include "session/still_state.h"

enum { QUEUE_LIMIT = 256, OWN_LIMIT = 192 };

static bool have_one_caller(const struct still *a, const struct still *b)
{
    const struct quota_client *first = &a->grant.client, *second = &b->grant.client;
    struct address one = address_group(first->address), other = address_group(second->address);
    return memcmp(&one, &other, sizeof one) == 0 || (first->token && first->token == second->token);
}

// Callers take turns, so that one's many stills delay another's by only a few. It passes none that
// has begun, whose memory would wait with it.
bool still_enqueue(struct still *still, struct error *err)
{
    struct station *station = still->station;
    struct still *first = TAILQ_FIRST(&station->stills), *before = NULL;
    uint32_t own_count = 0;
    still->turn = first ? first->turn : 0;
    for (const struct still *other = first; other; other = TAILQ_NEXT(other, link))
        if (have_one_caller(other, still)) {
            own_count++;
            still->turn = MAX(still->turn, other->turn + 1);
        }
    if (station->still_count >= QUEUE_LIMIT)
        return fail_as(err, ERROR_BUSY, "the server is busy: %d stills are waiting", QUEUE_LIMIT);
    if (still->grant.client.quotas && own_count >= OWN_LIMIT)
        return fail_as(err, ERROR_BUSY, "one address or token may have %d different stills waiting",
                       OWN_LIMIT);
    for (struct still *other = first; other; other = TAILQ_NEXT(other, link))
        before = other->is_begun || other->turn <= still->turn ? other : before;
    if (before)
        TAILQ_INSERT_AFTER(&station->stills, before, still, link);
    else
        TAILQ_INSERT_TAIL(&station->stills, still, link);
    still->queued = true;
    station->still_count++;
    pthread_cond_signal(&station->changed);
    return true;
}

static void dequeue(struct still *still)
{
    TAILQ_REMOVE(&still->station->stills, still, link);
    still->station->still_count--;
    still->queued = false;
}

static void finish(struct still *still)
{
    if (still->abandoned)
        return;
    if (still->failed)
        log_error("still.failed", "%s", still->failure.message);
    still->station->hub->counters.stills += !still->failed;
    dequeue(still);
    still->done(still->context);
}

static void come_back(struct still *still)
{
    struct station *station = still->station;
    pthread_mutex_lock(&station->hub->lock);
    still->is_out = false;
    if (still->failed || still->tile == tiling_count(still->tiling))
        finish(still);
    pthread_cond_signal(&station->changed);
    pthread_mutex_unlock(&station->hub->lock);
}

static void send_out(struct still *still, void (*run)(void *still))
{
    still->is_out = true;
    still->task = (struct pool_task){.run = run, .context = still};
    pool_submit(still->station->hub->workers, &still->task);
}

// The tiles that it has stay, since the new device gives the same pixels.
static void shoot_again(void *context)
{
    struct still *still = context;
    film_destroy(still->film);
    still->film = NULL;
    struct shot *shot = station_shot(still->station, &still->offer.shown, still->tiling.size, NULL,
                                     &still->failure);
    still->failed = !shot
                    || (shot_key(shot) != shot_key(still->shot)
                        && !fail_as(&still->failure, ERROR_BUSY,
                                    "the device was lost, and an asset has changed since"));
    shot_release(still->shot);
    still->shot = shot;
    come_back(still);
}

// Only one picture of several tiles is under way, which bounds the memory that they fill, and
// leaves places for small ones.
size_t stills_review(struct station *station, struct bid bids[STILL_BID_LIMIT])
{
    size_t count = 0;
    bool has_large = false;
    for (struct still *still = TAILQ_FIRST(&station->stills), *next; still; still = next) {
        next = TAILQ_NEXT(still, link);
        if (still->abandoned && !still->is_out) {
            dequeue(still);
            still->task = (struct pool_task){.run = still_free, .context = still};
            pool_submit(station->hub->workers, &still->task);
            continue;
        }
        if (!still->is_out
            && !blame_check_still(station, still->key, &still->grant, &still->failure)) {
            still->failed = true;
            finish(still);
            continue;
        }
        if (!still->is_out && shot_is_lost(still->shot))
            send_out(still, shoot_again);
        bool is_large = tiling_count(still->tiling) > 1, waits = is_large && has_large;
        has_large |= is_large;
        if (!waits && !still->is_out && count < STILL_BID_LIMIT)
            bids[count++] = (struct bid){still,
                                         RANK_STILL,
                                         fading_value(still->used, station->now_s),
                                         station->now_s - still->served_s,
                                         still->run_s,
                                         .is_whole = true};
    }
    return count;
}

static void paste(void *context)
{
    struct still *still = context;
    uvec2 size = still->tiling.size;
    still->failed = !still->image.pixels
                    && !image_create(&still->image, size.x, size.y,
                                     picture_image_format(still->format), &still->failure);
    if (!still->failed)
        tiling_paste(still->tiling, still->tile++, still->picture.planes[0],
                     still->picture.strides_bytes[0], &still->image);
    picture_destroy(&still->picture);
    come_back(still);
}

static bool begin_tile(struct still *still, struct tile tile, struct error *err)
{
    struct film_options options = {(uint32_t)shot_key(still->shot) + still->tile, .adaptive = true,
                                   .layered = still->is_layered};
    struct shot *shot = shot_cropped(still->shot, tile.origin, tile.size, err);
    bool ok = shot && (still->film = film_create(still->station->renderer, err))
              && film_restart(still->film, shot, options, err);
    shot_release(shot);
    return ok;
}

// Without the lock. Once the film is clean, it leaves the tile in the still's picture.
static bool advance(struct still *still, struct render_task *task, struct error *err)
{
    const struct station *station = still->station;
    struct tile tile = tiling_tile(still->tiling, still->tile);
    if (!still->film && !begin_tile(still, tile, err))
        return false;
    *task = (struct render_task){still->film, station->final_samples, station->profile->still_paths,
                                 .display = shot_display(still->shot)};
    if (film_status(still->film, station->final_samples).final) {
        task->picture = &still->picture;
        if (!picture_create(task->picture, station->renderer, still->format, tile.size, err))
            return false;
    }
    return renderer_run(station->renderer, task, 1, err);
}

void stills_run(struct still *still)
{
    struct station *station = still->station;
    struct render_task task = {0};
    still->is_begun = true;
    pthread_mutex_unlock(&station->hub->lock);
    still->failed = !advance(still, &task, &still->failure);
    if (still->failed || task.picture) {
        film_destroy(still->film);
        still->film = NULL;
    }
    if (still->failed)
        picture_destroy(&still->picture);
    pthread_mutex_lock(&station->hub->lock);

    still->served_s = station->now_s = clock_now_s();
    still->run_s = task.device_s;
    station->device_s[RANK_STILL] += task.device_s;
    fading_add(&still->used, task.device_s, station->now_s);
    if (still->failed && station_is_lost(station)) {
        blame_still(station, still->key, &still->grant);
        still->failed = false;
    } else if (still->failed) {
        finish(still);
    } else if (task.picture) {
        send_out(still, paste);
    }
}
