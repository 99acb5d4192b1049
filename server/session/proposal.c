// Takes a party to its next view, on a worker. All that can fail or take time happens on a copy,
// which then replaces the party's state in one step.
#include "base/clock.h"
#include "render/pick.h"
#include "room/delta.h"
#include "session/state.h"

struct proposal {
    struct party *party;
    struct motion motion;              // with no author for a refresh
    const struct room_view *room_view; // or NULL
    struct format format;              // the least that suits the viewers
    bool has_failed;

    struct draft draft;
    struct view_change change;
    bool is_restarted;
    struct shot *shot; // NULL if the picture stays as it is
    char *hotspots;    // of that shot, as JSON; or NULL
    cJSON *access;     // for an `opened`
};

static enum request_type type_of(const struct proposal *proposal)
{
    return proposal->motion.author ? proposal->motion.request->type : REQUEST_REFRESH;
}

static void report_stage(void *context, const char *stage)
{
    struct session *author = context;
    session_send(author, message_progress(&author->request->id, stage));
}

// Nobody waits for a refresh.
struct stage_listener progress_listener(struct session *author)
{
    bool waits = author && author->request->type != REQUEST_REFRESH;
    return (struct stage_listener){waits ? report_stage : NULL, author};
}

void draft_destroy(struct draft *draft)
{
    offer_destroy(&draft->offer);
    cJSON_Delete(draft->overlay);
    *draft = (struct draft){0};
}

static void discard(struct proposal *proposal)
{
    draft_destroy(&proposal->draft);
    shot_release(proposal->shot);
    free(proposal->hotspots);
    proposal->shot = NULL;
    proposal->hotspots = NULL;
}

// ---- Resolving ----

static struct offer_terms terms_of(const struct proposal *proposal)
{
    const struct draft *draft = &proposal->draft;
    struct offer_terms terms =
        hub_terms(proposal->party->station->hub, &draft->grant, draft->format.narrowest);
    terms.listener = progress_listener(proposal->motion.author);
    return terms;
}

static bool offer_own_view(struct proposal *proposal, struct error *err)
{
    const struct draft *current = &proposal->party->draft;
    const struct session *author = proposal->motion.author;
    proposal->draft.grant = author ? author->grant : current->grant;
    return offer_patch(
        &proposal->draft.offer, type_of(proposal) == REQUEST_OPEN ? NULL : &current->offer,
        author ? proposal->motion.request->view : NULL, terms_of(proposal), &proposal->change, err);
}

// The whole view is opened, so any number of the room's edits cost as much as one.
static bool offer_room_view(struct proposal *proposal, struct error *err)
{
    struct draft *draft = &proposal->draft;
    const struct draft *current = &proposal->party->draft;
    const cJSON *overlay = proposal->motion.author ? proposal->motion.overlay : current->overlay;
    draft->grant = proposal->room_view->grant;
    draft->room_seq = proposal->room_view->seq;
    struct offer_terms terms = terms_of(proposal);
    // The room has judged it, so the grant only has to choose the scene where the view names none.
    struct access_grant judged = access_grant_of_role(ACCESS_DESIGNER);
    judged.scenes = draft->grant.scenes;
    terms.grant = &judged;
    terms.is_visitor = false;
    if (!offer_patch(&draft->offer, &(struct offer){.fit = current->offer.fit},
                     proposal->room_view->offer.asked.document, terms, &proposal->change, err))
        return false;
    if (!overlay)
        return true;
    struct offer shared = draft->offer;
    bool ok =
        offer_patch(&draft->offer, &shared, overlay, terms_of(proposal), &proposal->change, err)
        && (draft->overlay = json_copy(overlay, err));
    offer_destroy(&shared);
    return ok;
}

static struct shot *shot_of(const struct party *party, const struct draft *draft,
                            struct session *author, struct error *err)
{
    struct format format = draft->format;
    struct stage_listener listener = progress_listener(author);
    struct shot *framed =
        station_shot(party->station, &draft->offer.shown, format.narrowest, &listener, err);
    if (!framed || size_equal(format.size, format.narrowest))
        return framed;
    struct shot *shot = shot_scaled(framed, format.size, err);
    shot_release(framed);
    return shot;
}

