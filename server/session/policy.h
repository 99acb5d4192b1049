// Who gets the device next. These are rules alone: the clock and the costs are the caller's.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// In order of precedence.
enum rank {
    RANK_DRAGGED, // an edit's first frame, for a viewer who is owed a frame
    RANK_YOUNG,   // the first samples at full size, and a finished picture's last step
    RANK_EAGER,   // an edit's first frame, sooner than it is owed
    RANK_POLISH,
    RANK_STILL,
    RANK_BACKGROUND, // an edit's first frame, for a viewer who has asked to come last
    RANK_GUESS,      // a picture that nobody has asked for yet
    RANK_COUNT,
};

// Of an edit's first frame.
static inline enum rank policy_frame_rank(double since_frame_s, double frame_interval_s)
{
    return since_frame_s >= frame_interval_s ? RANK_DRAGGED : RANK_EAGER;
}

// A quantity that is forgotten over about a second.
struct fading {
    double value, at_s;
};

double fading_value(struct fading fading, double now_s);
void fading_add(struct fading *fading, double amount, double now_s);

// Moves it towards a level, by as much as the time since it last changed allows.
void fading_follow(struct fading *fading, double level, double now_s);

struct bid {
    void *owner;
    enum rank rank;
    double used_s;   // of the device, lately
    double waited_s; // since it was last in a run
    double cost_s;   // the most that it can use now
    bool is_whole;   // it takes all of that or none
    double granted_s;
};

struct run_limits {
    double run_s;
    size_t bid_count;
};

// Moves the bids that win to the front, grants each its time, and returns how many they are: at
// least one, if there is any.
size_t policy_choose(struct bid *bids, size_t count, struct run_limits limits);
