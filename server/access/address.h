// Where a request comes from. Any thread.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <sys/socket.h>

#include "base/error.h"

enum { ADDRESS_TEXT_BYTES = 48, PROXY_LIMIT = 64 };

// IPv6, or IPv4 mapped into it. Zero if it is not known.
struct address {
    uint8_t bytes[16];
};

struct network {
    struct address address;
    unsigned prefix_bits; // of the 128
};

// The reverse proxies whose word is taken. Zero for none.
struct proxies {
    size_t count;
    struct network networks[PROXY_LIMIT];
};

struct address address_of_socket(const struct sockaddr *socket_address);
void address_print(char text[ADDRESS_TEXT_BYTES], struct address address);

// 127.0.0.1 or ::1.
bool address_is_localhost(struct address address);

// What counts as one client: an IPv4 address, or the /48 of an IPv6 one, since one subscriber may
// have that many.
struct address address_group(struct address address);

// Reads "10.0.0.7", "10.0.0.0/8", "::1" or "fd00::/8".
bool proxies_add(struct proxies *proxies, const char *text, struct error *err);
bool proxies_include(const struct proxies *proxies, struct address address);

// Each proxy appends its peer to X-Forwarded-For, so the client is the last entry that is not a
// proxy, and whatever comes before is the client's own word. `forwarded` is one such header; a
// request with several goes through them from the last. True if it was proxies all the way.
bool proxies_follow(const struct proxies *proxies, struct address *address, const char *forwarded);
