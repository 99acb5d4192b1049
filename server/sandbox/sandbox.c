// The caller's end of a job. It believes nothing that the parser says.
#include <errno.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "sandbox/internal.h"

// A parser that sleeps is stopped by the clock. It runs at a low priority, so that limit is wider.
enum { WAITING_FACTOR = 4, WARDEN_TIMEOUT_S = 60 };

struct run {
    const struct sandbox_job *job;
    struct sandbox_desk desk;
    struct channel leash, parser;
    double start_s, given_bytes;
    struct sandbox_limits limits;
    bool has_broken_off; // the parser has gone, or is late
    uint8_t *question;
};

static bool fail_to_start(int number, struct error *err)
{
    return fail_as(err, ERROR_INTERNAL, "cannot start a process to read files in: %s",
                   strerror(number));
}

static double allowed(struct sandbox_allowance allowance, double given_bytes)
{
    return fmin(allowance.base + allowance.per_byte * given_bytes, allowance.most);
}

static bool hear_warden(struct run *run, int *number)
{
    run->leash.deadline_s = clock_now_s() + WARDEN_TIMEOUT_S;
    return channel_flush(&run->leash) && channel_read(&run->leash, number, sizeof *number);
}

// Before the parser gets so many more bytes.
static bool raise_limits(struct run *run, uint64_t more_bytes, struct error *err)
{
    run->given_bytes += (double)more_bytes;
    double processor_s = allowed(run->job->processor_s, run->given_bytes);
    run->limits.memory_bytes = (uint64_t)allowed(run->job->memory_bytes, run->given_bytes);
    run->limits.processor_s = (uint64_t)ceil(processor_s);
    run->parser.deadline_s = run->start_s + WAITING_FACTOR * processor_s;
    int number = ECHILD;
    return (channel_write(&run->leash, &run->limits, sizeof run->limits)
            && hear_warden(run, &number) && number == 0)
           || fail_to_start(number, err);
}

// Makes a pair of sockets, and leaves one in the channel. Returns the other, or -1.
static int connect_channel(struct channel *channel, struct error *err)
{
    int ends[2] = {-1, -1};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        fail_to_start(errno, err);
    setsockopt(ends[1], SOL_SOCKET, SO_SNDBUF, &(int){4 << 20}, sizeof(int));
    channel->socket = ends[0];
    return ends[1];
}

static bool start(struct run *run, struct error *err)
{
    int far = connect_channel(&run->leash, err);
    if (far < 0)
        return false;
    bool ok = nursery_order(far, err);
    close(far);
    if (!ok || (far = connect_channel(&run->parser, err)) < 0)
        return false;
    ok = channel_pass(run->leash.socket, far) || fail_to_start(errno, err);
    close(far);
    return ok;
}

// ---- Talking ----

static bool hear(void *context, void *data, size_t size)
{
    struct run *run = context;
    run->has_broken_off |= !channel_read(&run->parser, data, size);
    return !run->has_broken_off;
}

// A parser that has stopped listening may have said why, so only hearing can fail.
static void say(struct run *run, void *data, size_t size)
{
    if (channel_write(&run->parser, data, size))
        channel_flush(&run->parser);
}

static bool fail_as_unsound(struct error *err)
{
    return fail_within(err, "the reader's answer is unsound");
}

static bool hear_question(struct run *run, struct bytes *question, struct error *err)
{
    if (!run->desk.answer || question->size > SANDBOX_QUESTION_LIMIT_BYTES)
        return fail(err, "it has a question that cannot be answered") || fail_as_unsound(err);
    if (!run->question && !allocate(run->question, SANDBOX_QUESTION_LIMIT_BYTES + 1, err))
        return false;
    question->data = run->question;
    question->data[question->size] = 0;
    return hear(run, question->data, question->size);
}

static bool answer_question(struct run *run, size_t size, struct error *err)
{
    struct bytes question = {.size = size};
    struct sandbox_answer answer = {.descriptor = -1};
    if (!hear_question(run, &question, err))
        return false;
    struct error refusal = {0}; // all of it is sent
    bool is_given = run->desk.answer(run->desk.context, question, &answer, &refusal);
    if (!is_given && refusal.code == ERROR_INTERNAL) {
        *err = refusal;
        return false;
    }
    bool has_file = is_given && answer.descriptor >= 0;
    bool ok = !has_file || raise_limits(run, answer.size_bytes, err);
    struct sandbox_reply reply = {!is_given, has_file, answer.number, answer.size_bytes};
    say(run, &reply, sizeof reply);
    if (!is_given)
        say(run, &refusal, sizeof refusal);
    if (has_file) {
        ok = ok
             && (channel_pass(run->parser.socket, answer.descriptor) || errno == EPIPE
                 || fail_to_start(errno, err));
        close(answer.descriptor);
    }
    return ok;
}

