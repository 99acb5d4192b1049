// Tasks that any thread leaves for one thread that waits in poll(). They run in order.
#pragma once

#include <pthread.h>

#include "base/pool.h"

struct mailbox {
    int descriptor; // readable while tasks wait
    pthread_mutex_t lock;
    struct pool_task *first, **last; // `last` is NULL unless it is open
};

// The mailbox may not be moved while open. Closing accepts a zeroed one, and runs what is left.
bool mailbox_open(struct mailbox *mailbox, struct error *err);
void mailbox_close(struct mailbox *mailbox);

void mailbox_post(struct mailbox *mailbox, struct pool_task *task);
void mailbox_run(struct mailbox *mailbox);
