// Renders and encodes stills into an album: once for all who want the same at the same time, and no
// further when none of them is left. All on the thread that runs the mailbox.
#pragma once

#include "net/album.h"
#include "net/mailbox.h"
#include "session/still.h"

struct still_format {
    const char *extension, *type;
    bool has_alpha, has_layers;
};

// Embedded in the caller's own object.
struct darkroom_ticket {
    uint64_t key; // of the still in its format
    const struct still_format *format;
    // Called once, unless the ticket is withdrawn: with a reference for cache_release, or with NULL
    // and the cause.
    void (*deliver)(void *context, const struct bytes *file, const struct error *err);
    void *context;

    // Private.
    struct darkroom_job *job;
    struct darkroom_ticket *next;
};

// NULL on failure. It must have no jobs when it is destroyed, which accepts NULL.
struct darkroom *darkroom_create(struct album *album, struct mailbox *mailbox, struct error *err);
void darkroom_destroy(struct darkroom *darkroom);

// Takes the still, and sets *still to NULL, only if no job has the ticket's key yet.
bool darkroom_order(struct darkroom *darkroom, struct darkroom_ticket *ticket, struct still **still,
                    struct error *err);
void darkroom_withdraw(struct darkroom_ticket *ticket);

// Delivers the error to every ticket. The jobs end soon after.
void darkroom_refuse_all(struct darkroom *darkroom, const struct error *err);

struct darkroom_counts {
    uint64_t jobs, tickets;            // now
    uint64_t begun, joined, cancelled; // ever
};

struct darkroom_counts darkroom_counts(const struct darkroom *darkroom);
