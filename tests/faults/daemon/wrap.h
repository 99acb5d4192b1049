// The linker sends the program's own calls of NAME to __wrap_NAME. Libraries keep the real one.
#pragma once

#include <errno.h>

#include "faults/inject.h"

// Begins a definition. CMakeLists.txt looks for it at the start of a line.
#define WRAP(name, Result, parameters)                                                             \
    __typeof__(name) __real_##name, __wrap_##name;                                                 \
    Result __wrap_##name parameters

// A function that does nothing but return `failure` when `strikes` holds.
#define WRAP_SIMPLY(name, Result, parameters, arguments, strikes, failure)                         \
    WRAP(name, Result, parameters)                                                                 \
    {                                                                                              \
        return (strikes) ? (failure) : __real_##name arguments;                                    \
    }

// Sets errno too.
#define STRIKES(kind, number) (inject_strikes(kind) && (errno = (number), true))
