// Immutable objects built once and shared by key. Any thread. While one thread builds an object,
// those who want the same key wait for it, and other keys are not held up.
#pragma once

#include <pthread.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "base/stages.h"

struct cache {
    size_t object_size;
    // Fills a zeroed object. After a failure the object is destroyed and nothing is remembered.
    bool (*build)(void *object, const void *recipe, struct error *err);
    void (*destroy)(void *object);
    bool keep_unused;  // otherwise an object goes with its last reference
    const char *stage; // or NULL; reported to whoever has to wait for an object

    // For a cache that joins a budget.
    size_t (*measure)(const void *object); // its bytes; NULL if only `unused_limit` evicts it
    size_t unused_limit;                   // 0 for any number
    bool spares_latest;                    // the last one asked for stays, even over the budget

    // Zero to begin with.
    pthread_mutex_t lock; // unless it has a budget's
    pthread_cond_t built;
    void *entries;                       // for tsearch
    struct cache_entry *oldest, *newest; // of the unused, by when they were last asked for
    size_t unused_count;
    uint64_t latest_use;
    struct cache_budget *budget;
    const void *owner;
    struct cache *next; // in the budget
};

// A reference to the object for `key`, built from `recipe` if need be. NULL on failure.
const void *cache_acquire(struct cache *cache, uint64_t key, const void *recipe, struct error *err);

struct cache_order {
    uint64_t key;
    const void *recipe;
    // NULL, or a cached object that this one keeps alive. A key that is made from an object's
    // address needs it, since a later object may get that address.
    const void *parent;
    struct stage_listener listener;
};

const void *cache_acquire_with(struct cache *cache, struct cache_order order, struct error *err);

// A reference if the object is there, once any build has ended; or NULL. It does not count as
// asking for it.
const void *cache_find(struct cache *cache, uint64_t key);

// Waits for no build.
bool cache_has_built(struct cache *cache, uint64_t key);

// Takes another reference, or gives one back. Both accept NULL. Giving one back to a cache that
// keeps the unused destroys nothing.
void cache_retain(const void *object);
void cache_release(const void *object);

// Destroys what was kept, and leaves the budget. No references may remain.
void cache_clear(struct cache *cache);

// ---- Budgets ----

// A limit on the bytes in several caches. Its own thread destroys the unused objects that were
// asked for longest ago, so objects in use can take it past the limit. NULL on failure.
struct cache_budget *cache_budget_create(uint64_t limit_bytes, struct error *err);
void cache_budget_destroy(struct cache_budget *budget); // accepts NULL; its caches must be cleared

// The cache must be empty and keep the unused. `owner` names a group of caches.
void cache_budget_join(struct cache_budget *budget, struct cache *cache, const void *owner);

void cache_budget_lower(struct cache_budget *budget, uint64_t limit_bytes);

struct cache_usage {
    uint64_t held_bytes, limit_bytes;
};

struct cache_usage cache_budget_usage(struct cache_budget *budget);

// Returns once all that is due to be evicted has been destroyed.
void cache_budget_settle(struct cache_budget *budget);

// Destroys the owner's `count` oldest unused objects, of those that are measured, whatever the
// limit. False if there were fewer.
bool cache_budget_evict(struct cache_budget *budget, const void *owner, size_t count);
