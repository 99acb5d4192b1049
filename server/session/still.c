// A still as its caller sees it.
#include <xxhash.h>

#include "base/clock.h"
#include "render/pick.h"
#include "session/still_state.h"

enum { QUEUE_LIMIT = 256 };

static uint64_t key_of(const struct still *still)
{
    const struct station *station = still->station;
    struct subject subject =
        subject_of(still->shot, still->tiling.size, still->offer.shown.display);
    const uint64_t parts[] = {subject.key, subject.display.tone_map, station->hub->version,
                              station->final_samples, station->device.on_cpu};
    return XXH3_64bits(parts, sizeof parts);
}

struct still *still_create(struct hub *hub, struct access_grant grant, const cJSON *view,
                           uvec2 size, struct error *err)
{
    struct still *still;
    if (!allocate(still, 1, err))
        return NULL;
    pthread_mutex_lock(&hub->lock);
    still->station = hub_least_loaded(hub, clock_now_s());
    pthread_mutex_unlock(&hub->lock);
    if (!offer_patch(&still->offer, NULL, view, hub_terms(hub, grant, size), &still->change, err)
        || !(still->shot = shot_create(still->station->renderer, &still->offer.shown, size, err))) {
        still_free(still);
        return NULL;
    }
    still->tiling = tiling_of(size, still->station->profile->still_tile_side);
    still->key = key_of(still);
    return still;
}

void still_free(void *context)
{
    struct still *still = context;
    film_destroy(still->film);
    image_destroy(&still->image);
    shot_release(still->shot);
    offer_destroy(&still->offer);
    free(still);
}

void still_destroy(struct still *still)
{
    if (!still)
        return;
    struct station *station = still->station;
    pthread_mutex_lock(&station->hub->lock);
    bool queued = still->abandoned = still->queued;
    if (queued)
        pthread_cond_signal(&station->changed);
    pthread_mutex_unlock(&station->hub->lock);
    if (!queued)
        still_free(still);
}

uint64_t still_key(const struct still *still)
{
    return still->key;
}

bool still_is_pinned(const struct still *still)
{
    return offer_is_pinned(&still->offer, still->station->hub->catalog);
}

cJSON *still_describe(struct still *still, struct error *err)
{
    const struct offer *offer = &still->offer;
    cJSON *hotspots = shot_hotspots(still->shot, &offer->shown, err);
    if (!hotspots)
        return NULL;
    struct revision revision = {.camera = shot_camera(still->shot)};
    cJSON *object = answer_describe(&(struct answer){.revision = &revision,
                                                     .scene = offer_scene(offer),
                                                     .options = offer_options(offer),
                                                     .clamped = still->change.clamped});
    if (!cJSON_AddItemToObjectCS(object, "hotspots", hotspots))
        cJSON_Delete(hotspots);
    else if (cJSON_AddBoolToObject(object, "transparent",
                                   offer->shown.background.mode == BACKGROUND_TRANSPARENT)
             && cJSON_AddItemToObjectCS(object, "shown",
                                        cJSON_Duplicate(offer->shown.document, true))
             && cJSON_AddBoolToObject(cJSON_AddObjectToObject(object, "device"), "cpu",
                                      still->station->device.on_cpu))
        return object;
    cJSON_Delete(object);
    error_set(err, ERROR_INTERNAL, "out of memory");
    return NULL;
}

cJSON *still_pick(struct still *still, vec2 at, struct error *err)
{
    struct pick hit;
    return shot_pick(still->shot, at, &hit, err) ? pick_describe(&hit, err) : NULL;
}

bool still_render(struct still *still, bool with_alpha, void (*done)(void *context), void *context,
                  struct error *err)
{
    struct station *station = still->station;
    still->format = with_alpha ? PICTURE_RGBA8 : PICTURE_RGB8;
    still->done = done;
    still->context = context;
    still->run_s = station->profile->short_run_s;
    still->served_s = clock_now_s();
    pthread_mutex_lock(&station->hub->lock);
    bool queued = still->queued = station->still_count < QUEUE_LIMIT;
    if (queued) {
        TAILQ_INSERT_TAIL(&station->stills, still, link);
        station->still_count++;
        pthread_cond_signal(&station->changed);
    }
    station->hub->counters.refused += !queued;
    pthread_mutex_unlock(&station->hub->lock);
    return queued
           || fail_as(err, ERROR_BUSY, "the server is busy: %d stills are waiting", QUEUE_LIMIT);
}

const struct image *still_image(const struct still *still, struct error *err)
{
    if (still->failed)
        *err = still->failure;
    return still->failed ? NULL : &still->image;
}
