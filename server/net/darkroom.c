#include "net/darkroom.h"

#include "image/encode.h"

// More than there are cores, so that a small picture never queues behind large ones.
enum { WORKER_LIMIT = 64 };
// How far past its limit slow readers may hold the album.
enum { UNSENT_PER_CACHED = 4 };

enum job_stage { JOB_RENDERING, JOB_ENCODING, JOB_CANCELLED };

struct darkroom_job {
    struct darkroom *darkroom;
    struct darkroom_job *next;
    struct darkroom_ticket *tickets;
    uint64_t key;
    const struct still_format *format;
    enum job_stage stage;
    struct pool_task rendered, work;

    // A worker's, once the job is past rendering.
    struct still *still;
    const struct bytes *file;
    struct error err;
};

struct darkroom {
    struct album *album;
    struct mailbox *mailbox;
    struct pool *workers, *helpers;
    struct darkroom_job *jobs;
    struct darkroom_counts counts;
};

struct darkroom *darkroom_create(struct album *album, struct mailbox *mailbox, struct error *err)
{
    struct darkroom *darkroom;
    if (!allocate(darkroom, 1, err))
        return NULL;
    *darkroom = (struct darkroom){album, .mailbox = mailbox};
    if ((darkroom->workers = pool_create(WORKER_LIMIT, err))
        && (darkroom->helpers = pool_create(pool_core_count(), err)))
        return darkroom;
    darkroom_destroy(darkroom);
    return NULL;
}

void darkroom_destroy(struct darkroom *darkroom)
{
    if (!darkroom)
        return;
    pool_destroy(darkroom->workers);
    pool_destroy(darkroom->helpers);
    free(darkroom);
}

static void deliver_all(struct darkroom_job *job, const struct bytes *file, const struct error *err)
{
    while (job->tickets) {
        struct darkroom_ticket *ticket = job->tickets;
        job->tickets = ticket->next;
        job->darkroom->counts.tickets--;
        cache_retain(file);
        ticket->deliver(ticket->context, file, err);
    }
}

static void end_job(void *context)
{
    struct darkroom_job *job = context, **link = &job->darkroom->jobs;
    while (*link != job)
        link = &(*link)->next;
    *link = job->next;
    job->darkroom->counts.jobs--;
    deliver_all(job, job->file, &job->err);
    cache_release(job->file);
    free(job);
}

// The mailbox keeps order, so a `rendered` that was posted before the still's end runs first.
static void wind_up(void *context)
{
    struct darkroom_job *job = context;
    still_destroy(job->still);
    job->work.run = end_job;
    mailbox_post(job->darkroom->mailbox, &job->work);
}

static void encode(void *context)
{
    struct darkroom_job *job = context;
    struct darkroom *darkroom = job->darkroom;
    const struct image *image = still_image(job->still, &job->err);
    struct bytes file;
    if (image && image_encode(&file, image, job->format->extension, darkroom->helpers, &job->err))
        job->file = album_add(darkroom->album, job->key, file, &job->err);
    wind_up(job);
}

static void leave_rendering(struct darkroom_job *job, enum job_stage stage)
{
    if (job->stage != JOB_RENDERING)
        return;
    job->stage = stage;
    job->darkroom->counts.cancelled += stage == JOB_CANCELLED;
    job->work = (struct pool_task){.run = stage == JOB_ENCODING ? encode : wind_up, .context = job};
    pool_submit(job->darkroom->workers, &job->work);
}

static void begin_encoding(void *job)
{
    leave_rendering(job, JOB_ENCODING);
}

static void on_rendered(void *context)
{
    struct darkroom_job *job = context;
    mailbox_post(job->darkroom->mailbox, &job->rendered);
}

static struct darkroom_job *begin_job(struct darkroom *darkroom,
                                      const struct darkroom_ticket *ticket, struct still **still,
                                      struct error *err)
{
    struct cache_usage usage = album_usage(darkroom->album);
    uint64_t unsent_limit_bytes = UNSENT_PER_CACHED * (uint64_t)usage.limit_bytes;
    if (usage.held_bytes > usage.limit_bytes + unsent_limit_bytes) {
        error_set(err, ERROR_BUSY, "over %d MiB of stills are still being downloaded",
                  (int)(unsent_limit_bytes >> 20));
        return NULL;
    }
    struct darkroom_job *job;
    if (!allocate(job, 1, err))
        return NULL;
    *job = (struct darkroom_job){darkroom,
                                 darkroom->jobs,
                                 .key = ticket->key,
                                 .format = ticket->format,
                                 .rendered = {.run = begin_encoding, .context = job},
                                 .still = *still};
    if (!still_render(*still, ticket->format->has_alpha, on_rendered, job, err)) {
        free(job);
        return NULL;
    }
    *still = NULL;
    darkroom->counts.jobs++;
    darkroom->counts.begun++;
    return darkroom->jobs = job;
}

bool darkroom_order(struct darkroom *darkroom, struct darkroom_ticket *ticket, struct still **still,
                    struct error *err)
{
    struct darkroom_job *job = darkroom->jobs;
    while (job && (job->key != ticket->key || job->stage == JOB_CANCELLED))
        job = job->next;
    darkroom->counts.joined += job != NULL;
    if (!job && !(job = begin_job(darkroom, ticket, still, err)))
        return false;
    ticket->job = job;
    ticket->next = job->tickets;
    job->tickets = ticket;
    darkroom->counts.tickets++;
    return true;
}

void darkroom_withdraw(struct darkroom_ticket *ticket)
{
    struct darkroom_job *job = ticket->job;
    struct darkroom_ticket **link = &job->tickets;
    while (*link != ticket)
        link = &(*link)->next;
    *link = ticket->next;
    job->darkroom->counts.tickets--;
    if (!job->tickets)
        leave_rendering(job, JOB_CANCELLED);
}

void darkroom_refuse_all(struct darkroom *darkroom, const struct error *err)
{
    for (struct darkroom_job *job = darkroom->jobs; job; job = job->next) {
        deliver_all(job, NULL, err);
        leave_rendering(job, JOB_CANCELLED);
    }
}

struct darkroom_counts darkroom_counts(const struct darkroom *darkroom)
{
    return darkroom->counts;
}
