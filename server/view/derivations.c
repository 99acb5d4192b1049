#include "view/derivations.h"

#include <search.h>
#include <string.h>

struct derivation {
    struct derivation_key key;
    uint32_t result;
};

static int compare_keys(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct derivation_key));
}

static bool fail_for_memory(struct error *err)
{
    return fail_as(err, ERROR_INTERNAL, "out of memory for materials");
}

static bool make_room(struct view_materials *resolved, struct error *err)
{
    if (resolved->count < resolved->capacity)
        return true;
    uint32_t capacity = 2 * resolved->capacity;
    void *materials = reallocarray(resolved->materials, capacity, sizeof *resolved->materials);
    if (!materials)
        return fail_for_memory(err);
    resolved->materials = materials;
    void *repeats = reallocarray(resolved->repeats_m, capacity, sizeof *resolved->repeats_m);
    if (!repeats)
        return fail_for_memory(err);
    resolved->repeats_m = repeats;
    resolved->capacity = capacity;
    return true;
}

bool derivations_find(uint32_t *material, bool *is_new, struct derivations *derivations,
                      struct derivation_key key, struct error *err)
{
    struct view_materials *resolved = derivations->resolved;
    struct derivation **found = tfind(&key, &derivations->tree, compare_keys), *added;
    *is_new = !found;
    *material = found ? (*found)->result : resolved->count;
    if (found)
        return true;
    if (resolved->count - derivations->first == DERIVATION_LIMIT)
        return fail_as(err, ERROR_LIMIT, "%s make more than %d materials", derivations->cause,
                       DERIVATION_LIMIT);
    if (!make_room(resolved, err) || !allocate(added, 1, err))
        return false;
    *added = (struct derivation){key, *material};
    if (!tsearch(added, &derivations->tree, compare_keys)) {
        free(added);
        return fail_for_memory(err);
    }
    resolved->materials[*material] = resolved->materials[key.from];
    memcpy(resolved->repeats_m[*material], resolved->repeats_m[key.from],
           sizeof *resolved->repeats_m);
    resolved->count++;
    return true;
}

void derivations_destroy(struct derivations *derivations)
{
    tdestroy(derivations->tree, free);
    derivations->tree = NULL;
}
