// SO_PEERCRED is only for Unix sockets, so this asks sock_diag(7).
#include "access/peer.h"

#include <errno.h>
#include <netinet/in.h>
#include <string.h>
#include <unistd.h>

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>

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

static bool find_owner(uid_t *owner, int kernel, const union address *from, const union address *to)
{
    struct {
        struct nlmsghdr header;
        struct inet_diag_req_v2 body;
    } request = {{sizeof request, SOCK_DIAG_BY_FAMILY, .nlmsg_flags = NLM_F_REQUEST},
                 {(uint8_t)from->any.sa_family, IPPROTO_TCP,
                  .id.idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}}};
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
    *owner = answer.body.idiag_uid;
    // A closed socket has no inode and shows as root's. A listener is found when nothing else is.
    return is_answered && answer.body.idiag_inode && answer.body.id.idiag_dport == id->idiag_dport;
}

static bool find_ends(union address *own, union address *peer, int connection)
{
    return getsockname(connection, &own->any, &(socklen_t){sizeof *own}) == 0
           && getpeername(connection, &peer->any, &(socklen_t){sizeof *peer}) == 0;
}

bool peer_is_own_user(int connection)
{
    union address own = {0}, peer = {0};
    if (!find_ends(&own, &peer, connection) || !is_loopback(&peer))
        return false;
    int kernel = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
    if (kernel < 0)
        return errno == EAFNOSUPPORT || errno == EPROTONOSUPPORT;
    uid_t owner;
    // A kernel that cannot find even this end of a live connection was built without inet_diag.
    bool is_own =
        find_owner(&owner, kernel, &peer, &own)
            ? owner == geteuid() || owner == 0
            : !find_owner(&owner, kernel, &own, &peer) && find_ends(&own, &peer, connection);
    close(kernel);
    return is_own;
}
