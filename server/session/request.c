#include "session/request.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/json.h"
#include "base/nearest.h"
#include "room/room.h"
#include "session/session.h"

static const double LARGEST_EXACT_INTEGER = 9007199254740991.0;

static const char *const TYPE_NAMES[] = {"open", "patch", "resize",  "ack",   "stream",
                                         "pick", "probe", "overlay", "token", NULL};
static const char *const TYPE_FIELDS[][8] = {
    [REQUEST_OPEN] = {"type", "id", "view", "size", "stream", "room", "token"},
    [REQUEST_PATCH] = {"type", "id", "view", "gesture", "serial"},
    [REQUEST_RESIZE] = {"type", "id", "size"},
    [REQUEST_ACK] = {"type", "frame"},
    [REQUEST_STREAM] = {"type", "stream"},
    [REQUEST_PICK] = {"type", "id", "at"},
    [REQUEST_PROBE] = {"type", "id", "at"},
    [REQUEST_OVERLAY] = {"type", "id", "view"},
    [REQUEST_TOKEN] = {"type", "id", "token"},
};
// All but the last are booleans.
static const char *const OPTION_NAMES[] = {"paused",     "fullSize", "regions",           "alpha",
                                           "background", "lossless", "maxBytesPerSecond", NULL};
enum { OPTION_RATE = 6, LEAST_RATE = 1000 };

static const cJSON *field(const struct request *request, const char *name)
{
    return cJSON_GetObjectItemCaseSensitive(request->json, name);
}

static bool is_whole(const cJSON *item, double least)
{
    return cJSON_IsNumber(item) && item->valuedouble >= least
           && item->valuedouble <= LARGEST_EXACT_INTEGER
           && item->valuedouble == floor(item->valuedouble);
}

static bool find_name(size_t *index, const char *const *names, const char *name, const char *kind,
                      struct error *err)
{
    for (*index = 0; names[*index]; ++*index)
        if (strcmp(names[*index], name) == 0)
            return true;
    struct nearest nearest = {.wanted = name};
    nearest_offer_all(&nearest, names);
    return fail_unknown(err, ERROR_INVALID, kind, &nearest);
}

static bool read_id(struct request *request, struct error *err)
{
    cJSON *id = cJSON_GetObjectItemCaseSensitive(request->json, "id");
    char *json = request->id.json;
    if (!id || cJSON_IsNull(id))
        return true;
    if (is_whole(id, 0)) // cJSON would round the largest to 15 digits
        return snprintf(json, sizeof request->id.json, "%.0f", fabs(id->valuedouble)) > 0;
    if (cJSON_IsString(id) && strlen(id->valuestring) <= MESSAGE_ID_LIMIT_BYTES)
        return cJSON_PrintPreallocated(id, json, sizeof request->id.json, false);
    return fail(err, "id must be a whole number from 0 to 2^53 - 1, or a string of up to %d bytes",
                MESSAGE_ID_LIMIT_BYTES);
}

static bool read_type(struct request *request, struct error *err)
{
    const char *name = cJSON_GetStringValue(field(request, "type"));
    if (!name)
        return fail(err, "a message needs a type: \"open\", \"patch\", \"resize\", \"pick\", "
                         "\"ack\" or \"stream\"");
    enum room_message kind = room_message_kind(name);
    size_t type = kind == ROOM_MESSAGE_SIGNAL ? REQUEST_SIGNAL : REQUEST_ROOM;
    if (kind == ROOM_MESSAGE_NONE && !find_name(&type, TYPE_NAMES, name, "message type", err))
        return false;
    request->type = (enum request_type)type;
    return true;
}

static bool check_fields(const struct request *request, struct error *err)
{
    for (const cJSON *item = request->json->child; item; item = item->next) {
        size_t index;
        if (!find_name(&index, TYPE_FIELDS[request->type], item->string, "field", err))
            return fail_within(err, "%s", TYPE_NAMES[request->type]);
        if (field(request, item->string) != item)
            return fail(err, "the field \"%s\" is given twice", item->string);
    }
    return true;
}

static bool read_size(struct request *request, struct error *err)
{
    const cJSON *size = field(request, "size");
    if (!cJSON_IsArray(size) || cJSON_GetArraySize(size) != 2 || !is_whole(size->child, 1)
        || !is_whole(size->child->next, 1))
        return fail(err, "size must be [width, height], in whole pixels from 1");
    double width = size->child->valuedouble, height = size->child->next->valuedouble;
    if (fmax(width, height) > RENDER_SIDE_LIMIT || width * height > SESSION_PIXEL_LIMIT)
        return fail_as(err, ERROR_LIMIT,
                       "size %.0fx%.0f is past the limit of %d pixels a side and %d in all", width,
                       height, RENDER_SIDE_LIMIT, SESSION_PIXEL_LIMIT);
    request->size = (uvec2){(uint32_t)width, (uint32_t)height};
    return true;
}

