// Carries out a session's requests on a worker. All that can fail or take time happens on a copy,
// which then replaces the session's state in one step.
#include "base/clock.h"
#include "render/pick.h"
#include "session/state.h"

struct proposal {
    struct session *session;
    const struct request *request;
    struct draft draft;
    struct view_change change;
    struct shot *shot; // NULL if the picture stays as it is
    char *hotspots;    // of that shot, as JSON; or NULL
};

static void post(struct session *session, struct message *message)
{
    pthread_mutex_lock(&session->hub->lock);
    session_post(session, message);
    pthread_mutex_unlock(&session->hub->lock);
}

static void report_stage(void *context, const char *stage)
{
    const struct proposal *proposal = context;
    post(proposal->session, message_progress(&proposal->request->id, stage));
}

// Nobody waits for a refresh.
static struct stage_listener listener_of(struct proposal *proposal)
{
    return (struct stage_listener){proposal->request->type == REQUEST_REFRESH ? NULL : report_stage,
                                   proposal};
}

static bool has_failed(struct session *session)
{
    pthread_mutex_lock(&session->hub->lock);
    bool failed = session->failed;
    pthread_mutex_unlock(&session->hub->lock);
    return failed;
}

static bool propose_view(struct proposal *proposal, struct error *err)
{
    struct session *session = proposal->session;
    const struct request *request = proposal->request;
    const struct draft *current = &session->draft;
    struct draft *draft = &proposal->draft;
    bool opens = request->type == REQUEST_OPEN;
    draft->size = opens || request->type == REQUEST_RESIZE ? request->size : current->size;
    struct offer_terms terms = hub_terms(session->hub, session->grant, draft->size);
    terms.listener = listener_of(proposal);
    char scene[ASSET_NAME_BYTES];
    if (!offer_patch(&draft->offer, opens ? NULL : &current->offer, request->view, terms,
                     &proposal->change, err)
        || !catalog_listed_name(terms.catalog, ASSET_MODEL, offer_scene(&draft->offer), scene, err))
        return false;
    draft->scene_key = hub_scene_key(scene);
    if (draft->size.x != current->size.x || draft->size.y != current->size.y || opens
        || has_failed(session))
        proposal->change.effect = VIEW_RESTARTED;
    draft->first_display = proposal->change.effect == VIEW_RESTARTED ? draft->offer.shown.display
                                                                     : current->first_display;
    return true;
}

static bool propose_shot(struct proposal *proposal, const struct draft *draft, struct error *err)
{
    proposal->shot = shot_create_with(proposal->session->station->renderer, &draft->offer.shown,
                                      draft->size, listener_of(proposal), err);
    return proposal->shot != NULL;
}

static bool propose_hotspots(struct proposal *proposal, struct error *err)
{
    cJSON *hotspots = shot_hotspots(proposal->shot, &proposal->draft.offer.shown, err);
    bool ok = hotspots
              && (!hotspots->child || (proposal->hotspots = cJSON_PrintUnformatted(hotspots))
                  || fail_as(err, ERROR_INTERNAL, "out of memory"));
    cJSON_Delete(hotspots);
    return ok;
}

// An edit of `display` gets a shot too, since its picture may have left the cache.
static bool propose(struct proposal *proposal, struct error *err)
{
    if (!propose_view(proposal, err))
        return false;
    if (proposal->change.effect == VIEW_UNCHANGED && proposal->request->type != REQUEST_REFRESH)
        return true;
    return propose_shot(proposal, &proposal->draft, err) && propose_hotspots(proposal, err);
}

// Returns whether there is a new revision. Leaves in the proposal what an overtaken edit owned.
static bool publish(struct proposal *proposal)
{
    struct session *session = proposal->session;
    const struct draft *draft = &session->draft;
    struct edit *edit = &session->newest;
    session->scene_key = draft->scene_key;
    if (*proposal->request->id.json || proposal->request->type == REQUEST_OPEN)
        edit->revision.id = proposal->request->id;
    if (!proposal->shot)
        return false;
    struct subject subject = subject_of(proposal->shot, draft->size, draft->first_display);
    bool is_new = proposal->change.effect != VIEW_UNCHANGED || subject.key != edit->subject.key;
    if (is_new) {
        edit->revision.number++;
        edit->revision.camera = shot_camera(proposal->shot);
        edit->display = draft->offer.shown.display;
        edit->is_transparent = draft->offer.shown.background.mode == BACKGROUND_TRANSPARENT;
        edit->made_s = session->station->edited_s = clock_now_s();
        char *overtaken = edit->hotspots;
        edit->hotspots = proposal->hotspots;
        proposal->hotspots = overtaken;
    }
    proposal->shot = edit->subject.shot;
    edit->subject = subject;
    session->failed = false;
    session_wake(session);
    return is_new;
}

