// Names for contents: BLAKE2b with a 128-bit result, as `b2sum -l 128` prints it. Any thread.
#pragma once

#include "base/memory.h"

enum { HASH_DIGITS = 32 };

// Zero is no hash.
struct hash {
    char text[HASH_DIGITS + 1];
};

struct hash hash_bytes(struct bytes contents);

// On failure, errno says why.
bool hash_file(struct hash *hash, const char *path);

// Of the two in this order.
struct hash hash_pair(struct hash first, struct hash second);

// One that cannot be guessed.
struct hash hash_random(void);

// False unless the text is exactly a hash's digits.
bool hash_parse(struct hash *hash, const char *text);

bool hash_equal(struct hash a, struct hash b);

// Its first 64 bits.
uint64_t hash_number(struct hash hash);
