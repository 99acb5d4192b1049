// The confined end of a job.
#include <unistd.h>

#include "sandbox/internal.h"

static struct channel caller = {SANDBOX_SOCKET, .takes_descriptors = true, .descriptor = -1};

static bool report(int kind, void *data, size_t size)
{
    return channel_write(&caller, &(struct sandbox_report){kind, (uint32_t)size},
                         sizeof(struct sandbox_report))
           && channel_write(&caller, data, size) && channel_flush(&caller);
}

static bool ask(void *context __attribute__((unused)), struct bytes question,
                struct sandbox_answer *answer, struct error *err)
{
    struct sandbox_reply reply;
    if (!report(REPORT_QUESTION, question.data, question.size)
        || !channel_read(&caller, &reply, sizeof reply)
        || (reply.is_refusal && !channel_read(&caller, err, sizeof *err)))
        _exit(EXIT_FAILURE);
    *answer = (struct sandbox_answer){
        reply.number, reply.has_descriptor ? channel_take(&caller) : -1, reply.size_bytes};
    return !reply.is_refusal;
}

struct sandbox_desk sandbox_callers_desk(void)
{
    return (struct sandbox_desk){ask, NULL};
}

static bool do_job(struct error *err)
{
    struct sandbox_order order;
    if (!channel_read(&caller, &order, sizeof order))
        _exit(EXIT_FAILURE);
    const struct sandbox_job *job = (void *)((uintptr_t)sandbox_run + order.job);
    struct bytes input = {.size = order.input_bytes};
    void *result = memory_allocate(1, job->result_bytes, err);
    if (!result || !allocate(input.data, input.size + 1, err))
        return false;
    if (!channel_read(&caller, input.data, input.size))
        _exit(EXIT_FAILURE);
    if (!job->parse(result, input, err))
        return false;
    report(REPORT_RESULT, NULL, 0);
    job_walk(job, &(struct flat){.pipe = {channel_write, &caller}}, result);
    _exit(channel_flush(&caller) ? EXIT_SUCCESS : EXIT_FAILURE);
}

void parser_main(const struct filter *filter)
{
    struct error err = {0};
    if (!filter_apply(filter, &err))
        report(REPORT_UNCONFINED, &err, sizeof err);
    else if (!do_job(&err))
        report(REPORT_FAILURE, &err, sizeof err);
    _exit(EXIT_SUCCESS);
}
