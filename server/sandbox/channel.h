// One end of a stream socket between two of our processes. Private to sandbox/.
#pragma once

#include "base/memory.h"

enum { CHANNEL_BUFFER_BYTES = 16 << 10 };

struct channel {
    int socket;
    double deadline_s; // on the monotonic clock; 0 for none
    bool is_late;
    bool takes_descriptors;
    int descriptor; // the last that came; the taker sets it to -1
    size_t in_start, in_end, out_size;
    uint8_t in[CHANNEL_BUFFER_BYTES], out[CHANNEL_BUFFER_BYTES];
};

// Each is false if the other end has gone, or the deadline has passed. The first two suit a
// flat_pipe.
bool channel_read(void *channel, void *data, size_t size);
bool channel_write(void *channel, void *data, size_t size);
bool channel_flush(struct channel *channel);

// Sends a copy of the descriptor, with one byte.
bool channel_pass(int socket, int descriptor);

// The descriptor that channel_pass sent, or -1.
int channel_take(struct channel *channel);
