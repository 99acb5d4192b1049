// How much one address, and one token, may have of what all share. Any thread.
#pragma once

#include "access/address.h"

enum quota_kind {
    // Held until returned.
    QUOTA_CONNECTIONS,
    QUOTA_SESSIONS,
    QUOTA_STILLS,       // requests that wait for a render
    QUOTA_WAITING,      // requests that wait for a worker
    QUOTA_ARRIVING_KIB, // of bodies on their way in
    QUOTA_UPLOADS,
    // Spent, and regained evenly over a day. Returned only if the work failed.
    QUOTA_ROOMS,
    QUOTA_KIND_COUNT,
};

// 0 stands for no limit.
struct quota_limits {
    uint32_t per_address[QUOTA_KIND_COUNT], per_token[QUOTA_KIND_COUNT];
};

struct quota_limits quota_defaults(void);

// NULL on failure. It must outlive its clients.
struct quotas *quotas_create(const struct quota_limits *limits, struct error *err);
void quotas_destroy(struct quotas *quotas); // accepts NULL

// Plain data, to be copied.
struct quota_client {
    struct quotas *quotas; // NULL for one who has no limits, such as the operator
    struct address address;
    uint64_t token; // a hash of what the token counts as, or 0 without one
};

// Counts it against the address and the token, or against neither. Fails with ERROR_BUSY, naming
// the limit.
bool quota_take(const struct quota_client *client, enum quota_kind kind, uint64_t amount,
                struct error *err);

// The client must be the one that took it, so keep a copy across a change of token.
void quota_return(const struct quota_client *client, enum quota_kind kind, uint64_t amount);

// Whose share of the store the client's things take; 0 if it has no limits. A great many addresses
// have each number, so what is stored does not tell who made it.
uint16_t quota_owner(const struct quota_client *client);

// As quota_take, at a time on the monotonic clock.
bool quota_take_at(const struct quota_client *client, enum quota_kind kind, uint64_t amount,
                   double now_s, struct error *err);

// How many addresses and tokens it keeps track of, once for each kind.
size_t quotas_count(struct quotas *quotas);
