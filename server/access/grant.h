// What a caller may do: protocol/tokens.md as a plain value, which is copied by assignment and
// never freed. Any thread.
#pragma once

#include <cjson/cJSON.h>
#include <string.h>

#include "access/quota.h"

// A token's `rights`. Those to a view's fields are enum view_right.
enum power {
    POWER_LINKS = 1 << 0,     // make share links
    POWER_ROOMS = 1 << 1,     // make rooms
    POWER_INSPECT = 1 << 2,   // a model's whole description
    POWER_DEPTH = 1 << 3,     // the channels depth and normal, and EXR files
    POWER_POSITIONS = 1 << 4, // a pick's position, normal and uv, and where nodes are
    POWER_EXPORT = 1 << 5,
    POWER_UPLOAD_PICTURE = 1 << 6,
    POWER_UPLOAD_SCENE = 1 << 7,
    POWER_UPLOAD_ENVIRONMENT = 1 << 8,
    POWER_UPLOAD_IMAGE = 1 << 9,
    POWER_UPLOAD_LUT = 1 << 10,
    POWER_UPLOAD_PRODUCT = 1 << 11,
    POWER_UPLOAD_LIBRARY = 1 << 12,
    POWER_METRICS = 1 << 13,
    POWER_MANAGE = 1 << 14, // list and delete what the server holds, and own every room
    POWERS_ALL = (1 << 15) - 1,
    POWERS_UPLOAD = POWER_METRICS - POWER_UPLOAD_PICTURE,
};

enum access_role { ACCESS_SHOPPER, ACCESS_DESIGNER, ACCESS_OPERATOR };

// What the caller has shown.
enum access_proof { PROOF_NONE, PROOF_LOCAL, PROOF_TOKEN, PROOF_MEMBER };

enum { ACCESS_NAMES_BYTES = 1024, ACCESS_ORIGIN_BYTES = 272 };

// Names, and patterns that end in `*`. Zero has none.
struct access_names {
    char text[ACCESS_NAMES_BYTES]; // each is ended by NUL, and the list by another
};

#define ACCESS_NAMES_EACH(name, names)                                                             \
    for (const char *name = (names)->text; *(name); (name) += strlen(name) + 1)

// Whether one matches the name, or the name less its "@hash".
bool access_names_have(const struct access_names *names, const char *name);
bool access_names_have_all(const struct access_names *names);
// Fails with ERROR_LIMIT when full.
bool access_names_add(struct access_names *names, const char *name, struct error *err);

// Zero may do nothing.
struct access_grant {
    uint32_t rights; // bits of enum view_right
    uint32_t powers; // bits of enum power
    enum access_role role;
    uint32_t side_limit; // of a picture, in pixels; 0 for the server's own
    struct access_names scenes;
    struct access_names assets;   // environments, images, LUTs and libraries
    struct access_names editable; // paths in a view; none, for no limit of the grant's own
    struct access_names rooms;    // see access_room_role

    enum access_proof proof;
    struct quota_client client; // its token is a hash of `sub`, or else of the token's text
    double expires_s;           // since 1970; 0 for never

    // Private to access/: what is needed to check a later token on the same connection.
    struct access_context {
        struct keyring *keyring;
        uint64_t key; // the fingerprint of the one that signed
        struct quotas *quotas;
        uint32_t withheld_powers;
        bool lacks_studio;
        bool origin_is_own, origin_is_allowed, is_referrer;
        char origin[ACCESS_ORIGIN_BYTES]; // of the page, by Origin or else by Referer; or empty
    } context;
};

static inline bool access_manages(const struct access_grant *grant)
{
    return grant->powers & POWER_MANAGE;
}

// All that the role may do, with every scene and asset.
struct access_grant access_grant_of_role(enum access_role role);

// The claims from `role` to `rooms` of protocol/tokens.md. Reading them sets the fields up to
// `rooms`, and leaves the rest. Writing gives what reads back the same, for cJSON_Delete, or NULL.
bool access_read_claims(struct access_grant *grant, const cJSON *claims, struct error *err);
cJSON *access_write_claims(const struct access_grant *grant, struct error *err);

// The body of GET /v1/access, for cJSON_Delete, or NULL.
cJSON *access_describe(const struct access_grant *grant, struct error *err);

// Equal for grants that may see the same.
uint64_t access_hash(const struct access_grant *grant, const uint64_t secret[2]);

// "viewer", "editor" or "owner" if the grant admits to that room; otherwise NULL.
const char *access_room_role(const struct access_grant *grant, const char *room);

// As in a token's `rights`.
const char *access_power_name(enum power power);

// ---- Checks ----
// Each fails with ERROR_UNAUTHORIZED if the caller has shown nothing, and else with
// ERROR_FORBIDDEN. None tells whether a name exists.

// Every one of the powers.
bool access_check(const struct access_grant *grant, uint32_t powers, struct error *err);
bool access_check_scene(const struct access_grant *grant, const char *name, struct error *err);
bool access_check_asset(const struct access_grant *grant, const char *name, struct error *err);
bool access_check_size(const struct access_grant *grant, uint32_t width, uint32_t height,
                       struct error *err);

// False. The message says what the caller may not do: "see the scene \"chair\"".
bool access_refuse(const struct access_grant *grant, struct error *err, const char *format, ...)
    PRINTF_LIKE(3);

// Takes from a `hit` of protocol/stream.md what the grant may not know.
void access_trim_hit(const struct access_grant *grant, cJSON *hit);
