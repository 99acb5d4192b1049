// One device's pictures, by key. A canvas is a film while it is rendered and a print once it is
// finished; all who look at one view at one size hold the same canvas. Finished ones that nobody
// holds stay, within a budget. Only the device's scheduler touches any of this.
#pragma once

#include <sys/queue.h>

#include "session/budget.h"
#include "session/plate.h"

// A view at one size.
struct subject {
    struct shot *shot;
    uint64_t key;
    uvec2 size;
    struct view_display display; // its exposure is the one at which error is judged
};

// Borrows the shot.
struct subject subject_of(struct shot *shot, uvec2 size, struct view_display display);

struct canvas {
    uint64_t key;
    uvec2 size;
    struct view_display display;
    struct film *film;                  // or NULL
    struct print *print;                // or NULL
    struct plate *plates[FINISH_KINDS]; // the last developed of each kind, or NULL
    struct progress progress;
    uint32_t samples;
    uint32_t holders;
    bool is_denoising; // its film takes several runs for that, and has regions left
    bool is_guess;     // no visitor has seen it
    bool is_popular;   // one has come back to it

    uint64_t bid_round;       // the last in which someone bid to trace it
    struct render_task *task; // in the run that is being made
    LIST_ENTRY(canvas) in_bucket;
    TAILQ_ENTRY(canvas) on_shelf;
};

enum { GALLERY_BUCKETS = 1024 };

struct gallery {
    struct renderer *renderer;
    uint64_t budget_bytes;
    uint64_t shelved_bytes, shelved_count;
    uint64_t film_pixels;
    LIST_HEAD(, canvas) buckets[GALLERY_BUCKETS];
    TAILQ_HEAD(, canvas) shelf; // the first is the next to go
};

void gallery_init(struct gallery *gallery, struct renderer *renderer, uint64_t budget_bytes);
void gallery_clear(struct gallery *gallery); // nothing may be held

// Does not hold it.
struct canvas *gallery_find(const struct gallery *gallery, uint64_t key);

// *held is NULL or a canvas that the caller holds. This lets go of that, and holds `canvas`, which
// may be NULL.
void gallery_hold(struct gallery *gallery, struct canvas **held, struct canvas *canvas);

// The same for a new canvas, whose key must be absent. It takes over the old one's film, and so its
// history, if nobody else holds that. On failure *held is NULL.
bool gallery_begin(struct gallery *gallery, struct canvas **held, struct subject subject,
                   bool sparse, double path_cost_s, struct error *err);

// Gives back the film of a canvas whose print has been filled.
void gallery_finish(struct gallery *gallery, struct canvas *canvas);

// Whether its film or print has been turned into a picture.
bool canvas_is_developed(const struct canvas *canvas);

// Takes over a reference.
void canvas_keep_plate(struct canvas *canvas, struct plate *plate);
