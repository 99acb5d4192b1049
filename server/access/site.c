#include "access/site.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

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

bool site_of_host(struct site *site, const char *text)
{
    const char *rest = read_authority(site, text);
    return rest && !*rest;
}

static const char *read_origin(struct site *site, const char *text)
{
    bool secure = strncasecmp(text, "https://", 8) == 0;
    if (!secure && strncasecmp(text, "http://", 7) != 0)
        return NULL;
    const char *rest = read_authority(site, text + (secure ? 8 : 7));
    site->scheme_port = secure ? 443 : 80;
    return rest;
}

bool site_of_origin(struct site *site, const char *text)
{
    const char *rest = read_origin(site, text);
    return rest && (!*rest || strcmp(rest, "/") == 0);
}

size_t site_origin_length(const char *url)
{
    const char *rest = read_origin(&(struct site){0}, url);
    return rest && (!*rest || *rest == '/') ? (size_t)(rest - url) : 0;
}

bool site_is_origin(const struct site *site, const char *origin)
{
    struct site other;
    return site_of_origin(&other, origin) && other.scheme_port == site->scheme_port
           && site_same_authority(site, &other);
}

bool site_same_authority(const struct site *origin, const struct site *other)
{
    long usual = origin->scheme_port;
    return strcmp(origin->name, other->name) == 0
           && (origin->port ? origin->port : usual) == (other->port ? other->port : usual);
}

// RFC 6761, 6.3 reserves localhost and the names under it.
bool site_is_loopback(const struct site *site)
{
    const char *name = site->name;
    struct in_addr address;
    const char *last_dot = strrchr(name, '.');
    return strcmp(last_dot ? last_dot + 1 : name, "localhost") == 0 || strcmp(name, "[::1]") == 0
           || (inet_pton(AF_INET, name, &address) == 1 && *(uint8_t *)&address == IN_LOOPBACKNET);
}

// DNS rebinding needs a name that the attacker controls, and no address is one.
bool site_cannot_be_rebound(const struct site *site)
{
    struct in_addr address;
    return *site->name == '[' || inet_pton(AF_INET, site->name, &address) == 1
           || site_is_loopback(site);
}
