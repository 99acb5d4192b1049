// What the files of session/ share. A session passes through four kinds of thread:
//
//   its owner's   session.c    queues requests, takes messages
//   a worker      editor.c     applies requests in order, and publishes the newest edit
//   a scheduler   easel.c      adopts that edit, and bids for the device; run.c spends what is won
//   an encoder    encoder.c    turns a developed picture into a frame
//
// One lock, the hub's, guards all that they exchange. Nobody holds it across anything slow.
#pragma once

#include "catalog/product.h"
#include "session/gallery.h"
#include "session/metrics.h"
#include "session/policy.h"
#include "session/request.h"
#include "session/session.h"

// All that a scheduler needs to show one revision.
struct edit {
    struct revision revision;
    struct subject subject; // owns its shot, which is NULL once it has been passed on or put away
    char *hotspots;         // as JSON, or NULL; passed on with the shot
    struct view_display display;
    bool is_transparent;
    double made_s;
};

// The view after every request so far. While a session is `editing`, only its worker touches it.
struct draft {
    struct offer offer; // empty before the first `open`
    uint64_t scene_key;
    uvec2 size;
    struct view_display first_display; // at the last restart
};

// What is being shown. Only the session's scheduler touches it.
struct easel {
    struct edit edit;
    struct canvas *canvas; // of this edit, of its preview, of an earlier edit, or NULL
    bool is_bound;         // the canvas is this edit's or its preview's
    bool is_shown;         // this edit has had a frame
    bool is_finished;      // and its final one
    bool abandoned;        // the pass before this one was, before it could be shown
    bool is_sparse;
    unsigned rung;
    double frame_cost_s; // of a pixel in a first frame; 0 until the first edit
    double moved_s;      // when it last had an edit on the heels of another
    double served_s;     // when it was last in a run, or had an edit
    double framed_s;     // when it last had a frame
    struct fading used;
};

// One frame on its way through an encoder.
struct shipment {
    struct frame_header header;
    struct plate *plate;
    struct encoding encoding;
    bool regions, is_first;
    double edited_s;
    struct screen screen;
};

struct session {
    struct hub *hub;
    struct station *station;
    struct access_grant grant;
    struct session_listener listener;
    struct draft draft;
    struct easel easel;
    struct shipment shipment; // the encoder's, while `encoding`
    struct pool_task edit_task, encode_task, disposal;

    // Under the hub's lock.
    LIST_ENTRY(session) in_hub; // until it is closed
    TAILQ_ENTRY(session) link;  // while awake
    struct request *requests, **requests_end;
    struct message *messages, **messages_end;
    size_t backlog_bytes; // of both queues, frames apart: credit bounds those
    struct edit newest;
    uint64_t shown_revision; // of the last frame queued
    struct pacer pacer;
    uint64_t scene_key; // the draft's
    bool is_stale;      // its assets may have changed, or it has let go of a shot that it needs
    bool is_awake;
    bool editing, encoding; // a worker or an encoder has the session
    bool failed;            // rendering did, so the session rests until an edit
    bool broken, closed;
};

// Renders, in idle time, what is one choice away from where a visitor last came to rest.
struct scout {
    struct session *visitor; // or NULL
    struct pool_task task;
    bool is_out; // a worker has the next three
    cJSON *view;
    uvec2 size;
    struct access_grant grant;
    struct subject subjects[HUB_GUESS_LIMIT]; // the last is next
    size_t subject_count;
    struct canvas *canvas; // or NULL
};

// One device, and the thread that drives it. A session stays at one station.
struct station {
    struct hub *hub;
    struct renderer *renderer;
    struct renderer_info device;
    const struct budget_profile *profile;
    uint32_t final_samples;
    uint64_t film_pixel_limit;
    struct pool_task warm_up;
    pthread_t scheduler;
    bool has_scheduler;

