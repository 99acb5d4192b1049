// Parsers that misbehave. All that they reach for belongs to this test.
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <seccomp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/pool.h"
#include "sandbox/internal.h"
#include "support/scratch.h"

#define PARSER(name)                                                                               \
    static bool name(void *result __attribute__((unused)),                                         \
                     struct bytes input __attribute__((unused)),                                   \
                     struct error *err __attribute__((unused)))

enum { MEMORY_BYTES = 64 << 20 };

// The result is a number.
#define JOB(name, parse, seconds)                                                                  \
    static const struct sandbox_job name = {parse, sizeof(int),                                    \
                                            .memory_bytes = {MEMORY_BYTES, 0, MEMORY_BYTES},       \
                                            .processor_s = {seconds, 0, seconds}}

static int expect_number(const struct sandbox_job *job, void *input, size_t size)
{
    struct error err;
    int number;
    expect_ok(
        sandbox_run(&number, job, (struct bytes){input, size}, (struct sandbox_desk){0}, &err),
        &err);
    return number;
}

static enum error_code expect_failure(const struct sandbox_job *job, void *input, size_t size,
                                      const char *message)
{
    struct error err;
    expect_error(
        sandbox_run(&(int){0}, job, (struct bytes){input, size}, (struct sandbox_desk){0}, &err),
        &err, message);
    return err.code;
}

// ---- What it cannot do ----

struct bait {
    pid_t test;
    struct path file;
};

