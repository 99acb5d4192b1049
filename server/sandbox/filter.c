// The system calls that a parser may make. None names a file, an address or another process.
#include <errno.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <seccomp.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "sandbox/internal.h"

// clang-format off
// The bits of the argument that are in the mask must have the value.
static const struct permit {
    int call;
    unsigned argument;
    uint64_t mask, value;
} permits[] = {
#define ANY(name) {.call = SCMP_SYS(name)}
#define WITH(name, argument, value) {SCMP_SYS(name), argument, UINT64_MAX, value}
    ANY(read), ANY(close), ANY(recvmsg), WITH(sendto, 4, 0), ANY(exit), ANY(exit_group),

    // Memory, but no new code.
    {SCMP_SYS(mmap), 2, PROT_EXEC, 0}, {SCMP_SYS(mprotect), 2, PROT_EXEC, 0},
    ANY(munmap), ANY(mremap), ANY(brk), WITH(madvise, 2, MADV_DONTNEED),

    // Threads, but no new process.
    {SCMP_SYS(clone), 0, CLONE_THREAD | CLONE_NEWNS | CLONE_NEWNET | CLONE_NEWUSER, CLONE_THREAD},
    ANY(futex), ANY(set_robust_list), ANY(rseq), ANY(rt_sigprocmask), ANY(rt_sigreturn),
    ANY(restart_syscall), ANY(sched_yield), ANY(sched_getaffinity), ANY(getpid), ANY(gettid),

    // What the C library asks in passing: qsort, for one, wants the size of memory.
    ANY(clock_gettime), ANY(gettimeofday), ANY(nanosleep), ANY(clock_nanosleep), ANY(getrandom),
    ANY(sysinfo),

    // For the sanitizers, so that the filter that is tested is the one that is shipped.
    ANY(sigaltstack), ANY(pipe), ANY(pipe2), ANY(write),
};

// clang-format on

// A filter cannot see clone3's flags. Told that it is missing, the C library uses clone.
static int add_rules(scmp_filter_ctx rules)
{
    int status = seccomp_rule_add(rules, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(clone3), 0);
    for (const struct permit *p = permits; status == 0 && p < permits + COUNT_OF(permits); p++)
        status = seccomp_rule_add(rules, SCMP_ACT_ALLOW, p->call, p->mask != 0,
                                  SCMP_CMP(p->argument, SCMP_CMP_MASKED_EQ, p->mask, p->value));
    return status;
}

static int compile(struct filter *filter, scmp_filter_ctx rules)
{
    int ends[2];
    if (pipe(ends) != 0)
        return -errno;
    int status = seccomp_export_bpf(rules, ends[1]);
    close(ends[1]);
    ssize_t size = read(ends[0], filter->code, sizeof filter->code);
    close(ends[0]);
    filter->length = size > 0 ? (size_t)size / sizeof *filter->code : 0;
    return status;
}

// Other calls fail and do not kill, as the C library tries some that it can do without.
void filter_make(struct filter *filter)
{
    // Left to find the level, libseccomp calls seccomp(), which systemd's @system-service forbids.
    seccomp_api_set(3);
    scmp_filter_ctx rules = seccomp_init(SCMP_ACT_ERRNO(EPERM));
    int status = rules ? add_rules(rules) : -ENOMEM;
    filter->failure = -(status ? status : compile(filter, rules));
    seccomp_release(rules);
}

bool filter_apply(const struct filter *filter, struct error *err)
{
    struct sock_fprog program = {(uint16_t)filter->length, (struct sock_filter *)filter->code};
    errno = filter->failure;
    return (!filter->failure && prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) == 0
            && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0
            && prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program, 0, 0) == 0)
           || fail_as(err, ERROR_INTERNAL,
                      "files are only read under a seccomp filter, and this system refuses one: %s",
                      strerror(errno));
}
