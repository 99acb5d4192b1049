#include "faults/inject.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <pthread.h>
#include <xxhash.h>

static struct inject_plan own_plan;
struct inject_plan *inject_plan = &own_plan;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

extern const char __executable_start[], etext[]; // NOLINT(bugprone-reserved-identifier)

void inject(enum inject_kind kind, int cause, int skip, int count)
{
    inject_vulkan_objects(); // so that the linker takes vulkan.c
    inject_plan->cause = cause;
    inject_plan->skip = skip;
    inject_plan->count = count;
    inject_plan->failed = 0;
    inject_plan->kind = kind;
}

bool inject_end(void)
{
    inject_plan->kind = INJECT_NOTHING;
    return inject_plan->failed > 0;
}

void *inject_find(const char *name)
{
    return dlsym(RTLD_NEXT, name);
}

// Only the program's frames, so that a library's many calls under one of ours count as one.
static void find_frames(uint32_t frames[INJECT_FRAME_LIMIT], const void *caller)
{
    void *addresses[48];
    int depth = backtrace(addresses, sizeof addresses / sizeof *addresses), i = 0;
    while (i < depth && addresses[i] != caller)
        i++;
    for (int count = 0; count < INJECT_FRAME_LIMIT; i++) {
        const char *address = i < depth ? addresses[i] : __executable_start;
        if (address >= __executable_start && address < etext)
            frames[count++] = (uint32_t)(address - __executable_start);
    }
}

static bool is_first_to_fail(struct inject_plan *plan, const void *caller)
{
    if (!plan->only_new && plan->skip-- > 0)
        return false;
    find_frames(plan->frames, caller);
    if (!plan->only_new)
        return true;
    uint64_t hash = XXH3_64bits(plan->frames, plan->only_new * sizeof *plan->frames) | 1;
    size_t index = (hash >> 1) % INJECT_STACK_LIMIT;
    while (plan->counted_stacks[index] && plan->counted_stacks[index] != hash)
        index = (index + 1) % INJECT_STACK_LIMIT;
    bool is_new = !plan->counted_stacks[index];
    plan->counted_stacks[index] = hash;
    return is_new && plan->skip-- <= 0;
}

bool inject_strikes(enum inject_kind kind)
{
    struct inject_plan *plan = inject_plan;
    if (plan->kind != kind)
        return false;
    pthread_mutex_lock(&lock);
    bool strikes = plan->kind == kind && plan->count > 0
                   && (plan->failed || is_first_to_fail(plan, __builtin_return_address(0)));
    plan->count -= strikes;
    plan->failed += strikes;
    pthread_mutex_unlock(&lock);
    return strikes;
}
