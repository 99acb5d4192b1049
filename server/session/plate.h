// A developed picture and its encodings, shared by all who see it. Once developed it is immutable,
// and any thread may use it.
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "stream/fit.h"
#include "stream/pacer.h"
#include "stream/packet.h"

// How a viewer wants a film developed.
struct finish {
    struct view_display display;
    bool alpha, lossless;
};

// Under one display.
enum { FINISH_KINDS = 4 };

static inline unsigned finish_kind(struct finish finish)
{
    return 2 * finish.lossless + finish.alpha;
}

// What a viewer gets of a plate.
struct rendition {
    struct fit fit;
    struct encoding encoding;
};

bool rendition_equal(struct rendition a, struct rendition b);

enum { PLATE_RENDITION_LIMIT = 16 };

struct plate {
    atomic_uint references;
    struct picture picture;
    struct finish finish;
    uint32_t samples;
    double progress;
    bool final;

    pthread_mutex_t lock; // for the count, and so for which rendition is where
    size_t kept_count;
    atomic_size_t kept_bytes;
    struct kept_rendition {
        struct rendition rendition;
        pthread_mutex_t lock; // held while the packet is made
        struct packet *packet;
    } kept[PLATE_RENDITION_LIMIT];
};

// The most host memory that it comes to hold, with its packets.
size_t plate_bytes(const struct plate *plate);

// Accepts NULL.
static inline bool plate_has_finish(const struct plate *plate, struct finish finish)
{
    return plate && view_display_equal(plate->finish.display, finish.display)
           && finish_kind(plate->finish) == finish_kind(finish);
}

// Returns one reference, or NULL.
struct plate *plate_create(struct renderer *renderer, uvec2 size, struct finish finish, bool final,
                           struct error *err);
struct plate *plate_retain(struct plate *plate);
void plate_release(struct plate *plate); // accepts NULL

// A reference to a rendition's packet, which is made once while the plate has room for it. NULL on
// failure.
struct packet *plate_packet(struct plate *plate, struct rendition rendition, struct pool *pool,
                            bool *was_kept, struct error *err);
