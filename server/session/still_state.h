// What still.c and still_queue.c share.
#pragma once

#include "session/state.h"
#include "session/still.h"
#include "session/tiling.h"

struct still {
    struct station *station;
    struct access_grant grant;
    struct offer offer;
    struct offer_terms terms;
    struct view_change change;
    struct shot *shot;
    struct tiling tiling;
    uint64_t key;
    bool is_layered;
    enum picture_format format;
    void (*done)(void *context);
    void *context;

    // The scheduler's while it is queued, or a worker's while it `is_out`.
    struct film *film;      // of the tile being rendered, or NULL
    struct picture picture; // of the tile being pasted
    uint32_t tile;
    double run_s, served_s; // of its last run
    struct fading used;
    struct image image;
    bool failed;
    struct error failure;
    struct pool_task task;

    // Under the hub's lock.
    TAILQ_ENTRY(still) link;
    uint64_t turn; // the queue is in this order, but for those that have begun
    bool queued, is_begun, is_out, abandoned;
};

// With the hub's lock. Fails with ERROR_BUSY if too many are waiting.
bool still_enqueue(struct still *still, struct error *err);

// A pool task for a still that nothing refers to any more.
void still_free(void *context);
