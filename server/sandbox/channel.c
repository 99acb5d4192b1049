#include "sandbox/channel.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>

#include "base/clock.h"

union enclosure {
    struct cmsghdr header;
    uint8_t bytes[CMSG_SPACE(sizeof(int))];
};

static bool is_in_time(struct channel *channel)
{
    channel->is_late |= channel->deadline_s && clock_now_s() > channel->deadline_s;
    return !channel->is_late;
}

// After a call that failed: whether to make it again.
static bool await(const struct channel *channel, short events)
{
    if (errno != EAGAIN)
        return errno == EINTR;
    double left_ms = 1000 * (channel->deadline_s - clock_now_s());
    poll(&(struct pollfd){channel->socket, events, 0}, 1, (int)fmin(fmax(left_ms, 0) + 1, 60000));
    return true;
}

static int waiting_flag(const struct channel *channel)
{
    return channel->deadline_s ? MSG_DONTWAIT : 0;
}

// The kernel closes a descriptor for which there is no room.
static size_t receive_some(struct channel *channel, void *data, size_t size)
{
    union enclosure enclosure = {0};
    struct msghdr message = {.msg_iov = &(struct iovec){data, size}, .msg_iovlen = 1};
    if (channel->takes_descriptors) {
        message.msg_control = &enclosure;
        message.msg_controllen = CMSG_LEN(sizeof(int));
    }
    ssize_t got = -1;
    while (is_in_time(channel)
           && (got = recvmsg(channel->socket, &message, waiting_flag(channel))) < 0
           && await(channel, POLLIN)) {
    }
    if (got > 0 && enclosure.header.cmsg_len == CMSG_LEN(sizeof(int)))
        memcpy(&channel->descriptor, CMSG_DATA(&enclosure.header), sizeof(int));
    return (size_t)MAX(got, 0);
}

static size_t read_some(struct channel *channel, uint8_t *data, size_t size)
{
    if (channel->in_start == channel->in_end) {
        if (size >= sizeof channel->in)
            return receive_some(channel, data, size);
        channel->in_start = 0;
        channel->in_end = receive_some(channel, channel->in, sizeof channel->in);
    }
    size = MIN(size, channel->in_end - channel->in_start);
    memcpy(data, channel->in + channel->in_start, size);
    channel->in_start += size;
    return size;
}

bool channel_read(void *channel, void *data, size_t size)
{
    for (size_t done = 0, got; done < size; done += got)
        if (!(got = read_some(channel, (uint8_t *)data + done, size - done)))
            return false;
    return true;
}

static bool send_all(struct channel *channel, const uint8_t *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t sent =
            send(channel->socket, data + done, size - done, MSG_NOSIGNAL | waiting_flag(channel));
        if ((sent < 0 && !await(channel, POLLOUT)) || !is_in_time(channel))
            return false;
        done += (size_t)MAX(sent, 0);
    }
    return true;
}

bool channel_flush(struct channel *channel)
{
    size_t size = channel->out_size;
    channel->out_size = 0;
    return send_all(channel, channel->out, size);
}

bool channel_write(void *context, void *data, size_t size)
{
    struct channel *channel = context;
    if (size > sizeof channel->out - channel->out_size)
        return channel_flush(channel) && send_all(channel, data, size);
    if (size)
        memcpy(channel->out + channel->out_size, data, size);
    channel->out_size += size;
    return true;
}

// It never waits: an end that has left a whole buffer unread is broken.
bool channel_pass(int socket, int descriptor)
{
    union enclosure enclosure = {.bytes = {0}};
    enclosure.header = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(&enclosure.header), &descriptor, sizeof descriptor);
    struct msghdr message = {.msg_iov = &(struct iovec){&(char){0}, 1},
                             .msg_iovlen = 1,
                             .msg_control = &enclosure,
                             .msg_controllen = sizeof enclosure};
    return sendmsg(socket, &message, MSG_NOSIGNAL | MSG_DONTWAIT) == 1;
}

int channel_take(struct channel *channel)
{
    int descriptor = channel_read(channel, &(char){0}, 1) ? channel->descriptor : -1;
    channel->descriptor = -1;
    return descriptor;
}
