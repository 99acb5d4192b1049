#include "room/office.h"

#include <stdio.h>
#include <string.h>

#include "room/internal.h"

enum { HISTORY_PAGE = 100 };

// How long a visitor's room is safe from being deleted for a new one.
static const uint64_t unjoined_ms = 3600 * 1000ull, unused_ms = 30 * 24 * 3600 * 1000ull;

// ---- Making ----

struct census {
    size_t visitor_count;
    struct hash oldest;
    uint64_t safe_until_ms; // the least of all
    cJSON *list;            // or NULL
};

static bool count_room(void *context, struct archive_item item, struct error *err)
{
    struct census *census = context;
    cJSON *head = cJSON_Parse(item.text);
    uint64_t used_ms = whole_in(head, "used");
    uint64_t safe_until_ms = used_ms ? used_ms + unused_ms : whole_in(head, "made") + unjoined_ms;
    bool is_visitors = head && !flag_in(head, "trusted");
    census->visitor_count += is_visitors;
    if (is_visitors && safe_until_ms < census->safe_until_ms
        && hash_parse(&census->oldest, item.room))
        census->safe_until_ms = safe_until_ms;
    cJSON *entry = census->list ? json_put(census->list, NULL, cJSON_CreateObject(), err) : NULL;
    bool ok = !census->list
              || (put_text(entry, "id", item.room, err)
                  && put_text(entry, "name", json_text(head, "name"), err));
    cJSON_Delete(head);
    return ok;
}

static bool take_census(struct census *census, struct rooms *rooms, struct error *err)
{
    census->safe_until_ms = UINT64_MAX;
    return archive_list(rooms->archive, (struct archive_visitor){count_room, census}, err);
}

static bool make_space(struct rooms *rooms, struct error *err)
{
    struct census census = {0};
    if (!take_census(&census, rooms, err))
        return false;
    if (census.visitor_count < VISITOR_ROOM_LIMIT)
        return true;
    struct room_caller manager = {.grant = {.manages = true}};
    return census.safe_until_ms < time_now_ms()
               ? rooms_delete(rooms, census.oldest.text, manager, err)
               : fail_as(err, ERROR_LIMIT,
                         "the server has %d rooms that visitors made; an owner can delete one, "
                         "and the operator can make more",
                         VISITOR_ROOM_LIMIT);
}

static bool draft_room(struct change *change, struct access_grant maker)
{
    struct error *err = change->err;
    const char *name = json_text(change->request, "name");
    cJSON *head = change_open(change, RECORD_HEAD, 0);
    uint64_t id;
    return put_whole(head, "rights", maker.rights, err)
           && put_flag(head, "trusted", maker.manages, err)
           && put_whole(head, "made", time_now_ms(), err)
           && edit_first(change, json_member(change->request, "view"))
           && put_text(head, "name", name ? name : json_text(head, "scene"), err)
           && put_text(change_answer(change), "id", change->room->id.text, err)
           && invitation_make(change, change_add(change, RECORD_INVITATION, NULL, &id), "owner",
                              "");
}

// Nobody else knows its id yet, so it needs no turn.
cJSON *rooms_make(struct rooms *rooms, struct access_grant maker, const cJSON *request,
                  struct error *err)
{
    static const struct parameter parameters[] = {
        {"name", PARAMETER_NAME, OPTIONAL}, {"view", PARAMETER_OBJECT, OPTIONAL}, {0}};
    struct change change = {.request = request, err, .is_momentous = true};
    if (!parameters_check(request, "the body", parameters, NULL, err)
        || !(change.room = room_begin(rooms, err)))
        return NULL;
    bool ok = draft_room(&change, maker);
    pthread_mutex_lock(&rooms->making);
    change_end(&change, ok && (maker.manages || make_space(rooms, err)));
    pthread_mutex_unlock(&rooms->making);
    room_release(change.room);
    return change.answer;
}

cJSON *rooms_list(struct rooms *rooms, struct error *err)
{
    cJSON *answer = cJSON_CreateObject();
    struct census census = {.list = json_put(answer, "rooms", cJSON_CreateArray(), err)};
    return json_kept_if(census.list && take_census(&census, rooms, err), answer);
}

// ---- Visits ----

struct visit {
    struct room *room;
    enum role role;
};

static bool identify(struct visit *visit, struct room_caller caller, struct error *err)
{
    if (!room_record(visit->room, RECORD_HEAD, 0))
        return room_fail_to_find(err);
    visit->role = ROLE_OWNER;
    if (!caller.secret)
        return caller.grant.manages
               || fail_as(err, ERROR_FORBIDDEN, "give your secret in the header Pathcast-Member");
    const struct record *member = member_find(visit->room, caller.secret, err);
    visit->role = member ? role_in(member->json) : ROLE_VIEWER;
    return member != NULL;
}

// On success the visit has the room's turn, until visit_end.
static bool visit_begin(struct visit *visit, struct rooms *rooms, const char *id,
                        struct room_caller caller, struct error *err)
{
    *visit = (struct visit){room_acquire(rooms, id, err), ROLE_VIEWER};
    if (!visit->room)
        return false;
    pthread_mutex_lock(&visit->room->turn);
    if (identify(visit, caller, err))
        return true;
    pthread_mutex_unlock(&visit->room->turn);
    room_release(visit->room);
    return false;
}

static bool visit_end(struct visit *visit, bool ok)
{
    pthread_mutex_unlock(&visit->room->turn);
    room_release(visit->room);
    return ok;
}

