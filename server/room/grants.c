// What a room gives its members: whatever its maker could do, but only with the scenes that have
// been brought into it.
#include <stdio.h>
#include <string.h>

#include "room/internal.h"
#include "scene/swatch.h"

enum {
    GEOMETRY_POWERS = POWER_INSPECT | POWER_DEPTH | POWER_POSITIONS | POWER_EXPORT,
    FILE_POWERS = POWER_EXPORT | POWER_UPLOAD_SCENE | POWER_UPLOAD_ENVIRONMENT | POWER_UPLOAD_IMAGE
                  | POWER_UPLOAD_LUT,
    MEMBER_POWERS = GEOMETRY_POWERS | FILE_POWERS | POWER_LINKS | POWER_UPLOAD_PICTURE,
};

// The first rooms stored no claims.
bool grant_of_maker(struct access_grant *grant, const cJSON *head, struct error *err)
{
    const cJSON *claims = json_member(head, "claims");
    *grant = access_grant_of_role(flag_in(head, "trusted") ? ACCESS_OPERATOR : ACCESS_DESIGNER);
    return !claims || access_read_claims(grant, claims, err);
}

// A name that ends in `*` would stand for others too.
static bool add_scene(struct access_names *scenes, const char *name, struct error *err)
{
    if (!name || !*name || access_names_have(scenes, name))
        return true;
    if (name[strlen(name) - 1] == '*')
        return fail(err, "a room cannot show a scene whose name ends in \"*\"");
    return access_names_add(scenes, name, err) || fail_within(err, "the room's scenes");
}

// Those rooms listed no scenes either, so they get the ones that they name, as far as they fit.
static void add_named_scenes(struct access_names *scenes, const struct room *room)
{
    static const enum record_kind holders[] = {RECORD_VIEW, RECORD_SNAPSHOT, RECORD_NOTE};
    for (size_t i = 0; i < COUNT_OF(holders); i++)
        RECORDS_EACH (record, &room->records[holders[i]]) {
            const char *scene = json_text(json_member(record->json, "view"), "scene");
            char name[ASSET_NAME_BYTES];
            snprintf(name, sizeof name, "%s", scene ? scene : "");
            char *pin = strrchr(name, '@');
            if (pin && hash_parse(&(struct hash){0}, pin + 1))
                *pin = '\0';
            add_scene(scenes, name, &(struct error){0});
        }
}

bool grant_of_room(struct access_grant *grant, const struct room *room, const cJSON *head,
                   struct error *err)
{
    if (!grant_of_maker(grant, head, err))
        return false;
    grant->powers &= MEMBER_POWERS & ~(flag_in(head, "trusted") ? 0 : FILE_POWERS);
    grant->role = grant->role == ACCESS_SHOPPER ? ACCESS_SHOPPER : ACCESS_DESIGNER;
    grant->proof = PROOF_MEMBER;
    grant->scenes = grant->rooms = (struct access_names){0};
    const cJSON *scenes = json_member(head, "scenes");
    const char *first = json_text(head, "scene");
    // The first is what a view falls back on, and must never be the server's.
    bool is_there = first && catalog_has(room->rooms->catalog, ASSET_MODEL, first, err);
    bool ok = (is_there || add_scene(&grant->scenes, SWATCH_SCENE, err))
              && add_scene(&grant->scenes, first, err);
    JSON_EACH (scene, scenes)
        ok = ok && add_scene(&grant->scenes, cJSON_GetStringValue(scene), err);
    if (!scenes)
        add_named_scenes(&grant->scenes, room);
    return ok;
}

static void give(struct access_grant *grant, const struct access_grant *rooms, enum role role)
{
    struct access_grant own = *grant;
    *grant = *rooms;
    grant->powers &= ~(own.context.withheld_powers | (role < ROLE_EDITOR ? FILE_POWERS : 0));
    if (own.proof == PROOF_TOKEN && own.side_limit
        && (!grant->side_limit || own.side_limit < grant->side_limit))
        grant->side_limit = own.side_limit;
    grant->client = own.client;
    grant->expires_s = own.expires_s;
    grant->context = own.context;
}

// A scene that was just uploaded is described before the room moves to it. The newest come first,
// since not all may fit.
bool grant_for_member(struct access_grant *grant, const struct room *room, enum role role,
                      struct error *err)
{
    struct access_grant rooms;
    if (!grant_of_room(&rooms, room, room_record(room, RECORD_HEAD, 0), err))
        return false;
    const struct records *uploads = &room->records[RECORD_UPLOAD];
    for (size_t i = uploads->count; i-- > 0;) {
        const char *name = json_text(uploads->items[i].json, "name");
        if (upload_is_named(&uploads->items[i], ASSET_MODEL, name))
            add_scene(&rooms.scenes, name, &(struct error){0});
    }
    give(grant, &rooms, role);
    return true;
}

void seat_grant(struct seat *seat, struct access_grant *grant)
{
    const struct room_view *view = seat_view(seat);
    struct access_grant rooms = view->grant;
    rooms.side_limit = view->side_limit;
    room_view_release(view);
    *grant = *seat->own_grant;
    give(grant, &rooms, seat->role);
}

bool seat_handles_files(const struct seat *seat)
{
    return seat->role >= ROLE_EDITOR && seat->room->view->grant.powers & FILE_POWERS;
}

// Every member will see as much of the scene as the room allows, so whoever brings it must be
// allowed that already.
static bool check_bringer(const struct change *change, const struct access_grant *rooms,
                          const char *scene)
{
    const struct access_grant *own = change->seat->own_grant;
    struct access_grant maker;
    if (room_owns_upload(change->room, ASSET_MODEL, scene))
        return true;
    if (!grant_of_maker(&maker, change_peek(change, RECORD_HEAD, 0), change->err))
        return false;
    return (access_names_have(&maker.scenes, scene) && access_names_have(&own->scenes, scene)
            && !(rooms->powers & GEOMETRY_POWERS & ~own->powers) && own->role >= rooms->role)
           || fail_as(change->err, ERROR_FORBIDDEN,
                      "the scene \"%.160s\" is not this room's, and you may not bring it in",
                      scene);
}

// The catalog's own error names the nearest scene, which may be any.
static bool find_listed(char listed[ASSET_NAME_BYTES], const struct change *change,
                        const char *scene)
{
    if (catalog_listed_name(change->room->rooms->catalog, ASSET_MODEL, scene, listed, change->err))
        return true;
    if (change->seat && access_names_have_all(&change->seat->own_grant->scenes))
        return false;
    return fail_as(change->err, change->err->code, "unknown scene \"%.160s\"", scene);
}

bool grant_bring_scene(struct access_grant *grant, struct change *change, const char *scene)
{
    struct error *err = change->err;
    char listed[ASSET_NAME_BYTES];
    if (scene && change->seat && !access_names_have(&grant->scenes, scene)
        && !check_bringer(change, grant, scene))
        return false;
    if (scene
        && !(find_listed(listed, change, scene) && add_scene(&grant->scenes, listed, err)
             && add_scene(&grant->scenes, scene, err)))
        return false;
    cJSON *list = json_put(change_open(change, RECORD_HEAD, 0), "scenes", cJSON_CreateArray(), err);
    bool ok = list != NULL;
    ACCESS_NAMES_EACH (name, &grant->scenes)
        ok = ok && put_text(list, NULL, name, err);
    return ok;
}
