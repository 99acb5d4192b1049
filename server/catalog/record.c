// A given file's version in service has a key in the cache of loaded assets. While that version is
// in memory, a changed file is tried under a new key, which replaces the old only if it loads.
// Otherwise the file is read when it is next asked for, and if it is broken, the disk cache's copy
// of the last good version stands in.
#include "base/clock.h"
#include "base/log.h"
#include "catalog/internal.h"

// After a failure of memory or of the system.
enum { RETRY_S = 30 };

struct record {
    atomic_uint references;
    atomic_uint_least64_t key;

    pthread_mutex_t lock;
    struct hash hash;       // zero until it has loaded
    struct sources sources; // that had that hash
    bool is_stale;          // the files have changed since, and that has been announced
    struct fault fault;
    double failed_s;
    const struct loaded *held; // a document, or what cannot be read again from its files

    // The watcher's.
    uint64_t last_stamp;
    const struct loaded *refused; // by its check, so a change in another asset may let it in
    uint64_t refused_key;
};

struct record *record_create(struct catalog *catalog, struct error *err)
{
    struct record *record;
    if (allocate(record, 1, err))
        *record = (struct record){.references = 1, .key = ++catalog->last_key};
    return record;
}

void record_retain(struct record *record)
{
    record->references++;
}

void record_release(struct record *record)
{
    if (!record || --record->references > 0)
        return;
    cache_release(record->held);
    cache_release(record->refused);
    sources_destroy(&record->sources);
    fault_destroy(&record->fault);
    free(record);
}

uint64_t record_key(const struct record *record)
{
    return record->key;
}

bool record_hash(struct record *record, struct hash *hash)
{
    pthread_mutex_lock(&record->lock);
    *hash = record->hash;
    bool is_known = *hash->text && !record->is_stale;
    pthread_mutex_unlock(&record->lock);
    return is_known;
}

struct sources record_sources(struct record *record, struct hash hash)
{
    pthread_mutex_lock(&record->lock);
    struct sources sources =
        hash_equal(record->hash, hash) ? sources_copy(&record->sources) : (struct sources){0};
    pthread_mutex_unlock(&record->lock);
    return sources;
}

// With the lock.
static void hold(struct record *record, const struct loaded *loaded)
{
    cache_retain(loaded);
    cache_release(record->held);
    record->held = loaded;
}

// Takes the sources over. True if it replaces another version, and nobody has been told.
static bool put_in_service(struct record *record, const struct loaded *loaded, uint64_t key,
                           struct sources *sources)
{
    pthread_mutex_lock(&record->lock);
    bool is_news = *record->hash.text ? !record->is_stale && !hash_equal(record->hash, loaded->hash)
                                      : record->fault.sources.list.size > 0;
    sources_destroy(&record->sources);
    fault_destroy(&record->fault);
    record->key = key;
    record->hash = loaded->hash;
    record->sources = *sources;
    record->is_stale = false;
    hold(record, loaded->kind->format ? loaded : NULL);
    pthread_mutex_unlock(&record->lock);
    *sources = (struct sources){0};
    return is_news;
}

// Takes the loading's sources over.
static void note_failure(struct loading *loading, const struct error *err, bool old_serves)
{
    struct record *record = loading->origin->record;
    pthread_mutex_lock(&record->lock);
    bool is_new = fault_replace(&record->fault, err, &loading->sources);
    record->failed_s = clock_now_s();
    pthread_mutex_unlock(&record->lock);
    if (is_new && loading->catalog->serves_clients)
        log_error_with("asset.broken", LOG_FIELDS(LOG_TEXT("asset", loading->origin->name)), "%s%s",
                       err->message, old_serves ? "; the version before it stays in service" : "");
}

// ---- Loading on demand ----

static bool load_copy(struct loading *loading, struct hash hash)
{
    struct loading copy = *loading;
    copy.is_from_copy = true;
    copy.known = hash;
    copy.sources = (struct sources){0};
    struct error err;
    bool ok = *hash.text && loading_run(&copy, &err);
    sources_destroy(&copy.sources);
    struct record *record = loading->origin->record;
    pthread_mutex_lock(&record->lock);
    record->is_stale = !ok;
    pthread_mutex_unlock(&record->lock);
    return ok;
}

bool record_load(struct loading *loading, struct error *err)
{
    const struct origin *origin = loading->origin;
    struct record *record = origin->record;
    if (loading->is_trial)
        return loading_run(loading, err);

    pthread_mutex_lock(&record->lock);
    struct hash good = record->hash;
    bool is_broken = fault_stands(&record->fault);
    if (is_broken)
        *err = record->fault.error;
    if ((loading->is_quiet = sources_unchanged(&record->sources))) {
        loading->known = good;
        loading->sources = sources_copy(&record->sources);
    }
    pthread_mutex_unlock(&record->lock);

    if (!is_broken && loading_run(loading, err)) {
        if (loading->key == record->key
            && put_in_service(record, loading->loaded, loading->key, &loading->sources))
            catalog_announce(loading->catalog, origin->kind, origin->name);
        return true;
    }
    bool has_copy = load_copy(loading, good);
    if (!is_broken)
        note_failure(loading, err, has_copy);
    if (loading->catalog->serves_clients) {
        fault_hide_folders(err, origin->path);
        err->code = ERROR_INTERNAL;
    }
    return has_copy;
}