cJSON *rooms_describe(struct rooms *rooms, const char *id, struct room_caller caller,
                      struct error *err)
{
    struct visit visit;
    if (!visit_begin(&visit, rooms, id, caller, err))
        return NULL;
    pthread_mutex_lock(&visit.room->lock);
    cJSON *description = room_describe(visit.room, visit.role, err);
    pthread_mutex_unlock(&visit.room->lock);
    visit_end(&visit, true);
    return description;
}

static bool add_edit(void *list, struct archive_item item, struct error *err)
{
    return json_put(list, NULL, cJSON_CreateRaw(item.text), err) != NULL;
}

cJSON *rooms_history(struct rooms *rooms, const char *id, struct room_caller caller,
                     uint64_t before_seq, struct error *err)
{
    struct visit visit;
    if (!visit_begin(&visit, rooms, id, caller, err))
        return NULL;
    visit_end(&visit, true);
    cJSON *page = cJSON_CreateObject(), *list = json_put(page, "edits", cJSON_CreateArray(), err);
    struct archive_item first = {id, record_forms[RECORD_HISTORY].name,
                                 .key = before_seq ? before_seq - 1 : 0};
    return json_kept_if(list
                            && archive_read(rooms->archive, first, HISTORY_PAGE,
                                            (struct archive_visitor){add_edit, list}, err),
                        page);
}

cJSON *rooms_invite(struct rooms *rooms, const char *id, struct room_caller caller,
                    const cJSON *request, struct error *err)
{
    struct visit visit;
    if (!visit_begin(&visit, rooms, id, caller, err))
        return NULL;
    struct change change = {visit.room, NULL, request, err, .is_momentous = true};
    change_end(&change,
               role_check(visit.role, ROLE_OWNER, "inviting", err)
                   && parameters_check(request, "the body", invitation_parameters, NULL, err)
                   && member_invite(&change));
    visit_end(&visit, true);
    return change.answer;
}

bool rooms_delete(struct rooms *rooms, const char *id, struct room_caller caller, struct error *err)
{
    struct visit visit;
    return visit_begin(&visit, rooms, id, caller, err)
           && visit_end(&visit, role_check(visit.role, ROLE_OWNER, "deleting the room", err)
                                    && room_erase(visit.room, err));
}

// ---- Files ----

static bool begin_with_files(struct visit *visit, struct rooms *rooms, const char *secret,
                             struct error *err)
{
    struct hash id;
    snprintf(id.text, sizeof id.text, "%.*s", HASH_DIGITS, secret);
    if (!visit_begin(visit, rooms, id.text, (struct room_caller){.secret = secret}, err)) {
        err->code = err->code == ERROR_NOT_FOUND ? ERROR_FORBIDDEN : err->code;
        return false;
    }
    return (role_check(visit->role, ROLE_EDITOR, "uploading and exporting", err)
            && (room_is_trusted(visit->room)
                || fail_as(err, ERROR_FORBIDDEN,
                           "uploading and exporting need a room that the server's operator made")))
           || visit_end(visit, false);
}

bool rooms_permit_files(struct rooms *rooms, const char *secret, struct error *err)
{
    struct visit visit;
    return begin_with_files(&visit, rooms, secret, err) && visit_end(&visit, true);
}

static bool is_text(const cJSON *record, const char *key, const char *text)
{
    return json_text(record, key) && strcmp(json_text(record, key), text) == 0;
}

static const struct record *find_upload(const struct room *room, enum asset_kind kind,
                                        const char *name)
{
    RECORDS_EACH (upload, &room->records[RECORD_UPLOAD])
        if (is_text(upload->json, "kind", catalog_noun(kind))
            && is_text(upload->json, "name", name))
            return upload;
    return NULL;
}

// An asset is the whole server's, so one room must not replace what a shop or another room shows.
static bool check_name(const struct room *room, enum asset_kind kind, const char *name,
                       struct error *err)
{
    struct catalog *catalog = room->rooms->catalog;
    const struct record *upload = find_upload(room, kind, name);
    size_t limit = record_forms[RECORD_UPLOAD].count_limit;
    struct hash newest;
    if (!upload && room->records[RECORD_UPLOAD].count >= limit)
        return fail_as(err, ERROR_LIMIT, "a room may upload under at most %zu names", limit);
    return (kind == ASSET_MODEL && is_text(room_record(room, RECORD_HEAD, 0), "scene", name))
           || (!catalog_has(catalog, kind, name, err) && err->code == ERROR_NOT_FOUND)
           || (upload && catalog_hash(catalog, kind, name, &newest, err)
               && is_text(upload->json, "hash", newest.text))
           || fail_as(err, ERROR_FORBIDDEN,
                      "the %s \"%.200s\" is not this room's; upload it under another name",
                      catalog_noun(kind), name);
}

bool rooms_permit_upload(struct rooms *rooms, const char *secret, enum asset_kind kind,
                         const char *name, struct error *err)
{
    struct visit visit;
    return begin_with_files(&visit, rooms, secret, err)
           && visit_end(&visit, check_name(visit.room, kind, name, err));
}

// The upload is in by now. After a failure the room only has to use another name next time.
void rooms_note_upload(struct rooms *rooms, const char *secret, enum asset_kind kind,
                       const char *name, struct hash version)
{
    struct error err;
    struct visit visit;
    if (!begin_with_files(&visit, rooms, secret, &err))
        return;
    struct change change = {visit.room, .err = &err};
    const struct record *old = find_upload(visit.room, kind, name);
    uint64_t id;
    cJSON *upload = old ? change_open(&change, RECORD_UPLOAD, old->key)
                        : change_add(&change, RECORD_UPLOAD, NULL, &id);
    visit_end(&visit, change_end(&change, put_text(upload, "kind", catalog_noun(kind), &err)
                                              && put_text(upload, "name", name, &err)
                                              && put_text(upload, "hash", version.text, &err)));
}
