#include "base/cache.h"

#include <assert.h>
#include <search.h>
#include <stdalign.h>
#include <string.h>

#include "base/memory.h"

struct cache_entry {
    uint64_t key; // first, so that a key can stand for an entry in a search
    struct cache *cache;
    const void *parent;
    struct cache_entry *older, *newer; // while it is unused
    uint64_t last_use;
    size_t references, size_bytes;
    bool ready;
    alignas(max_align_t) uint8_t object[];
};

struct cache_budget {
    pthread_mutex_t evicting; // taken before `lock`, and held while an object is destroyed
    pthread_mutex_t lock;     // of all its caches
    pthread_cond_t due;
    pthread_t thread;
    struct cache *caches;
    struct cache_usage usage;
    uint64_t use_count;
    bool stopping;
};

static pthread_mutex_t *lock_of(struct cache *cache)
{
    return cache->budget ? &cache->budget->lock : &cache->lock;
}

static struct cache_entry *entry_of(const void *object)
{
    return (void *)((uint8_t *)object - offsetof(struct cache_entry, object));
}

static int compare_keys(const void *a, const void *b)
{
    uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

static struct cache_entry *find(struct cache *cache, uint64_t key)
{
    struct cache_entry **found = tfind(&key, &cache->entries, compare_keys);
    return found ? *found : NULL;
}

// ---- The unused ----

// An entry belongs near the newest, unless an evicted child has just let it go.
static void unused_add(struct cache_entry *entry)
{
    struct cache *cache = entry->cache;
    struct cache_entry *older =
        cache->oldest && cache->oldest->last_use < entry->last_use ? cache->newest : NULL;
    while (older && older->last_use > entry->last_use)
        older = older->older;
    entry->older = older;
    entry->newer = older ? older->newer : cache->oldest;
    *(older ? &older->newer : &cache->oldest) = entry;
    *(entry->newer ? &entry->newer->older : &cache->newest) = entry;
    cache->unused_count++;
}

static void unused_remove(struct cache *cache, struct cache_entry *entry)
{
    *(entry == cache->oldest ? &cache->oldest : &entry->older->newer) = entry->newer;
    *(entry->newer ? &entry->newer->older : &cache->newest) = entry->older;
    cache->unused_count--;
}

static bool is_crowded(const struct cache *cache)
{
    return cache->unused_limit && cache->unused_count > cache->unused_limit;
}

static bool is_over(const struct cache_budget *budget)
{
    return budget->usage.held_bytes > budget->usage.limit_bytes;
}

// The one whose oldest unused object is older. `found` may be NULL.
static struct cache *older_of(struct cache *found, struct cache *cache)
{
    return cache->oldest && (!found || cache->oldest->last_use < found->oldest->last_use) ? cache
                                                                                          : found;
}

static struct cache *next_due(const struct cache_budget *budget)
{
    struct cache *due = NULL;
    for (struct cache *cache = budget->caches; cache; cache = cache->next) {
        bool is_spared =
            cache->spares_latest && cache->oldest && cache->oldest->last_use == cache->latest_use;
        if (is_crowded(cache) || (is_over(budget) && cache->measure && !is_spared))
            due = older_of(due, cache);
    }
    return due;
}

static void wake_if_due(struct cache_budget *budget)
{
    if (budget && next_due(budget))
        pthread_cond_signal(&budget->due);
}

// Lets go of the lock while the object is destroyed.
static void discard(struct cache_entry *entry)
{
    struct cache *cache = entry->cache;
    tdelete(entry, &cache->entries, compare_keys);
    pthread_mutex_unlock(lock_of(cache));
    cache->destroy(entry->object);
    cache_release(entry->parent);
    pthread_mutex_lock(lock_of(cache));
    if (cache->budget)
        cache->budget->usage.held_bytes -= entry->size_bytes;
    free(entry);
}

static void evict_oldest(struct cache *cache)
{
    struct cache_entry *entry = cache->oldest;
    unused_remove(cache, entry);
    discard(entry);
}

// ---- References ----

static void mark_used(struct cache_entry *entry)
{
    struct cache *cache = entry->cache;
    entry->last_use = cache->budget ? ++cache->budget->use_count : cache->latest_use + 1;
    cache->latest_use = entry->last_use;
}

static struct cache_entry *entry_add(struct cache *cache, struct cache_order order,
                                     struct error *err)
{
    struct cache_entry *entry = memory_allocate(1, sizeof *entry + cache->object_size, err);
    if (!entry)
        return NULL;
    *entry = (struct cache_entry){order.key, cache, order.parent, .references = 1};
    if (tsearch(entry, &cache->entries, compare_keys))
        return entry;
    free(entry);
    error_set(err, ERROR_INTERNAL, "out of memory");
    return NULL;
}

static const void *build(struct cache_entry *entry, const void *recipe, struct error *err)
{
    struct cache *cache = entry->cache;
    cache_retain(entry->parent);
    bool ok = cache->build(entry->object, recipe, err);
    size_t size_bytes =
        ok && cache->measure ? cache->object_size + cache->measure(entry->object) : 0;
    pthread_mutex_lock(lock_of(cache));
    pthread_cond_broadcast(&cache->built);
    if (ok) {
        entry->ready = true;
        entry->size_bytes = size_bytes;
        mark_used(entry);
        if (cache->budget)
            cache->budget->usage.held_bytes += size_bytes;
        wake_if_due(cache->budget);
    } else {
        discard(entry);
    }
    pthread_mutex_unlock(lock_of(cache));
    return ok ? entry->object : NULL;
}

// A reference, once any build has ended; or NULL.
static struct cache_entry *take(struct cache *cache, uint64_t key)
{
    struct cache_entry *entry;
    while ((entry = find(cache, key)) && !entry->ready)
        pthread_cond_wait(&cache->built, lock_of(cache));
    if (entry && entry->references++ == 0)
        unused_remove(cache, entry);
    return entry;
}

const void *cache_acquire_with(struct cache *cache, struct cache_order order, struct error *err)
{
    pthread_mutex_t *lock = lock_of(cache);
    pthread_mutex_lock(lock);
    struct cache_entry *entry = find(cache, order.key);
    if (cache->stage && !(entry && entry->ready)) {
        pthread_mutex_unlock(lock);
        stage_report(order.listener, cache->stage);
        pthread_mutex_lock(lock);
    }
    if ((entry = take(cache, order.key))) {
        mark_used(entry);
        pthread_mutex_unlock(lock);
        return entry->object;
    }
    entry = entry_add(cache, order, err);
    pthread_mutex_unlock(lock);
    return entry ? build(entry, order.recipe, err) : NULL;
}

const void *cache_acquire(struct cache *cache, uint64_t key, const void *recipe, struct error *err)
{
    return cache_acquire_with(cache, (struct cache_order){key, .recipe = recipe}, err);
}

const void *cache_find(struct cache *cache, uint64_t key)
{
    pthread_mutex_lock(lock_of(cache));
    struct cache_entry *entry = take(cache, key);
    pthread_mutex_unlock(lock_of(cache));
    return entry ? entry->object : NULL;
}

bool cache_has_built(struct cache *cache, uint64_t key)
{
    pthread_mutex_lock(lock_of(cache));
    const struct cache_entry *entry = find(cache, key);
    bool is_built = entry && entry->ready;
    pthread_mutex_unlock(lock_of(cache));
    return is_built;
}

void cache_retain(const void *object)
{
    if (!object)
        return;
    struct cache_entry *entry = entry_of(object);
    pthread_mutex_lock(lock_of(entry->cache));
    assert(entry->references > 0);
    entry->references++;
    pthread_mutex_unlock(lock_of(entry->cache));
}

void cache_release(const void *object)
{
    if (!object)
        return;
    struct cache_entry *entry = entry_of(object);
    struct cache *cache = entry->cache;
    pthread_mutex_t *lock = lock_of(cache);
    pthread_mutex_lock(lock);
    bool is_unused = --entry->references == 0;
    if (is_unused && cache->keep_unused) {
        unused_add(entry);
        wake_if_due(cache->budget);
    } else if (is_unused) {
        discard(entry);
    }
    pthread_mutex_unlock(lock);
}

static void evicting_begin(struct cache_budget *budget)
{
    pthread_mutex_lock(&budget->evicting);
    pthread_mutex_lock(&budget->lock);
}

static void evicting_end(struct cache_budget *budget)
{
    pthread_mutex_unlock(&budget->lock);
    pthread_mutex_unlock(&budget->evicting);
}

void cache_clear(struct cache *cache)
{
    struct cache_budget *budget = cache->budget;
    if (budget) {
        evicting_begin(budget);
        struct cache **link = &budget->caches;
        while (*link != cache)
            link = &(*link)->next;
        *link = cache->next;
    } else {
        pthread_mutex_lock(&cache->lock);
    }
    while (cache->oldest)
        evict_oldest(cache);
    assert(!cache->entries);
    cache->budget = NULL;
    if (budget)
        evicting_end(budget);
    else
        pthread_mutex_unlock(&cache->lock);
}

// ---- Budgets ----

void cache_budget_settle(struct cache_budget *budget)
{
    evicting_begin(budget);
    for (struct cache *due; (due = next_due(budget));)
        evict_oldest(due);
    evicting_end(budget);
}

bool cache_budget_evict(struct cache_budget *budget, const void *owner, size_t count)
{
    evicting_begin(budget);
    for (; count > 0; count--) {
        struct cache *oldest = NULL;
        for (struct cache *cache = budget->caches; cache; cache = cache->next)
            if (cache->owner == owner && cache->measure)
                oldest = older_of(oldest, cache);
        if (!oldest)
            break;
        evict_oldest(oldest);
    }
    evicting_end(budget);
    return count == 0;
}

static void *keep_within_budget(void *context)
{
    struct cache_budget *budget = context;
    pthread_mutex_lock(&budget->lock);
    while (!budget->stopping) {
        if (!next_due(budget)) {
            pthread_cond_wait(&budget->due, &budget->lock);
            continue;
        }
        pthread_mutex_unlock(&budget->lock);
        cache_budget_settle(budget);
        pthread_mutex_lock(&budget->lock);
    }
    pthread_mutex_unlock(&budget->lock);
    return NULL;
}

struct cache_budget *cache_budget_create(uint64_t limit_bytes, struct error *err)
{
    struct cache_budget *budget;
    if (!allocate(budget, 1, err))
        return NULL;
    budget->usage.limit_bytes = limit_bytes;
    int status = pthread_create(&budget->thread, NULL, keep_within_budget, budget);
    if (status == 0)
        return budget;
    error_set(err, ERROR_INTERNAL, "cannot start a thread: %s", strerror(status));
    free(budget);
    return NULL;
}

void cache_budget_destroy(struct cache_budget *budget)
{
    if (!budget)
        return;
    pthread_mutex_lock(&budget->lock);
    assert(!budget->caches);
    budget->stopping = true;
    pthread_cond_signal(&budget->due);
    pthread_mutex_unlock(&budget->lock);
    pthread_join(budget->thread, NULL);
    free(budget);
}

void cache_budget_join(struct cache_budget *budget, struct cache *cache, const void *owner)
{
    assert(cache->keep_unused && !cache->entries);
    pthread_mutex_lock(&budget->lock);
    cache->budget = budget;
    cache->owner = owner;
    cache->next = budget->caches;
    budget->caches = cache;
    pthread_mutex_unlock(&budget->lock);
}

void cache_budget_lower(struct cache_budget *budget, uint64_t limit_bytes)
{
    pthread_mutex_lock(&budget->lock);
    if (limit_bytes < budget->usage.limit_bytes)
        budget->usage.limit_bytes = limit_bytes;
    wake_if_due(budget);
    pthread_mutex_unlock(&budget->lock);
}

struct cache_usage cache_budget_usage(struct cache_budget *budget)
{
    pthread_mutex_lock(&budget->lock);
    struct cache_usage usage = budget->usage;
    pthread_mutex_unlock(&budget->lock);
    return usage;
}
