#include "net/server.h"

#include "net/http.h"

struct server {
    struct quotas *quotas;
    struct websockets *websockets;
    struct http *http;
};

struct server *server_start(struct listener *listener, struct hub *hub, struct catalog *catalog,
                            struct server_options options, struct error *err)
{
    struct server *server;
    store_set_limits(catalog_store(catalog), options.limits.store);
    if (allocate(server, 1, err) && (server->quotas = quotas_create(&options.limits.quotas, err))
        && (server->websockets = websockets_start(hub, options.limits.request_timeout_s, err))) {
        struct http_services services = {hub,
                                         catalog,
                                         server->websockets,
                                         options.policy,
                                         options.still_cache_mib,
                                         &options.limits,
                                         server->quotas};
        server->http = http_start(listener, services, err);
    }
    listener_close(listener);
    if (server && server->http)
        return server;
    server_stop(server);
    return NULL;
}

void server_stop(struct server *server)
{
    if (!server)
        return;
    http_stop(server->http);
    websockets_stop(server->websockets);
    quotas_destroy(server->quotas);
    free(server);
}
