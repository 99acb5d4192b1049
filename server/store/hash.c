#include "store/hash.h"

#include <fcntl.h>
#include <sodium.h>
#include <string.h>
#include <unistd.h>

enum { HASH_BYTES = HASH_DIGITS / 2, PIECE_BYTES = 64 << 10 };

static struct hash spell(const uint8_t bytes[HASH_BYTES])
{
    struct hash hash;
    sodium_bin2hex(hash.text, sizeof hash.text, bytes, HASH_BYTES);
    return hash;
}

// sodium_init chooses the fastest code for this processor. If it fails, the portable code runs.
static void begin(crypto_generichash_state *state)
{
    int status __attribute__((unused)) = sodium_init();
    crypto_generichash_init(state, NULL, 0, HASH_BYTES);
}

static struct hash finish(crypto_generichash_state *state)
{
    uint8_t bytes[HASH_BYTES];
    crypto_generichash_final(state, bytes, sizeof bytes);
    return spell(bytes);
}

struct hash hash_bytes(struct bytes contents)
{
    crypto_generichash_state state;
    begin(&state);
    crypto_generichash_update(&state, contents.data, contents.size);
    return finish(&state);
}

bool hash_file(struct hash *hash, const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return false;
    crypto_generichash_state state;
    begin(&state);
    uint8_t piece[PIECE_BYTES];
    ssize_t size;
    while ((size = read(file, piece, sizeof piece)) > 0)
        crypto_generichash_update(&state, piece, (size_t)size);
    close(file);
    *hash = finish(&state);
    return size == 0;
}

struct hash hash_pair(struct hash first, struct hash second)
{
    struct hash both[] = {first, second};
    return hash_bytes((struct bytes){(uint8_t *)both, sizeof both});
}

struct hash hash_random(void)
{
    uint8_t bytes[HASH_BYTES];
    arc4random_buf(bytes, sizeof bytes);
    return spell(bytes);
}

bool hash_parse(struct hash *hash, const char *text)
{
    if (strspn(text, "0123456789abcdef") != HASH_DIGITS || text[HASH_DIGITS])
        return false;
    memcpy(hash->text, text, sizeof hash->text);
    return true;
}

bool hash_equal(struct hash a, struct hash b)
{
    return strcmp(a.text, b.text) == 0;
}

uint64_t hash_number(struct hash hash)
{
    hash.text[16] = 0;
    return strtoull(hash.text, NULL, 16);
}
