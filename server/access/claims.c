// A grant as JSON, and back.
#include <math.h>
#include <stdio.h>

#include "access/grant.h"
#include "access/jwt.h"
#include "base/json.h"
#include "base/nearest.h"
#include "store/hash.h"
#include "view/view.h"

enum { SHOPPER_SIDE_LIMIT = 4096, SIDE_LIMIT = 1 << 16 };

static const char *const ROLES[] = {"shopper", "designer", "operator", NULL};
static const char *const ROOM_ROLES[] = {"viewer", "editor", "owner", NULL};
static const char *const PROOFS[] = {"none", "local", "token", "member"};

// In the order of their bits.
static const char *const POWERS[] = {"links",
                                     "rooms",
                                     "inspect",
                                     "depth",
                                     "positions",
                                     "export",
                                     "upload:picture",
                                     "upload:scene",
                                     "upload:environment",
                                     "upload:image",
                                     "upload:lut",
                                     "upload:product",
                                     "upload:library",
                                     "metrics",
                                     "manage",
                                     NULL};
_Static_assert(POWERS_ALL + 1 == 1 << (COUNT_OF(POWERS) - 1), "a power has no name");

static const uint32_t POWERS_OF_ROLE[] = {
    [ACCESS_SHOPPER] = POWER_LINKS,
    [ACCESS_DESIGNER] = POWER_LINKS | POWER_ROOMS | POWER_INSPECT | POWER_DEPTH | POWER_POSITIONS
                        | POWER_UPLOAD_PICTURE,
    [ACCESS_OPERATOR] = POWERS_ALL,
};

const char *access_power_name(enum power power)
{
    return POWERS[__builtin_ctz(power)];
}

struct access_grant access_grant_of_role(enum access_role role)
{
    return (struct access_grant){
        RIGHTS_ALL,          .powers = POWERS_OF_ROLE[role],
        .role = role,        .side_limit = role == ACCESS_SHOPPER ? SHOPPER_SIDE_LIMIT : 0,
        .scenes = {"*"},     .assets = {"*"},
        .proof = PROOF_TOKEN};
}

// ---- Reading ----

// -1 on failure.
static int find_word(const char *const *words, const char *kind, const char *word,
                     struct error *err)
{
    if (!word)
        return fail(err, "a %s must be a string", kind) - 1;
    for (int i = 0; words[i]; i++)
        if (strcmp(words[i], word) == 0)
            return i;
    struct nearest nearest = {.wanted = word};
    nearest_offer_all(&nearest, words);
    nearest_report(&nearest, ERROR_INVALID, kind, err);
    return -1;
}

static bool read_role(struct access_grant *grant, const cJSON *claim, struct error *err)
{
    int role = claim ? find_word(ROLES, "role", cJSON_GetStringValue(claim), err) : ACCESS_SHOPPER;
    if (role >= 0)
        *grant = access_grant_of_role((enum access_role)role);
    return role >= 0;
}

static bool read_names(struct access_names *names, const cJSON *list, struct error *err)
{
    *names = (struct access_names){0};
    if (!jwt_check_strings(list, err))
        return false;
    JSON_EACH (item, list)
        if (!access_names_add(names, item->valuestring, err))
            return false;
    return true;
}

static bool read_scenes(struct access_grant *grant, const cJSON *claim, struct error *err)
{
    return (!claim && grant->role == ACCESS_OPERATOR) || read_names(&grant->scenes, claim, err);
}

static bool read_assets(struct access_grant *grant, const cJSON *claim, struct error *err)
{
    return (!claim && grant->role != ACCESS_SHOPPER && access_names_have_all(&grant->scenes))
           || read_names(&grant->assets, claim, err);
}

// What is taken away stays away, wherever it comes in the list.
static bool read_rights(struct access_grant *grant, const cJSON *claim, struct error *err)
{
    uint32_t added = 0, removed = 0;
    if (!jwt_check_strings(claim, err))
        return false;
    JSON_EACH (item, claim) {
        bool removes = *item->valuestring == '-';
        int bit = find_word(POWERS, "right", item->valuestring + removes, err);
        if (bit < 0)
            return false;
        *(removes ? &removed : &added) |= 1u << bit;
    }
    grant->powers = (grant->powers | added) & ~removed;
    return true;
}

// `scene` is always editable, and tells an empty list from none.
static bool read_editable(struct access_grant *grant, const cJSON *claim, struct error *err)
{
    return !claim || cJSON_IsNull(claim)
           || (read_names(&grant->editable, claim, err)
               && access_names_add(&grant->editable, "scene", err));
}

static bool read_size(struct access_grant *grant, const cJSON *claim, struct error *err)
{
    double side = cJSON_GetNumberValue(claim);
    if (claim && !(side >= 1 && side <= SIDE_LIMIT && side == floor(side)))
        return fail(err, "must be a whole number of pixels, from 1 to %d", SIDE_LIMIT);
    grant->side_limit = claim ? (uint32_t)side : grant->side_limit;
    return true;
}

static bool read_rooms(struct access_grant *grant, const cJSON *claim, struct error *err)
{
    bool is_empty_list = cJSON_IsArray(claim) && !claim->child; // PHP writes an empty map so
    if (claim && !cJSON_IsObject(claim) && !is_empty_list)
        return fail(err, "must be an object, as in {\"ID\": \"viewer\"}");
    JSON_EACH (item, claim) {
        if (!hash_parse(&(struct hash){0}, item->string))
            return fail(err, "\"%.40s\" is not a room's id", item->string);
        if (access_room_role(grant, item->string))
            return fail(err, "a room is repeated");
        int role = find_word(ROOM_ROLES, "role", cJSON_GetStringValue(item), err);
        if (role < 0)
            return false;
        char entry[HASH_DIGITS + 16];
        snprintf(entry, sizeof entry, "%s=%s", item->string, ROOM_ROLES[role]);
        if (!access_names_add(&grant->rooms, entry, err))
            return false;
    }
    return true;
}

