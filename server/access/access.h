// Who may make a request, and with what rights. Any thread.
#pragma once

#include <stdint.h>
#include <sys/socket.h>

#include "base/error.h"

// Each list is NULL, or ends with NULL. Strings are borrowed.
struct access_policy {
    const char *const *hosts; // names the server goes by, beside localhost and IP addresses
    // Other sites whose pages may use it, beside those on loopback: "https://shop.example".
    const char *const *origins;
};

// What a request may do.
struct access_grant {
    uint32_t rights; // bits of enum view_right
    bool manages;    // may add, replace and remove assets
};

struct access_caller {
    const char *host, *origin; // its headers, each NULL if absent
    const struct sockaddr *address;
    int socket;
    bool proxied;
};

// Fails on an entry that no request could match, saying what form it should have.
bool access_policy_check(const struct access_policy *policy, struct error *err);

bool access_admit(struct access_grant *grant, const struct access_policy *policy,
                  struct access_caller caller, struct error *err);
