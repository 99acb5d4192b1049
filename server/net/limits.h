// The limits that an operator may set. docs/limits.md states them.
#pragma once

#include "access/quota.h"

struct server_limits {
    struct proxies proxies;
    struct quota_limits quotas;
    uint32_t request_timeout_s;
};

static inline struct server_limits server_limits_default(void)
{
    return (struct server_limits){.quotas = quota_defaults(), .request_timeout_s = 30};
}
