// A still as its caller sees it.
#include <xxhash.h>

#include "base/clock.h"
#include "render/pick.h"
#include "session/still_state.h"

// Just over 3840x2160, and 512 MiB before it is compressed.
enum { LAYERED_PIXEL_LIMIT = 1 << 23 };

static uint64_t key_of(const struct still *still)
{
    const struct station *station = still->station;
    struct subject subject = subject_of(still->shot, still->tiling.size, shot_display(still->shot));
    const uint64_t parts[] = {subject.key, view_display_hash(subject.display),
                              station->hub->version, station->final_samples,
                              station->device.on_cpu};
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
    still->grant = grant;
    still->terms = hub_terms(hub, &still->grant, size);
    if (!offer_patch(&still->offer, NULL, view, still->terms, &still->change, err)
        || !(still->shot = station_shot(still->station, &still->offer.shown, size, NULL, err))) {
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

// Depths tell much of a mesh, so they go only to those who may ask for that channel.
static bool check_may_see_depth(const struct still *still, struct error *err)
{
    cJSON *patch = cJSON_Parse("{\"display\": {\"channel\": \"depth\"}}");
    struct offer trial = {0};
    bool ok =
        (patch || fail_as(err, ERROR_INTERNAL, "out of memory"))
        && offer_patch(&trial, &still->offer, patch, still->terms, &(struct view_change){0}, err);
    offer_destroy(&trial);
    cJSON_Delete(patch);
    return ok || fail_within(err, "an EXR has a layer of depths");
}

bool still_add_layers(struct still *still, struct error *err)
{
    uvec2 size = still->tiling.size;
    if (size.x * size.y > LAYERED_PIXEL_LIMIT)
        return fail_as(err, ERROR_LIMIT,
                       "the size is %ux%u; an EXR has at most %d pixels, such as 3840x2160", size.x,
                       size.y, LAYERED_PIXEL_LIMIT);
    still->is_layered = true;
    return check_may_see_depth(still, err)
           && renderer_prepare_layers(still->station->renderer, err);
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
    cJSON *described = shot_pick(still->shot, at, &hit, err) ? pick_describe(&hit, err) : NULL;
    access_trim_hit(&still->grant, described);
    return described;
}

bool still_render(struct still *still, bool with_alpha, void (*done)(void *context), void *context,
                  struct error *err)
{
    struct station *station = still->station;
    still->format = still->is_layered ? PICTURE_LAYERS : with_alpha ? PICTURE_RGBA8 : PICTURE_RGB8;
    still->done = done;
    still->context = context;
    still->run_s = station->profile->short_run_s;
    still->served_s = clock_now_s();
    pthread_mutex_lock(&station->hub->lock);
    bool queued = still_enqueue(still, err);
    station->hub->counters.refused += !queued;
    pthread_mutex_unlock(&station->hub->lock);
    return queued;
}

const struct image *still_image(const struct still *still, struct error *err)
{
    if (still->failed)
        *err = still->failure;
    return still->failed ? NULL : &still->image;
}
