#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sandbox/internal.h"

#define NURSERY_NAME "pathcast-reader"

enum { DESCRIPTOR_LIMIT = 64 };

struct nursery {
    struct filter filter;
    uint64_t idle_bytes; // the address space of a parser that holds nothing
};

// ---- The warden ----

// The parser cannot call prlimit, so a soft limit binds it. Ours, as inherited, is the most.
static int set_limit(pid_t parser, int resource, uint64_t value)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0)
        return errno;
    limit.rlim_cur = MIN(limit.rlim_cur, value);
    return prlimit(parser, resource, &limit, NULL) == 0 ? 0 : errno;
}

static int set_limits(const struct nursery *nursery, pid_t parser, struct sandbox_limits limits)
{
    setpriority(PRIO_PROCESS, (id_t)parser, (int)limits.niceness);
    int failure = set_limit(parser, RLIMIT_AS, nursery->idle_bytes + limits.memory_bytes);
    failure = failure ? failure : set_limit(parser, RLIMIT_CPU, limits.processor_s);
    return failure ? failure : set_limit(parser, RLIMIT_NOFILE, DESCRIPTOR_LIMIT);
}

static _Noreturn void become_parser(const struct nursery *nursery, int socket)
{
    if (prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0) != 0 || dup2(socket, SANDBOX_SOCKET) < 0)
        _exit(EXIT_FAILURE);
    closefrom(SANDBOX_SOCKET + 1);
    parser_main(&nursery->filter);
}

static bool tell(struct channel *leash, int number)
{
    return channel_write(leash, &number, sizeof number) && channel_flush(leash);
}

static _Noreturn void warden_main(const struct nursery *nursery, int leash_socket)
{
    struct channel leash = {leash_socket, .takes_descriptors = true, .descriptor = -1};
    signal(SIGCHLD, SIG_DFL);
    close(SANDBOX_SOCKET);
    int socket = channel_take(&leash), status = 0;
    pid_t parser = socket < 0 ? -1 : fork();
    if (parser == 0)
        become_parser(nursery, socket);
    if (parser < 0)
        _exit(tell(&leash, errno) ? EXIT_SUCCESS : EXIT_FAILURE);
    close(socket);
    for (struct sandbox_limits limits; channel_read(&leash, &limits, sizeof limits);)
        tell(&leash, set_limits(nursery, parser, limits));
    kill(parser, SIGKILL);
    waitpid(parser, &status, 0);
    tell(&leash, status);
    _exit(EXIT_SUCCESS);
}

// ---- The nursery ----

static uint64_t measure_address_space(void)
{
    char text[64] = "";
    int file = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    bool ok = read(file, text, sizeof text - 1) > 0;
    close(file);
    return ok ? strtoull(text, NULL, 10) * (uint64_t)getpagesize() : 0;
}

static void shrink_threads(void)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, SANDBOX_STACK_BYTES);
    pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);
    mallopt(M_ARENA_MAX, SANDBOX_ARENA_COUNT);
}

// When the machine runs out of memory, a parser should go before the server does.
static void volunteer(void)
{
    FILE *file = fopen("/proc/self/oom_score_adj", "we");
    if (file) {
        fputs("1000", file);
        fclose(file);
    }
}

static void reap(int signal __attribute__((unused)))
{
    int saved = errno;
    while (waitpid(-1, NULL, WNOHANG) > 0) {
    }
    errno = saved;
}

// It takes the place of main, so that every program that links sandbox_run can be its own nursery.
__attribute__((constructor)) static void nursery_main(int argc, char **argv)
{
    if (argc != 1 || strcmp(argv[0], NURSERY_NAME) != 0)
        return;
    static struct nursery nursery;
    prctl(PR_SET_NAME, NURSERY_NAME, 0, 0, 0);
    volunteer();
    filter_make(&nursery.filter);
    shrink_threads();
    nursery.idle_bytes = measure_address_space() + sandbox_slack_bytes();
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = reap, .sa_flags = SA_RESTART}, NULL);
    struct channel orders = {SANDBOX_SOCKET, .takes_descriptors = true, .descriptor = -1};
    for (int leash; (leash = channel_take(&orders)) >= 0; close(leash))
        if (fork() == 0)
            warden_main(&nursery, leash);
    _exit(EXIT_SUCCESS);
}

// ---- Starting it ----

static int plan_descriptors(posix_spawn_file_actions_t *actions, int socket)
{
    int status = posix_spawn_file_actions_adddup2(actions, socket, SANDBOX_SOCKET);
    for (int i = 0; status == 0 && i < SANDBOX_SOCKET; i++)
        status = posix_spawn_file_actions_addopen(actions, i, "/dev/null", O_RDWR, 0);
    return status ? status : posix_spawn_file_actions_addclosefrom_np(actions, SANDBOX_SOCKET + 1);
}

// A process group of its own keeps the terminal's signals from it.
static void plan_signals(posix_spawnattr_t *attributes)
{
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_setsigmask(attributes, &none);
    posix_spawnattr_setsigdefault(attributes, &all);
    posix_spawnattr_setflags(attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF
                                             | POSIX_SPAWN_SETPGROUP);
}

// Of our environment it gets only what finds the libraries. Returns 0 or an errno.
static int spawn(pid_t *nursery, int socket)
{
    char *environment[] = {"ASAN_OPTIONS=allocator_may_return_null=1:quarantine_size_mb=16", NULL,
                           NULL};
    for (char **variable = environ; *variable; variable++)
        if (strncmp(*variable, "LD_LIBRARY_PATH=", strlen("LD_LIBRARY_PATH=")) == 0)
            environment[1] = *variable;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    plan_signals(&attributes);
    int status = plan_descriptors(&actions, socket);
    if (status == 0)
        status = posix_spawn(nursery, "/proc/self/exe", &actions, &attributes,
                             (char *[]){NURSERY_NAME, NULL}, environment);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return status;
}

// One for the whole process. It ends when we do, as its socket closes.
static struct {
    pthread_mutex_t lock;
    pid_t id; // 0 until it is started
    int socket;
} running = {.lock = PTHREAD_MUTEX_INITIALIZER};

static int start(void)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    int status = spawn(&running.id, ends[1]);
    close(ends[1]);
    running.socket = ends[0];
    if (status) {
        close(running.socket);
        running.id = 0;
    }
    return status;
}

static int pass(int leash)
{
    int status = running.id ? 0 : start();
    if (status || channel_pass(running.socket, leash))
        return status;
    status = errno;
    if (status == EPIPE || status == ECONNRESET) {
        close(running.socket);
        waitpid(running.id, NULL, 0);
        running.id = 0;
    }
    return status;
}

// A nursery that somebody has killed is replaced.
bool nursery_order(int leash, struct error *err)
{
    pthread_mutex_lock(&running.lock);
    int status = pass(leash);
    if (status == EPIPE || status == ECONNRESET)
        status = pass(leash);
    pthread_mutex_unlock(&running.lock);
    return status == 0
           || fail_as(err, ERROR_INTERNAL, "cannot start a process to read files in: %s",
                      strerror(status));
}