struct shot *party_shot(struct party *party, struct session *author, struct error *err)
{
    return shot_of(party, &party->draft, author, err);
}

static bool propose_shot(struct proposal *proposal, struct error *err)
{
    proposal->shot = shot_of(proposal->party, &proposal->draft, proposal->motion.author, err);
    struct shot *dot = proposal->shot ? shot_scaled(proposal->shot, (uvec2){1, 1}, err) : NULL;
    if (!dot)
        return false;
    proposal->draft.picture_key = shot_key(dot);
    proposal->draft.display = shot_display(proposal->shot);
    shot_release(dot);
    cJSON *hotspots = shot_hotspots(proposal->shot, &proposal->draft.offer.shown, err);
    bool ok = hotspots
              && (!hotspots->child || (proposal->hotspots = cJSON_PrintUnformatted(hotspots))
                  || fail_as(err, ERROR_INTERNAL, "out of memory"));
    cJSON_Delete(hotspots);
    return ok;
}

static bool is_same_json(const cJSON *a, const cJSON *b)
{
    return a == b || cJSON_Compare(a, b, true);
}

// For two drafts that have one film.
static bool look_alike(const struct draft *a, const struct draft *b)
{
    return view_display_equal(a->display, b->display)
           && is_same_json(json_member(a->offer.shown.document, "hotspots"),
                           json_member(b->offer.shown.document, "hotspots"));
}

// An edit of `display` gets a shot too, since its picture may have left the cache.
static bool propose_at(struct proposal *proposal, struct format format, struct error *err)
{
    const struct draft *current = &proposal->party->draft;
    struct draft *draft = &proposal->draft;
    enum view_effect *effect = &proposal->change.effect;
    draft->format = format;
    draft->picture_key = current->picture_key;
    draft->display = current->display;
    char scene[ASSET_NAME_BYTES];
    if (!(proposal->room_view ? offer_room_view : offer_own_view)(proposal, err)
        || !catalog_listed_name(proposal->party->station->hub->catalog, ASSET_MODEL,
                                offer_scene(&draft->offer), scene, err))
        return false;
    draft->scene_key = hub_scene_key(scene);
    bool is_resized = !size_equal(format.size, current->format.size);
    bool is_idle = *effect == VIEW_UNCHANGED && !proposal->room_view && !is_resized
                   && !proposal->has_failed
                   && (type_of(proposal) == REQUEST_PATCH || type_of(proposal) == REQUEST_RESIZE);
    if (!is_idle && !propose_shot(proposal, err))
        return false;

    if (proposal->has_failed || draft->picture_key != current->picture_key)
        *effect = VIEW_RESTARTED;
    else if (proposal->room_view || *effect == VIEW_UNCHANGED) // a LUT may have a new version
        *effect = is_idle || look_alike(current, draft) ? VIEW_UNCHANGED : VIEW_REDISPLAYED;
    proposal->is_restarted = *effect == VIEW_RESTARTED || is_resized;
    draft->first_display =
        proposal->is_restarted ? draft->offer.shown.display : current->first_display;
    return true;
}

// A picture that is larger than its viewers now need stays until its film would start again anyway.
static bool propose(struct proposal *proposal, struct error *err)
{
    struct format format = proposal->party->draft.format, least = proposal->format;
    if (!least.size.y) // its viewers are leaving
        return propose_at(proposal, format, err);
    if (!proposal->room_view || proposal->party->is_private || type_of(proposal) == REQUEST_RESIZE
        || !format.size.y || !format_serves(format, least))
        return propose_at(proposal, least, err);
    if (!propose_at(proposal, format, err))
        return false;
    if (!proposal->is_restarted
        || (size_equal(format.size, least.size) && size_equal(format.narrowest, least.narrowest)))
        return true;
    discard(proposal);
    return propose_at(proposal, least, err);
}

