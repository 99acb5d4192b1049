#include "access/jwt.h"

#include <sodium.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#include "base/json.h"

enum { BASE64URL = sodium_base64_VARIANT_URLSAFE_NO_PADDING, CLOCK_LEEWAY_S = 60 };

static const char AUDIENCE[] = "pathcast";

double jwt_now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

bool jwt_check_strings(const cJSON *claim, struct error *err)
{
    bool ok = !claim || cJSON_IsArray(claim);
    JSON_EACH (item, claim)
        ok = ok && cJSON_IsString(item);
    return ok || fail(err, "must be a list of strings");
}

static bool is_text(const cJSON *item, const char *text)
{
    return cJSON_IsString(item) && strcmp(item->valuestring, text) == 0;
}

// libsodium refuses stray bits at the end, so each value has one spelling.
static bool decode(uint8_t *data, size_t capacity, size_t *size, const char *begin, const char *end)
{
    return sodium_base642bin(data, capacity, begin, (size_t)(end - begin), NULL, size, NULL,
                             BASE64URL)
           == 0;
}

// RFC 7515, 4: with a repeated name, two readers could disagree. JWT_LIMIT_BYTES bounds the cost.
static bool has_repeats(const cJSON *object)
{
    JSON_EACH (item, object)
        if (json_member(object, item->string) != item)
            return true;
    return false;
}

static cJSON *read_object(const char *part, const char *begin, const char *end, struct error *err)
{
    uint8_t text[JWT_LIMIT_BYTES];
    size_t size;
    err->code = ERROR_INVALID;
    cJSON *object = decode(text, sizeof text, &size, begin, end)
                        ? json_parse((const char *)text, size, err)
                        : NULL;
    if (cJSON_IsObject(object) && !has_repeats(object))
        return object;
    if (object || err->code != ERROR_INTERNAL)
        error_set(err, ERROR_INVALID, "its %s must be a JSON object, with no name repeated", part);
    cJSON_Delete(object);
    return NULL;
}

static bool check_header(const cJSON *header, struct error *err)
{
    const cJSON *type = json_member(header, "typ"), *id = json_member(header, "kid");
    if (!is_text(json_member(header, "alg"), "HS256"))
        return fail(err, "its alg must be HS256");
    if (json_member(header, "crit"))
        return fail(err, "it has crit, and this server knows no extension");
    // RFC 7515, 4.1.9: it is a media type, so its case is free and "application/" is optional.
    const char *name = cJSON_IsString(type) ? type->valuestring : "";
    if (type && strcasecmp(name, "jwt") != 0 && strcasecmp(name, "application/jwt") != 0)
        return fail(err, "its typ must be JWT");
    return !id || cJSON_IsString(id) || fail(err, "its kid must be a string");
}

static void sign(uint8_t mac[crypto_auth_hmacsha256_BYTES], const char *text, size_t length,
                 const struct key *key)
{
    crypto_auth_hmacsha256_state state;
    crypto_auth_hmacsha256_init(&state, (const uint8_t *)key->secret, strlen(key->secret));
    crypto_auth_hmacsha256_update(&state, (const uint8_t *)text, length);
    crypto_auth_hmacsha256_final(&state, mac);
}

static bool check_signature(struct jwt *jwt, const char *token, const char *last_dot,
                            const char *id, struct keyring *keyring, struct error *err)
{
    uint8_t given[crypto_auth_hmacsha256_BYTES], right[sizeof given];
    size_t size;
    struct keys keys;
    keyring_read(&keys, keyring);
    if (decode(given, sizeof given, &size, last_dot + 1, strchr(last_dot, 0))
        && size == sizeof given)
        for (const struct key *key = keys.items; key < keys.items + keys.count; key++) {
            if (id && strcmp(id, key->id) != 0)
                continue;
            sign(right, token, (size_t)(last_dot - token), key);
            jwt->key = key->fingerprint;
            if (crypto_verify_32(given, right) == 0)
                return true;
        }
    return fail(err, "its signature is not that of any of this server's keys%s",
                id ? " with its kid" : "");
}

