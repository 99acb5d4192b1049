// The client is a state machine on libwebsockets, stepped by the frames that arrive.
#include "cli/bench_stream.h"

#include <libwebsockets.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/json.h"
#include "net/server.h"

enum { UNSHOWN_LIMIT = 4, HEAD_BYTES = 4096, REQUEST_BYTES = 256 };
static const double TURN_RAD = 0.01;
// A patch is sent this long after the frame before it at most, so that patches meet the server at
// every point of its runs.
static const double LONGEST_PAUSE_S = 0.02;

enum phase { PHASE_OPENING, PHASE_PATCHING, PHASE_DRAGGING, PHASE_DONE, PHASE_FAILED };

struct client {
    struct bench_stream_options options;
    struct bench_stream_result *result;
    struct error *err;
    enum phase phase;
    struct lws *socket;
    lws_sorted_usec_list_t pause;

    bool open_sent;
    unsigned sent_id, wanted_id, shown_id; // of patches, from 1
    double frame_to_acknowledge;           // or 0
    double position[3], target[3];
    double started_s; // the connection, the patch or the drag
    double *patch_ms;
    unsigned drag_frames;

    char head[HEAD_BYTES]; // the beginning of the message that is arriving
    size_t message_size;
};

static const cJSON *field(const cJSON *object, const char *name)
{
    return cJSON_GetObjectItemCaseSensitive(object, name);
}

// ---- Sending ----

static bool send_text(struct client *client, const char *text)
{
    size_t size = strlen(text);
    uint8_t *block;
    if (!allocate(block, LWS_PRE + size + 1, client->err))
        return false;
    memcpy(block + LWS_PRE, text, size + 1);
    bool sent = lws_write(client->socket, block + LWS_PRE, size, LWS_WRITE_TEXT) >= 0;
    free(block);
    return sent || fail_as(client->err, ERROR_INTERNAL, "cannot write to the server");
}

static bool send_open(struct client *client)
{
    char *view = cJSON_PrintUnformatted(client->options.view), *text;
    int length = asprintf(&text,
                          "{\"type\":\"open\",\"id\":0,\"size\":[%u,%u],\"view\":%s,"
                          "\"stream\":{\"fullSize\":true}}",
                          client->options.size.x, client->options.size.y, view ? view : "{}");
    free(view);
    if (length < 0)
        return fail_as(client->err, ERROR_INTERNAL, "out of memory");
    client->open_sent = true;
    bool sent = send_text(client, text);
    free(text);
    return sent;
}

// Swings the camera a little to and fro about its target, so that the view stays the one asked for.
static bool send_patch(struct client *client)
{
    const double *from = client->position, *to = client->target;
    double angle = TURN_RAD * sin(++client->sent_id), x = from[0] - to[0], z = from[2] - to[2];
    char text[REQUEST_BYTES];
    snprintf(
        text, sizeof text,
        "{\"type\":\"patch\",\"id\":%u,\"view\":{\"camera\":{\"position\":[%.17g,%.17g,%.17g]}}}",
        client->sent_id, to[0] + x * cos(angle) + z * sin(angle),
        from[1] + (x == 0 && z == 0 ? angle * (from[1] - to[1]) : 0),
        to[2] - x * sin(angle) + z * cos(angle));
    if (client->phase == PHASE_PATCHING)
        client->started_s = clock_now_s();
    return send_text(client, text);
}

static bool send_ack(struct client *client)
{
    char text[REQUEST_BYTES];
    snprintf(text, sizeof text, "{\"type\":\"ack\",\"frame\":%.0f}", client->frame_to_acknowledge);
    client->frame_to_acknowledge = 0;
    return send_text(client, text);
}

static bool send_next(struct client *client)
{
    bool (*send_one)(struct client *) = !client->open_sent                    ? send_open
                                        : client->frame_to_acknowledge > 0    ? send_ack
                                        : client->sent_id < client->wanted_id ? send_patch
                                                                              : NULL;
    if (send_one)
        lws_callback_on_writable(client->socket);
    return !send_one || send_one(client);
}

// ---- The phases ----

static void end_pause(lws_sorted_usec_list_t *timer)
{
    struct client *client = lws_container_of(timer, struct client, pause);
    client->wanted_id++;
    lws_callback_on_writable(client->socket);
}

