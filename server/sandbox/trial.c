// Some emulators accept a seccomp filter and then ignore it, so one is tried.
#include <errno.h>
#include <unistd.h>

#include "sandbox/sandbox.h"

static bool look_around(void *is_blind, struct bytes input __attribute__((unused)),
                        struct error *err __attribute__((unused)))
{
    *(int *)is_blind = access("/", F_OK) != 0 && errno == EPERM;
    return true;
}

bool sandbox_try(struct error *err)
{
    static const struct sandbox_job job = {look_around, sizeof(int), .processor_s = {30, 0, 30}};
    int is_blind;
    return sandbox_run(&is_blind, &job, (struct bytes){0}, (struct sandbox_desk){0}, err)
           && (is_blind
               || fail_as(
                   err, ERROR_INTERNAL,
                   "files are only read under a seccomp filter, and this system ignores one"));
}