#define REFUSED(call)                                                                              \
    if ((call) != -1 || errno != EPERM)                                                            \
    return fail_as(err, ERROR_INVALID, "%s worked", #call)

PARSER(reach_out)
{
    const struct bait *bait = (const struct bait *)input.data;
    const char *path = bait->file.text;
    REFUSED(open(path, O_RDONLY));
    REFUSED(open(path, O_WRONLY | O_CREAT, 0600));
    REFUSED(stat(path, &(struct stat){0}));
    REFUSED(unlink(path));
    REFUSED(execv(path, (char *[]){"", NULL}));
    REFUSED(socket(AF_INET, SOCK_DGRAM, 0));
    REFUSED(socket(AF_UNIX, SOCK_STREAM, 0));
    REFUSED(kill(bait->test, 0));
    REFUSED(ptrace(PTRACE_PEEKDATA, bait->test, NULL, NULL));
    REFUSED(syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0));
    REFUSED(syscall(SYS_io_uring_setup, 0, NULL));
    REFUSED(setrlimit(RLIMIT_CORE, &(struct rlimit){0}));
    REFUSED(syscall(SYS_mmap, NULL, 4096, PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    return true;
}

static void *reach_out_later(void *errand)
{
    struct bytes *input = errand;
    return reach_out(NULL, *input, &(struct error){0}) ? errand : NULL;
}

PARSER(reach_out_on_two_threads)
{
    pthread_t thread;
    void *was_refused = NULL;
    *(int *)result = pthread_create(&thread, NULL, reach_out_later, &input) == 0
                     && pthread_join(thread, &was_refused) == 0 && was_refused;
    return reach_out(result, input, err);
}

TEST(a_parser_reaches_no_file_socket_or_process)
{
    JOB(job, reach_out_on_two_threads, 60);
    struct bait bait = {getpid(), scratch_write("secret", "x", 1)};
    assert_true(expect_number(&job, &bait, sizeof bait));
}

static char remembered[16];

PARSER(look_for_leftovers)
{
    for (int descriptor = SANDBOX_SOCKET + 1; descriptor < 1024; descriptor++)
        if (close(descriptor) == 0)
            return fail_as(err, ERROR_INVALID, "descriptor %d is open", descriptor);
    *(int *)result = *remembered || getenv("TEST_SECRET") || read(STDIN_FILENO, &(char){0}, 1) != 0;
    return true;
}

// This comes first, so the secrets are there when the nursery starts.
TEST(a_parser_inherits_no_descriptor_variable_or_memory)
{
    JOB(job, look_for_leftovers, 60);
    int file = open(scratch_write("secret", "x", 1).text, O_RDONLY);
    assert_true(dup2(file, STDIN_FILENO) >= 0 && dup2(file, 100) >= 0);
    setenv("TEST_SECRET", "x", true);
    stpcpy(remembered, "x");
    assert_false(expect_number(&job, NULL, 0));
}

// ---- Limits and crashes ----

PARSER(take_memory)
{
    void *volatile block = memory_allocate(*(const size_t *)input.data, 1, err);
    return block != NULL;
}

TEST(memory_is_limited)
{
    JOB(job, take_memory, 60);
    expect_number(&job, &(size_t){MEMORY_BYTES}, sizeof(size_t));
    assert_int_equal(expect_failure(&job,
                                    &(size_t){MEMORY_BYTES + sandbox_slack_bytes() + (1 << 20)},
                                    sizeof(size_t), "takes more than the limit of 64 MiB"),
                     ERROR_LIMIT);
}

PARSER(spin)
{
    for (volatile bool goes_on = true; goes_on;) {
    }
    return true;
}

PARSER(doze)
{
    sleep(3600);
    return true;
}

TEST(time_is_limited_whether_it_is_spent_or_slept)
{
    JOB(spinning, spin, 1);
    JOB(dozing, doze, 0.05);
    assert_int_equal(expect_failure(&spinning, NULL, 0, "takes longer than the limit"),
                     ERROR_LIMIT);
    assert_int_equal(expect_failure(&dozing, NULL, 0, "takes longer than the limit"), ERROR_LIMIT);
}

PARSER(crash)
{
    if (input.size)
        abort();
    __builtin_trap();
}

TEST(a_crash_is_an_error)
{
    JOB(job, crash, 60);
    assert_int_equal(expect_failure(&job, NULL, 0, "the reader crashed"), ERROR_INVALID);
    assert_int_equal(expect_failure(&job, "x", 1, "the reader crashed"), ERROR_INVALID);
}

// ---- Lies ----

PARSER(send_input)
{
    _exit(write(SANDBOX_SOCKET, input.data, input.size) < 0);
}

TEST(what_a_parser_says_is_not_believed)
{
    JOB(job, send_input, 60);
    struct {
        struct sandbox_report report;
        struct error err;
    } lie;
    memset(&lie, 'x', sizeof lie);
    assert_int_equal(expect_failure(&job, &lie, sizeof lie, "xxx"), ERROR_INVALID);
    lie.report.kind = REPORT_QUESTION;
    expect_failure(&job, &lie, sizeof lie, "a question that cannot be answered");
    lie.report.kind = REPORT_RESULT;
    expect_failure(&job, &lie, sizeof lie.report + sizeof(int) - 1, "the reader crashed");
}

// ---- The processes ----

static size_t count_descriptors(void)
{
    size_t count = 0;
    DIR *folder = opendir("/proc/self/fd");
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

PARSER(measure_input)
{
    *(int *)result = (int)input.size;
    return true;
}

JOB(measuring, measure_input, 60);

static void measure_on_worker(void *sizes, size_t index)
{
    static uint8_t input[8 << 16];
    sandbox_run((int *)sizes + index, &measuring, (struct bytes){input, index << 16},
                (struct sandbox_desk){0}, &(struct error){0});
}

TEST(jobs_run_side_by_side_and_leave_no_descriptor)
{
    struct error err;
    int sizes[8];
    size_t before = count_descriptors();
    struct pool *pool = pool_create(4, &err);
    pool_for(pool, COUNT_OF(sizes), measure_on_worker, sizes);
    pool_destroy(pool);
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        assert_int_equal(sizes[i], i << 16);
    assert_int_equal(count_descriptors(), before);
}

// The nursery is this program's only child.
static pid_t find_nursery(void)
{
    DIR *folder = opendir("/proc");
    pid_t found = 0;
    for (struct dirent *entry; (entry = readdir(folder));) {
        pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);
        if (id > 0 && waitid(P_PID, (id_t)id, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) == 0)
            found = id;
    }
    closedir(folder);
    assert_true(found > 0);
    return found;
}

static void end_nursery(void)
{
    pid_t nursery = find_nursery();
    kill(nursery, SIGKILL);
    waitid(P_PID, (id_t)nursery, &(siginfo_t){0}, WEXITED | WNOWAIT);
}

TEST(a_nursery_that_was_killed_is_replaced)
{
    end_nursery();
    assert_int_equal(expect_number(&measuring, "abc", 3), 3);
}

// ---- The system around it ----

// The nursery is started from here, and so inherits this thread's filter.
static void *try_under(void *rules)
{
    static struct error err;
    return seccomp_load(rules) == 0 && sandbox_try(&err) ? NULL : &err;
}

// NULL if the sandbox works under the rules, which it releases.
static const struct error *failure_under(scmp_filter_ctx rules)
{
    pthread_t thread;
    void *failure;
    end_nursery();
    assert_int_equal(pthread_create(&thread, NULL, try_under, rules), 0);
    pthread_join(thread, &failure);
    seccomp_release(rules);
    return failure;
}

TEST(it_needs_none_of_the_calls_that_docker_and_systemd_forbid)
{
    static const char *const calls[] = {"seccomp",
                                        "unshare",
                                        "setns",
                                        "chroot",
                                        "mount",
                                        "capset",
                                        "setuid",
                                        "ptrace",
                                        "pivot_root",
                                        "bpf",
                                        "landlock_create_ruleset"};
    scmp_filter_ctx rules = seccomp_init(SCMP_ACT_ALLOW);
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        assert_int_equal(
            seccomp_rule_add(rules, SCMP_ACT_TRAP, seccomp_syscall_resolve_name(calls[i]), 0), 0);
    assert_null(failure_under(rules));
}

TEST(nothing_is_read_where_a_filter_is_refused_or_ignored)
{
    static const struct {
        int number;
        const char *message;
    } cases[] = {{EINVAL, "this system refuses one"}, {0, "this system ignores one"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        scmp_filter_ctx rules = seccomp_init(SCMP_ACT_ALLOW);
        seccomp_rule_add(rules, SCMP_ACT_ERRNO(cases[i].number), SCMP_SYS(prctl), 1,
                         SCMP_A0(SCMP_CMP_EQ, PR_SET_SECCOMP));
        const struct error *failure = failure_under(rules);
        assert_non_null(failure);
        expect_error(false, failure, cases[i].message);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_parser_inherits_no_descriptor_variable_or_memory),
        cmocka_unit_test(a_parser_reaches_no_file_socket_or_process),
        cmocka_unit_test(memory_is_limited),
        cmocka_unit_test(time_is_limited_whether_it_is_spent_or_slept),
        cmocka_unit_test(a_crash_is_an_error),
        cmocka_unit_test(what_a_parser_says_is_not_believed),
        cmocka_unit_test(jobs_run_side_by_side_and_leave_no_descriptor),
        cmocka_unit_test(a_nursery_that_was_killed_is_replaced),
        cmocka_unit_test(it_needs_none_of_the_calls_that_docker_and_systemd_forbid),
        cmocka_unit_test(nothing_is_read_where_a_filter_is_refused_or_ignored),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
