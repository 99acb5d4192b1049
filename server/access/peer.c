// SO_PEERCRED is only for Unix sockets, so this asks sock_diag(7).
#include "access/peer.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <string.h>
#include <unistd.h>

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>

enum { LISTENER_LIMIT = 4096 };

union address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

static uint16_t copy_address(uint32_t words[4], const union address *address)
{
    if (address->any.sa_family == AF_INET)
        words[0] = address->v4.sin_addr.s_addr;
    else
        memcpy(words, &address->v6.sin6_addr, sizeof address->v6.sin6_addr);
    return address->v4.sin_port;
}

static bool is_loopback(const union address *address)
{
    if (address->any.sa_family == AF_INET)
        return *(const uint8_t *)&address->v4.sin_addr == IN_LOOPBACKNET;
    const struct in6_addr *v6 = &address->v6.sin6_addr;
    return IN6_IS_ADDR_LOOPBACK(v6)
           || (IN6_IS_ADDR_V4MAPPED(v6) && v6->s6_addr[12] == IN_LOOPBACKNET);
}

struct question {
    struct nlmsghdr header;
    struct inet_diag_req_v2 body;
};

// With `states`, it asks for every socket in one of them.
static struct question question_of(sa_family_t family, uint32_t states)
{
    return (struct question){{sizeof(struct question), SOCK_DIAG_BY_FAMILY,
                              .nlmsg_flags = NLM_F_REQUEST | (states ? NLM_F_DUMP : 0)},
                             {(uint8_t)family, IPPROTO_TCP, .idiag_states = states,
                              .id.idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}}};
}

static bool find_socket(struct inet_diag_msg *found, int kernel, const union address *from,
                        const union address *to)
{
    struct question request = question_of(from->any.sa_family, 0);
    struct inet_diag_sockid *id = &request.body.id;
    id->idiag_sport = copy_address(id->idiag_src, from);
    id->idiag_dport = copy_address(id->idiag_dst, to);
    struct {
        struct nlmsghdr header;
        struct inet_diag_msg body;
    } answer = {0};
    bool is_answered = send(kernel, &request, sizeof request, 0) > 0
                       && recv(kernel, &answer, sizeof answer, MSG_DONTWAIT) == sizeof answer
                       && answer.header.nlmsg_type == SOCK_DIAG_BY_FAMILY;
    *found = answer.body;
    // A closed socket has no inode and shows as root's. A listener is found when nothing else is.
    return is_answered && answer.body.idiag_inode && answer.body.id.idiag_dport == id->idiag_dport;
}

static bool find_ends(union address *own, union address *peer, int connection)
{
    return getsockname(connection, &own->any, &(socklen_t){sizeof *own}) == 0
           && getpeername(connection, &peer->any, &(socklen_t){sizeof *peer}) == 0;
}

// The inodes of those that listen beyond loopback.
struct listeners {
    size_t count;
    uint32_t inodes[LISTENER_LIMIT];
};

static void note_listener(struct listeners *listeners, const struct inet_diag_msg *listener)
{
    union address address = {.any.sa_family = listener->idiag_family};
    if (listener->idiag_family == AF_INET)
        address.v4.sin_addr.s_addr = listener->id.idiag_src[0];
    else
        memcpy(&address.v6.sin6_addr, listener->id.idiag_src, sizeof address.v6.sin6_addr);
    if (!is_loopback(&address) && listeners->count < LISTENER_LIMIT)
        listeners->inodes[listeners->count++] = listener->idiag_inode;
}

static bool add_listeners(struct listeners *listeners, int kernel, sa_family_t family)
{
    struct question request = question_of(family, 1 << TCP_LISTEN);
    struct nlmsghdr answers[512];
    if (send(kernel, &request, sizeof request, 0) < 0)
        return false;
    for (ssize_t size; (size = recv(kernel, answers, sizeof answers, MSG_DONTWAIT)) > 0;)
        for (struct nlmsghdr *answer = answers; NLMSG_OK(answer, size);
             answer = NLMSG_NEXT(answer, size)) {
            if (answer->nlmsg_type != SOCK_DIAG_BY_FAMILY)
                return true;
            note_listener(listeners, NLMSG_DATA(answer));
        }
    return false;
}

// A connection keeps its verdict, so that only its first request pays for it.
static enum locality judge_program(struct peers *peers, int kernel,
                                   const struct inet_diag_msg *peer)
{
    if (peer->idiag_uid != geteuid() && peer->idiag_uid != 0)
        return LOCALITY_REMOTE;
    struct peer_verdict *verdict = &peers->verdicts[peer->idiag_inode % PEER_VERDICT_COUNT];
    if (verdict->inode == peer->idiag_inode && verdict->locality != LOCALITY_UNKNOWN)
        return verdict->locality;
    struct listeners listeners = {0};
    bool are_listed =
        add_listeners(&listeners, kernel, AF_INET) && add_listeners(&listeners, kernel, AF_INET6);
    *verdict = (struct peer_verdict){peer->idiag_inode,
                                     are_listed ? relays_judge(&peers->relays, peer->idiag_inode,
                                                               listeners.inodes, listeners.count)
                                                : LOCALITY_UNKNOWN};
    return verdict->locality;
}

static enum locality judge(struct peers *peers, int kernel, int connection)
{
    union address own = {0}, peer = {0};
    struct inet_diag_msg found;
    if (!find_ends(&own, &peer, connection) || !is_loopback(&peer))
        return LOCALITY_REMOTE;
    // A kernel that cannot find even this end of a live connection was built without inet_diag.
    if (!find_socket(&found, kernel, &peer, &own))
        return !find_socket(&found, kernel, &own, &peer) && find_ends(&own, &peer, connection)
                   ? LOCALITY_LOCAL
                   : LOCALITY_REMOTE;
    enum locality locality = judge_program(peers, kernel, &found);
    // A proxy that closed its socket meanwhile was not seen to hold it.
    return find_socket(&found, kernel, &peer, &own) ? locality : LOCALITY_REMOTE;
}

enum locality peer_locality(struct peers *peers, int connection)
{
    int kernel = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
    if (kernel < 0 && errno != EAFNOSUPPORT && errno != EPROTONOSUPPORT)
        return errno == EMFILE || errno == ENFILE || errno == ENOMEM || errno == ENOBUFS
                   ? LOCALITY_UNKNOWN
                   : LOCALITY_REMOTE;
    enum locality locality = judge(peers, kernel, connection);
    if (kernel >= 0)
        close(kernel);
    return locality;
}