// Linux promises memory that it lacks, so an allocation that fails has met our limit.
static bool is_about_memory(const struct error *err)
{
    return (err->code == ERROR_INTERNAL && strstr(err->message, "memory"))
           || strstr(err->message, "std::bad_alloc");
}

static bool blame_memory(const struct run *run, struct error *err)
{
    err->code = ERROR_LIMIT;
    return fail_within(err, "reading it takes more than the limit of %.0f MiB",
                       (double)run->limits.memory_bytes / (1 << 20));
}

static bool hear_failure(struct run *run, bool is_confined, struct error *err)
{
    if (!hear(run, err, sizeof *err))
        return false;
    err->message[sizeof err->message - 1] = 0;
    if (!is_confined)
        err->code = ERROR_INTERNAL;
    else if (is_about_memory(err))
        blame_memory(run, err);
    else if (err->code != ERROR_NOT_FOUND && err->code != ERROR_FORBIDDEN
             && err->code != ERROR_LIMIT && err->code != ERROR_INTERNAL)
        err->code = ERROR_INVALID;
    return false;
}

bool sandbox_receive(void *result, const struct sandbox_job *job, struct flat_pipe pipe,
                     size_t limit_bytes, struct error *err)
{
    struct flat_receipt receipt = {.room_bytes = limit_bytes};
    struct flat flat = {.pipe = pipe, .receipt = &receipt};
    memset(result, 0, job->result_bytes);
    job_walk(job, &flat, result);
    bool ok =
        (!receipt.lacks_memory || fail_as(err, ERROR_INTERNAL, "out of memory for what was read"))
        && (!flat.failed || fail(err, "it is cut short, malformed or too large"))
        && (!job->check || job->check(result, err));
    if (!ok && err->code != ERROR_INTERNAL)
        fail_as_unsound(err);
    flat_receipt_close(&receipt, ok);
    if (!ok)
        memset(result, 0, job->result_bytes);
    return ok;
}

static bool converse(struct run *run, void *result, struct bytes input, struct error *err)
{
    struct sandbox_order order = {(uintptr_t)run->job - (uintptr_t)sandbox_run, input.size};
    channel_write(&run->parser, &order, sizeof order);
    say(run, input.data, input.size);
    struct sandbox_report report;
    while (hear(run, &report, sizeof report)) {
        if (report.kind == REPORT_RESULT)
            return sandbox_receive(result, run->job, (struct flat_pipe){hear, run},
                                   run->limits.memory_bytes, err);
        if (report.kind != REPORT_QUESTION)
            return hear_failure(run, report.kind != REPORT_UNCONFINED, err);
        if (!answer_question(run, report.size_bytes, err))
            return false;
    }
    return false;
}

// ---- Ending ----

static bool explain_end(struct run *run, struct error *err)
{
    int status = SIGKILL;
    shutdown(run->leash.socket, SHUT_WR);
    hear_warden(run, &status);
    int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (run->parser.is_late || signal == SIGXCPU)
        return fail_as(err, ERROR_LIMIT, "reading it takes longer than the limit of %.0f s",
                       signal == SIGXCPU ? (double)run->limits.processor_s
                                         : ceil(run->parser.deadline_s - run->start_s));
    if (signal == SIGKILL)
        return fail_as(err, ERROR_INTERNAL,
                       "the process that was reading it was killed, perhaps for want of memory");
    return fail(err, "the reader crashed on it, so it is probably damaged");
}

bool sandbox_run(void *result, const struct sandbox_job *job, struct bytes input,
                 struct sandbox_desk desk, struct error *err)
{
    struct run run = {job, desk, {.socket = -1}, {.socket = -1}, .start_s = clock_now_s()};
    run.limits.niceness = getpriority(PRIO_PROCESS, (id_t)gettid());
    memset(result, 0, job->result_bytes);
    bool ok = start(&run, err) && raise_limits(&run, input.size, err)
              && converse(&run, result, input, err);
    if (run.has_broken_off)
        explain_end(&run, err);
    if (run.parser.socket >= 0)
        close(run.parser.socket);
    if (run.leash.socket >= 0)
        close(run.leash.socket);
    free(run.question);
    return ok;
}
