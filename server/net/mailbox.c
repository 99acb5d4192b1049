#include "net/mailbox.h"

#include <errno.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

bool mailbox_open(struct mailbox *mailbox, struct error *err)
{
    *mailbox =
        (struct mailbox){eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), .lock = PTHREAD_MUTEX_INITIALIZER};
    if (mailbox->descriptor < 0)
        return fail_as(err, ERROR_INTERNAL, "cannot make an eventfd: %s", strerror(errno));
    mailbox->last = &mailbox->first;
    return true;
}

void mailbox_close(struct mailbox *mailbox)
{
    if (!mailbox->last)
        return;
    mailbox_run(mailbox);
    close(mailbox->descriptor);
    *mailbox = (struct mailbox){0};
}

void mailbox_post(struct mailbox *mailbox, struct pool_task *task)
{
    pthread_mutex_lock(&mailbox->lock);
    task->next = NULL;
    *mailbox->last = task;
    mailbox->last = &task->next;
    eventfd_write(mailbox->descriptor, 1);
    pthread_mutex_unlock(&mailbox->lock);
}

void mailbox_run(struct mailbox *mailbox)
{
    pthread_mutex_lock(&mailbox->lock);
    struct pool_task *waiting = mailbox->first;
    mailbox->first = NULL;
    mailbox->last = &mailbox->first;
    eventfd_read(mailbox->descriptor, &(eventfd_t){0});
    pthread_mutex_unlock(&mailbox->lock);
    while (waiting) {
        struct pool_task task = *waiting;
        waiting = task.next;
        task.run(task.context);
    }
}
