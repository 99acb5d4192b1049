// The `state` that members are sent, whole and as patches.
#include "room/internal.h"

static bool describe_selection(cJSON *entry, const cJSON *selection, struct error *err)
{
    static const char *const keys[] = {"node", "material", "light"};
    if (!cJSON_IsObject(selection))
        return put_text(entry, "selection", NULL, err);
    cJSON *object = json_object_at(entry, "selection", err);
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(keys); i++)
        ok = put_text(object, keys[i], json_text(selection, keys[i]), err);
    return ok;
}

bool describe_presence(cJSON *presence, const struct seat *seat, bool as_patch, struct error *err)
{
    const cJSON *pointer = json_member(seat->signals, "pointer");
    cJSON *patch = json_copy(NULL, err);
    cJSON *entry = json_object_at(as_patch ? presence : patch, id_print(seat->member).text, err);
    bool ok = put_flag(entry, "following", seat->told_report & REPORT_FOLLOWING, err)
              && put_flag(entry, "final", seat->told_report & REPORT_FINAL, err)
              && (pointer ? json_put_copy(entry, "pointer", pointer, err)
                          : put_text(entry, "pointer", NULL, err))
              && describe_selection(entry, json_member(seat->signals, "selection"), err)
              && delta_apply(presence, patch, err);
    cJSON_Delete(patch);
    return ok;
}

static bool describe_record(cJSON *state, enum record_kind kind, uint64_t key, const cJSON *before,
                            const cJSON *after, struct error *err)
{
    const char *map = record_forms[kind].state_key;
    if (map && !after)
        return put_text(json_object_at(state, map, err), id_print(key).text, NULL, err);
    cJSON *old = record_public(kind, before, err), *new = record_public(kind, after, err);
    cJSON *patch = old && new ? delta_between(old, new, err) : NULL;
    bool ok = patch != NULL;
    JSON_EACH (item, patch) {
        cJSON *parent =
            map ? json_object_at(json_object_at(state, map, err), id_print(key).text, err) : state;
        ok = ok && json_put_copy(parent, item->string, item, err);
    }
    cJSON_Delete(patch);
    cJSON_Delete(old);
    cJSON_Delete(new);
    return ok;
}

bool describe_entry(cJSON *state, const struct room *room, const struct entry *entry,
                    struct error *err)
{
    uint64_t key = entry->record.key;
    return !record_forms[entry->kind].fields[0]
           || describe_record(state, entry->kind, key, room_record(room, entry->kind, key),
                              entry->record.json, err);
}

static bool describe_kind(cJSON *state, const struct room *room, enum record_kind kind,
                          struct error *err)
{
    const struct record_form *form = &record_forms[kind];
    bool ok = !form->state_key || json_object_at(state, form->state_key, err);
    RECORDS_EACH (record, &room->records[kind])
        ok = ok && describe_record(state, kind, record->key, NULL, record->json, err);
    return ok;
}

static bool describe_state(cJSON *state, const struct room *room, enum role role, struct error *err)
{
    bool ok = put_text(state, "id", room->id.text, err)
              && (room->presenter == NO_ID || put_id(state, "presenter", room->presenter, err));
    for (int kind = 0; ok && kind < RECORD_KIND_COUNT; kind++)
        if (record_forms[kind].fields[0]
            && (role == ROLE_OWNER || !record_forms[kind].is_for_owners))
            ok = describe_kind(state, room, kind, err);
    cJSON *presence = ok ? json_object_at(state, "presence", err) : NULL;
    ok = presence != NULL;
    for (const struct seat *seat = room->seats; ok && seat; seat = seat->next)
        ok = describe_presence(presence, seat, false, err);
    return ok;
}

cJSON *room_describe(const struct room *room, enum role role, struct error *err)
{
    cJSON *whole = json_copy(room_record(room, RECORD_VIEW, 0), err);
    return json_kept_if(describe_state(json_object_at(whole, "state", err), room, role, err),
                        whole);
}
