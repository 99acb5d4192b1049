// Runs a parser in a process of its own, which can compute, and talk to its caller, and nothing
// else. Any thread.
#pragma once

#include "store/flat.h"

enum { SANDBOX_QUESTION_LIMIT_BYTES = 256 << 10 };

// What a job may take: the base, plus so much for each byte that it has been given, up to the most.
struct sandbox_allowance {
    double base, per_byte, most;
};

// A constant of the program: the child finds it at the same place in its own copy.
struct sandbox_job {
    // In the child. `result` starts as zeros, and nothing need be freed.
    bool (*parse)(void *result, struct bytes input, struct error *err);
    size_t result_bytes;
    void (*walk)(struct flat *flat, void *result); // NULL for a result with no pointers
    // In the caller, who cannot trust the child. The arrays are as long as `walk` said, or NULL.
    // May be NULL where any bytes will do.
    bool (*check)(const void *result, struct error *err);
    struct sandbox_allowance memory_bytes, processor_s;
};

struct sandbox_answer {
    uint64_t number;
    int descriptor;      // owned by whoever receives the answer; or -1
    uint64_t size_bytes; // of the descriptor's file
};

// Answers a parser's questions, which it must not trust. A NUL follows the question's bytes.
struct sandbox_desk {
    bool (*answer)(void *context, struct bytes question, struct sandbox_answer *answer,
                   struct error *err);
    void *context;
};

// The result's arrays are from malloc, and it is zeros on failure. The desk may be zero. Its
// refusals go to the parser, but for ERROR_INTERNAL, which ends the job.
bool sandbox_run(void *result, const struct sandbox_job *job, struct bytes input,
                 struct sandbox_desk desk, struct error *err);

// The part of sandbox_run that takes in a result and checks it, from at most so many bytes.
bool sandbox_receive(void *result, const struct sandbox_job *job, struct flat_pipe pipe,
                     size_t limit_bytes, struct error *err);

// Fails unless a parser can be confined on this system.
bool sandbox_try(struct error *err);

// Within `parse`, on one thread at a time: the desk that sandbox_run was given.
struct sandbox_desk sandbox_callers_desk(void);
