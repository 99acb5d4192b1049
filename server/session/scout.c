// Spends idle time on the choices that a visitor may try next.
#include <math.h>

#include "session/state.h"

// A product's other choices, or else the model's variants.
static cJSON *likely_patches(struct station *station, const struct offer *seen)
{
    size_t limit = station->hub->options.guess_count;
    cJSON *patches = offer_neighbours(seen, limit);
    struct shot *shot =
        patches && !patches->child
            ? shot_create(station->renderer, &seen->shown, station->scout.size, &(struct error){0})
            : NULL;
    for (size_t i = 0; shot && i < limit && shot_variant(shot, i); i++) {
        cJSON *patch = cJSON_CreateObject();
        cJSON_AddStringToObject(patch, "variant", shot_variant(shot, i));
        cJSON_AddItemToArray(patches, patch);
    }
    shot_release(shot);
    return patches;
}

// On a worker. A guess that fails is dropped: its error comes if a visitor asks for it.
static void make_subjects(void *context)
{
    struct station *station = context;
    struct scout *scout = &station->scout;
    struct offer_terms terms = hub_terms(station->hub, &scout->grant, scout->size);
    struct offer seen, next;
    struct view_change change;
    struct error err;
    struct subject subjects[HUB_GUESS_LIMIT];
    size_t count = 0;
    cJSON *patches = offer_patch(&seen, NULL, scout->view, terms, &change, &err)
                         ? likely_patches(station, &seen)
                         : NULL;
    for (const cJSON *patch = patches ? patches->child : NULL; patch; patch = patch->next) {
        struct shot *shot = offer_patch(&next, &seen, patch, terms, &change, &err)
                                ? shot_create(station->renderer, &next.shown, scout->size, &err)
                                : NULL;
        if (shot)
            subjects[count++] = subject_of(shot, scout->size, shot_display(shot));
        offer_destroy(&next);
    }
    cJSON_Delete(patches);
    cJSON_Delete(scout->view);
    offer_destroy(&seen);

    pthread_mutex_lock(&station->hub->lock);
    while (count > 0)
        scout->subjects[scout->subject_count++] = subjects[--count];
    scout->is_out = false;
    pthread_cond_signal(&station->changed);
    pthread_mutex_unlock(&station->hub->lock);
}

void scout_dismiss(struct station *station)
{
    struct scout *scout = &station->scout;
    gallery_hold(&station->gallery, &scout->canvas, NULL);
    while (scout->subject_count > 0)
        shot_release(scout->subjects[--scout->subject_count].shot);
}

static void set_out(struct station *station)
{
    struct scout *scout = &station->scout;
    struct party *visitor = scout->visitor;
    scout->visitor = NULL;
    if (visitor->is_awake || pthread_mutex_trylock(&visitor->lock) != 0)
        return;
    scout->view = cJSON_Duplicate(visitor->draft.offer.asked.document, true);
    scout->size = visitor->draft.format.size;
    scout->grant = visitor->draft.grant;
    pthread_mutex_unlock(&visitor->lock);
    if (!scout->view)
        return;
    scout_dismiss(station);
    scout->is_out = true;
    scout->task = (struct pool_task){.run = make_subjects, .context = station};
    pool_submit(station->hub->workers, &scout->task);
}

static void begin_next(struct station *station)
{
    struct scout *scout = &station->scout;
    struct subject subject = scout->subjects[--scout->subject_count];
    struct error err;
    if (!gallery_find(&station->gallery, subject.key)
        && gallery_begin(&station->gallery, &scout->canvas, subject, false, station->path_cost_s,
                         &err))
        scout->canvas->is_guess = true;
    shot_release(subject.shot);
}

struct wish scout_review(struct station *station)
{
    struct scout *scout = &station->scout;
    // A drag leaves gaps, which are no time to begin anything.
    double calm_s = station->edited_s + station->profile->settle_s;
    // A guess may have been what lost the device.
    if (!station->hub->options.guess_count || station->hub->stopping || station_is_shaken(station))
        return (struct wish){.kind = WISH_SLEEP};
    if (station->now_s < calm_s)
        return (struct wish){WISH_WAIT, .until_s = calm_s};
    if (scout->visitor && !scout->is_out)
        set_out(station);
    if (scout->canvas && scout->canvas->print)
        gallery_hold(&station->gallery, &scout->canvas, NULL);
    while (!scout->canvas && scout->subject_count > 0)
        begin_next(station);
    if (!scout->canvas)
        return (struct wish){.kind = WISH_SLEEP};
    return (struct wish){WISH_RUN, .bid = run_bid(station, scout->canvas, RANK_GUESS)};
}
