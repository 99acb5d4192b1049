#include "cli/banner.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <qrencode.h>
#include <stdio.h>
#include <unistd.h>

#include "access/keyring.h"
#include "base/log.h"
#include "cli/access.h"

enum { LINK_HOURS = 12, QUIET_MODULES = 4 };

static bool is_dark(const QRcode *code, int x, int y)
{
    return x >= 0 && y >= 0 && x < code->width && y < code->width
           && code->data[y * code->width + x] & 1;
}

// Two modules to a character, in black on white whatever the terminal's theme.
static void print_code(const QRcode *code)
{
    static const char *const blocks[] = {" ", "▀", "▄", "█"};
    for (int y = -QUIET_MODULES; y < code->width + QUIET_MODULES; y += 2) {
        fputs("\033[38;5;16;48;5;231m", stdout);
        for (int x = -QUIET_MODULES; x < code->width + QUIET_MODULES; x++)
            fputs(blocks[is_dark(code, x, y) + 2 * is_dark(code, x, y + 1)], stdout);
        puts("\033[0m");
    }
}

bool banner_print_link(const char *prefix, const char *url, const char *token, bool with_code,
                       struct error *err)
{
    char *link;
    if (asprintf(&link, "%s%ctoken=%s", url, strchr(url, '#') ? '&' : '#', token) < 0)
        return fail_as(err, ERROR_INTERNAL, "out of memory");
    printf("%s%s\n", prefix, link);
    QRcode *code =
        with_code && isatty(STDOUT_FILENO) ? QRcode_encodeString8bit(link, 0, QR_ECLEVEL_L) : NULL;
    if (code)
        print_code(code);
    QRcode_free(code);
    free(link);
    return true;
}

// Empty if there is none. The kernel lists the preferred one first.
static void find_default_interface(char name[IF_NAMESIZE])
{
    char line[256], destination[9] = "";
    FILE *routes = fopen("/proc/net/route", "re");
    while (routes && strcmp(destination, "00000000") != 0 && fgets(line, sizeof line, routes))
        sscanf(line, "%15s %8s", name, destination);
    if (strcmp(destination, "00000000") != 0)
        *name = 0;
    if (routes)
        fclose(routes);
}

// Phones are on a network that broadcasts, unlike a VPN; and among those, on that of the default
// route, unlike a container's bridge. 0 for one that they cannot reach.
static int rank_of(const struct ifaddrs *entry, const char *usual)
{
    if (!entry->ifa_addr || entry->ifa_addr->sa_family != AF_INET
        || !(entry->ifa_flags & IFF_RUNNING) || entry->ifa_flags & IFF_LOOPBACK)
        return 0;
    return 1 + 2 * !!(entry->ifa_flags & IFF_BROADCAST) + (strcmp(entry->ifa_name, usual) == 0);
}

// For a listener on every address, the one that others on the network would use.
static void find_url(char url[sizeof((struct listener *)0)->url], const struct listener *listener)
{
    stpcpy(url, listener->url);
    struct ifaddrs *entries;
    bool is_on_all =
        !listener->loopback && (strstr(url, "//127.0.0.1:") || strstr(url, "//[::1]:"));
    if (!is_on_all || getifaddrs(&entries) != 0)
        return;
    char usual[IF_NAMESIZE], address[INET_ADDRSTRLEN];
    find_default_interface(usual);
    int best = 0;
    for (const struct ifaddrs *entry = entries; entry; entry = entry->ifa_next) {
        if (rank_of(entry, usual) <= best)
            continue;
        best = rank_of(entry, usual);
        inet_ntop(AF_INET, &((const struct sockaddr_in *)entry->ifa_addr)->sin_addr, address,
                  sizeof address);
        snprintf(url, sizeof listener->url, "http://%s:%d/", address, listener->port);
    }
    freeifaddrs(entries);
}

static bool print_with_token(const char *url, bool with_code, struct keyring *keyring)
{
    struct error err;
    cJSON *claims = cJSON_Parse("{\"role\": \"designer\", \"scenes\": [\"*\"]}");
    char *token = access_mint(claims, LINK_HOURS * 3600, keyring, &err);
    bool ok = token && banner_print_link("Open ", url, token, with_code, &err);
    if (ok)
        printf("The link shows every scene for %d hours. `pathcast token` makes others.\n",
               LINK_HOURS);
    free(token);
    cJSON_Delete(claims);
    return ok;
}

void banner_announce(const struct listener *listener, const struct access_policy *policy)
{
    char url[sizeof listener->url];
    find_url(url, listener);
    bool has_link = policy->needs_tokens && isatty(STDOUT_FILENO)
                    && print_with_token(url, !listener->loopback, policy->keyring);
    if (policy->needs_tokens && !has_link)
        log_info("server.guarded",
                 "callers need a token%s. For a link with one, run: "
                 "pathcast token --keys '%s' --role designer --scene '*' --link %s",
                 policy->public ? ", but for the public scenes" : "", keyring_path(policy->keyring),
                 url);
    if (!has_link)
        printf("Open %s\n", url);
    fflush(stdout);
}
