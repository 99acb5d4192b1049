// A failure, described once where the facts are known and logged once where it is handled.
#pragma once

#include <stdbool.h>

#define PRINTF_LIKE(index) __attribute__((format(printf, index, index + 1)))

enum error_code {
    ERROR_INVALID,      // the input is malformed or out of range
    ERROR_NOT_FOUND,    // it names something that does not exist
    ERROR_FORBIDDEN,    // the caller lacks a right
    ERROR_LIMIT,        // it is past a stated limit
    ERROR_BUSY,         // it may succeed later
    ERROR_INTERNAL,     // memory, the device or the system failed us
    ERROR_UNAUTHORIZED, // the caller has shown no good token
};

struct error {
    enum error_code code;
    char message[512]; // may quote users' text, and may be cut inside a UTF-8 sequence
};

void error_set(struct error *err, enum error_code code, const char *format, ...) PRINTF_LIKE(3);
void error_add_context(struct error *err, const char *format, ...) PRINTF_LIKE(2);

static inline bool error_result(void)
{
    return false;
}

// Each is false, for `return fail(err, ...)`. `fail_within` puts "CONTEXT: " before the message.
#define fail_as(err, code, ...) (error_set(err, code, __VA_ARGS__), error_result())
#define fail(err, ...) fail_as(err, ERROR_INVALID, __VA_ARGS__)
#define fail_within(err, ...) (error_add_context(err, __VA_ARGS__), error_result())
