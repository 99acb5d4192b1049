// Invitations, and the members that they make. A secret has 128 random bits, so one plain hash
// hides it.
#include <stdio.h>
#include <string.h>

#include "room/internal.h"

// Past this, the member who has been away longest is forgotten.
enum { MEMBER_LIMIT = 4 * ROOM_SEAT_LIMIT };

// Each carries white text.
static const char *const colors[] = {"#d93d42", "#0072d6", "#218358", "#c2560c",
                                     "#8e4ec6", "#0d7d8c", "#c2298a", "#5c7c2f",
                                     "#3e63dd", "#9e6c00", "#815e46", "#60646c"};

static struct hash hash_of(const char *secret)
{
    return hash_bytes((struct bytes){(uint8_t *)secret, strlen(secret)});
}

static const struct record *find_by_secret(const struct records *records, const char *secret)
{
    struct hash wanted = hash_of(secret);
    RECORDS_EACH (record, records) {
        const char *stored = json_text(record->json, "secret");
        if (stored && strcmp(stored, wanted.text) == 0)
            return record;
    }
    return NULL;
}

const struct record *member_find(const struct room *room, const char *secret, struct error *err)
{
    const struct record *member = find_by_secret(&room->records[RECORD_MEMBER], secret);
    if (!member)
        error_set(err, ERROR_FORBIDDEN, "you are not, or no longer, a member of this room");
    return member;
}

static bool remove_member(struct change *change, uint64_t member)
{
    return change_remove(change, RECORD_MEMBER, member) && steps_remove(change, member);
}

// ---- Invitations ----

const struct parameter invitation_parameters[] = {
    {"role", PARAMETER_ROLE, REQUIRED}, {"label", PARAMETER_LABEL, OPTIONAL}, {0}};

bool invitation_make(struct change *change, cJSON *invitation, const char *role, const char *label)
{
    struct error *err = change->err;
    struct hash key = hash_random();
    char path[2 * HASH_DIGITS + 32];
    snprintf(path, sizeof path, "lookdev#room=%s&key=%s", change->room->id.text, key.text);
    return invitation && put_text(invitation, "role", role, err)
           && put_text(invitation, "label", label ? label : "", err)
           && put_flag(invitation, "open", true, err)
           && put_whole(invitation, "time", time_now_ms(), err)
           && put_text(invitation, "secret", hash_of(key.text).text, err)
           && put_text(change_answer(change), "key", key.text, err)
           && put_text(change_answer(change), "path", path, err);
}

bool member_invite(struct change *change)
{
    uint64_t id;
    return invitation_make(change, change_add(change, RECORD_INVITATION, "invitation", &id),
                           json_text(change->request, "role"), json_text(change->request, "label"));
}

// Since nobody can remove themselves, a room keeps an owner.
bool member_revoke(struct change *change)
{
    const struct record *invitation = change_find(change, RECORD_INVITATION, "invitation");
    if (!invitation)
        return false;
    if (id_in(change_peek(change, RECORD_MEMBER, change_author(change)), "invitation")
        == invitation->key)
        return fail(change->err, "you came by that invitation; join by another to revoke it");
    change->dismissal = "revoked";
    bool ok = change_remove(change, RECORD_INVITATION, invitation->key);
    RECORDS_EACH (member, &change->room->records[RECORD_MEMBER])
        if (id_in(member->json, "invitation") == invitation->key)
            ok = ok && remove_member(change, member->key);
    return ok;
}

// ---- Joining ----

static const char *choose_color(const struct room *room)
{
    size_t best = 0, uses[COUNT_OF(colors)] = {0};
    for (size_t i = 0; i < COUNT_OF(colors); i++) {
        RECORDS_EACH (member, &room->records[RECORD_MEMBER]) {
            const char *color = json_text(member->json, "color");
            uses[i] += color && strcmp(color, colors[i]) == 0;
        }
        best = uses[i] < uses[best] ? i : best;
    }
    return colors[best];
}

// Only among those of the newcomer's role or below, so that a viewer cannot push an owner out.
static bool make_room_for(struct change *change, enum role role)
{
    struct room *room = change->room;
    if (room->records[RECORD_MEMBER].count < MEMBER_LIMIT)
        return true;
    const struct record *oldest = NULL;
    pthread_mutex_lock(&room->lock);
    RECORDS_EACH (member, &room->records[RECORD_MEMBER])
        if (role_in(member->json) <= role && !seat_of(room, member->key)
            && (!oldest || whole_in(member->json, "used") < whole_in(oldest->json, "used")))
            oldest = member;
    pthread_mutex_unlock(&room->lock);
    return oldest ? remove_member(change, oldest->key)
                  : fail_as(change->err, ERROR_LIMIT, "the room has %d members", MEMBER_LIMIT);
}

