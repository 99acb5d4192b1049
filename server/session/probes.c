// Probes wait until their party's canvas has something to read, and hold up no other request.
#include "render/probe.h"
#include "session/state.h"

bool probes_add(struct session *session, const struct request *request, struct error *err)
{
    struct inquiry *inquiry;
    if (!allocate(inquiry, 1, err))
        return false;
    pthread_mutex_lock(&session->hub->lock);
    *inquiry = (struct inquiry){.id = request->id,
                                .at = {request->at[0], request->at[1]},
                                .revision = session->newest.number};
    STAILQ_INSERT_TAIL(&session->inquiries, inquiry, link);
    session->backlog_bytes += sizeof *inquiry;
    party_wake(session->party);
    pthread_mutex_unlock(&session->hub->lock);
    return true;
}

void probes_drop(struct session *session)
{
    struct inquiry *inquiry = STAILQ_FIRST(&session->inquiries);
    STAILQ_REMOVE_HEAD(&session->inquiries, link);
    session->backlog_bytes -= sizeof *inquiry;
    free(inquiry);
}

void probes_refuse(struct party *party)
{
    struct error err;
    error_set(&err, ERROR_INTERNAL, "there is no picture to probe, since rendering has failed");
    PARTY_EACH (session, party)
        while (!session->probing && !STAILQ_EMPTY(&session->inquiries)) {
            session_post(session, message_error(&STAILQ_FIRST(&session->inquiries)->id, &err));
            probes_drop(session);
        }
}

struct session *probes_ready(const struct party *party)
{
    const struct easel *easel = &party->easel;
    if (!easel->audience.has_probes || !easel->is_bound || !canvas_is_developed(easel->canvas))
        return NULL;
    PARTY_EACH (session, party) {
        const struct inquiry *inquiry = STAILQ_FIRST(&session->inquiries);
        if (inquiry && !session->probing && inquiry->revision <= session->adopted.number)
            return session;
    }
    return NULL;
}

static void answer(struct party *party, struct session *session)
{
    const struct canvas *canvas = party->easel.canvas;
    const struct inquiry *inquiry = STAILQ_FIRST(&session->inquiries);
    struct probed probed = {&inquiry->id, session->adopted.number, canvas->samples,
                            canvas->print && canvas->key == party->easel.edit.subject.key};
    vec2 at = {fit_across(party->easel.edit.subject.size, session->adopted.size, inquiry->at[0]),
               inquiry->at[1]};
    session->probing = true;
    pthread_mutex_unlock(&session->hub->lock);
    struct probe probe;
    struct error err;
    struct message *message =
        renderer_probe(party->station->renderer, canvas->film, canvas->print, at, &probe, &err)
            ? message_probed(&probed, probe_describe(&probe))
            : message_error(&inquiry->id, &err);
    pthread_mutex_lock(&session->hub->lock);
    session->probing = false;
    if (station_is_lost(party->station)) { // it waits for the next picture
        message_destroy(message);
    } else {
        session_post(session, message);
        probes_drop(session);
    }
    party_wake(session->party);
}

// Only this thread takes a party off the list.
void probes_answer(struct station *station)
{
    for (struct party *party = TAILQ_FIRST(&station->awake); party;
         party = TAILQ_NEXT(party, link)) {
        struct session *session = probes_ready(party);
        if (session)
            answer(party, session);
    }
}
