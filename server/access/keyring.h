// The file of keys that sign tokens, as protocol/tokens.md describes it. Any thread, and any number
// of processes. Errors never quote its contents.
#pragma once

#include "base/memory.h"

enum { KEY_LIMIT = 16, KEY_ID_LIMIT = 64, KEY_SECRET_LEAST = 32, KEY_SECRET_LIMIT = 256 };

struct key {
    char id[KEY_ID_LIMIT + 1], secret[KEY_SECRET_LIMIT + 1];
    uint64_t fingerprint; // of the secret
};

struct keys {
    size_t count;
    struct key items[KEY_LIMIT]; // the first signs
};

// A missing file is made, with its folders, if `makes_it`, and otherwise read once it appears. NULL
// on failure.
struct keyring *keyring_open(const char *path, bool makes_it, struct error *err);
void keyring_close(struct keyring *keyring); // accepts NULL

const char *keyring_path(const struct keyring *keyring);

// What the file has now, or if that cannot be read, what it last had. A NULL keyring has no keys.
void keyring_read(struct keys *keys, struct keyring *keyring);

// Puts a new key first.
bool keyring_rotate(struct keyring *keyring, struct error *err);
bool keyring_retire(struct keyring *keyring, const char *id, struct error *err);

// The text of such a file.
bool keys_parse(struct keys *keys, const char *text, struct error *err);