    // The rest is under the hub's lock.
    pthread_cond_t changed; // the scheduler may have something to do
    TAILQ_HEAD(, session) awake;
    uint32_t session_count; // until each is disposed of
    TAILQ_HEAD(, still) stills;
    uint32_t still_count;
    struct gallery gallery;
    struct scout scout;
    double now_s; // of this round of bids
    uint64_t round;
    double edited_s;
    double frame_cost_s, path_cost_s; // the last measured, as a guess for newcomers
    struct census census;             // as of the last round
    struct fading saturation;
    double device_s[RANK_COUNT];
};

struct hub {
    struct catalog *catalog;
    struct hub_options options; // with defaults filled in
    uint64_t version;           // of the renderer's code and weights
    struct pool *workers, *encoders;
    struct station stations[HUB_STATION_LIMIT];
    size_t station_count;

    pthread_mutex_t lock;
    LIST_HEAD(, session) sessions;
    uint32_t open_count;
    size_t warm_count;
    enum hub_readiness readiness;
    struct counters counters;
    bool stopping;
};

// Unless it says otherwise, each function below needs the lock.

// ---- hub.c ----

// From 1 on, the station could not serve another visitor without harming those it has.
double station_saturation(const struct station *station, double now_s);

struct station *hub_least_loaded(struct hub *hub, double now_s);

// These two need no lock.
struct offer_terms hub_terms(const struct hub *hub, struct access_grant grant, uvec2 size);
uint64_t hub_scene_key(const char *listed_name);

// ---- session.c ----

// Queues a message for the client. NULL stands for one that memory did not suffice for.
void session_post(struct session *session, struct message *message);
// Has the scheduler look at it again.
void session_wake(struct session *session);
// Has a worker resolve its view again, and give the scheduler a shot of it, once it is not paused.
void session_refresh(struct session *session);
bool session_wants_refresh(const struct session *session);
// The next request, for request_destroy, or NULL.
struct request *session_take_request(struct session *session);
// A pool task for a session that nothing refers to any more.
void session_destroy(void *context);

// ---- editor.c ----

// A pool task that answers the session's requests until none is left.
void editor_run(void *context);

// ---- easel.c ----

struct wish {
    enum { WISH_RUN, WISH_WAIT, WISH_SLEEP } kind;
    struct bid bid; // for a run
    double until_s; // for a wait, unless the session is woken sooner
};

// Adopts the newest edit, sends what is ready, and says what more the session needs.
struct wish easel_review(struct session *session, struct census *census);
// Gives a session that has won its bid a canvas. False if it has failed, or another winner has
// taken the room.
bool easel_bind(struct session *session);
struct finish easel_finish(const struct session *session);
// Whether a frame of its canvas at that count is due.
bool easel_wants_frame(const struct session *session, uint32_t samples);
// Sends the plate of its canvas, if that is due.
void easel_offer(struct session *session, struct plate *plate);
// Reports that rendering has failed, and gives up the edit.
void easel_fail(struct session *session, const struct error *err);
// Lets go of the canvas and the shot, so that a sleeping session keeps no scene loaded.
void easel_put_away(struct session *session);

// ---- run.c ----

// A bid to take a live canvas further.
struct bid run_bid(const struct station *station, const struct canvas *canvas, enum rank rank);
// Carries out the winning bids, whose owners are sessions or, for the scout, NULL. It lets go of
// the lock while the device works.
void run_bids(struct station *station, struct bid *bids, size_t count, double run_s);

// ---- encoder.c ----

// Spends a credit on the plate.
void encoder_start(struct session *session, struct plate *plate, struct pacer_offer offer);

// ---- scout.c ----

// What to do on a device that is otherwise idle.
struct wish scout_review(struct station *station);
void scout_dismiss(struct station *station);

// ---- still_queue.c ----

enum { STILL_BID_LIMIT = 4 };

// Bids for the stills whose turn it is, and returns how many they are.
size_t stills_review(struct station *station, struct bid bids[STILL_BID_LIMIT]);
// Gives one a run. It lets go of the lock meanwhile.
void stills_run(struct still *still);

// ---- scheduler.c ----

// The body of a station's thread; it takes the lock itself. Returns once the hub is stopping and
// the station has no sessions or stills.
void *scheduler_run(void *context);
