// Changes of the shared view.
#include <string.h>

#include "room/internal.h"

// Only the automatic camera depends on it, and that is not part of what is asked.
static const uvec2 nominal_size = {1280, 720};

static const char *const viewpoint[] = {"name", "position", "target", "up", "height"};

static const struct access_grant *grant_of(const struct change *change)
{
    return change->grant ? change->grant : &change->room->view->grant;
}

// The size limit is for members' pictures, and not for the nominal one.
static bool find_grant(struct access_grant *grant, const struct change *change)
{
    if (!grant_of_room(grant, change->room, change_peek(change, RECORD_HEAD, 0), change->err))
        return false;
    grant->side_limit = 0;
    return true;
}

struct fitting change_fitting(const struct change *change)
{
    const struct rooms *rooms = change->room->rooms;
    uint32_t rights = (uint32_t)whole_in(change_peek(change, RECORD_HEAD, 0), "rights");
    return (struct fitting){
        {rooms->catalog, nominal_size, rights, .is_visitor = true, .grant = grant_of(change)},
        rooms->host,
        .seat_context = change->seat ? change->seat->listener.context : NULL};
}

const cJSON *room_document(const struct room *room)
{
    return room->view ? room->view->offer.asked.document
                      : json_member(room_record(room, RECORD_VIEW, 0), "view");
}

bool edit_check_unlocked(const struct change *change)
{
    uint64_t locked = id_in(change_peek(change, RECORD_HEAD, 0), "locked");
    return locked == NO_ID
           || fail_as(change->err, ERROR_FORBIDDEN, "the room is locked to the snapshot \"%s\"",
                      json_text(change_peek(change, RECORD_SNAPSHOT, locked), "name"));
}

bool edit_record(struct change *change, uint64_t key, const cJSON *patch)
{
    cJSON *entry = change_replace(change, RECORD_HISTORY, key);
    return put_whole(entry, "seq", key, change->err) && change_sign(change, entry)
           && put_text(entry, "cause", change->cause, change->err)
           && json_put_copy(entry, "patch", patch, change->err);
}

static bool check_size(const cJSON *document, struct error *err)
{
    char *text = cJSON_PrintUnformatted(document);
    bool ok = text ? strlen(text) <= ROOM_VIEW_LIMIT_BYTES
                         || fail_as(err, ERROR_LIMIT, "a room's view may take at most %d KiB",
                                    ROOM_VIEW_LIMIT_BYTES >> 10)
                   : fail_as(err, ERROR_INTERNAL, "out of memory");
    free(text);
    return ok;
}

// Makes the offer, which it takes over, the next view. One with the same document is no edit,
// unless the seats have to hear that the assets have changed.
static bool adopt(struct change *change, struct offer *offer, const char *cause)
{
    struct error *err = change->err;
    const struct room *room = change->room;
    const cJSON *stored = room_record(room, RECORD_VIEW, 0);
    struct room_view *view;
    if (!allocate(view, 1, err)) {
        offer_destroy(offer);
        return false;
    }
    *view = (struct room_view){whole_in(stored, "seq"), *offer, .grant = *grant_of(change),
                               .references = 1};
    view->grant.rights = change_fitting(change).terms.rights;
    view->side_limit =
        (uint32_t)whole_in(json_member(change_peek(change, RECORD_HEAD, 0), "claims"), "maxSize");
    change->view = view;
    change->cause = cause;
    const cJSON *document = view->offer.asked.document;
    if (!(view->patch = delta_between(room_document(room), document, err)))
        return false;
    if (!view->patch->child && stored && (change->seat || !room->view)) {
        cJSON_Delete(view->patch);
        view->patch = NULL;
        return true;
    }
    view->seq += stored != NULL;
    cJSON *record = change_replace(change, RECORD_VIEW, 0);
    return (!change->request || check_size(document, err))
           && put_whole(record, "seq", view->seq, err)
           && json_put_copy(record, "view", document, err);
}

bool edit_has_changed(const struct change *change)
{
    return change->view && json_first(change->view->patch);
}

// ---- Setting aside ----

static bool put_if_different(struct change *change, const char *key, const cJSON *value)
{
    return json_is_same(json_member(change_peek(change, RECORD_ASIDE, 0), key), value)
           || json_put_copy(change_open(change, RECORD_ASIDE, 0), key, value, change->err);
}

