// pathcast serve
#include <signal.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "cli/access.h"
#include "cli/banner.h"
#include "cli/commands.h"
#include "cli/data.h"
#include "cli/limits.h"
#include "cli/logging.h"
#include "cli/sessions.h"
#include "net/server.h"

struct settings {
    struct listen_address address;
    const char *device_name;
    struct access_settings access;
    uint32_t still_cache_mib;
    struct server_limits limits;
    struct hub_options hub;
    struct catalog_options catalog;
    enum log_format log_format;
};

struct service {
    struct listener listener;
    struct catalog *catalog;
    struct renderer *renderers[HUB_STATION_LIMIT];
    size_t renderer_count;
    struct hub *hub;
    struct server *server;
};

static bool parse_address(const struct cli_option *option, const char *text, struct error *err)
{
    return listen_address_parse(option->target, text, err);
}

static bool parse_settings(struct settings *settings, struct cli_arguments *arguments, int argc,
                           char **argv)
{
    *settings =
        (struct settings){.address = {"127.0.0.1", "8080"},
                          .still_cache_mib = SERVER_STILL_CACHE_MIB,
                          .limits = server_limits_default(),
                          .hub = {SESSION_COUNT_LIMIT, .picture_cache_mib = HUB_BY_DEVICE,
                                  .guess_count = HUB_BY_DEVICE},
                          .catalog = {.cache_limit_mib = DATA_CACHE_MIB, .serves_clients = true}};
    const struct cli_option options[] = {
        {"listen", "HOST:PORT", "where to listen (127.0.0.1:8080); port 0 picks one", parse_address,
         .target = &settings->address},
        {"device", "NAME", "the Vulkan devices with NAME in their names (every GPU)", cli_text,
         .target = &settings->device_name},
        {"samples", "N", "the most samples a pixel, on average (by device)", cli_count,
         .target = &settings->hub.final_samples, .min = 1, .max = 1 << 20},
        {"sessions", "N", "the most sessions at once (4096)", cli_count,
         .target = &settings->hub.session_limit, .min = 1, .max = SESSION_COUNT_LIMIT},
        {"scene-memory", "MIB", "the budget for loaded scenes (by machine)", cli_count,
         .target = &settings->catalog.memory_limit_mib, .min = 1, .max = 1 << 24},
        {"picture-memory", "MIB", "for finished pictures, on each device (an eighth of it)",
         cli_count, .target = &settings->hub.picture_cache_mib, .max = 1 << 24},
        {"still-memory", "MIB", "for encoded stills (256)", cli_count,
         .target = &settings->still_cache_mib, .min = 1, .max = 1 << 24},
        {"prerender", "N", "variants to render ahead in idle time (8; CPU: 0)", cli_count,
         .target = &settings->hub.guess_count, .max = HUB_GUESS_LIMIT},
        ACCESS_OPTIONS(&settings->access),
        SESSION_OPTIONS(&settings->hub),
        LIMIT_OPTIONS(&settings->limits),
        DATA_OPTIONS(&settings->catalog),
        LOG_OPTIONS(&settings->log_format),
        {0},
    };
    const struct cli_syntax syntax = {
        "[FILES or FOLDERS] [OPTIONS]",
        "Streams path-traced pictures to browsers. Each model, environment and image is\n"
        "named by its file's stem. With no model, it serves the built-in demo.",
        options};
    return cli_parse(arguments, &syntax, argc, argv);
}

// With no device that matches, creating the first tells why.
static bool open_devices(struct service *service, const char *name, struct error *err)
{
    unsigned count = MIN(MAX(renderer_device_count(name), 1), HUB_STATION_LIMIT);
    for (unsigned i = 0; i < count; i++, service->renderer_count++)
        if (!(service->renderers[i] = renderer_create_nth(service->catalog, name, i, err)))
            return false;
    return true;
}

static struct server_options server_options_of(const struct settings *settings)
{
    return (struct server_options){settings->access.policy, settings->still_cache_mib,
                                   settings->limits};
}

static bool start(struct service *service, struct settings *settings,
                  const struct cli_arguments *arguments, struct error *err)
{
    settings->hub.has_rooms = !settings->access.policy.lacks_rooms;
    // Mistakes in the arguments are found before the device, which is slow to start.
    return (service->catalog = data_open_catalog(arguments, settings->catalog, err))
           && listener_open(&service->listener, &settings->address, err)
           && access_settings_open(
               &settings->access, settings->catalog.data_folder,
               !service->listener.loopback || settings->limits.proxies.count > 0, err)
           && open_devices(service, settings->device_name, err)
           && (service->hub = hub_create(service->renderers, service->renderer_count,
                                         service->catalog, settings->hub, err))
           && (service->server = server_start(&service->listener, service->hub, service->catalog,
                                              server_options_of(settings), err));
}

static void stop(struct service *service)
{
    server_stop(service->server);
    hub_destroy(service->hub);
    for (size_t i = 0; i < service->renderer_count; i++)
        renderer_destroy(service->renderers[i]);
    listener_close(&service->listener);
    if (service->catalog)
        catalog_destroy(service->catalog);
}

static void announce(const struct service *service, const struct access_policy *policy)
{
    for (size_t i = 0; i < service->renderer_count; i++) {
        struct renderer_info device = renderer_info(service->renderers[i]);
        if (device.on_cpu)
            log_info_with("device.opened", LOG_FIELDS(LOG_TEXT("device", device.device_name)),
                          "rendering on the CPU with lavapipe, %s: a GPU is far faster",
                          device.device_name);
        else
            log_info_with("device.opened", LOG_FIELDS(LOG_TEXT("device", device.device_name)),
                          "rendering on %s", device.device_name);
    }
    banner_announce(&service->listener, policy);
}

// Each client takes a descriptor, and the usual soft limit is only 1024.
static void allow_many_sockets(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

// Before any thread starts, so that all inherit the mask and only sigwait sees these signals.
static sigset_t hold_stop_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    return signals;
}

static void wait_for_stop(const sigset_t *signals)
{
    int received;
    sigwait(signals, &received);
    // Stopping waits for a scene that is loading; a second Ctrl-C does not.
    sigset_t interrupt;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    pthread_sigmask(SIG_UNBLOCK, &interrupt, NULL);
}

int cli_serve(int argc, char **argv)
{
    struct settings settings;
    struct cli_arguments arguments;
    struct error err;
    if (!parse_settings(&settings, &arguments, argc, argv))
        return arguments.status;
    if (!access_settings_read(&settings.access, &err)) {
        access_settings_destroy(&settings.access);
        return cli_usage_error("serve", "%s", err.message);
    }

    log_begin_serving(settings.log_format);
    allow_many_sockets();
    sigset_t signals = hold_stop_signals();
    struct service service = {0};
    bool ok = start(&service, &settings, &arguments, &err);
    if (ok) {
        announce(&service, &settings.access.policy);
        wait_for_stop(&signals);
    }
    stop(&service);
    access_settings_destroy(&settings.access);
    int status = cli_status(ok, &err);
    log_end_serving();
    return status;
}