static struct message *make_answer(const struct proposal *proposal)
{
    const struct session *session = proposal->session;
    const struct offer *offer = &session->draft.offer;
    struct answer answer = {
        .id = proposal->request->id,
        .revision = &session->newest.revision,
        .scene = offer_scene(offer),
        .options = offer_options(offer),
        .clamped = proposal->change.clamped,
        .restarted = proposal->change.effect == VIEW_RESTARTED,
        .shown = session->shown_revision == session->newest.revision.number,
        .view = offer->asked.document,
        .size = session->draft.size,
        .final_samples = session->station->final_samples,
        .device_name = session->station->device.device_name,
        .on_cpu = session->station->device.on_cpu,
    };
    switch (proposal->request->type) {
    case REQUEST_OPEN:
        return message_opened(&answer);
    case REQUEST_REFRESH:
        return message_changed(&answer);
    default:
        return message_applied(&answer);
    }
}

// Leaves in the proposal what it replaces. The answer is queued under the lock that publishes the
// edit, so no frame of the revision can overtake it.
static void commit(struct proposal *proposal)
{
    struct session *session = proposal->session;
    struct draft replaced = session->draft;
    session->draft = proposal->draft;
    proposal->draft = replaced;

    pthread_mutex_lock(&session->hub->lock);
    if (publish(proposal) || proposal->request->type != REQUEST_REFRESH)
        session_post(session, make_answer(proposal));
    pthread_mutex_unlock(&session->hub->lock);
}

static bool pick(struct proposal *proposal, struct error *err)
{
    struct session *session = proposal->session;
    struct pick hit;
    vec2 at = {proposal->request->at[0], proposal->request->at[1]};
    cJSON *described =
        propose_shot(proposal, &session->draft, err) && shot_pick(proposal->shot, at, &hit, err)
            ? pick_describe(&hit, err)
            : NULL;
    if (described)
        post(session, message_picked(&proposal->request->id, described));
    return described != NULL;
}

static bool carry_out(struct proposal *proposal, struct error *err)
{
    const struct request *request = proposal->request;
    if (request->type == REQUEST_REFUSED) {
        *err = request->refusal;
        return false;
    }
    if (request->type != REQUEST_OPEN && !proposal->session->draft.offer.shown.document)
        return request->type == REQUEST_REFRESH
               || fail(err, "no view is open: send \"open\" first");
    if (request->type == REQUEST_PICK)
        return pick(proposal, err);
    if (!propose(proposal, err))
        return false;
    commit(proposal);
    return true;
}

static void answer(struct session *session, const struct request *request)
{
    struct proposal proposal = {.session = session, .request = request};
    struct error err;
    if (!carry_out(&proposal, &err)) {
        struct message *message = message_error(&request->id, &err);
        pthread_mutex_lock(&session->hub->lock);
        session->failed |= request->type == REQUEST_REFRESH;
        session_post(session, message);
        pthread_mutex_unlock(&session->hub->lock);
    }
    shot_release(proposal.shot);
    free(proposal.hotspots);
    offer_destroy(&proposal.draft.offer);
}

void editor_run(void *context)
{
    struct session *session = context;
    struct hub *hub = session->hub;
    for (bool editing = true; editing;) {
        pthread_mutex_lock(&hub->lock);
        bool refreshes = session_wants_refresh(session);
        session->is_stale &= !refreshes;
        struct request *request =
            refreshes || session->closed ? NULL : session_take_request(session);
        editing = session->editing = refreshes || request;
        if (session->closed)
            session_wake(session); // once it is not `editing`, it may be gone
        pthread_mutex_unlock(&hub->lock);
        if (refreshes)
            answer(session, &(struct request){.type = REQUEST_REFRESH});
        if (request) {
            answer(session, request);
            request_destroy(request);
        }
    }
}
