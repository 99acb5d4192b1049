// Carries out a session's requests on a worker. All that can fail or take time happens on a copy,
// which then replaces the session's state in one step.
#include "base/clock.h"
#include "session/state.h"

struct proposal {
    struct session *session;
    const struct request *request;
    struct draft draft;
    struct view_change change;
    struct shot *shot; // NULL if the picture stays as it is
};

static bool propose_view(struct proposal *proposal, const struct session *session,
                         const struct request *request, struct error *err)
{
    struct view *next = &proposal->draft.view;
    uint32_t rights = session->grant.rights;
    if (request->type == REQUEST_RESIZE)
        return view_create(next, session->draft.view.document, err);
    if (request->type == REQUEST_PATCH)
        return view_patch(next, &session->draft.view, request->view, rights, &proposal->change,
                          err);
    if (!request->view)
        return view_create(next, NULL, err);
    struct view blank;
    bool ok = view_create(&blank, NULL, err)
              && view_patch(next, &blank, request->view, rights, &proposal->change, err);
    view_destroy(&blank);
    return ok;
}

static bool has_failed(struct session *session)
{
    pthread_mutex_lock(&session->hub->lock);
    bool failed = session->failed;
    pthread_mutex_unlock(&session->hub->lock);
    return failed;
}

static void report_stage(void *context, const char *stage)
{
    const struct proposal *proposal = context;
    struct message *message = message_progress(&proposal->request->id, stage);
    pthread_mutex_lock(&proposal->session->hub->lock);
    session_post(proposal->session, message);
    pthread_mutex_unlock(&proposal->session->hub->lock);
}

// An edit of `display` gets a shot too, since its picture may have left the cache.
static bool propose(struct proposal *proposal, struct error *err)
{
    struct session *session = proposal->session;
    const struct request *request = proposal->request;
    const struct draft *current = &session->draft;
    struct draft *draft = &proposal->draft;
    if (request->type == REQUEST_REFUSED) {
        *err = request->refusal;
        return false;
    }
    if (request->type != REQUEST_OPEN && !current->view.document)
        return fail(err, "no view is open: send \"open\" first");
    if (!propose_view(proposal, session, request, err))
        return false;
    draft->size = request->type == REQUEST_PATCH ? current->size : request->size;
    if (draft->size.x != current->size.x || draft->size.y != current->size.y
        || request->type == REQUEST_OPEN || has_failed(session))
        proposal->change.effect = VIEW_RESTARTED;
    draft->first_display =
        proposal->change.effect == VIEW_RESTARTED ? draft->view.display : current->first_display;
    if (proposal->change.effect == VIEW_UNCHANGED)
        return true;
    proposal->shot = shot_create_with(session->station->renderer, &draft->view, draft->size,
                                      (struct stage_listener){report_stage, proposal}, err);
    return proposal->shot != NULL;
}

// Leaves in the proposal the shot of an edit that was overtaken, or NULL.
static void publish(struct proposal *proposal)
{
    struct session *session = proposal->session;
    const struct draft *draft = &session->draft;
    struct edit *edit = &session->newest;
    if (*proposal->request->id.json || proposal->request->type == REQUEST_OPEN)
        edit->revision.id = proposal->request->id;
    if (!proposal->shot)
        return;
    struct shot *overtaken = edit->subject.shot;
    edit->revision.number++;
    edit->revision.camera = shot_camera(proposal->shot);
    edit->subject = subject_of(proposal->shot, draft->size, draft->first_display);
    edit->display = draft->view.display;
    edit->is_transparent = draft->view.background.mode == BACKGROUND_TRANSPARENT;
    edit->made_s = session->station->edited_s = clock_now_s();
    proposal->shot = overtaken;
    session->failed = false;
    session_wake(session);
}

static struct message *make_answer(const struct session *session, const struct request *request,
                                   const struct view_change *change)
{
    const struct hub *hub = session->hub;
    const struct view *view = &session->draft.view;
    char first_scene[ASSET_NAME_BYTES] = "";
    if (!view->scene)
        catalog_listed_name(hub->catalog, ASSET_MODEL, NULL, first_scene, &(struct error){0});
    struct answer answer = {
        .id = request->id,
        .revision = &session->newest.revision,
        .scene = view->scene ? view->scene : first_scene,
        .clamped = change->clamped,
        .restarted = change->effect == VIEW_RESTARTED,
        .shown = session->shown_revision == session->newest.revision.number,
        .view = view->document,
        .size = session->draft.size,
        .final_samples = session->station->final_samples,
        .device_name = session->station->device.device_name,
        .on_cpu = session->station->device.on_cpu,
    };
    return request->type == REQUEST_OPEN ? message_opened(&answer) : message_applied(&answer);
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
    publish(proposal);
    session_post(session, make_answer(session, proposal->request, &proposal->change));
    pthread_mutex_unlock(&session->hub->lock);
}

static void refuse(struct session *session, const struct request *request, const struct error *err)
{
    struct message *message = message_error(&request->id, err);
    pthread_mutex_lock(&session->hub->lock);
    session_post(session, message);
    pthread_mutex_unlock(&session->hub->lock);
}

// After NULL, the session may be gone.
static struct request *next_request(struct session *session)
{
    struct hub *hub = session->hub;
    pthread_mutex_lock(&hub->lock);
    struct request *request = session->closed ? NULL : session_take_request(session);
    session->editing = request != NULL;
    if (session->closed)
        session_wake(session);
    pthread_mutex_unlock(&hub->lock);
    return request;
}

void editor_run(void *context)
{
    struct session *session = context;
    for (struct request *request; (request = next_request(session));) {
        struct proposal proposal = {.session = session, .request = request};
        struct error err;
        if (propose(&proposal, &err))
            commit(&proposal);
        else
            refuse(session, request, &err);
        shot_release(proposal.shot);
        view_destroy(&proposal.draft.view);
        request_destroy(request);
    }
}