// A name stays listed while its entry is set aside.
static bool note_model_lights(struct change *change, const struct offer *offer)
{
    struct error *err = change->err;
    const cJSON *record = change_peek(change, RECORD_ASIDE, 0);
    cJSON *aside = fit_gather(json_member(record, "setAside"), err), *names = json_copy(NULL, err);
    bool ok = aside && names;
    JSON_EACH (name, json_member(record, "modelLights"))
        if (json_member(json_member(aside, "lights"), name->string)
            && !json_member(json_member(offer->asked.document, "lights"), name->string))
            ok = ok && put_flag(names, name->string, true, err);
    ok = ok && fit_list_model_lights(names, offer, change->room->rooms->catalog, err)
         && put_if_different(change, "modelLights", names);
    cJSON_Delete(aside);
    cJSON_Delete(names);
    return ok;
}

static struct hash model_hash(const struct change *change, const cJSON *document)
{
    struct hash hash;
    struct error err;
    return catalog_hash(change->room->rooms->catalog, ASSET_MODEL, json_text(document, "scene"),
                        &hash, &err)
               ? hash
               : (struct hash){0};
}

// What was set aside is tried again with the document, except under a snapshot that was restored:
// that must look as it did, so the list is held back until there is another model.
static bool salvage(struct offer *next, struct change *change, const cJSON *document, bool is_exact)
{
    struct error *err = change->err;
    const cJSON *record = change_peek(change, RECORD_ASIDE, 0);
    const cJSON *old = json_member(record, "setAside");
    const char *held_for = json_text(record, "heldFor");
    struct hash model = model_hash(change, document);
    bool holds = json_first(old) && (is_exact || (held_for && strcmp(held_for, model.text) == 0));
    struct fitting fitting = change_fitting(change);
    fitting.model_lights = is_exact ? NULL : json_member(record, "modelLights");
    fitting.patch = json_member(change->request, "view");

    cJSON *wanted = fit_gather(holds ? NULL : old, err);
    cJSON *aside = holds ? json_copy(old, err) : cJSON_CreateArray();
    cJSON *hold = holds ? cJSON_CreateString(model.text) : cJSON_CreateFalse();
    *next = (struct offer){0};
    bool ok = ((aside && hold) || fail_as(err, ERROR_INTERNAL, "out of memory"))
              && delta_apply(wanted, document, err)
              && fit_salvage(next, wanted, aside, &fitting, err)
              && put_if_different(change, "setAside", aside)
              && put_if_different(change, "heldFor", hold) && note_model_lights(change, next);
    if (!ok)
        offer_destroy(next);
    cJSON_Delete(wanted);
    cJSON_Delete(aside);
    cJSON_Delete(hold);
    return ok;
}

static bool settle(struct change *change, const cJSON *document, bool is_exact, const char *cause)
{
    struct offer next;
    return salvage(&next, change, document, is_exact) && adopt(change, &next, cause);
}

bool edit_refresh(struct room *room, struct error *err)
{
    uint64_t generation = catalog_generation(room->rooms->catalog);
    if (room->view && room->generation == generation)
        return true;
    struct access_grant grant;
    struct change change = {room, .err = err, .grant = &grant};
    bool ok = find_grant(&grant, &change) && settle(&change, room_document(room), false, "assets")
              && (!edit_has_changed(&change)
                  || edit_record(&change, change.view->seq, change.view->patch));
    if (!change_end(&change, ok))
        return false;
    room->generation = generation;
    return true;
}

bool edit_discard(struct change *change)
{
    const cJSON *path = json_member(change->request, "path");
    cJSON *list = json_member(change_open(change, RECORD_ASIDE, 0), "setAside");
    bool is_found = !path;
    for (cJSON *item = json_first(list), *next; item; item = next) {
        next = item->next;
        if (path && !cJSON_Compare(json_member(item, "path"), path, true))
            continue;
        is_found = true;
        cJSON_Delete(cJSON_DetachItemViaPointer(list, item));
    }
    return list
           && (is_found
               || fail_as(change->err, ERROR_NOT_FOUND, "nothing is set aside at that path"));
}

// ---- Patches ----

