// Each member's steps. A step holds the fields that it changed, as they were and as it left them.
// Those that have been undone are always a member's newest.
#include <string.h>

#include "room/internal.h"

enum { MEMBER_STEP_LIMIT = 100, ROOM_STEP_BYTES = 512 << 10 };

static bool is_own(const struct record *step, uint64_t member)
{
    return id_in(step->json, "member") == member;
}

// The next that the author would undo or redo, among those that the change has left. Or NULL.
static const struct record *next_step(const struct change *change, bool is_undone)
{
    const struct records *steps = &change->room->records[RECORD_STEP];
    for (size_t i = 0; i < steps->count; i++) {
        const struct record *step = &steps->items[is_undone ? i : steps->count - 1 - i];
        if (is_own(step, change_author(change)) && flag_in(step->json, "isUndone") == is_undone
            && change_peek(change, RECORD_STEP, step->key))
            return step;
    }
    return NULL;
}

static bool write_step(struct change *change, uint64_t key, const cJSON *before, const cJSON *after)
{
    struct error *err = change->err;
    cJSON *step = change_replace(change, RECORD_STEP, key);
    return put_id(step, "member", change_author(change), err)
           && json_put(step, "done", delta_between(before, after, err), err)
           && json_put(step, "undone", delta_between(after, before, err), err);
}

static cJSON *revert(const struct change *change, const struct record *step)
{
    const cJSON *done = json_member(step->json, "done"),
                *undone = json_member(step->json, "undone");
    bool is_undone = flag_in(step->json, "isUndone");
    return delta_revert(room_document(change->room), is_undone ? undone : done,
                        is_undone ? done : undone, change->err);
}

// ---- Recording ----

// Drops the author's redo steps, and the oldest steps past the limits.
static bool make_way(struct change *change)
{
    const struct records *steps = &change->room->records[RECORD_STEP];
    size_t own_count = 1, size_bytes = 0;
    bool ok = true;
    for (size_t i = steps->count; ok && i-- > 0;) {
        const struct record *step = &steps->items[i];
        bool is_authors = is_own(step, change_author(change));
        if ((is_authors && (flag_in(step->json, "isUndone") || ++own_count > MEMBER_STEP_LIMIT))
            || (size_bytes += step->size_bytes) > room_allowance(change->room, ROOM_STEP_BYTES))
            ok = change_remove(change, RECORD_STEP, step->key);
    }
    return ok;
}

static bool continues(const struct change *change, const struct record *step, const char *gesture)
{
    const char *last = step ? json_text(step->json, "gesture") : NULL;
    return gesture && last && strcmp(gesture, last) == 0 && !next_step(change, true)
           && strcmp(change->cause, "lock") != 0;
}

// A gesture goes on from the view as it would be without it, which has what others did meanwhile.
bool step_record(struct change *change, const cJSON *document, const char *gesture)
{
    if (!edit_has_changed(change))
        return true;
    const struct record *last = next_step(change, false);
    bool goes_on = continues(change, last, gesture);
    uint64_t key = goes_on ? last->key : change->view->seq;
    cJSON *base = goes_on ? revert(change, last) : NULL;
    bool ok = (goes_on ? base != NULL : make_way(change))
              && write_step(change, key, goes_on ? base : room_document(change->room), document);
    cJSON_Delete(base);
    cJSON *step = ok ? change_open(change, RECORD_STEP, key) : NULL;
    // The history shows an unlocking by itself.
    bool is_alone = strcmp(change->cause, "unlock") == 0;
    return step && (!gesture || put_text(step, "gesture", gesture, change->err))
           && edit_record(change, is_alone ? change->view->seq : key,
                          is_alone ? change->view->patch : json_member(step, "done"));
}

bool steps_remove(struct change *change, uint64_t member)
{
    bool ok = true;
    RECORDS_EACH (step, &change->room->records[RECORD_STEP])
        ok = ok && (!is_own(step, member) || change_remove(change, RECORD_STEP, step->key));
    return ok;
}

bool steps_describe(cJSON *you, const struct room *room, uint64_t member, struct error *err)
{
    uint64_t counts[2] = {0};
    RECORDS_EACH (step, &room->records[RECORD_STEP])
        if (is_own(step, member))
            counts[flag_in(step->json, "isUndone")]++;
    return put_whole(you, "undo", counts[false], err) && put_whole(you, "redo", counts[true], err);
}

// ---- Taking them back ----

// The step is rewritten as what was in fact taken back, so that taking that back touches no more.
static bool turn_over(struct change *change, const struct record *step, const cJSON *wanted)
{
    bool was_undone = flag_in(step->json, "isUndone");
    if (!edit_towards(change, wanted, was_undone ? "redo" : "undo"))
        return false;
    if (!edit_has_changed(change))
        return change_remove(change, RECORD_STEP, step->key);
    const cJSON *old = room_document(change->room), *new = change->view->offer.asked.document;
    return write_step(change, step->key, was_undone ? old : new, was_undone ? new : old)
           && put_flag(change_open(change, RECORD_STEP, step->key), "isUndone", !was_undone,
                       change->err)
           && edit_record(change, change->view->seq, change->view->patch);
}

static bool take_step(struct change *change, bool is_undone)
{
    bool ok = edit_check_unlocked(change);
    for (const struct record *step; ok && !change->view && (step = next_step(change, is_undone));) {
        cJSON *wanted = revert(change, step);
        cJSON *left =
            wanted ? delta_between(room_document(change->room), wanted, change->err) : NULL;
        ok = left
             && (left->child ? turn_over(change, step, wanted)
                             : change_remove(change, RECORD_STEP, step->key));
        cJSON_Delete(wanted);
        cJSON_Delete(left);
    }
    return ok && put_flag(change_answer(change), "changed", edit_has_changed(change), change->err);
}

bool step_undo(struct change *change)
{
    return take_step(change, false);
}

bool step_redo(struct change *change)
{
    return take_step(change, true);
}