bool member_check_token(const struct room *room, const struct access_grant *own, enum role role,
                        struct error *err)
{
    const char *given = access_room_role(own, room->id.text);
    return (given && role_named(given) >= role)
           || access_refuse(own, err, "keep a place in this room that a token gave");
}

static bool add_member(struct change *change, const struct access_grant *own, uint64_t *id,
                       struct member_secret *secret)
{
    struct error *err = change->err;
    const struct room *room = change->room;
    const char *key = json_text(change->request, "key");
    const char *role = access_room_role(own, room->id.text);
    if (!json_text(change->request, "name"))
        return fail(err, "room: needs \"key\" and \"name\", or else \"member\"");
    if (!key && !role)
        return access_refuse(own, err, "join this room without a \"key\"");
    const struct record *invitation =
        key ? find_by_secret(&room->records[RECORD_INVITATION], key) : NULL;
    if (invitation)
        role = json_text(invitation->json, "role");
    if (key && (!invitation || !flag_in(invitation->json, "open")))
        return fail_as(err, ERROR_FORBIDDEN,
                       "the link is wrong, or no longer admits anyone; ask an owner for another");
    snprintf(secret->text, sizeof secret->text, "%s.%s", room->id.text, hash_random().text);
    change->is_momentous = true;
    cJSON *member = change_add(change, RECORD_MEMBER, NULL, id);
    return member && make_room_for(change, role_named(role))
           && put_text(member, "color", choose_color(room), err)
           && put_text(member, "role", role, err)
           && (!invitation || put_id(member, "invitation", invitation->key, err))
           && put_text(member, "secret", hash_of(secret->text).text, err);
}

bool member_admit(struct change *change, const struct access_grant *own, uint64_t *id,
                  struct member_secret *secret)
{
    struct error *err = change->err;
    const char *given = json_text(change->request, "member");
    const struct record *known = given ? member_find(change->room, given, err) : NULL;
    if (given ? !known : !add_member(change, own, id, secret))
        return false;
    if (known && member_is_by_token(known->json)
        && !member_check_token(change->room, own, role_in(known->json), err))
        return false;
    if (known) {
        *id = known->key;
        snprintf(secret->text, sizeof secret->text, "%s", given);
    }
    cJSON *member = change_open(change, RECORD_MEMBER, *id);
    cJSON *head = change_open(change, RECORD_HEAD, 0);
    return json_put_copy(member, "name", json_member(change->request, "name"), err)
           && put_whole(member, "used", time_now_ms(), err)
           && put_whole(head, "used", time_now_ms(), err)
           && (json_member(head, "presenter") || role_in(member) == ROLE_VIEWER
               || put_id(head, "presenter", *id, err));
}

// ---- Members' requests ----

bool member_eject(struct change *change)
{
    const struct record *member = change_find(change, RECORD_MEMBER, "member");
    if (!member)
        return false;
    if (member->key == change_author(change))
        return fail(change->err, "you cannot eject yourself");
    change->dismissal = "ejected";
    return remove_member(change, member->key)
           && (flag_in(change->request, "keepLink") || member_is_by_token(member->json)
               || put_flag(
                   change_open(change, RECORD_INVITATION, id_in(member->json, "invitation")),
                   "open", false, change->err));
}

bool member_rename(struct change *change)
{
    return put_text(change_open(change, RECORD_MEMBER, change_author(change)), "name",
                    json_text(change->request, "name"), change->err);
}

bool member_is_presenting(const struct seat *seat)
{
    pthread_mutex_lock(&seat->room->lock);
    bool is_presenting = seat->room->presenter == seat->member;
    pthread_mutex_unlock(&seat->room->lock);
    return is_presenting;
}

bool member_present(struct change *change)
{
    struct room *room = change->room;
    if (change->seat->role < ROLE_OWNER && !member_is_presenting(change->seat))
        return fail_as(change->err, ERROR_FORBIDDEN,
                       "only an owner or the presenter may hand over presenting");
    const struct record *member = change_find(change, RECORD_MEMBER, "member");
    if (!member)
        return false;
    pthread_mutex_lock(&room->lock);
    bool is_here = seat_of(room, member->key) != NULL;
    pthread_mutex_unlock(&room->lock);
    return is_here
               ? put_id(change_open(change, RECORD_HEAD, 0), "presenter", member->key, change->err)
               : fail(change->err, "%s is not in the room now", json_text(member->json, "name"));
}
