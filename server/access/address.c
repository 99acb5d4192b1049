#include "access/address.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>

enum { MAPPED_BYTES = 12, MAPPED_BITS = 96, GROUP_BITS = 48, ALL_BITS = 128 };

static const struct address MAPPED = {{[10] = 0xff, 0xff}};

static bool is_ipv4(struct address address)
{
    return memcmp(address.bytes, MAPPED.bytes, MAPPED_BYTES) == 0;
}

static struct address prefix_of(struct address address, unsigned bits)
{
    for (unsigned i = bits / 8; i < sizeof address.bytes; i++)
        address.bytes[i] &= i == bits / 8 ? (uint8_t)(0xff00 >> bits % 8) : 0;
    return address;
}

struct address address_of_socket(const struct sockaddr *socket_address)
{
    struct address address = {0};
    if (socket_address->sa_family == AF_INET6) {
        memcpy(address.bytes, &((const struct sockaddr_in6 *)socket_address)->sin6_addr, 16);
    } else if (socket_address->sa_family == AF_INET) {
        address = MAPPED;
        memcpy(address.bytes + MAPPED_BYTES,
               &((const struct sockaddr_in *)socket_address)->sin_addr, 4);
    }
    return address;
}

void address_print(char text[ADDRESS_TEXT_BYTES], struct address address)
{
    if (is_ipv4(address))
        inet_ntop(AF_INET, address.bytes + MAPPED_BYTES, text, ADDRESS_TEXT_BYTES);
    else
        inet_ntop(AF_INET6, address.bytes, text, ADDRESS_TEXT_BYTES);
}

bool address_is_localhost(struct address address)
{
    static const struct address four = {{[10] = 0xff, 0xff, 127, 0, 0, 1}}, six = {{[15] = 1}};
    return memcmp(&address, &four, sizeof four) == 0 || memcmp(&address, &six, sizeof six) == 0;
}

struct address address_group(struct address address)
{
    return is_ipv4(address) ? address : prefix_of(address, GROUP_BITS);
}

static bool parse(struct address *address, const char *text, size_t length)
{
    char copy[ADDRESS_TEXT_BYTES] = "";
    struct address read = MAPPED;
    if (length >= sizeof copy)
        return false;
    memcpy(copy, text, length);
    if (inet_pton(AF_INET, copy, read.bytes + MAPPED_BYTES) != 1
        && inet_pton(AF_INET6, copy, read.bytes) != 1)
        return false;
    *address = read;
    return true;
}

static bool parse_network(struct network *network, const char *text)
{
    size_t length = strcspn(text, "/");
    network->prefix_bits = ALL_BITS;
    if (!parse(&network->address, text, length))
        return false;
    if (!text[length])
        return true;
    const char *digits = text + length + 1;
    size_t count = strspn(digits, "0123456789");
    network->prefix_bits =
        (unsigned)strtoul(digits, NULL, 10) + (memchr(text, ':', length) ? 0 : MAPPED_BITS);
    return count > 0 && count <= 3 && !digits[count] && network->prefix_bits <= ALL_BITS;
}

bool proxies_add(struct proxies *proxies, const char *text, struct error *err)
{
    struct network network;
    if (!parse_network(&network, text))
        return fail(err, "\"%s\" is not an address or a network such as 10.0.0.7 or 10.0.0.0/8",
                    text);
    if (proxies->count == PROXY_LIMIT)
        return fail(err, "there may be %d proxies; name their network instead", PROXY_LIMIT);
    network.address = prefix_of(network.address, network.prefix_bits);
    proxies->networks[proxies->count++] = network;
    return true;
}

bool proxies_include(const struct proxies *proxies, struct address address)
{
    for (size_t i = 0; i < proxies->count; i++) {
        struct address prefix = prefix_of(address, proxies->networks[i].prefix_bits);
        if (memcmp(&prefix, &proxies->networks[i].address, sizeof prefix) == 0)
            return true;
    }
    return false;
}

// Some proxies add the port: "192.0.2.1:4711" or "[2001:db8::1]:4711".
static bool parse_entry(struct address *address, const char *start, const char *end)
{
    while (start < end && (*start == ' ' || *start == '\t'))
        start++;
    while (start < end && (end[-1] == ' ' || end[-1] == '\t'))
        end--;
    bool bracketed = start < end && *start == '[';
    start += bracketed;
    size_t length = (size_t)(end - start);
    const char *stop = memchr(start, bracketed ? ']' : ':', length);
    return parse(address, start, length) || (stop && parse(address, start, (size_t)(stop - start)));
}

bool proxies_follow(const struct proxies *proxies, struct address *address, const char *forwarded)
{
    const char *end = forwarded + strlen(forwarded);
    while (proxies_include(proxies, *address)) {
        if (!end)
            return true;
        const char *comma = memrchr(forwarded, ',', (size_t)(end - forwarded));
        if (!parse_entry(address, comma ? comma + 1 : forwarded, end))
            return false;
        end = comma;
    }
    return false;
}
