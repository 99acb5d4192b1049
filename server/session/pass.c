// What a session's client may do: its grant from token to token, its place in the hub, and its
// rates.
#include <sys/param.h>

#include "base/clock.h"
#include "session/state.h"

// A hidden tab's timers run late, but it hears the error at once.
static const double RENEWAL_GRACE_S = 30;
// For a client that does not read its last messages.
static const double FAREWELL_S = 5;
enum { LEAST_MESSAGES_PER_S = 1000, MESSAGE_UNIT_BYTES = 1024 };

// ---- A place in the hub ----

static bool take_place(struct session *session, const struct station *station, struct error *err)
{
    struct hub *hub = session->hub;
    bool is_full = hub->open_count >= hub->options.session_limit;
    session->pass.has_place = !is_full && station_saturation(station, clock_now_s()) < 1;
    hub->open_count += session->pass.has_place;
    hub->counters.refused += !session->pass.has_place;
    if (is_full)
        return fail_as(err, ERROR_BUSY, "the server is full: its limit of sessions is %u",
                       hub->options.session_limit);
    return session->pass.has_place
           || fail_as(err, ERROR_BUSY, "the server is busy with the visitors that it has");
}

static void give_up_place(struct session *session)
{
    session->hub->open_count -= session->pass.has_place;
    session->pass.has_place = false;
}

// One who may see nothing yet takes no place, or strangers could fill a private server.
bool pass_begin(struct session *session, const struct station *station, struct error *err)
{
    struct pass *pass = &session->pass;
    pass->made_s = clock_now_s();
    pass->is_metered = session->grant.client.quotas != NULL;
    pass->is_counted = quota_take(&session->grant.client, QUOTA_SESSIONS, 1, err);
    return pass->is_counted && (!*session->grant.scenes.text || take_place(session, station, err));
}

void pass_end(struct session *session)
{
    give_up_place(session);
    if (session->pass.is_counted)
        quota_return(&session->grant.client, QUOTA_SESSIONS, 1);
    session->pass.is_counted = false;
}

// ---- Tokens ----

// The old count goes first, since both are against one address.
static bool switch_grant(struct session *session, const struct access_grant *grant,
                         struct error *err)
{
    struct pass *pass = &session->pass;
    if (session->closed)
        return fail(err, "the session has closed");
    if (pass->is_counted)
        quota_return(&session->grant.client, QUOTA_SESSIONS, 1);
    bool ok = quota_take(&grant->client, QUOTA_SESSIONS, 1, err);
    pass->is_counted =
        ok || quota_take(&session->grant.client, QUOTA_SESSIONS, 1, &(struct error){0});
    if (ok)
        session->grant = *grant;
    pass->is_metered = session->grant.client.quotas != NULL;
    pass->grant_number++;
    return ok;
}

static bool let_in(struct session *session, const struct request *request,
                   const struct access_grant *grant, struct error *err)
{
    bool is_open = request->type == REQUEST_OPEN;
    pthread_mutex_lock(&session->hub->lock);
    bool ok = (!request->token || switch_grant(session, grant, err))
              && (!is_open || session->pass.has_place || session->closed
                  || take_place(session, session->party->station, err));
    session->pass.is_opening = ok && is_open;
    if (!ok && err->code == ERROR_BUSY && !session->size.y)
        session_end(session, ENDING_BUSY, &request->id, err);
    pthread_mutex_unlock(&session->hub->lock);
    return ok;
}

static void resume(struct session *session)
{
    session->pass.lapsed_s = 0;
    party_wake(session->party);
}