// RFC 7519, 4.1.3.
static bool check_audience(const cJSON *audience, struct error *err)
{
    bool is_ours = !audience || is_text(audience, AUDIENCE);
    JSON_EACH (item, cJSON_IsArray(audience) ? audience : NULL)
        is_ours = is_ours || is_text(item, AUDIENCE);
    return is_ours || fail(err, "its aud does not name \"%s\"", AUDIENCE);
}

static bool check_times(struct jwt *jwt, double now_s, struct error *err)
{
    const cJSON *start = json_member(jwt->claims, "nbf");
    jwt->expires_s = cJSON_GetNumberValue(json_member(jwt->claims, "exp"));
    if (!(jwt->expires_s <= now_s + JWT_LIFETIME_LIMIT_S))
        return fail(err, "it must have an exp in seconds since 1970, at most ten years ahead");
    if (now_s >= jwt->expires_s)
        return fail(err, "it has expired");
    return !start || cJSON_GetNumberValue(start) <= now_s + CLOCK_LEEWAY_S
           || fail(err, "its nbf has not come yet");
}

bool jwt_verify(struct jwt *jwt, const char *token, struct keyring *keyring, double now_s,
                struct error *err)
{
    static const char ALPHABET[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_.";
    *jwt = (struct jwt){0};
    if (strnlen(token, JWT_LIMIT_BYTES + 1) > JWT_LIMIT_BYTES)
        return fail(err, "it is longer than %d bytes", JWT_LIMIT_BYTES);
    const char *first_dot = strchr(token, '.'), *last_dot = strrchr(token, '.');
    // libsodium 1.0.18 would take a byte above 127 for "_".
    if (!first_dot || strchr(first_dot + 1, '.') != last_dot || token[strspn(token, ALPHABET)])
        return fail(err, "it must be a JWT: three parts in base64url, with dots between");
    cJSON *header = read_object("header", token, first_dot, err);
    bool ok = header && check_header(header, err)
              && check_signature(jwt, token, last_dot, json_text(header, "kid"), keyring, err)
              && (jwt->claims = read_object("payload", first_dot + 1, last_dot, err))
              && check_times(jwt, now_s, err)
              && check_audience(json_member(jwt->claims, "aud"), err);
    cJSON_Delete(header);
    if (!ok) {
        cJSON_Delete(jwt->claims);
        *jwt = (struct jwt){0};
    }
    return ok;
}

// Returns the end, where there is a NUL.
static char *encode(char *text, const void *data, size_t size)
{
    sodium_bin2base64(text, sodium_base64_encoded_len(size, BASE64URL), data, size, BASE64URL);
    return strchr(text, 0);
}

char *jwt_sign_bytes(struct bytes header, struct bytes payload, const struct key *key,
                     struct error *err)
{
    uint8_t mac[crypto_auth_hmacsha256_BYTES];
    char *token;
    if (!allocate(token, 2 * (header.size + payload.size + sizeof mac) + 8, err))
        return NULL;
    char *end =
        encode(stpcpy(encode(token, header.data, header.size), "."), payload.data, payload.size);
    sign(mac, token, (size_t)(end - token), key);
    encode(stpcpy(end, "."), mac, sizeof mac);
    return token;
}

char *jwt_sign(const cJSON *claims, const struct key *key, struct error *err)
{
    char header[64 + sizeof key->id];
    size_t size =
        (size_t)snprintf(header, sizeof header, "{\"alg\":\"HS256\",\"kid\":\"%s\"}", key->id);
    char *payload = cJSON_PrintUnformatted(claims), *token = NULL;
    if (payload)
        token = jwt_sign_bytes((struct bytes){(uint8_t *)header, size},
                               (struct bytes){(uint8_t *)payload, strlen(payload)}, key, err);
    else
        error_set(err, ERROR_INTERNAL, "out of memory");
    cJSON_free(payload);
    return token;
}
