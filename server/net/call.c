#include "net/call.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/epoll.h>

enum { SUSPENDED_LIMIT = 4096 };
enum { PACKET_BYTES = 1024 }; // less is not worth compressing

const char *call_header(const struct call *call, const char *name)
{
    return MHD_lookup_connection_value(call->connection, MHD_HEADER_KIND, name);
}

const char *call_parameter(const struct call *call, const char *name)
{
    return MHD_lookup_connection_value(call->connection, MHD_GET_ARGUMENT_KIND, name);
}

bool call_whole_parameter(struct call *call, const char *name, uint64_t least, uint64_t most,
                          uint64_t *number)
{
    const char *text = call_parameter(call, name);
    if (!text)
        return true;
    *number = strtoull(text, NULL, 10);
    return (*text && !text[strspn(text, "0123456789")] && *number >= least && *number <= most)
           || fail(&call->err, "%s must be a whole number from %" PRIu64 " to %" PRIu64, name,
                   least, most);
}

// RFC 9110, 12.5.3: a weight of 0 refuses it.
bool call_takes_gzip(const struct call *call)
{
    const char *codings = call_header(call, "Accept-Encoding");
    const char *rest = codings ? strcasestr(codings, "gzip") : NULL;
    const char *weight = rest ? strpbrk(rest, "=,") : NULL;
    return rest && (!weight || *weight == ',' || strtod(weight + 1, NULL) > 0);
}

int call_socket(const struct call *call)
{
    return MHD_get_connection_info(call->connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

bool call_answer(struct call *call, cJSON *body, bool is_whole)
{
    if (!is_whole)
        cJSON_Delete(body);
    return reply_json(&call->reply, MHD_HTTP_OK, is_whole ? body : NULL, &call->err)
           && (call->reply.body.size < PACKET_BYTES
               || reply_encode(&call->reply, call_takes_gzip(call), &call->err));
}

// After a step that deferred, a worker has the call, so only a failure may be written.
void call_run(struct call *call, call_step *step)
{
    if (!step(call))
        call->failed = true;
}

static bool may_suspend(struct call *call)
{
    if (call->desk->stopping)
        return fail_as(&call->err, ERROR_BUSY, "the server is stopping");
    return call->suspended || call->desk->suspended_count < SUSPENDED_LIMIT
           || fail_as(&call->err, ERROR_BUSY, "%d requests are waiting already", SUSPENDED_LIMIT);
}

static bool suspend(struct call *call, enum quota_kind kind)
{
    if (call->suspended && call->owed == kind)
        return true;
    if (!quota_take(&call->payer, kind, 1, &call->err))
        return false;
    if (call->suspended) {
        quota_return(&call->payer, call->owed, 1);
    } else {
        call->desk->suspended_count++;
        MHD_suspend_connection(call->connection);
    }
    call->suspended = true;
    call->owed = kind;
    return true;
}

static void resume(struct call *call)
{
    quota_return(&call->payer, call->owed, 1);
    call->suspended = false;
    call->desk->suspended_count--;
    MHD_resume_connection(call->connection);
}

static void come_back(void *context)
{
    struct call *call = context;
    call->step = NULL;
    if (!call->failed && call->then)
        call_run(call, call->then);
    if (call->suspended && !call->step && !call->leave)
        resume(call);
}

static void work(void *context)
{
    struct call *call = context;
    call_run(call, call->step);
    call->task.run = come_back;
    mailbox_post(&call->desk->mailbox, &call->task);
}

bool call_defer(struct call *call, enum lane lane, call_step *step, call_step *then)
{
    if (!may_suspend(call) || !suspend(call, QUOTA_WAITING))
        return false;
    call->step = step;
    call->then = then;
    call->task = (struct pool_task){.run = work, .context = call};
    pool_submit(call->desk->lanes[lane], &call->task);
    return true;
}

static void stop_waiting(struct call *call)
{
    epoll_ctl(call->desk->departures, EPOLL_CTL_DEL, call_socket(call), NULL);
    call->leave = NULL;
}

// libmicrohttpd does not watch the socket of a suspended connection.
bool call_wait(struct call *call, void (*leave)(struct call *call))
{
    struct epoll_event event = {EPOLLRDHUP, {.ptr = call}};
    if (!may_suspend(call))
        return false;
    if (epoll_ctl(call->desk->departures, EPOLL_CTL_ADD, call_socket(call), &event) != 0)
        return fail_as(&call->err, ERROR_INTERNAL, "cannot watch a socket: %s", strerror(errno));
    call->leave = leave;
    if (!suspend(call, QUOTA_STILLS))
        stop_waiting(call);
    return call->leave != NULL;
}

void call_finish(struct call *call, bool succeeded)
{
    stop_waiting(call);
    call->failed = !succeeded;
    resume(call);
}

void call_proceed(struct call *call, enum lane lane, call_step *step, call_step *then)
{
    stop_waiting(call);
    if (!call_defer(call, lane, step, then))
        call_finish(call, false);
}

void desk_notice_departures(struct desk *desk)
{
    struct epoll_event event;
    while (epoll_wait(desk->departures, &event, 1, 0) == 1) {
        struct call *call = event.data.ptr;
        call->leave(call);
        call_finish(call, fail(&call->err, "the client closed its side of the connection"));
    }
}