// ---- Publishing ----

// Leaves in the proposal what an overtaken edit owned.
static void publish_edit(struct proposal *proposal, bool is_news)
{
    struct party *party = proposal->party;
    const struct draft *draft = &party->draft;
    struct edit *edit = &party->newest;
    struct subject subject = subject_of(proposal->shot, draft->format.size, draft->first_display);
    if (is_news || subject.key != edit->subject.key) {
        edit->number++;
        edit->display = draft->display;
        edit->is_transparent = draft->offer.shown.background.mode == BACKGROUND_TRANSPARENT;
        edit->made_s = party->station->edited_s = clock_now_s();
        char *overtaken = edit->hotspots;
        edit->hotspots = proposal->hotspots;
        proposal->hotspots = overtaken;
    }
    proposal->shot = edit->subject.shot;
    edit->subject = subject;
    party->failed = false;
    party_wake(party);
}

static struct answer answer_of(const struct proposal *proposal, const struct session *session)
{
    static const char *const none[] = {NULL};
    const struct party *party = proposal->party;
    const struct offer *offer = &party->draft.offer;
    const struct request *request =
        session == proposal->motion.author ? proposal->motion.request : NULL;
    // A room's view is opened each time, and so would be told of its camera each time.
    bool is_told = !party->room || (request && cJSON_HasObjectItem(request->view, "camera"));
    return (struct answer){
        .id = request ? request->id : (struct message_id){""},
        .revision = &session->newest,
        .scene = offer_scene(offer),
        .options = offer_options(offer),
        .clamped = is_told ? proposal->change.clamped : none,
        .restarted = proposal->is_restarted,
        .shown = session->shown_revision == session->newest.number,
        .room_seq = proposal->motion.room_seq ? proposal->motion.room_seq : party->draft.room_seq,
        .view = offer->asked.document,
        .size = session->size,
        .final_samples = party->station->final_samples,
        .device_name = party->station->device.device_name,
        .on_cpu = party->station->device.on_cpu,
        .requests_per_s = session->hub->options.requests_per_s,
        .access = proposal->access,
    };
}

static void tell(const struct proposal *proposal, struct session *session, enum request_type type)
{
    struct answer answer = answer_of(proposal, session);
    session_post(session, (type == REQUEST_OPEN      ? message_opened
                           : type == REQUEST_REFRESH ? message_changed
                                                     : message_applied)(&answer));
}

// Returns whether its picture starts anew, whatever the others' does.
static bool seat_author(const struct proposal *proposal)
{
    const struct motion *motion = &proposal->motion;
    struct session *author = motion->author;
    bool is_new = author->party != proposal->party || !size_equal(author->size, motion->size)
                  || type_of(proposal) == REQUEST_OPEN;
    if (author->party != proposal->party)
        party_admit(proposal->party, author);
    if (*motion->request->id.json || type_of(proposal) == REQUEST_OPEN)
        author->newest.id = motion->request->id;
    author->size = motion->size;
    author->seat = motion->seat;
    author->is_following = !cJSON_HasObjectItem(motion->overlay, "camera");
    return is_new;
}

// Answers are queued under the lock that publishes the edit, so no frame of the revision can
// overtake them. A room has told its members of the edit, and frames tell them the camera.
static void publish(struct proposal *proposal, bool is_announced)
{
    struct party *party = proposal->party;
    struct session *author = proposal->motion.author;
    bool is_news = proposal->change.effect != VIEW_UNCHANGED;
    bool is_new_to_author = author && seat_author(proposal);
    party->scene_key = party->draft.scene_key;
    struct view_camera camera =
        proposal->shot ? shot_camera(proposal->shot) : (struct view_camera){0};
    if (proposal->shot)
        publish_edit(proposal, is_news);
    PARTY_EACH (session, party) {
        struct revision *newest = &session->newest;
        newest->is_in_room = party->room != NULL;
        newest->room_seq = party->draft.room_seq;
        if (is_news || (session == author && is_new_to_author)) {
            newest->number++;
            newest->camera = camera;
            newest->size = session->size;
        }
        member_report(session);
        if (session == author && type_of(proposal) != REQUEST_REFRESH)
            tell(proposal, session, type_of(proposal));
        else if (is_news && is_announced)
            tell(proposal, session, REQUEST_REFRESH);
    }
    party_resume(party);
}

