// JSON Web Tokens (RFC 7519) in the compact form of RFC 7515, signed with HS256. Any thread.
#pragma once

#include <cjson/cJSON.h>

#include "access/keyring.h"

enum { JWT_LIMIT_BYTES = 6000, JWT_LIFETIME_LIMIT_S = 3653 * 24 * 3600 };

// Since 1970.
double jwt_now_s(void);

struct jwt {
    cJSON *claims; // an object, for cJSON_Delete
    double expires_s;
    uint64_t key; // the fingerprint of the one that signed
};

// Checks the form, the signature, and the claims that the RFC registers. Errors never quote the
// token. On failure there are no claims.
bool jwt_verify(struct jwt *jwt, const char *token, struct keyring *keyring, double now_s,
                struct error *err);

// For free(); NULL on failure.
char *jwt_sign(const cJSON *claims, const struct key *key, struct error *err);

// The same, of any header and payload.
char *jwt_sign_bytes(struct bytes header, struct bytes payload, const struct key *key,
                     struct error *err);

// Fails unless the claim is NULL or a list of strings.
bool jwt_check_strings(const cJSON *claim, struct error *err);
