#include "access/access.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "access/peer.h"
#include "view/view.h"

// RFC 3986's authority without a user, or RFC 6454's origin.
struct site {
    char name[256]; // in lower case, without a final dot; an IPv6 address keeps its brackets
    long port;      // 0 if not given
    long scheme_port;
};

static size_t name_length(const char *text)
{
    if (*text != '[')
        return strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._");
    size_t inside = strspn(text + 1, "0123456789abcdefABCDEF:.");
    return text[1 + inside] == ']' ? inside + 2 : 0;
}

// Returns what follows the authority, or NULL if there is none.
static const char *read_authority(struct site *site, const char *text)
{
    size_t length = name_length(text);
    if (length == 0 || length >= sizeof site->name)
        return NULL;
    *site = (struct site){0};
    for (size_t i = 0; i < length - (text[length - 1] == '.'); i++)
        site->name[i] = (char)tolower((unsigned char)text[i]);
    if (text[length] != ':' || !isdigit((unsigned char)text[length + 1]))
        return text + length;
    char *end;
    site->port = strtol(text + length + 1, &end, 10);
    return site->port > 0 && site->port <= UINT16_MAX ? end : NULL;
}

static bool parse_host(struct site *site, const char *text)
{
    const char *rest = read_authority(site, text);
    return rest && !*rest;
}

// Allows the final slash that comes with an address copied from a browser.
static bool parse_origin(struct site *site, const char *text)
{
    bool secure = strncasecmp(text, "https://", 8) == 0;
    if (!secure && strncasecmp(text, "http://", 7) != 0)
        return false;
    const char *rest = read_authority(site, text + (secure ? 8 : 7));
    site->scheme_port = secure ? 443 : 80;
    return rest && (!*rest || strcmp(rest, "/") == 0);
}

static bool same_authority(const struct site *origin, const struct site *other)
{
    long usual = origin->scheme_port;
    return strcmp(origin->name, other->name) == 0
           && (origin->port ? origin->port : usual) == (other->port ? other->port : usual);
}

static bool ipv4_is_loopback(const void *address)
{
    return *(const uint8_t *)address == IN_LOOPBACKNET;
}

static bool address_is_loopback(const struct sockaddr *address)
{
    if (address->sa_family == AF_INET)
        return ipv4_is_loopback(&((const struct sockaddr_in *)address)->sin_addr);
    const struct in6_addr *ipv6 = &((const struct sockaddr_in6 *)address)->sin6_addr;
    return address->sa_family == AF_INET6
           && (IN6_IS_ADDR_LOOPBACK(ipv6)
               || (IN6_IS_ADDR_V4MAPPED(ipv6) && ipv4_is_loopback(ipv6->s6_addr + 12)));
}

// RFC 6761, 6.3 reserves localhost and the names under it.
static bool name_is_loopback(const char *name)
{
    struct in_addr address;
    const char *last_dot = strrchr(name, '.');
    return strcmp(last_dot ? last_dot + 1 : name, "localhost") == 0 || strcmp(name, "[::1]") == 0
           || (inet_pton(AF_INET, name, &address) == 1 && ipv4_is_loopback(&address));
}

// DNS rebinding needs a name that the attacker controls, and no address is one.
static bool cannot_be_rebound(const char *name)
{
    struct in_addr address;
    return *name == '[' || inet_pton(AF_INET, name, &address) == 1 || name_is_loopback(name);
}

static bool host_is_allowed(const struct access_policy *policy, const struct site *host)
{
    struct site allowed;
    for (const char *const *entry = policy->hosts; entry && *entry; entry++)
        if (parse_host(&allowed, *entry) && strcmp(allowed.name, host->name) == 0)
            return true;
    return cannot_be_rebound(host->name);
}

static bool origin_is_allowed(const struct access_policy *policy, const struct site *origin,
                              const struct site *host)
{
    struct site allowed;
    for (const char *const *entry = policy->origins; entry && *entry; entry++)
        if (parse_origin(&allowed, *entry) && allowed.scheme_port == origin->scheme_port
            && same_authority(origin, &allowed))
            return true;
    // Either scheme: behind a proxy that ends TLS, the server cannot tell its own.
    return same_authority(origin, host) || name_is_loopback(origin->name);
}

bool access_policy_check(const struct access_policy *policy, struct error *err)
{
    struct site site;
    for (const char *const *entry = policy->hosts; entry && *entry; entry++)
        if (!parse_host(&site, *entry))
            return fail(err, "\"%s\" is not a host name, such as render.example", *entry);
    for (const char *const *entry = policy->origins; entry && *entry; entry++)
        if (!parse_origin(&site, *entry))
            return fail(err, "\"%s\" is not an origin, such as https://shop.example", *entry);
    return true;
}

bool access_admit(struct access_grant *grant, const struct access_policy *policy,
                  struct access_caller caller, struct error *err)
{
    const char *host = caller.host, *origin = caller.origin;
    *grant = (struct access_grant){0};
    struct site server, page;
    if (!host || !parse_host(&server, host))
        return fail(err, "the Host header is missing or malformed");
    if (!host_is_allowed(policy, &server))
        return fail_as(err, ERROR_FORBIDDEN, "the host \"%s\" is not allowed; see --allow-host",
                       server.name);
    if (origin && !(parse_origin(&page, origin) && origin_is_allowed(policy, &page, &server)))
        return fail_as(err, ERROR_FORBIDDEN,
                       "the origin \"%.200s\" is not allowed; see --allow-origin", origin);
    grant->rights = RIGHTS_ALL;
    // A proxy need leave no mark on a request, but one that is a service has a user of its own.
    grant->manages = address_is_loopback(caller.address) && !caller.proxied
                     && name_is_loopback(server.name) && (!origin || same_authority(&page, &server))
                     && peer_is_own_user(caller.socket);
    return true;
}