static void step_patching(struct client *client)
{
    if (client->shown_id < client->options.patch_count) {
        double pause_s = LONGEST_PAUSE_S * fmod(0.618034 * (client->shown_id + 1), 1);
        client->phase = PHASE_PATCHING;
        lws_sul_schedule(lws_get_context(client->socket), 0, &client->pause, end_pause,
                         (lws_usec_t)(1e6 * pause_s));
        return;
    }
    client->phase = PHASE_DRAGGING;
    client->started_s = clock_now_s();
    client->wanted_id = client->shown_id + UNSHOWN_LIMIT;
}

static void step_dragging(struct client *client, double elapsed_s)
{
    struct bench_stream_result *result = client->result;
    client->wanted_id = client->shown_id + UNSHOWN_LIMIT;
    client->drag_frames++;
    result->frame_bytes +=
        ((double)client->message_size - result->frame_bytes) / client->drag_frames;
    result->drag_frames_per_s = client->drag_frames / elapsed_s;
    if (elapsed_s >= client->options.drag_s)
        client->phase = PHASE_DONE;
}

static void read_point(double point[3], const cJSON *array)
{
    for (int i = 0; i < 3; i++)
        point[i] = cJSON_GetNumberValue(cJSON_GetArrayItem(array, i));
}

static void take_frame(struct client *client, const cJSON *header)
{
    double elapsed_s = clock_now_s() - client->started_s;
    unsigned id = (unsigned)cJSON_GetNumberValue(field(header, "patch"));
    bool newer = id > client->shown_id;
    client->shown_id = id;
    client->frame_to_acknowledge = cJSON_GetNumberValue(field(header, "frame"));
    lws_callback_on_writable(client->socket);
    if (client->phase == PHASE_OPENING) {
        client->result->first_frame_ms = 1e3 * elapsed_s;
        read_point(client->position, field(field(header, "camera"), "position"));
        read_point(client->target, field(field(header, "camera"), "target"));
        step_patching(client);
    } else if (newer && client->phase == PHASE_PATCHING) {
        client->patch_ms[id - 1] = 1e3 * elapsed_s;
        step_patching(client);
    } else if (newer && client->phase == PHASE_DRAGGING) {
        step_dragging(client, elapsed_s);
    }
}

// ---- Receiving ----

static bool take_binary(struct client *client)
{
    size_t length = (uint8_t)client->head[0] | (size_t)(uint8_t)client->head[1] << 8;
    if (length > HEAD_BYTES - 4)
        return fail_as(client->err, ERROR_INTERNAL, "a frame's header is too long");
    cJSON *header = json_parse(client->head + 4, length, client->err);
    if (header)
        take_frame(client, header);
    cJSON_Delete(header);
    return header != NULL;
}

// Only errors matter, and each fits in the head.
static bool take_text(struct client *client)
{
    cJSON *reply = client->message_size <= HEAD_BYTES
                       ? json_parse(client->head, client->message_size, client->err)
                       : NULL;
    const char *message = cJSON_GetStringValue(field(reply, "message"));
    bool ok = !message || fail(client->err, "%s", message);
    cJSON_Delete(reply);
    return ok;
}

static bool receive(struct client *client, const void *fragment, size_t size)
{
    size_t room = client->message_size < HEAD_BYTES ? HEAD_BYTES - client->message_size : 0;
    if (room > 0 && size > 0)
        memcpy(client->head + client->message_size, fragment, size < room ? size : room);
    client->message_size += size;
    if (!lws_is_final_fragment(client->socket))
        return true;
    bool ok = lws_frame_is_binary(client->socket) ? take_binary(client) : take_text(client);
    client->message_size = 0;
    return ok;
}

static bool react(struct client *client, enum lws_callback_reasons reason, void *data, size_t size)
{
    switch (reason) {
    case LWS_CALLBACK_CLIENT_ESTABLISHED:
        lws_callback_on_writable(client->socket);
        return true;
    case LWS_CALLBACK_CLIENT_WRITEABLE:
        return send_next(client);
    case LWS_CALLBACK_CLIENT_RECEIVE:
        return receive(client, data, size);
    case LWS_CALLBACK_CLIENT_CONNECTION_ERROR:
    case LWS_CALLBACK_CLIENT_CLOSED:
        return fail_as(client->err, ERROR_INTERNAL, "lost the connection to the server");
    default:
        return true;
    }
}