static bool read_view(struct request *request, struct error *err)
{
    request->view = field(request, "view");
    request->room = field(request, "room");
    if (request->room && request->view)
        return fail(err, "an \"open\" with a room has no view: the room's is shown");
    if (request->type == REQUEST_OPEN
            ? !request->view
            : request->type == REQUEST_OVERLAY && cJSON_IsNull(request->view))
        return true;
    return cJSON_IsObject(request->view) || fail(err, "view must be an object");
}

static bool read_token(struct request *request, struct error *err)
{
    const cJSON *token = field(request, "token");
    request->token = cJSON_GetStringValue(token);
    return request->token || (!token && request->type == REQUEST_OPEN)
           || fail(err, "token must be a string");
}

static bool is_share(const cJSON *item)
{
    return cJSON_IsNumber(item) && item->valuedouble >= 0 && item->valuedouble <= 1;
}

static bool read_point(struct request *request, struct error *err)
{
    const cJSON *at = field(request, "at");
    if (!cJSON_IsArray(at) || cJSON_GetArraySize(at) != 2 || !is_share(at->child)
        || !is_share(at->child->next))
        return fail(err, "at must be [x, y], each from 0 to 1");
    request->at[0] = (float)at->child->valuedouble;
    request->at[1] = (float)at->child->next->valuedouble;
    return true;
}

static bool read_frame(struct request *request, struct error *err)
{
    const cJSON *frame = field(request, "frame");
    if (!is_whole(frame, 1))
        return fail(err, "frame must be a whole number from 1");
    request->frame = (uint64_t)frame->valuedouble;
    return true;
}

static bool read_options(const struct request *request, struct error *err)
{
    const cJSON *options = field(request, "stream");
    if (!options && request->type == REQUEST_OPEN)
        return true;
    if (!options || !cJSON_IsObject(options))
        return fail(err, "stream must be an object");
    for (const cJSON *item = options->child; item; item = item->next) {
        size_t index;
        if (!find_name(&index, OPTION_NAMES, item->string, "stream option", err))
            return false;
        if (index != OPTION_RATE && !cJSON_IsBool(item))
            return fail(err, "stream.%s must be true or false", item->string);
        if (index == OPTION_RATE && !is_whole(item, item->valuedouble != 0 ? LEAST_RATE : 0))
            return fail(err, "stream.%s must be 0, or a whole number from %d", item->string,
                        LEAST_RATE);
    }
    return true;
}

void request_apply_options(const struct request *request, struct stream_options *options)
{
    bool *flags[] = {&options->paused, &options->full_size,  &options->regions,
                     &options->alpha,  &options->background, &options->lossless};
    for (size_t i = 0; OPTION_NAMES[i]; i++) {
        const cJSON *item =
            cJSON_GetObjectItemCaseSensitive(field(request, "stream"), OPTION_NAMES[i]);
        if (item && i == OPTION_RATE)
            options->max_bytes_per_s = (uint32_t)fmin(item->valuedouble, UINT32_MAX);
        else if (item)
            *flags[i] = cJSON_IsTrue(item);
    }
}

static bool read_fields(struct request *request, struct error *err)
{
    switch (request->type) {
    case REQUEST_OPEN:
        return read_size(request, err) && read_view(request, err) && read_options(request, err)
               && read_token(request, err);
    case REQUEST_TOKEN:
        return read_token(request, err);
    case REQUEST_STREAM:
        return read_options(request, err);
    case REQUEST_PATCH:
    case REQUEST_OVERLAY:
        return read_view(request, err);
    case REQUEST_RESIZE:
        return read_size(request, err);
    case REQUEST_PICK:
    case REQUEST_PROBE:
        return read_point(request, err);
    default:
        return read_frame(request, err);
    }
}

static bool read_request(struct request *request, const char *text, size_t size, struct error *err)
{
    request->json = json_parse(text, size, err);
    if (!request->json)
        return false;
    if (!cJSON_IsObject(request->json))
        return fail(err, "a message must be a JSON object");
    return read_id(request, err) && read_type(request, err)
           && (request->type >= REQUEST_ROOM
               || (check_fields(request, err) && read_fields(request, err)));
}

struct request *request_parse(const char *text, size_t size, bool binary)
{
    struct request *request = calloc(1, sizeof *request);
    if (!request)
        return NULL;
    request->cost_bytes = sizeof *request + size;
    bool ok = binary ? fail(&request->refusal, "a message must be text, not binary")
                     : read_request(request, text, size, &request->refusal);
    if (!ok)
        request->type = REQUEST_REFUSED;
    return request;
}

void request_destroy(struct request *request)
{
    cJSON_Delete(request->json);
    free(request);
}