// Which scene the maker would see of that view, by its listed name.
static bool find_first_scene(char scene[ASSET_NAME_BYTES], struct change *change,
                             const cJSON *given, struct access_grant maker)
{
    struct offer_terms terms = {change->room->rooms->catalog, nominal_size, maker.rights,
                                .is_visitor = true, .grant = &maker};
    struct offer offer;
    maker.side_limit = 0;
    bool ok =
        offer_patch(&offer, NULL, given, terms, &(struct view_change){0}, change->err)
        && catalog_listed_name(terms.catalog, ASSET_MODEL, offer_scene(&offer), scene, change->err);
    offer_destroy(&offer);
    return ok;
}

// The scene is written out, so that the room keeps it when another becomes the server's first.
bool edit_first(struct change *change, const cJSON *given, const struct access_grant *maker)
{
    struct error *err = change->err;
    char scene[ASSET_NAME_BYTES];
    struct access_grant grant;
    if (!find_first_scene(scene, change, given, *maker)
        || !put_text(change_open(change, RECORD_HEAD, 0), "scene", scene, err)
        || !find_grant(&grant, change)
        || !grant_bring_scene(&grant, change, json_text(given, "scene")))
        return false;
    change->grant = &grant;
    struct fitting fitting = change_fitting(change);
    struct offer offer;
    cJSON *document = json_copy(given, err);
    bool ok =
        document && (json_text(given, "scene") || put_text(document, "scene", scene, err))
        && fit_patch(&offer, NULL, document, &fitting, err) && adopt(change, &offer, "patch")
        && json_put(change_open(change, RECORD_ASIDE, 0), "setAside", cJSON_CreateArray(), err)
        && note_model_lights(change, &change->view->offer);
    change->grant = NULL;
    cJSON_Delete(document);
    return ok;
}

static bool moves_viewpoint(const cJSON *before, const cJSON *after, struct error *err)
{
    cJSON *moves = delta_between(json_member(before, "camera"), json_member(after, "camera"), err);
    bool is_moved = !moves;
    for (size_t i = 0; i < COUNT_OF(viewpoint); i++)
        is_moved |= json_member(moves, viewpoint[i]) != NULL;
    cJSON_Delete(moves);
    return is_moved;
}

// The step leaves the viewpoint where it was.
static bool record_step_in_place(struct change *change, const char *gesture)
{
    struct error *err = change->err;
    const cJSON *before = json_member(room_document(change->room), "camera");
    cJSON *document = json_copy(change->view->offer.asked.document, err);
    cJSON *camera = json_object_at(document, "camera", err);
    bool ok = camera != NULL;
    for (size_t i = 0; ok && i < COUNT_OF(viewpoint); i++) {
        cJSON_DeleteItemFromObjectCaseSensitive(camera, viewpoint[i]);
        ok = json_put_copy(camera, viewpoint[i], json_member(before, viewpoint[i]), err);
    }
    if (ok && !camera->child)
        cJSON_DeleteItemFromObjectCaseSensitive(document, "camera");
    ok = ok && step_record(change, document, gesture);
    cJSON_Delete(document);
    return ok;
}

// On another model, the earlier edits are kept as far as they match. The patch itself must.
static bool patch_scene(struct change *change, const cJSON *wanted)
{
    struct fitting fitting = change_fitting(change);
    const cJSON *patch = json_member(change->request, "view");
    struct offer kept, next;
    if (!salvage(&kept, change, wanted, false))
        return false;
    bool ok = fit_patch(&next, &kept, patch, &fitting, change->err);
    offer_destroy(&kept);
    return ok && adopt(change, &next, "patch")
           && step_record(change, change->view->offer.asked.document,
                          json_text(change->request, "gesture"));
}

static bool bring_scene(struct change *change, const cJSON *wanted)
{
    struct access_grant grant = change->room->view->grant;
    change->grant = &grant;
    bool ok = grant_bring_scene(&grant, change, json_text(wanted, "scene"))
              && patch_scene(change, wanted);
    change->grant = NULL;
    return ok;
}

static bool apply(struct change *change, const cJSON *patch, const char *cause)
{
    struct fitting fitting = change_fitting(change);
    struct offer next;
    return fit_patch(&next, &change->room->view->offer, patch, &fitting, change->err)
           && adopt(change, &next, cause)
           && (!json_member(patch, "lights") || note_model_lights(change, &change->view->offer));
}

