#include "faults/inject.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <pthread.h>
#include <xxhash.h>

enum { STACK_LIMIT = 1 << 16, OWN_FRAMES = 2 };

static struct inject_plan own_plan;
struct inject_plan *inject_plan = &own_plan;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t failed_stacks[STACK_LIMIT];

extern const char __executable_start[], etext[]; // NOLINT(bugprone-reserved-identifier)

void inject(enum inject_kind kind, int cause, int skip, int count)
{
    inject_vulkan_objects();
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

struct stack {
    uint32_t frames[INJECT_FRAME_LIMIT];
};

// Only the program's frames, so that a library's many calls under one of ours count as one.
static struct stack stack_here(void)
{
    void *addresses[48];
    struct stack stack = {0};
    int depth = backtrace(addresses, sizeof addresses / sizeof *addresses);
    for (int i = 0, count = -OWN_FRAMES; i < depth && count < INJECT_FRAME_LIMIT; i++) {
        const char *address = addresses[i];
        if (address >= __executable_start && address < etext && count++ >= 0)
            stack.frames[count - 1] = (uint32_t)(address - __executable_start);
    }
    return stack;
}

static uint64_t *place_of(uint64_t hash)
{
    size_t index = hash % STACK_LIMIT;
    while (failed_stacks[index] && failed_stacks[index] != hash)
        index = (index + 1) % STACK_LIMIT;
    return &failed_stacks[index];
}

static bool is_due(struct inject_plan *plan)
{
    if (plan->count <= 0)
        return false;
    if (!plan->only_new && plan->skip > 0) {
        plan->skip--;
        return false;
    }
    if (plan->failed)
        return true;
    struct stack stack = stack_here();
    size_t compared = plan->only_new ? plan->only_new : INJECT_FRAME_LIMIT;
    uint64_t hash =
        XXH3_64bits_withSeed(stack.frames, compared * sizeof *stack.frames, (uint32_t)plan->cause)
        | 1;
    if (plan->only_new && (*place_of(hash) || plan->skip-- > 0))
        return false;
    if (plan->only_new)
        *place_of(hash) = hash;
    for (int i = 0; i < INJECT_FRAME_LIMIT; i++)
        plan->frames[i] = stack.frames[i];
    return true;
}

bool inject_strikes(enum inject_kind kind)
{
    struct inject_plan *plan = inject_plan;
    if (plan->kind != kind)
        return false;
    pthread_mutex_lock(&lock);
    bool strikes = plan->kind == kind && is_due(plan);
    plan->count -= strikes;
    plan->failed += strikes;
    pthread_mutex_unlock(&lock);
    return strikes;
}
