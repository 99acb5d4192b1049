#include "base/nearest.h"

#include <ctype.h>
#include <string.h>

enum { COMPARED_BYTES = 48, CANDIDATE_LIMIT = 4096 };

// A name cut short, such as "chair" for "SheenChair", is a likelier mistake than a wrong letter.
enum { COST_MISSING = 1, COST_EXTRA = 3, COST_WRONG = 4 };

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

// Wagner and Fischer 1974, one row at a time.
static size_t edit_distance(const char *typed, const char *candidate)
{
    size_t width = strnlen(candidate, COMPARED_BYTES), row[COMPARED_BYTES + 1];
    for (size_t j = 0; j <= width; j++)
        row[j] = j * COST_MISSING;
    for (size_t i = 0; i < COMPARED_BYTES && typed[i]; i++) {
        size_t diagonal = row[0];
        row[0] += COST_EXTRA;
        for (size_t j = 1; j <= width; j++) {
            bool same =
                tolower((unsigned char)typed[i]) == tolower((unsigned char)candidate[j - 1]);
            size_t replaced = diagonal + (same ? 0 : COST_WRONG);
            diagonal = row[j];
            row[j] = least(replaced, least(row[j] + COST_EXTRA, row[j - 1] + COST_MISSING));
        }
    }
    return row[width];
}

void nearest_offer(struct nearest *nearest, const char *candidate)
{
    if (!candidate || nearest->offered++ >= CANDIDATE_LIMIT)
        return;
    size_t distance = edit_distance(nearest->wanted, candidate);
    if (!nearest->best || distance < nearest->distance) {
        nearest->best = candidate;
        nearest->distance = distance;
    }
}

void nearest_offer_all(struct nearest *nearest, const char *const *candidates)
{
    while (*candidates)
        nearest_offer(nearest, *candidates++);
}

bool nearest_is_slip(const struct nearest *nearest)
{
    return nearest->best && nearest->distance <= COST_WRONG;
}

void nearest_report(const struct nearest *nearest, enum error_code code, const char *kind,
                    struct error *err)
{
    if (nearest->best)
        error_set(err, code, "unknown %s \"%.160s\"; the nearest is \"%.160s\"", kind,
                  nearest->wanted, nearest->best);
    else
        error_set(err, code, "unknown %s \"%.160s\"; there is no named %s", kind, nearest->wanted,
                  kind);
}