// Leaves in the proposal what it replaces.
static void commit(struct proposal *proposal)
{
    struct party *party = proposal->party;
    struct draft replaced = party->draft;
    const struct draft *next = &proposal->draft;
    bool is_announced =
        !party->room
        || (replaced.offer.shown.document
            && (replaced.scene_key != next->scene_key
                || !is_same_json(offer_options(&replaced.offer), offer_options(&next->offer))));
    pthread_mutex_lock(&party->station->hub->lock);
    party->draft = *next;
    proposal->draft = replaced;
    publish(proposal, is_announced);
    pthread_mutex_unlock(&party->station->hub->lock);
}

// ---- The ways in ----

// Under the hub's lock.
static struct proposal begin(struct party *party, struct motion motion)
{
    return (struct proposal){
        party, motion, party->room_view ? room_view_retain(party->room_view) : NULL,
        party_format(party, motion.author, motion.size), .has_failed = party->failed};
}

static bool describe_access(struct proposal *proposal, struct error *err)
{
    if (type_of(proposal) != REQUEST_OPEN)
        return true;
    struct access_grant grant;
    pass_grant(&grant, proposal->motion.author, proposal->motion.seat);
    return (proposal->access = access_describe(&grant, err)) != NULL;
}

// A patch that the room has stored is applied, though this party cannot show it.
static bool carry(struct proposal *proposal, struct error *err)
{
    struct party *party = proposal->party;
    bool ok = propose(proposal, err) && describe_access(proposal, err);
    if (ok) {
        commit(proposal);
    } else if (type_of(proposal) == REQUEST_REFRESH
               || (party->room && type_of(proposal) == REQUEST_PATCH)) {
        pthread_mutex_lock(&party->station->hub->lock);
        if (type_of(proposal) == REQUEST_PATCH)
            tell(proposal, proposal->motion.author, REQUEST_PATCH);
        party_fail(party, err);
        pthread_mutex_unlock(&party->station->hub->lock);
        ok = true;
    }
    discard(proposal);
    cJSON_Delete(proposal->access);
    room_view_release(proposal->room_view);
    return ok;
}

bool party_carry(struct party *party, struct motion motion, struct error *err)
{
    pthread_mutex_lock(&party->station->hub->lock);
    party->is_stale &= !party->room || motion.request->type != REQUEST_PATCH;
    struct proposal proposal = begin(party, motion);
    pthread_mutex_unlock(&party->station->hub->lock);
    return carry(&proposal, err);
}

// A view that names no scene must not turn into one of the new grant's first.
bool party_change_grant(struct party *party, const struct session *session, struct error *err)
{
    struct draft *draft = &party->draft;
    struct offer trial;
    bool ok = offer_patch(&trial, NULL, draft->offer.asked.document,
                          hub_terms(session->hub, &session->grant, draft->format.narrowest),
                          &(struct view_change){0}, err)
              && (strcmp(offer_scene(&trial), offer_scene(&draft->offer)) == 0
                  || fail_as(err, ERROR_FORBIDDEN,
                             "the open view names no scene, and this token has another first"));
    offer_destroy(&trial);
    if (ok)
        draft->grant = session->grant;
    return ok;
}

void party_catch_up(struct party *party)
{
    pthread_mutex_lock(&party->station->hub->lock);
    bool is_stale = party_wants_refresh(party), is_open = party->draft.offer.shown.document;
    party->is_stale &= !is_stale;
    struct proposal proposal =
        is_stale && is_open ? begin(party, (struct motion){0}) : (struct proposal){0};
    pthread_mutex_unlock(&party->station->hub->lock);
    if (proposal.party)
        carry(&proposal, &(struct error){0});
}
