// When one viewer gets a frame, and how large and fine it is. A frame is issued only when the link
// can take it, because one that waits in a queue is stale on arrival. Pure rules on the caller's
// clock; the caller provides the locking. docs/streaming.md explains them.
#pragma once

#include "render/render.h"
#include "stream/encoding.h"
#include "stream/link.h"

// The most frames that may be unacknowledged.
enum { PACER_WINDOW = 8 };

struct stream_options {
    bool paused, full_size, regions, alpha, background, lossless;
    uint32_t max_bytes_per_s; // 0 for no cap
};

// What a frame would show.
struct pacer_offer {
    uint64_t revision;
    uint32_t samples;
    uvec2 size;
    bool is_full_size, final;
    double progress;
};

// Zero to begin with; holds no memory. `options` may be changed at any time.
struct pacer {
    struct stream_options options;
    uint64_t issued, sent, acknowledged; // counts of frames; `sent` ones have left for the socket

    // The unacknowledged frames, oldest first. Bytes and times are guesses until they are sent.
    struct link_frame flight[PACER_WINDOW];
    struct {
        double weight; // its expected bytes for each unit of `detail`
        bool is_lossless;
        bool is_typical; // it is whole, and about as noisy as an edit's first frame
    } lessons[PACER_WINDOW];

    struct pacer_offer shown; // the last issued
    bool shown_rough;         // it was encoded for motion, and coarsely
    bool shown_lossless;
    double shown_s, edit_s; // when that was, and when the first frame of its revision was
    double detail;          // how costly these pictures are to encode; 0 until one is sent
    uint64_t motion_pixels;
    double free_s, overdue_s; // when the link can take a frame; when it seems to have stalled
    double paid_s;            // when the cap on bytes will have made up for all that was sent
    double edit_bytes;        // of the first frame of the revision
    uint64_t edit_frame;      // and its number
    struct link link;
};

// The most pixels that the first frame of an edit should have. UINT64_MAX with `full_size`.
uint64_t pacer_motion_pixels(const struct pacer *pacer);

// Whether it has been issued the last frame that it wants of that revision.
bool pacer_is_finished(const struct pacer *pacer, uint64_t revision);

// Whether the offer adds to what the viewer has been issued.
bool pacer_is_news(const struct pacer *pacer, struct pacer_offer offer);

// The offer to make of a finished picture. Where the link would take long over the final frame and
// the viewer has no full-size one yet, `final` is cleared, so that a lighter draft goes first, as
// one always does before a lossless frame. The same picture is then offered again.
struct pacer_offer pacer_choose(const struct pacer *pacer, struct pacer_offer offer);

// When to issue it: now_s or earlier for now, or INFINITY if not before an acknowledgement or a
// better offer. Ask again at a later time, since the answer may have become INFINITY.
double pacer_due_s(const struct pacer *pacer, struct pacer_offer offer, double now_s);

// Ask before pacer_issue. Final frames, and no others, have full chroma.
struct encoding pacer_encoding(const struct pacer *pacer, struct pacer_offer offer);

// Spends a credit on an offer that is due, and returns the frame's number.
uint64_t pacer_issue(struct pacer *pacer, struct pacer_offer offer, double now_s);

// The oldest issued frame is on its way. Call this as its first byte is handed to the socket: the
// time that the rest waits there is the link's.
void pacer_sent(struct pacer *pacer, size_t bytes, double now_s);

// Cumulative. Fails for a frame that has not been sent.
bool pacer_acknowledge(struct pacer *pacer, uint64_t frame, double now_s, struct error *err);
