#include "session/gallery.h"

#include <xxhash.h>

enum { SHELF_LIMIT = 4096 };

struct subject subject_of(struct shot *shot, uvec2 size, struct view_display display)
{
    const float exposure = display.exposure_stops + 0.0f; // -0 becomes 0
    uint64_t key = XXH3_64bits_withSeed(&exposure, sizeof exposure, shot_key(shot));
    return (struct subject){shot, key, size, display};
}

void gallery_init(struct gallery *gallery, struct renderer *renderer, uint64_t budget_bytes)
{
    *gallery = (struct gallery){.renderer = renderer, .budget_bytes = budget_bytes};
    TAILQ_INIT(&gallery->shelf);
}

struct canvas *gallery_find(const struct gallery *gallery, uint64_t key)
{
    struct canvas *canvas = LIST_FIRST(&gallery->buckets[key % GALLERY_BUCKETS]);
    while (canvas && canvas->key != key)
        canvas = LIST_NEXT(canvas, in_bucket);
    return canvas;
}

static struct film *take_film(struct gallery *gallery, struct canvas *canvas)
{
    struct film *film = canvas->film;
    gallery->film_pixels -= film ? canvas->progress.pixel_count : 0;
    canvas->film = NULL;
    return film;
}

static void drop_plates(struct canvas *canvas)
{
    for (size_t i = 0; i < FINISH_KINDS; i++) {
        plate_release(canvas->plates[i]);
        canvas->plates[i] = NULL;
    }
}

static void discard(struct gallery *gallery, struct canvas *canvas)
{
    LIST_REMOVE(canvas, in_bucket);
    film_destroy(take_film(gallery, canvas));
    print_destroy(canvas->print);
    drop_plates(canvas);
    free(canvas);
}

static uint64_t shelved_bytes(const struct canvas *canvas)
{
    uint64_t bytes = print_bytes(canvas->print);
    for (size_t i = 0; i < FINISH_KINDS; i++)
        bytes += canvas->plates[i] ? plate_bytes(canvas->plates[i]) : 0;
    return bytes;
}

static void unshelve(struct gallery *gallery, struct canvas *canvas)
{
    TAILQ_REMOVE(&gallery->shelf, canvas, on_shelf);
    gallery->shelved_bytes -= shelved_bytes(canvas);
    gallery->shelved_count--;
}

static void trim(struct gallery *gallery, uint64_t most_bytes)
{
    for (struct canvas *canvas = TAILQ_FIRST(&gallery->shelf), *next;
         canvas && (gallery->shelved_bytes > most_bytes || gallery->shelved_count > SHELF_LIMIT);
         canvas = next) {
        next = TAILQ_NEXT(canvas, on_shelf);
        unshelve(gallery, canvas);
        discard(gallery, canvas);
    }
}

// Guesses stand before all that was visited, so they never push any of it out.
static void shelve(struct gallery *gallery, struct canvas *canvas)
{
    struct canvas *after = canvas->is_guess ? TAILQ_FIRST(&gallery->shelf) : NULL;
    while (after && after->is_guess)
        after = TAILQ_NEXT(after, on_shelf);
    if (after)
        TAILQ_INSERT_BEFORE(after, canvas, on_shelf);
    else
        TAILQ_INSERT_TAIL(&gallery->shelf, canvas, on_shelf);
    gallery->shelved_bytes += shelved_bytes(canvas);
    gallery->shelved_count++;
    trim(gallery, gallery->budget_bytes);
}

void gallery_clear(struct gallery *gallery)
{
    trim(gallery, 0);
}

void gallery_hold(struct gallery *gallery, struct canvas **held, struct canvas *canvas)
{
    if (canvas && canvas->holders++ == 0) {
        unshelve(gallery, canvas);
        canvas->is_popular = true;
    }
    struct canvas *old = *held;
    *held = canvas;
    if (!old || --old->holders > 0)
        return;
    // Plates are in host memory, and most pictures are never asked for again.
    if (!old->is_popular)
        drop_plates(old);
    if (old->print && !old->film && shelved_bytes(old) <= gallery->budget_bytes)
        shelve(gallery, old);
    else
        discard(gallery, old);
}

// Finished pictures can be made again, so they give way when the device is full.
static bool restart(struct gallery *gallery, struct film *film, struct shot *shot,
                    struct film_options options, struct error *err)
{
    while (!film_restart(film, shot, options, err)) {
        if (!gallery->shelved_count)
            return false;
        trim(gallery, gallery->shelved_bytes / 2);
    }
    return true;
}

bool gallery_begin(struct gallery *gallery, struct canvas **held, struct subject subject,
                   bool sparse, double path_cost_s, struct error *err)
{
    struct film *film = *held && (*held)->holders == 1 ? take_film(gallery, *held) : NULL;
    gallery_hold(gallery, held, NULL);
    film = film ? film : film_create(gallery->renderer, err);
    // Each view has its own noise, so noise never freezes on the screen.
    struct film_options options = {(uint32_t)subject.key, .adaptive = true, .steady = true,
                                   .sparse = sparse};
    struct canvas *canvas;
    if (!film || !restart(gallery, film, subject.shot, options, err) || !allocate(canvas, 1, err)) {
        film_destroy(film);
        return false;
    }
    *canvas = (struct canvas){subject.key,
                              subject.size,
                              subject.display,
                              film,
                              .progress = {film_pixel_count(film), .path_cost_s = path_cost_s},
                              .holders = 1};
    LIST_INSERT_HEAD(&gallery->buckets[subject.key % GALLERY_BUCKETS], canvas, in_bucket);
    gallery->film_pixels += canvas->progress.pixel_count;
    *held = canvas;
    return true;
}

void gallery_finish(struct gallery *gallery, struct canvas *canvas)
{
    film_destroy(take_film(gallery, canvas));
    drop_plates(canvas);
}

bool canvas_is_developed(const struct canvas *canvas)
{
    bool is_developed = canvas->print != NULL;
    for (size_t i = 0; i < FINISH_KINDS; i++)
        is_developed |= canvas->plates[i] != NULL;
    return is_developed && !canvas->is_denoising;
}

void canvas_keep_plate(struct canvas *canvas, struct plate *plate)
{
    struct plate **place = &canvas->plates[finish_kind(plate->finish)];
    plate_release(*place);
    *place = plate;
}
