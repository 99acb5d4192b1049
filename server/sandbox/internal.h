// The three processes behind sandbox_run, and what they say. Private to sandbox/.
//
// The nursery is this program started afresh, once, so it holds nothing of the caller's. Linking
// takes ten times as long as forking, so for each job it forks a warden, which forks the parser.
// The warden sets the parser's limits and reaps it. It kills it when the caller lets go of their
// socket, the leash, so no parser outlives its caller.
#pragma once

#include <linux/filter.h>

#include "base/pool.h"
#include "sandbox/channel.h"
#include "sandbox/sandbox.h"

// In the nursery, its socket; in a parser, the one to its caller.
enum { SANDBOX_SOCKET = 3 };

// The limit is on address space, of which malloc's arenas and the threads' stacks take much more
// than they use. So they are kept few and small, and this much is added to the limit for them.
enum { SANDBOX_ARENA_COUNT = 4, SANDBOX_STACK_BYTES = 2 << 20 };

static inline uint64_t sandbox_slack_bytes(void)
{
    return SANDBOX_ARENA_COUNT * (64ull << 20)
           + (pool_core_count() + 1ull) * 2 * SANDBOX_STACK_BYTES;
}

// ---- On the leash ----

// The caller passes the parser's socket, and then sends any number of these. Each is answered by an
// int: 0, or an errno. When the caller stops sending, the warden answers with the wait status.
struct sandbox_limits {
    uint64_t memory_bytes, processor_s;
    int64_t niceness;
};

// ---- Between the caller and the parser ----

// Followed by the input.
struct sandbox_order {
    uint64_t job; // its address, less that of sandbox_run
    uint64_t input_bytes;
};

// Followed by so many bytes of question, by a struct error, or by the walk of the result.
struct sandbox_report {
    enum { REPORT_QUESTION, REPORT_FAILURE, REPORT_UNCONFINED, REPORT_RESULT } kind;
    uint32_t size_bytes;
};

// Followed by a struct error if it is a refusal, and by the descriptor if there is one.
struct sandbox_reply {
    uint64_t is_refusal, has_descriptor, number, size_bytes;
};

static inline void job_walk(const struct sandbox_job *job, struct flat *flat, void *result)
{
    if (job->walk)
        job->walk(flat, result);
    else
        flat_bytes(flat, result, job->result_bytes);
}

// ---- nursery.c ----

// Has a warden forked for the other end of the leash, which it borrows.
bool nursery_order(int leash, struct error *err);

// ---- filter.c ----

struct filter {
    struct sock_filter code[BPF_MAXINSNS];
    size_t length;
    int failure; // an errno, if it could not be made
};

void filter_make(struct filter *filter);

// For good, on the calling thread and those that it starts.
bool filter_apply(const struct filter *filter, struct error *err);

// ---- parser.c ----

_Noreturn void parser_main(const struct filter *filter);
