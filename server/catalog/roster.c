// A copy of the store's names, so that looking one up does not wait for the disk.
#include <string.h>

#include "catalog/internal.h"

static int compare_names(const void *name, const void *entry)
{
    return strcmp(name, ((const struct roster_entry *)entry)->name);
}

const struct roster_entry *roster_find(const struct roster *roster, const char *name)
{
    return roster->count ? bsearch(name, roster->entries, roster->count, sizeof *roster->entries,
                                   compare_names)
                         : NULL;
}

void roster_destroy(struct roster *roster)
{
    for (size_t i = 0; i < roster->count; i++)
        free(roster->entries[i].name);
    free(roster->entries);
    *roster = (struct roster){0};
}

bool roster_append(void *context, const char *name, struct hash hash, struct error *err)
{
    struct roster *roster = context;
    bool is_full = (roster->count & (roster->count - 1)) == 0;
    struct roster_entry *entries =
        is_full ? reallocarray(roster->entries, 2 * roster->count + 1, sizeof *entries)
                : roster->entries;
    if (entries)
        roster->entries = entries;
    char *copy = entries ? strdup(name) : NULL;
    if (!copy)
        return fail_as(err, ERROR_INTERNAL, "out of memory for the catalog");
    entries[roster->count++] = (struct roster_entry){copy, hash};
    return true;
}

static void announce_differences(struct catalog *catalog, enum asset_kind kind,
                                 const struct roster *old)
{
    const struct roster *new = &catalog->rosters[kind];
    for (size_t i = 0; i < new->count; i++) {
        const struct roster_entry *before = roster_find(old, new->entries[i].name);
        if (!before || !hash_equal(before->hash, new->entries[i].hash))
            catalog_announce(catalog, kind, new->entries[i].name);
    }
    for (size_t i = 0; i < old->count; i++)
        if (!roster_find(new, old->entries[i].name))
            catalog_announce(catalog, kind, old->entries[i].name);
}

static bool update(struct catalog *catalog, enum asset_kind kind, struct error *err)
{
    struct roster roster = {0};
    bool ok = store_list(catalog->store, kinds[kind].space, roster_append, &roster, err);
    if (ok) {
        pthread_mutex_lock(&catalog->lock);
        struct roster old = catalog->rosters[kind];
        catalog->rosters[kind] = roster;
        pthread_mutex_unlock(&catalog->lock);
        announce_differences(catalog, kind, &old);
        roster = old;
    }
    roster_destroy(&roster);
    return ok;
}

bool rosters_update(struct catalog *catalog, struct error *err)
{
    bool ok = true;
    pthread_mutex_lock(&catalog->updating);
    for (int kind = 0; ok && kind < ASSET_KIND_COUNT; kind++)
        ok = update(catalog, kind, err);
    pthread_mutex_unlock(&catalog->updating);
    return ok;
}