static const struct {
    const char *name;
    bool (*read)(struct access_grant *grant, const cJSON *claim, struct error *err);
} CLAIMS[] = {{"role", read_role},     {"scenes", read_scenes},     {"assets", read_assets},
              {"rights", read_rights}, {"editable", read_editable}, {"maxSize", read_size},
              {"rooms", read_rooms}};

// RFC 7519, 4 has unknown claims ignored, but a misspelt limit would then be no limit.
static bool check_spelling(const char *name, struct error *err)
{
    struct nearest nearest = {.wanted = name};
    nearest_offer(&nearest, "origins");
    for (size_t i = 0; i < COUNT_OF(CLAIMS); i++)
        nearest_offer(&nearest, CLAIMS[i].name);
    bool is_cut_short = strlen(name) + 2 < strlen(nearest.best); // as "iss" is of "origins"
    return strlen(name) <= 3 || is_cut_short || strcmp(name, nearest.best) == 0
           || !nearest_is_slip(&nearest) || fail_unknown(err, ERROR_INVALID, "claim", &nearest);
}

bool access_read_claims(struct access_grant *grant, const cJSON *claims, struct error *err)
{
    if (!cJSON_IsObject(claims))
        return fail(err, "the claims must be a JSON object");
    JSON_EACH (claim, claims)
        if (!check_spelling(claim->string, err))
            return false;
    struct access_grant read;
    for (size_t i = 0; i < COUNT_OF(CLAIMS); i++)
        if (!CLAIMS[i].read(&read, json_member(claims, CLAIMS[i].name), err))
            return fail_within(err, "%s", CLAIMS[i].name);
    read.powers &= ~grant->context.withheld_powers;
    memcpy(grant, &read, offsetof(struct access_grant, proof));
    return true;
}

// ---- Writing ----

static bool add_text(cJSON *list, const char *text)
{
    return cJSON_AddItemToArray(list, cJSON_CreateString(text));
}

static bool add_names(cJSON *object, const char *key, const struct access_names *names)
{
    cJSON *list = cJSON_AddArrayToObject(object, key);
    bool ok = list != NULL;
    ACCESS_NAMES_EACH (name, names)
        ok = ok && add_text(list, name);
    return ok;
}

static bool add_rights(cJSON *object, uint32_t held, uint32_t removed)
{
    cJSON *list = cJSON_AddArrayToObject(object, "rights");
    bool ok = list != NULL;
    for (int bit = 0; ok && POWERS[bit]; bit++) {
        char name[32];
        snprintf(name, sizeof name, "%s%s", removed >> bit & 1 ? "-" : "", POWERS[bit]);
        ok = !((held | removed) >> bit & 1) || add_text(list, name);
    }
    return ok;
}

static bool add_rooms(cJSON *object, const struct access_grant *grant)
{
    cJSON *rooms = cJSON_AddObjectToObject(object, "rooms");
    bool ok = rooms != NULL;
    ACCESS_NAMES_EACH (entry, &grant->rooms) {
        struct hash id = {0};
        memcpy(id.text, entry, HASH_DIGITS);
        ok = ok && cJSON_AddStringToObject(rooms, id.text, access_room_role(grant, id.text));
    }
    return ok;
}

static bool add_number(cJSON *object, const char *key, double number, bool is_set)
{
    return is_set ? cJSON_AddNumberToObject(object, key, number)
                  : cJSON_AddNullToObject(object, key);
}

static bool add_limits(cJSON *object, const struct access_grant *grant)
{
    return cJSON_AddStringToObject(object, "role", ROLES[grant->role])
           && add_names(object, "scenes", &grant->scenes)
           && add_names(object, "assets", &grant->assets)
           && (*grant->editable.text ? add_names(object, "editable", &grant->editable)
                                     : cJSON_AddNullToObject(object, "editable") != NULL)
           && add_rooms(object, grant);
}

cJSON *access_write_claims(const struct access_grant *grant, struct error *err)
{
    cJSON *claims = cJSON_CreateObject();
    bool is_whole =
        add_limits(claims, grant)
        && add_rights(claims, grant->powers, POWERS_OF_ROLE[grant->role] & ~grant->powers)
        && (!grant->side_limit || cJSON_AddNumberToObject(claims, "maxSize", grant->side_limit));
    return json_kept_if(is_whole || json_fail_for_memory(err), claims);
}

static bool add_features(cJSON *object, const struct access_context *context)
{
    cJSON *features = cJSON_AddObjectToObject(object, "features");
    return cJSON_AddBoolToObject(features, "rooms", !(context->withheld_powers & POWER_ROOMS))
           && cJSON_AddBoolToObject(features, "studio", !context->lacks_studio)
           && cJSON_AddBoolToObject(features, "uploads",
                                    !(context->withheld_powers & POWERS_UPLOAD));
}

cJSON *access_describe(const struct access_grant *grant, struct error *err)
{
    cJSON *object = cJSON_CreateObject();
    double left_ms = fmax(0, floor(1000 * (grant->expires_s - jwt_now_s())));
    bool is_whole = cJSON_AddStringToObject(object, "proof", PROOFS[grant->proof])
                    && add_limits(object, grant) && add_rights(object, grant->powers, 0)
                    && add_number(object, "maxSize", grant->side_limit, grant->side_limit)
                    && add_number(object, "expiresInMs", left_ms, grant->expires_s > 0)
                    && add_features(object, &grant->context);
    return json_kept_if(is_whole || json_fail_for_memory(err), object);
}
