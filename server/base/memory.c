#include "base/memory.h"

#include <string.h>

void *memory_allocate(size_t count, size_t size, struct error *err)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        error_set(err, ERROR_INTERNAL, "out of memory for %zu items of %zu bytes", count, size);
    return memory;
}

void *memory_reserve(void *items, size_t *capacity, size_t count, size_t size, struct error *err)
{
    if (count <= *capacity)
        return items;
    size_t wanted = *capacity + count;
    void *grown = reallocarray(items, wanted, size);
    if (grown)
        *capacity = wanted;
    else
        error_set(err, ERROR_INTERNAL, "out of memory");
    return grown;
}

struct bytes memory_copy(const void *data, size_t size)
{
    uint8_t *copy = size ? malloc(size) : NULL;
    return copy ? (struct bytes){memcpy(copy, data, size), size} : (struct bytes){0};
}
