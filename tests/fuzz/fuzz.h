// Each fuzz_NAME.c here defines `fuzz_target`, and becomes two programs: test_fuzz_NAME, a short
// seeded run for CI, and with PATHCAST_FUZZ fuzz_NAME, for libFuzzer.
#pragma once

#include <string.h>

#include "support/scratch.h"

struct fuzz_target {
    // Called once, first. Sets up what `run` needs, and gives each valid example to fuzz_seed.
    void (*start)(void);
    // Borrows the input. It fails by a cmocka assertion, or by what the sanitizers find.
    void (*run)(struct bytes input);
    const char *const *words; // worth inserting; ends with NULL; or NULL
    unsigned rounds;          // of the short run
};

extern const struct fuzz_target fuzz_target;

// Copies it.
void fuzz_seed(struct bytes example);

static inline void fuzz_seed_text(const char *text)
{
    fuzz_seed((struct bytes){(uint8_t *)text, strlen(text)});
}
