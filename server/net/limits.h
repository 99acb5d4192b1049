// The limits that an operator may set. docs/limits.md states them.
#pragma once

#include "access/quota.h"
#include "store/store.h"

struct server_limits {
    struct proxies proxies;
    struct quota_limits quotas;
    struct store_limits store;
    uint32_t request_timeout_s;
    uint32_t picture_hours; // how long a visitor's picture outlasts its last use
};

static inline struct server_limits server_limits_default(void)
{
    return (struct server_limits){.quotas = quota_defaults(),
                                  .store = STORE_DEFAULT_LIMITS,
                                  .request_timeout_s = 30,
                                  .picture_hours = 24};
}
