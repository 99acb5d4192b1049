// Makes calls fail, in test programs only. A C test that calls these gets the Vulkan functions of
// vulkan.c in place of the loader's; daemon/ adds memory and the disk.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum inject_kind {
    INJECT_NOTHING,
    INJECT_MEMORY,        // allocations, and threads
    INJECT_VULKAN,        // every call that has a result, with `cause` as that
    INJECT_LOSS,          // submissions and waits, with VK_ERROR_DEVICE_LOST
    INJECT_HANG,          // waits, which time out at once while the work goes on
    INJECT_DISK,          // writing, syncing and renaming, with `cause` as errno
    INJECT_DESCRIPTORS,   // whatever opens one
    INJECT_DEVICE_MEMORY, // vkAllocateMemory, for more than 64 MiB
};

enum { INJECT_FRAME_LIMIT = 10, INJECT_STACK_LIMIT = 1 << 16 };

// injection.py has the same layout, and shares one with the daemon.
struct inject_plan {
    _Atomic uint32_t kind;
    _Atomic uint32_t kind_after_loss; // if set, the next submission loses the device and begins it
    int32_t cause;
    uint32_t only_new;       // if not 0, a call counts only if none had the same innermost frames
    _Atomic int32_t skip;    // so many calls succeed first
    _Atomic int32_t count;   // and then so many fail
    _Atomic uint32_t failed; // so far
    _Atomic int32_t objects; // of Vulkan's, that are alive
    uint32_t frames[INJECT_FRAME_LIMIT]; // of the first failure, as offsets in the program
    uint64_t counted_stacks[INJECT_STACK_LIMIT];
};

extern struct inject_plan *inject_plan;

// After `skip` calls of that kind, `count` fail.
void inject(enum inject_kind kind, int cause, int skip, int count);
// Ends that, and tells whether any call failed.
bool inject_end(void);

// The next submission loses its device.
static inline void inject_loss(void)
{
    inject(INJECT_LOSS, 0, 0, 1);
}

// For the functions that stand in: whether this call is to fail.
bool inject_strikes(enum inject_kind kind);

// The function of that name in the libraries.
#define INJECT_REAL(name) ((__typeof__(&name))inject_find(#name))
void *inject_find(const char *name);

int inject_vulkan_objects(void);
