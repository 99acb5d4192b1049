#include "access/relay.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/clock.h"

// Process ids are used again.
static const double MEMORY_S = 60;

struct holdings {
    bool listener, socket, are_unknown;
};

static int compare(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b)
           - (*(const uint32_t *)a < *(const uint32_t *)b);
}

static bool is_shortage(int number)
{
    return number == EMFILE || number == ENFILE || number == ENOMEM;
}

static struct holdings holdings_of(unsigned long pid, uint32_t socket, const uint32_t *listeners,
                                   size_t count)
{
    static const char PREFIX[] = "socket:[";
    char path[32];
    snprintf(path, sizeof path, "/proc/%lu/fd", pid);
    DIR *folder = opendir(path);
    if (!folder)
        return (struct holdings){.are_unknown = is_shortage(errno)};
    struct holdings holdings = {0};
    for (const struct dirent *entry; (entry = readdir(folder));) {
        char link[32] = "";
        if (readlinkat(dirfd(folder), entry->d_name, link, sizeof link - 1) < 0
            || strncmp(link, PREFIX, strlen(PREFIX)) != 0)
            continue;
        uint32_t inode = (uint32_t)strtoul(link + strlen(PREFIX), NULL, 10);
        holdings.socket |= inode == socket;
        holdings.listener |= bsearch(&inode, listeners, count, sizeof inode, compare) != NULL;
    }
    closedir(folder);
    return holdings;
}

static void forget_if_stale(struct relays *relays, uint64_t listeners_hash)
{
    if (listeners_hash == relays->listeners_hash && clock_now_s() < relays->cleared_s + MEMORY_S)
        return;
    relays->listeners_hash = listeners_hash;
    relays->cleared_s = clock_now_s();
    memset(relays->harmless, 0, sizeof relays->harmless);
}

enum locality relays_judge(struct relays *relays, uint32_t socket, uint32_t *listeners,
                           size_t count)
{
    if (count == 0)
        return LOCALITY_LOCAL;
    qsort(listeners, count, sizeof *listeners, compare);
    forget_if_stale(relays, XXH3_64bits(listeners, count * sizeof *listeners));
    DIR *processes = opendir("/proc");
    if (!processes)
        return is_shortage(errno) ? LOCALITY_UNKNOWN : LOCALITY_LOCAL;
    enum locality locality = LOCALITY_LOCAL;
    for (const struct dirent *entry; locality == LOCALITY_LOCAL && (entry = readdir(processes));) {
        unsigned long pid = strtoul(entry->d_name, NULL, 10);
        if (pid == 0 || pid >= RELAY_PID_LIMIT || relays->harmless[pid / 8] >> pid % 8 & 1)
            continue;
        struct holdings holdings = holdings_of(pid, socket, listeners, count);
        if (holdings.are_unknown)
            locality = LOCALITY_UNKNOWN;
        else if (!holdings.listener)
            relays->harmless[pid / 8] |= (uint8_t)(1 << pid % 8);
        else if (holdings.socket)
            locality = LOCALITY_REMOTE;
    }
    closedir(processes);
    return locality;
}
