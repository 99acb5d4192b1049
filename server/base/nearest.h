// "Did you mean": the candidate that is fewest edits from a mistaken name, ignoring ASCII case.
#pragma once

#include <stddef.h>

#include "base/error.h"

// Begin with {.wanted = name}, then offer each candidate. Strings are borrowed.
struct nearest {
    const char *wanted;
    const char *best; // NULL until something is offered
    size_t distance, offered;
};

// Ignores NULL. Only the beginnings of long names, and only the first few thousand candidates,
// are compared, so the cost is bounded.
void nearest_offer(struct nearest *nearest, const char *candidate);

// Offers each of a list that ends with NULL.
void nearest_offer_all(struct nearest *nearest, const char *const *candidates);

// Whether the best is the wanted name but for one wrong letter, two swapped, or a few left out.
bool nearest_is_slip(const struct nearest *nearest);

// Sets `unknown KIND "wanted"; the nearest is "best"`.
void nearest_report(const struct nearest *nearest, enum error_code code, const char *kind,
                    struct error *err);

// False, for `return fail_unknown(err, ERROR_NOT_FOUND, "scene", &nearest)`.
#define fail_unknown(err, code, kind, nearest)                                                     \
    (nearest_report(nearest, code, kind, err), error_result())