// Whoever stood in for the presenter keeps the part by using it.
static bool take_the_camera(struct change *change)
{
    uint64_t author = change_author(change);
    if (!member_is_presenting(change->seat))
        return fail_as(change->err, ERROR_FORBIDDEN,
                       "only the presenter moves the shared camera; look around with \"overlay\"");
    return id_in(change_peek(change, RECORD_HEAD, 0), "presenter") == author
           || put_id(change_open(change, RECORD_HEAD, 0), "presenter", author, change->err);
}

static bool patch_towards(struct change *change, const cJSON *wanted, const cJSON *difference)
{
    const cJSON *patch = json_member(change->request, "view");
    const char *gesture = json_text(change->request, "gesture");
    bool is_camera_alone = json_member(difference, "camera") && cJSON_GetArraySize(difference) == 1;
    if (!(is_camera_alone && member_is_presenting(change->seat))
        && !role_check(change->seat->role, ROLE_EDITOR, "editing the shared view", change->err))
        return false;
    if (!difference->child)
        return true;
    if (json_member(difference, "scene"))
        return bring_scene(change, wanted);
    if (moves_viewpoint(room_document(change->room), wanted, change->err))
        return take_the_camera(change) && apply(change, patch, "patch")
               && (is_camera_alone || record_step_in_place(change, gesture));
    return apply(change, patch, "patch")
           && step_record(change, change->view->offer.asked.document, gesture);
}

// What a patch would change decides who may send it, and that is found before anything is loaded.
bool edit_patch(struct change *change)
{
    const struct room_view *current = change->room->view;
    const cJSON *patch = json_member(change->request, "view");
    struct view wanted;
    struct view_change effect;
    if (!edit_check_unlocked(change)
        || !view_patch(&wanted, &current->offer.asked, patch, current->grant.rights, &effect,
                       change->err))
        return false;
    cJSON *difference = delta_between(current->offer.asked.document, wanted.document, change->err);
    bool stands_still = difference && !difference->child && member_is_presenting(change->seat);
    bool ok = stands_still || (difference && patch_towards(change, wanted.document, difference));
    cJSON_Delete(difference);
    view_destroy(&wanted);
    return ok;
}

bool edit_towards(struct change *change, const cJSON *document, const char *cause)
{
    cJSON *patch = delta_between(room_document(change->room), document, change->err);
    bool ok = patch && !json_member(patch, "scene") && apply(change, patch, cause);
    ok = ok || (patch && !change->view && settle(change, document, false, cause));
    cJSON_Delete(patch);
    return ok;
}

// ---- Snapshots ----

static bool return_to(struct change *change, const cJSON *keepsake, const char *cause)
{
    cJSON *document = keepsake_thaw(change, keepsake);
    bool ok = document && settle(change, document, true, cause);
    cJSON_Delete(document);
    return ok;
}

bool edit_restore(struct change *change)
{
    bool is_note = json_member(change->request, "note") != NULL;
    if (is_note == (json_member(change->request, "snapshot") != NULL))
        return fail(change->err, "restore: needs either \"snapshot\" or \"note\"");
    const struct record *keepsake = is_note ? change_find(change, RECORD_NOTE, "note")
                                            : change_find(change, RECORD_SNAPSHOT, "snapshot");
    return keepsake && edit_check_unlocked(change) && return_to(change, keepsake->json, "restore")
           && step_record(change, change->view->offer.asked.document, NULL);
}

// Locking and unlocking are one gesture, so the owner can undo them to have back what they
// replaced.
static bool record_locking(struct change *change)
{
    return step_record(change, change->view->offer.asked.document, LOCK_GESTURE);
}

bool edit_lock(struct change *change)
{
    const struct record *snapshot = change_find(change, RECORD_SNAPSHOT, "snapshot");
    return snapshot && settle(change, json_member(snapshot->json, "view"), true, "lock")
           && record_locking(change)
           && put_id(change_open(change, RECORD_HEAD, 0), "locked", snapshot->key, change->err);
}

bool edit_unlock(struct change *change)
{
    cJSON *head = change_open(change, RECORD_HEAD, 0);
    const cJSON *snapshot = change_peek(change, RECORD_SNAPSHOT, id_in(head, "locked"));
    cJSON_DeleteItemFromObjectCaseSensitive(head, "locked");
    return head && (!snapshot || (return_to(change, snapshot, "unlock") && record_locking(change)));
}
