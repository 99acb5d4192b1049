#include "base/holds.h"

bool holds_take(struct holds *holds)
{
    pthread_mutex_lock(&holds->lock);
    bool is_open = !holds->is_closed;
    holds->count += is_open;
    pthread_mutex_unlock(&holds->lock);
    return is_open;
}

void holds_give(struct holds *holds)
{
    pthread_mutex_lock(&holds->lock);
    if (--holds->count == 0)
        pthread_cond_broadcast(&holds->given);
    pthread_mutex_unlock(&holds->lock);
}

void holds_close(struct holds *holds)
{
    pthread_mutex_lock(&holds->lock);
    holds->is_closed = true;
    while (holds->count)
        pthread_cond_wait(&holds->given, &holds->lock);
    pthread_mutex_unlock(&holds->lock);
}