// An `open` or a `token`, under the token that it brings. If it fails, the old grant is back.
static bool carry_out_anew(struct session *session, const struct request *request,
                           request_carrier *carry_out, struct error *err)
{
    struct access_grant old = session->grant, new = old;
    if (request->token ? !access_present(&new, request->token, err)
                       : !access_check_current(&old, err))
        return false;
    bool ok = let_in(session, request, &new, err) && carry_out(session, request, err);
    pthread_mutex_lock(&session->hub->lock);
    session->pass.is_opening = false;
    if (ok)
        resume(session);
    else if (request->token && !switch_grant(session, &old, &(struct error){0}))
        session_end(session, ENDING_BUSY, &request->id, err);
    if (!session->size.y && !*session->grant.scenes.text)
        give_up_place(session);
    pthread_mutex_unlock(&session->hub->lock);
    return ok;
}

bool pass_carry_out(struct session *session, const struct request *request,
                    request_carrier *carry_out, struct error *err)
{
    if (request->type == REQUEST_OPEN || request->type == REQUEST_TOKEN)
        return carry_out_anew(session, request, carry_out, err);
    return (request->type >= REQUEST_REFRESH || access_check_current(&session->grant, err))
           && carry_out(session, request, err);
}

void pass_grant(struct access_grant *grant, const struct session *session, struct seat *seat)
{
    if (seat)
        seat_grant(seat, grant);
    else
        *grant = session->grant;
}

// ---- Time ----

static void lapse(struct session *session, const struct error *cause, double now_s)
{
    if (session->pass.lapsed_s == 0) {
        session->pass.lapsed_s = now_s;
        session_post(session, message_error(NULL, cause));
        party_wake(session->party);
    } else if (now_s - session->pass.lapsed_s >= RENEWAL_GRACE_S) {
        session_end(session, ENDING_REFUSED, NULL, cause);
    }
}

// Checking may read the file of keys, so it is done on a copy.
static void check_token(struct session *session, double now_s)
{
    struct access_grant grant = session->grant;
    uint64_t number = session->pass.grant_number;
    struct error err;
    pthread_mutex_unlock(&session->hub->lock);
    bool is_current = access_check_current(&grant, &err);
    pthread_mutex_lock(&session->hub->lock);
    if (!is_current && number == session->pass.grant_number)
        lapse(session, &err, now_s);
    else if (is_current && session->pass.lapsed_s != 0 && !session->editing) // its key is back
        resume(session);
}

void session_tick(struct session *session, double now_s, double opening_s)
{
    const struct pass *pass = &session->pass;
    pthread_mutex_lock(&session->hub->lock);
    if (session->dismissed && now_s - session->dismissed_s >= FAREWELL_S) {
        session->broken = true;
        session_post(session, NULL);
    } else if (!session->size.y && !pass->is_opening && now_s - pass->made_s >= opening_s) {
        struct error err;
        error_set(&err, ERROR_LIMIT, "a view must be opened within %g s", opening_s);
        session_end(session, ENDING_REFUSED, NULL, &err);
    } else if (session->grant.proof == PROOF_TOKEN) {
        check_token(session, now_s);
    }
    pthread_mutex_unlock(&session->hub->lock);
}

// ---- Rates ----

bool pass_count_message(struct session *session, size_t size_bytes, struct error *err)
{
    uint32_t per_s = MAX(4 * session->hub->options.requests_per_s, LEAST_MESSAGES_PER_S);
    size_t weight = 1 + size_bytes / MESSAGE_UNIT_BYTES;
    return !session->pass.is_metered
           || rate_spend(&session->pass.messages, per_s, (double)weight, clock_now_s())
           || fail_as(err, ERROR_LIMIT, "a connection may send %u messages or KiB a second", per_s);
}

void pass_count_request(struct session *session, struct request *request)
{
    uint32_t per_s = session->hub->options.requests_per_s;
    if (request->type == REQUEST_ACK || request->type == REQUEST_STREAM
        || request->type == REQUEST_SIGNAL || request->type == REQUEST_REFUSED
        || !session->pass.is_metered
        || rate_spend(&session->pass.requests, per_s, 1, clock_now_s()))
        return;
    request->type = REQUEST_REFUSED;
    request->retry_after_ms = (999 + per_s) / per_s;
    error_set(&request->refusal, ERROR_LIMIT, "a connection may send %u requests a second", per_s);
}