static int on_event(struct lws *socket, enum lws_callback_reasons reason, void *user, void *data,
                    size_t size)
{
    (void)user;
    struct client *client = socket ? lws_context_user(lws_get_context(socket)) : NULL;
    if (client && client->phase < PHASE_DONE && !react(client, reason, data, size))
        client->phase = PHASE_FAILED;
    return 0;
}

// ---- Running ----

static bool converse(struct client *client, struct lws_context *context, int port)
{
    const struct lws_client_connect_info info = {.context = context,
                                                 .address = "127.0.0.1",
                                                 .host = "127.0.0.1",
                                                 .port = port,
                                                 .path = "/v1/stream",
                                                 .pwsi = &client->socket};
    client->started_s = clock_now_s();
    if (!lws_client_connect_via_info(&info))
        return fail_as(client->err, ERROR_INTERNAL, "cannot connect to the server");
    while (client->phase < PHASE_DONE)
        lws_service(context, 0);
    lws_sul_cancel(&client->pause);
    return client->phase == PHASE_DONE;
}

static bool run_client(struct client *client, int port)
{
    static const struct lws_protocols protocols[] = {
        {.name = "pathcast", .callback = on_event, .rx_buffer_size = 1 << 18}, {0}};
    const struct lws_context_creation_info info = {
        .port = CONTEXT_PORT_NO_LISTEN,
        .protocols = protocols,
        .http_proxy_address = "", // or it would take the one in the environment
        .gid = -1,
        .uid = -1,
        .user = client,
        .fd_limit_per_thread = 8,
        .pt_serv_buf_size = 1 << 18,
    };
    struct lws_context *context = lws_create_context(&info);
    if (!context)
        return fail_as(client->err, ERROR_INTERNAL, "cannot start the WebSocket client");
    bool ok = converse(client, context, port);
    lws_context_destroy(context);
    return ok;
}

static void wait_until_warm(struct hub *hub)
{
    while (hub_readiness(hub) == HUB_LOADING)
        nanosleep(&(struct timespec){.tv_nsec = 10 * 1000 * 1000}, NULL);
}

static bool run_against_server(struct client *client, struct renderer *renderer,
                               struct catalog *catalog)
{
    struct error *err = client->err;
    struct listener listener;
    struct server *server = NULL;
    // With no cache and no guesses, every frame that is timed is rendered.
    struct hub *hub =
        hub_create(&renderer, 1, catalog, (struct hub_options){.session_limit = 1}, err);
    if (hub && listener_open(&listener, &(struct listen_address){"127.0.0.1", "0"}, err))
        server = server_start(&listener, hub, catalog, (struct server_options){0}, err);
    if (server)
        wait_until_warm(hub);
    bool ok = server && run_client(client, listener.port);
    server_stop(server);
    hub_destroy(hub);
    return ok;
}

static int compare_times(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static void summarise(struct bench_stream_result *result, double *patch_ms, unsigned count)
{
    qsort(patch_ms, count, sizeof *patch_ms, compare_times);
    result->patch_count = count;
    result->patch_median_ms = (patch_ms[(count - 1) / 2] + patch_ms[count / 2]) / 2;
    result->patch_p95_ms = patch_ms[(size_t)ceil(0.95 * count) - 1];
}

bool bench_stream(struct bench_stream_result *result, struct renderer *renderer,
                  struct catalog *catalog, struct bench_stream_options options, struct error *err)
{
    *result = (struct bench_stream_result){0};
    if (options.patch_count == 0)
        options.patch_count = renderer_info(renderer).on_cpu ? 5 : 100;
    if (options.drag_s == 0)
        options.drag_s = 2;
    struct client client = {.options = options, .result = result, .err = err};
    bool ok = allocate(client.patch_ms, options.patch_count, err)
              && run_against_server(&client, renderer, catalog);
    if (ok)
        summarise(result, client.patch_ms, options.patch_count);
    free(client.patch_ms);
    return ok;
}
