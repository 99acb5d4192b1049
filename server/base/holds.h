// Counts the users of something, so that one thread can wait to take it down. Any thread.
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

// Zero to begin with.
struct holds {
    pthread_mutex_t lock;
    pthread_cond_t given;
    size_t count;
    bool is_closed;
};

// False once it is closed.
bool holds_take(struct holds *holds);
void holds_give(struct holds *holds);

// Refuses new holds, and waits until the others are given back.
void holds_close(struct holds *holds);
