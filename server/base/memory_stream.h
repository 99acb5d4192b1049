#pragma once

#include <stdio.h>

// As open_memstream, which glibc lets cut its text short without an error when memory runs out.
// This one then sets the stream's error, and fclose fails and leaves *text NULL. It cannot seek.
FILE *memory_stream_open(char **text, size_t *size);
