// Lays an object's values and arrays end to end, and finds them again. One function, the object's
// walk, names them in a fixed order and serves for measuring, writing and restoring.
#pragma once

#include <cjson/cJSON.h>
#include <stdio.h>
#include <xxhash.h>

#include "base/memory.h"

// Moves all the bytes, one way, or fails.
struct flat_pipe {
    bool (*move)(void *context, void *data, size_t size_bytes);
    void *context;
};

// What has been allocated for an object that comes down a pipe.
struct flat_receipt {
    size_t room_bytes; // for more
    bool lacks_memory;
    struct flat_piece *pieces;
    size_t piece_count, capacity;
};

// With no `file`, `mapping` or `pipe`, a walk only measures. Only restoring changes the object.
struct flat {
    FILE *file;
    XXH3_state_t *checksum; // of what goes to `file`
    struct bytes mapping;   // aligned for any type, and writable

    // With a receipt, the object is restored from the pipe, into blocks from malloc. The bytes may
    // be anything: every block is as long as the walk said, and every string is UTF-8.
    struct flat_pipe pipe;
    struct flat_receipt *receipt;

    size_t offset;
    bool failed;
};

// Frees the pieces too, unless they are kept. An object whose walk failed has no other way out.
void flat_receipt_close(struct flat_receipt *receipt, bool keeps_pieces);

// Copies the bytes out, or back. Restored pointers mean nothing until they are walked too.
void flat_bytes(struct flat *flat, void *value, size_t size_bytes);
#define flat_value(flat, value) flat_bytes(flat, &(value), sizeof(value))

// Restoring points *pointer at the block. False for NULL, which stays so, for an empty block, and
// after a failure.
bool flat_block(struct flat *flat, void *pointer, size_t count, size_t item_bytes);
#define flat_array(flat, pointer, count)                                                           \
    flat_block(flat, (void *)&(pointer), count, sizeof(__typeof__(*(pointer))))

// The same, for a string or NULL.
void flat_string(struct flat *flat, char **text);

// For a document or NULL. A restored one is owned, even where it came from a mapping.
void flat_json(struct flat *flat, cJSON **json);

// For a pointer into `array`, which has been walked; or NULL.
void flat_link(struct flat *flat, void *pointer, const void *array, size_t count,
               size_t item_bytes);
