// Allocation that reports its failure.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include "base/error.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

// Borrowed or owned bytes, as the function that fills it says. Owned bytes go to free().
struct bytes {
    uint8_t *data;
    size_t size;
};

// Zeroed; never NULL on success, even for a count of 0.
void *memory_allocate(size_t count, size_t size, struct error *err);

// Owned bytes; empty if memory has run out.
struct bytes memory_copy(const void *data, size_t size);

// Points `pointer` at `count` zeroed elements. True on success.
#define allocate(pointer, count, err)                                                              \
    (((pointer) = memory_allocate((count), sizeof *(pointer), (err))) != NULL)

// The array with room for `count` items, moved if it had to grow. On failure it is NULL, and the
// array is as it was. `count` is not 0.
void *memory_reserve(void *items, size_t *capacity, size_t count, size_t size, struct error *err);

// Frees nothing: for a tree that borrows its keys.
static inline void memory_keep(void *object __attribute__((unused)))
{
}
