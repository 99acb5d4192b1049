// Copies of materials, each made once for the parts that need the same change.
#pragma once

#include "view/view.h"

enum { DERIVATION_LIMIT = 16384 };

struct derivations {
    struct view_materials *resolved;
    uint32_t first;    // the count of materials before the first copy
    const char *cause; // for errors: a plural
    void *tree;        // for tsearch; NULL to begin with
};

struct derivation_key {
    int64_t from; // the material
    int64_t change[4];
};

// Gives the index of the key's copy. The caller is to change one that `is_new`.
bool derivations_find(uint32_t *material, bool *is_new, struct derivations *derivations,
                      struct derivation_key key, struct error *err);

// The copies stay.
void derivations_destroy(struct derivations *derivations);
