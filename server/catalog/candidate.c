// Checks of new versions against the assets that they concern. A name that changes in a model or a
// library and in a product at once gets both files refused, so refused files are also tried
// together.
#include <string.h>

#include "catalog/internal.h"

const void *candidate_find(const struct candidate *list, enum asset_kind kind, const char *name)
{
    while (list && (list->kind != kind || strcmp(list->name, name) != 0))
        list = list->next;
    return list ? list->contents : NULL;
}

static struct candidate candidate_of(const struct loaded *loaded, enum asset_kind kind,
                                     const char *name)
{
    return (struct candidate){kind, name,
                              .contents = loaded->kind->format ? loaded->document.parsed : loaded};
}

// A built-in product goes out of service with its model.
static bool has_own_product(struct catalog *catalog, const char *scene)
{
    struct origin origin;
    bool has_one;
    origin_find_product(&origin, catalog, scene, &has_one, &(struct error){0});
    record_release(origin.record);
    return has_one && origin.place != ORIGIN_BUILT_IN;
}

bool candidate_is_checked(struct catalog *catalog, enum asset_kind kind, const char *name)
{
    return kinds[kind].format || (kind == ASSET_MODEL && has_own_product(catalog, name));
}

static bool passes(struct candidate candidate, struct candidate *others, struct catalog *catalog,
                   struct error *err)
{
    const struct document_format *format = kinds[candidate.kind].format;
    candidate.next = others;
    return !candidate_is_checked(catalog, candidate.kind, candidate.name)
           || (format ? format->check : product_check_model)(&candidate, catalog, err);
}

bool candidate_passes(const struct loaded *loaded, const struct origin *origin,
                      struct catalog *catalog, struct error *err)
{
    return passes(candidate_of(loaded, origin->kind, origin->name), NULL, catalog, err);
}

// ---- Trying again ----

static struct candidate *list_refused(struct catalog *catalog)
{
    struct candidate *list = NULL, *item;
    for (int kind = 0; kind < ASSET_KIND_COUNT; kind++)
        for (struct asset **asset = catalog->shelves.of[kind].listed; *asset; asset++) {
            const struct loaded *loaded = record_refused((*asset)->record);
            if (!loaded || !allocate(item, 1, &(struct error){0}))
                continue;
            *item = candidate_of(loaded, kind, (*asset)->name);
            item->next = list;
            list = item;
        }
    return list;
}

// True if it dropped any, as the rest may have passed only with those.
static bool drop_failures(struct candidate **list, struct catalog *catalog)
{
    bool has_dropped = false;
    for (struct candidate **link = list, *item; (item = *link);) {
        if (passes(*item, *list, catalog, &(struct error){0})) {
            link = &item->next;
            continue;
        }
        *link = item->next;
        free(item);
        has_dropped = true;
    }
    return has_dropped;
}

void candidates_retry(struct catalog *catalog)
{
    struct candidate *list = list_refused(catalog);
    while (drop_failures(&list, catalog))
        continue;
    for (const struct candidate *item = list; item; item = item->next)
        record_admit_refused(shelf_listed(&catalog->shelves.of[item->kind], item->name));
    for (struct candidate *item; (item = list); free(item)) {
        catalog_announce(catalog, item->kind, item->name);
        list = item->next;
    }
}
