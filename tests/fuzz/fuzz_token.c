// Tokens, their claims, the headers that say who is calling, and the file of keys. An input is
// tried as each; and since no mutation finds a signature, also as a header and a payload to sign.
#include <stdio.h>
#include <unistd.h>

#include "access/access.h"
#include "access/jwt.h"
#include "base/json.h"
#include "catalog/product_grant.h"
#include "fuzz/fuzz.h"

#define SECRET "a-secret-of-more-than-thirty-two-characters"

static struct access_policy policy;
static struct keys keys;

static struct bytes bytes_of(const char *text)
{
    return (struct bytes){(uint8_t *)text, strlen(text)};
}

static void start(void)
{
    static const char *const claims[] = {
        "\"scenes\":[\"sofa\",\"spring-*\"],\"origins\":[\"https://shop.example:8443\",\"*\"]",
        "\"role\":\"designer\",\"assets\":[\"oak\"],\"maxSize\":64",
        "\"rights\":[\"export\",\"-links\",\"upload:scene\"]",
        "\"role\":\"operator\",\"sub\":\"ada\",\"nbf\":0,\"aud\":[\"shop\",\"pathcast\"]",
        "\"editable\":[\"camera\",\"materials.a.b.roughness\",\"nodes.*.materials\"]",
        "\"rooms\":{\"0123456789abcdef0123456789abcdef\":\"editor\"}",
    };
    static const char FILE_TEXT[] = "# ours\nfirst " SECRET "\r\nsecond\t" SECRET "2\n";
    struct error err;
    char path[] = "/tmp/pathcast-keys-XXXXXX", text[512];
    int file = mkstemp(path);
    dprintf(file, FILE_TEXT);
    close(file);
    policy =
        (struct access_policy){.keyring = keyring_open(path, false, &err), .lacks_uploads = true};
    unlink(path); // its keys stay in use
    keyring_read(&keys, policy.keyring);
    assert_int_equal(keys.count, 2);

    for (size_t i = 0; i < COUNT_OF(claims); i++) {
        snprintf(text, sizeof text,
                 "{\"alg\":\"HS256\",\"typ\":\"JWT\",\"kid\":\"first\"}\n{\"exp\":%.0f,%s}",
                 jwt_now_s() + 1e8, claims[i]);
        fuzz_seed_text(text);
    }
    fuzz_seed_text("eyJhbGciOiJIUzI1NiJ9.e30.AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA");
    fuzz_seed_text("[::1]:8080\nhttps://shop.example:8443/sofa?a");
    fuzz_seed_text(FILE_TEXT);
}

static struct access_grant stranger(const char *host, const char *origin, const char *referrer)
{
    struct access_grant grant;
    access_admit(&grant, &policy, (struct access_caller){host, origin, .referrer = referrer},
                 &(struct error){0});
    assert_true(grant.proof == PROOF_NONE && !grant.powers && !*grant.scenes.text);
    return grant;
}

static void expect_refused(struct access_grant grant, const char *token)
{
    struct error err;
    assert_false(access_present(&grant, token, &err));
    assert_int_equal(err.code, ERROR_UNAUTHORIZED);
    assert_true(grant.proof == PROOF_NONE && !grant.powers && !*grant.scenes.text);
}

// A room keeps its maker's claims as text, and must get back no other grant.
static void expect_round_trip(const struct access_grant *grant)
{
    static const uint64_t secret[2];
    struct error err;
    struct access_grant again = {0};
    cJSON *claims = access_write_claims(grant, &err), *paths;
    expect_ok(claims && access_read_claims(&again, claims, &err), &err);
    assert_int_equal(access_hash(&again, secret), access_hash(grant, secret));
    assert_memory_equal(&again.rooms, &grant->rooms, sizeof again.rooms);
    assert_false(grant->powers & POWERS_UPLOAD);
    cJSON_Delete(claims);
    cJSON_Delete(access_describe(grant, &err));
    grant_editable(&paths, grant, &(struct product){0}, &err);
    cJSON_Delete(paths);
}

static void try_signed(const char *header, const char *payload, size_t place)
{
    struct error err;
    char *token = jwt_sign_bytes(bytes_of(header), bytes_of(payload), &keys.items[0], &err);
    struct access_grant before = stranger("localhost", NULL, "https://shop.example:8443/"),
                        grant = before;
    if (access_present(&grant, token, &err))
        expect_round_trip(&grant);
    else
        assert_true(grant.proof == PROOF_NONE && !grant.powers && !*grant.scenes.text);
    token[place % strlen(token)] ^= (char)(1 << place / 7 % 8);
    expect_refused(before, token);
    free(token);
}

static void run(struct bytes input)
{
    char *text = strndup(input.size ? (const char *)input.data : "", input.size);
    expect_refused(stranger("localhost", NULL, NULL), text);
    struct keys parsed;
    keys_parse(&parsed, text, &(struct error){0});

    char *second = strchrnul(text, '\n');
    if (*second)
        *second++ = 0;
    stranger(text, second, NULL);
    stranger(text, NULL, second);
    try_signed(text, second, input.size);
    free(text);
}

static const char *const words[] = {"\"exp\":",
                                    "\"nbf\":",
                                    "\"aud\":",
                                    "\"sub\":",
                                    "\"crit\":",
                                    "\"kid\":",
                                    "\"none\"",
                                    "\"scenes\":",
                                    "\"assets\":",
                                    "\"rights\":",
                                    "\"editable\":",
                                    "\"rooms\":",
                                    "\"origins\":",
                                    "\"maxSize\":",
                                    "\"*\"",
                                    "\"upload:scene\"",
                                    "1e999",
                                    "null",
                                    "\\u0000",
                                    "\\ud800",
                                    "http://",
                                    ".",
                                    "=",
                                    NULL};

const struct fuzz_target fuzz_target = {start, run, words, 4000};
