// Snapshots and notes. Each keeps its view twice: as `view`, which no later change of a file can
// alter, and as it was `asked`, with the product's options still to choose from.
#include <string.h>

#include "room/internal.h"

// For cJSON_Delete. NULL on failure.
static cJSON *freeze(const struct change *change, const struct offer *offer, enum pinning pinning)
{
    cJSON *detached = offer_detach(offer, change->err);
    cJSON *frozen = detached ? pins_apply(change->room, detached, pinning, change->err) : NULL;
    cJSON_Delete(detached);
    return frozen;
}

static bool keep(struct change *change, cJSON *keepsake, const struct offer *offer)
{
    struct error *err = change->err;
    change->holds_pins = true;
    cJSON *view = keepsake ? freeze(change, offer, PIN_KEEP) : NULL;
    if (!view || !json_put(keepsake, "view", view, err))
        return false;
    cJSON *asked = pins_apply(change->room, offer->asked.document, PIN_KEEP, err);
    return asked && json_put(keepsake, "asked", asked, err)
           && put_whole(keepsake, "seq", change->room->view->seq, err)
           && change_sign(change, keepsake);
}

static struct fitting fitting_for(const struct change *change, const cJSON *keepsake)
{
    struct fitting fitting = change_fitting(change);
    const cJSON *aspect = json_member(keepsake, "aspect");
    if (aspect)
        fitting.terms.size.x = (uint32_t)(fitting.terms.size.y * aspect->valuedouble);
    return fitting;
}

// It is taken as it was asked for as long as that still comes to the same.
cJSON *keepsake_thaw(const struct change *change, const cJSON *keepsake)
{
    const cJSON *view = json_member(keepsake, "view"), *asked = json_member(keepsake, "asked");
    struct offer offer;
    struct view_change effect;
    cJSON *again =
        offer_patch(&offer, NULL, asked, fitting_for(change, keepsake).terms, &effect, change->err)
            ? freeze(change, &offer, PIN_NAME)
            : NULL;
    bool is_same = json_is_same(again, view);
    cJSON_Delete(again);
    offer_destroy(&offer);
    return pins_apply(change->room, is_same ? asked : view, PIN_LOOSEN, change->err);
}

static const struct record *find_own(struct change *change, enum record_kind kind, const char *key,
                                     enum role over_others)
{
    const struct record *record = change_find(change, kind, key);
    if (!record || id_in(record->json, "author") == change_author(change)
        || change->seat->role >= over_others)
        return record;
    error_set(change->err, ERROR_FORBIDDEN, "the %s is %s's", key,
              json_text(record->json, "authorName"));
    return NULL;
}

static bool copy_field(const struct change *change, cJSON *keepsake, const char *key)
{
    return keepsake && json_put_copy(keepsake, key, json_member(change->request, key), change->err);
}

// ---- Snapshots ----

bool snapshot_take(struct change *change)
{
    uint64_t id;
    cJSON *snapshot = change_add(change, RECORD_SNAPSHOT, "snapshot", &id);
    return copy_field(change, snapshot, "name")
           && keep(change, snapshot, &change->room->view->offer);
}

bool snapshot_rename(struct change *change)
{
    const struct record *snapshot = find_own(change, RECORD_SNAPSHOT, "snapshot", ROLE_OWNER);
    return snapshot
           && copy_field(change, change_open(change, RECORD_SNAPSHOT, snapshot->key), "name");
}

bool snapshot_remove(struct change *change)
{
    const struct record *snapshot = find_own(change, RECORD_SNAPSHOT, "snapshot", ROLE_OWNER);
    change->frees_pins = snapshot != NULL;
    return snapshot
           && (snapshot->key != id_in(change_peek(change, RECORD_HEAD, 0), "locked")
               || edit_check_unlocked(change))
           && change_remove(change, RECORD_SNAPSHOT, snapshot->key);
}

// ---- Notes ----

// A note is on the room's model, so a viewer cannot have the server keep copies of others.
bool note_write(struct change *change)
{
    const cJSON *patch = json_member(change->request, "view");
    const struct offer *shared = &change->room->view->offer;
    struct fitting fitting = fitting_for(change, change->request);
    struct offer seen;
    if (!fit_patch(&seen, shared, patch, &fitting, change->err))
        return false;
    uint64_t id;
    cJSON *note = change_add(change, RECORD_NOTE, "note", &id);
    bool ok = (strcmp(offer_scene(&seen), offer_scene(shared)) == 0
               || fail(change->err, "note: its view must be of the room's scene"))
              && copy_field(change, note, "text") && copy_field(change, note, "position")
              && copy_field(change, note, "aspect")
              && put_flag(note, "resolved", false, change->err) && keep(change, note, &seen);
    offer_destroy(&seen);
    return ok;
}

// Nobody may put words in another's mouth.
bool note_edit(struct change *change)
{
    enum role over_others = json_member(change->request, "text") ? ROLE_OWNER + 1 : ROLE_EDITOR;
    const struct record *record = find_own(change, RECORD_NOTE, "note", over_others);
    cJSON *note = record ? change_open(change, RECORD_NOTE, record->key) : NULL;
    return copy_field(change, note, "text") && copy_field(change, note, "resolved");
}

bool note_remove(struct change *change)
{
    const struct record *note = find_own(change, RECORD_NOTE, "note", ROLE_OWNER);
    change->frees_pins = note != NULL;
    return note && change_remove(change, RECORD_NOTE, note->key);
}