// ---- Watching ----

static bool has_fault(const struct record *record)
{
    return record->fault.sources.list.size > 0;
}

// A file is left alone until two looks find it the same, so one that is being written is not read.
static bool is_due(struct record *record)
{
    pthread_mutex_lock(&record->lock);
    const struct sources *last_read = has_fault(record) ? &record->fault.sources : &record->sources;
    bool is_due = has_fault(record) && record->fault.error.code == ERROR_INTERNAL && record->held
                  && clock_now_s() > record->failed_s + RETRY_S;
    if (last_read->list.size && !sources_unchanged(last_read)) {
        uint64_t stamp = sources_stamp(last_read);
        is_due = stamp == record->last_stamp;
        record->last_stamp = stamp;
    }
    pthread_mutex_unlock(&record->lock);
    return is_due;
}

// True if that is news. A load may have read the new files since the look.
static bool mark_stale(struct record *record)
{
    pthread_mutex_lock(&record->lock);
    bool was_stale = record->is_stale && !has_fault(record);
    record->is_stale = !sources_unchanged(&record->sources);
    bool is_news = record->is_stale ? !was_stale : has_fault(record);
    fault_destroy(&record->fault);
    pthread_mutex_unlock(&record->lock);
    return is_news;
}

// A deployment that copies every file changes few of them, and hashing is far quicker than loading.
static bool keep_if_same(struct record *record, const struct loaded *old)
{
    pthread_mutex_lock(&record->lock);
    struct sources before = sources_copy(&record->sources);
    pthread_mutex_unlock(&record->lock);
    struct sources now = sources_renew(&before);
    bool is_same = hash_equal(sources_hash(&now), old->hash);
    if (is_same)
        put_in_service(record, old, record->key, &now);
    sources_destroy(&before);
    sources_destroy(&now);
    return is_same;
}

static void try_new_version(struct catalog *catalog, const struct origin *origin,
                            const struct loaded *old)
{
    struct record *record = origin->record;
    struct loading trial = {catalog, origin, .key = ++catalog->last_key, .is_trial = true};
    struct error err;
    const struct loaded *new = loading_acquire(&trial, &err);
    if (new && !candidate_passes(new, origin, catalog, &err)) {
        error_add_context(&err, "%s", origin->path);
        cache_retain(record->refused = new);
        record->refused_key = trial.key;
    }
    if (new && !record->refused) {
        put_in_service(record, new, trial.key, &trial.sources);
        log_info_with("asset.changed", LOG_FIELDS(LOG_TEXT("asset", origin->name)),
                      "%s has changed", origin->path);
        catalog_announce(catalog, origin->kind, origin->name);
    } else {
        note_failure(&trial, &err, true);
        pthread_mutex_lock(&record->lock);
        hold(record, old);
        pthread_mutex_unlock(&record->lock);
    }
    cache_release(new);
    sources_destroy(&trial.sources);
}

// A new version that may be refused needs the old at hand, so an evicted one comes back from its
// copy.
static const struct loaded *find_old(struct catalog *catalog, const struct origin *origin)
{
    struct loading copy = {
        catalog,         origin, .key = origin->record->key, .is_trial = true, .is_from_copy = true,
        .is_quiet = true};
    const struct loaded *old = cache_find(loading_cache(catalog, origin->kind), copy.key);
    if (old || origin->kind != ASSET_MODEL || !record_hash(origin->record, &copy.known)
        || !candidate_is_checked(catalog, origin->kind, origin->name))
        return old;
    old = loading_acquire(&copy, &(struct error){0});
    sources_destroy(&copy.sources);
    return old;
}

bool record_look(struct catalog *catalog, enum asset_kind kind, const struct asset *asset)
{
    struct record *record = asset->record;
    if (!record || !is_due(record))
        return false;
    cache_release(record->refused);
    record->refused = NULL;
    struct origin origin = {0};
    origin_of_file(&origin, kind, asset);
    const struct loaded *old = find_old(catalog, &origin);
    if (!old && mark_stale(record))
        catalog_announce(catalog, kind, asset->name);
    if (old && !keep_if_same(record, old))
        try_new_version(catalog, &origin, old);
    cache_release(old);
    return old != NULL;
}

const struct loaded *record_refused(struct record *record)
{
    if (!record || !record->refused)
        return NULL;
    pthread_mutex_lock(&record->lock);
    bool is_current = sources_unchanged(&record->fault.sources);
    pthread_mutex_unlock(&record->lock);
    return is_current ? record->refused : NULL;
}

void record_admit_refused(const struct asset *asset)
{
    struct record *record = asset->record;
    pthread_mutex_lock(&record->lock);
    struct sources sources = sources_copy(&record->fault.sources);
    pthread_mutex_unlock(&record->lock);
    put_in_service(record, record->refused, record->refused_key, &sources);
    log_info_with("asset.changed", LOG_FIELDS(LOG_TEXT("asset", asset->name)), "%s has changed",
                  asset->path);
    cache_release(record->refused);
    record->refused = NULL;
}
