// A thread that removes the visitors' pictures that have expired: at the start, and every hour.
#pragma once

#include "catalog/catalog.h"
#include "session/session.h"

// NULL on failure.
struct janitor *janitor_start(struct hub *hub, struct catalog *catalog, unsigned picture_hours,
                              struct error *err);

// Waits for a sweep in progress. Accepts NULL.
void janitor_stop(struct janitor *janitor);

// One more, now, on the caller's thread.
bool janitor_sweep(const struct janitor *janitor, size_t *removed_count, struct error *err);
