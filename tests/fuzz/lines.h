// Inputs that are a series of JSON texts, one a line.
#pragma once

#include "fuzz/fuzz.h"

// With ' for ".
static inline void lines_seed(const char *quoted)
{
    struct bytes text = memory_copy(quoted, strlen(quoted));
    for (size_t i = 0; i < text.size; i++)
        text.data[i] = text.data[i] == '\'' ? '"' : text.data[i];
    fuzz_seed(text);
    free(text.data);
}

// Each line is an exact copy, so that a read past its end is caught.
static inline void lines_each(struct bytes input, void (*take)(const char *text, size_t size))
{
    for (size_t start = 0, end; start < input.size; start = end + 1) {
        for (end = start; end < input.size && input.data[end] != '\n';)
            end++;
        if (end == start)
            continue;
        struct bytes line = memory_copy(input.data + start, end - start);
        take((const char *)line.data, line.size);
        free(line.data);
    }
}
