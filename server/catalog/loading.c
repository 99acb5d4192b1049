// The caches of loaded assets, and the queue that loads wait in.
#include "catalog/internal.h"

enum { UNUSED_DOCUMENT_LIMIT = 1024 };

static bool run_steps(struct loading *loading, struct error *err)
{
    const struct gate *gate = &loading->catalog->load_gate;
    const struct kind *kind = loading->loaded->kind;
    loading->needs_building = false;
    if (!gate_run(gate, kind->read, loading, err))
        return false;
    if (!loading->needs_building)
        return true;
    stage_report(loading->listener, "building");
    return gate_run(gate, kind->build, loading, err);
}

static bool run_in_turn(struct loading *loading, struct error *err)
{
    struct catalog *catalog = loading->catalog;
    gate_enter(&catalog->load_gate);
    cache_budget_settle(catalog->budget); // so that loads cannot outrun eviction
    bool ok = run_steps(loading, err);
    gate_leave(&catalog->load_gate);
    if (ok) {
        loading->loaded->catalog = catalog;
        catalog->loads++;
    }
    return ok;
}

// A document is small, and does not wait behind models.
bool loading_run(struct loading *loading, struct error *err)
{
    struct loaded *loaded = loading->loaded;
    const struct kind *kind = loaded->kind;
    loaded->hash = loading->origin->hash;
    if (kind->format ? kind->read(loading, err) : run_in_turn(loading, err))
        return true;
    kind->destroy(loaded);
    *loaded = (struct loaded){.kind = kind};
    return false;
}

// The cache runs this for a key on one thread at a time.
static bool build(void *object, const void *recipe, struct error *err)
{
    struct loading *loading = (struct loading *)recipe;
    loading->loaded = object;
    loading->loaded->kind = &kinds[loading->origin->kind];
    return loading->origin->record ? record_load(loading, err) : loading_run(loading, err);
}

static size_t measure(const void *object)
{
    const struct loaded *loaded = object;
    return loaded->kind->measure(loaded);
}

static void destroy(void *object)
{
    struct loaded *loaded = object;
    loaded->kind->destroy(loaded);
    if (loaded->catalog)
        loaded->catalog->evictions++;
}

// Every patch needs its documents, so a model that is over the budget must not push them out.
void loading_prepare(struct catalog *catalog)
{
    catalog->documents = (struct cache){sizeof(struct loaded), build, destroy, .keep_unused = true};
    catalog->loaded = catalog->documents;
    catalog->loaded.stage = "reading";
    catalog->loaded.measure = measure;
    catalog->documents.unused_limit = UNUSED_DOCUMENT_LIMIT;
    cache_budget_join(catalog->budget, &catalog->loaded, catalog);
    cache_budget_join(catalog->budget, &catalog->documents, catalog);
}

struct cache *loading_cache(struct catalog *catalog, enum asset_kind kind)
{
    return kinds[kind].format ? &catalog->documents : &catalog->loaded;
}

const struct loaded *loading_acquire(struct loading *loading, struct error *err)
{
    struct cache_order order = {loading->key, loading, .listener = loading->listener};
    return cache_acquire_with(loading_cache(loading->catalog, loading->origin->kind), order, err);
}

// Records count their keys up from 1, and any other key has the top bit set.
static uint64_t key_of(const struct origin *origin)
{
    if (origin->record)
        return record_key(origin->record);
    uint64_t seed = (uint64_t)origin->kind << 8 | origin->place;
    return XXH3_64bits_withSeed(origin->hash.text, HASH_DIGITS, seed) | 1ull << 63;
}

const struct loaded *origin_load(const struct origin *origin, struct catalog *catalog,
                                 struct stage_listener listener, struct error *err)
{
    struct loading loading = {catalog, origin, listener, key_of(origin), .known = origin->hash};
    const struct loaded *loaded = loading_acquire(&loading, err);
    sources_destroy(&loading.sources);
    return loaded;
}
