#include "stream/message.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/utf8.h"
#include "stream/pacer.h"

// About as long as a drag lasts.
enum { RETRY_AFTER_MS = 2000 };

static struct message *message_create(size_t size, bool is_frame)
{
    struct message *message = malloc(sizeof *message + MESSAGE_HEADROOM_BYTES + size);
    if (message)
        *message = (struct message){.is_frame = is_frame,
                                    .data = (uint8_t *)(message + 1) + MESSAGE_HEADROOM_BYTES,
                                    .size = size};
    return message;
}

void message_destroy(struct message *message)
{
    free(message);
}

// Deletes the object. NULL unless it is complete.
static char *print_object(cJSON *object, bool complete)
{
    char *text = complete ? cJSON_PrintUnformatted(object) : NULL;
    cJSON_Delete(object);
    return text;
}

struct message *message_text(const char *text, size_t size)
{
    struct message *message = message_create(size, false);
    if (message)
        memcpy(message->data, text, size);
    return message;
}

static struct message *wrap_text(char *text)
{
    struct message *message = text ? message_text(text, strlen(text)) : NULL;
    free(text);
    return message;
}

static bool add_item(cJSON *object, const char *key, cJSON *item)
{
    if (cJSON_AddItemToObject(object, key, item))
        return true;
    cJSON_Delete(item);
    return false;
}

static bool add_id(cJSON *object, const char *key, const struct message_id *id)
{
    return cJSON_AddRawToObject(object, key, id && *id->json ? id->json : "null");
}

static bool add_seq(cJSON *object, const struct revision *revision, uint64_t seq)
{
    return !revision->is_in_room || cJSON_AddNumberToObject(object, "seq", (double)seq);
}

// Only what differs from a level pinhole camera in perspective, so that a client that sends the
// camera back, moved, does not pin down the rest.
static bool add_lens(cJSON *json, const struct view_camera *camera)
{
    bool level = camera->up[0] == 0 && camera->up[1] >= 0 && camera->up[2] == 0;
    return (level || add_item(json, "up", cJSON_CreateDoubleArray(camera->up, 3)))
           && (camera->projection != PROJECTION_ORTHOGRAPHIC
               || (cJSON_AddStringToObject(json, "projection", "orthographic")
                   && cJSON_AddNumberToObject(json, "height", camera->height)))
           && (camera->aperture == 0
               || (cJSON_AddNumberToObject(json, "aperture", camera->aperture)
                   && cJSON_AddNumberToObject(json, "focusDistance", camera->focus_distance)));
}

static bool add_camera(cJSON *object, const struct view_camera *camera)
{
    char fov[32]; // to a float's digits, so that 35.1 does not come back as 35.099998
    snprintf(fov, sizeof fov, "%.7g", camera->fov_deg);
    cJSON *json = cJSON_AddObjectToObject(object, "camera");
    return add_item(json, "position", cJSON_CreateDoubleArray(camera->position, 3))
           && add_item(json, "target", cJSON_CreateDoubleArray(camera->target, 3))
           && cJSON_AddRawToObject(json, "fov", fov) && add_lens(json, camera);
}

cJSON *answer_describe(const struct answer *answer)
{
    int clamped_count = 0;
    while (answer->clamped[clamped_count])
        clamped_count++;
    cJSON *object = cJSON_CreateObject();
    if (cJSON_AddStringToObject(object, "scene", answer->scene)
        && add_camera(object, &answer->revision->camera)
        && add_item(object, "options", cJSON_Duplicate(answer->options, true))
        && add_item(object, "clamped", cJSON_CreateStringArray(answer->clamped, clamped_count)))
        return object;
    cJSON_Delete(object);
    return NULL;
}

static bool add_answer(cJSON *object, const char *type, const struct answer *answer)
{
    return cJSON_AddStringToObject(object, "type", type) && add_id(object, "id", &answer->id)
           && cJSON_AddNumberToObject(object, "revision", (double)answer->revision->number);
}

static bool add_device(cJSON *object, const struct answer *answer)
{
    cJSON *device = cJSON_AddObjectToObject(object, "device");
    return cJSON_AddStringToObject(device, "name", answer->device_name)
           && cJSON_AddBoolToObject(device, "cpu", answer->on_cpu);
}

struct message *message_opened(const struct answer *answer)
{
    const int size[] = {(int)answer->size.x, (int)answer->size.y};
    cJSON *object = answer_describe(answer);
    bool ok = add_answer(object, "opened", answer)
              && cJSON_AddNumberToObject(object, "protocol", PROTOCOL_VERSION)
              && add_item(object, "view", cJSON_Duplicate(answer->view, true))
              && add_item(object, "size", cJSON_CreateIntArray(size, 2))
              && cJSON_AddNumberToObject(object, "finalSamples", answer->final_samples)
              && cJSON_AddNumberToObject(object, "window", PACER_WINDOW)
              && cJSON_AddNumberToObject(object, "requestsPerSecond", answer->requests_per_s)
              && add_item(object, "access", cJSON_Duplicate(answer->access, true))
              && add_device(object, answer);
    return wrap_text(print_object(object, ok));
}

struct message *message_changed(const struct answer *answer)
{
    cJSON *object = answer_describe(answer);
    bool ok = add_answer(object, "changed", answer)
              && add_item(object, "view", cJSON_Duplicate(answer->view, true));
    return wrap_text(print_object(object, ok));
}

struct message *message_picked(const struct message_id *id, cJSON *hit)
{
    cJSON *object = cJSON_CreateObject();
    bool ok = add_item(object, "hit", hit) && cJSON_AddStringToObject(object, "type", "picked")
              && add_id(object, "id", id);
    return wrap_text(print_object(object, ok));
}

struct message *message_renewed(const struct message_id *id, cJSON *access)
{
    cJSON *object = cJSON_CreateObject();
    bool ok = add_item(object, "access", access)
              && cJSON_AddStringToObject(object, "type", "renewed") && add_id(object, "id", id);
    return wrap_text(print_object(object, ok));
}

struct message *message_probed(const struct probed *probed, cJSON *probe)
{
    cJSON *object = cJSON_CreateObject();
    bool ok = add_item(object, "probe", probe) && cJSON_AddStringToObject(object, "type", "probed")
              && add_id(object, "id", probed->id)
              && cJSON_AddNumberToObject(object, "revision", (double)probed->revision)
              && cJSON_AddNumberToObject(object, "samples", probed->samples)
              && cJSON_AddBoolToObject(object, "final", probed->final);
    return wrap_text(print_object(object, ok));
}

struct message *message_applied(const struct answer *answer)
{
    cJSON *object = answer_describe(answer);
    bool ok = add_answer(object, "applied", answer)
              && cJSON_AddBoolToObject(object, "restarted", answer->restarted)
              && cJSON_AddBoolToObject(object, "shown", answer->shown)
              && add_seq(object, answer->revision, answer->room_seq);
    return wrap_text(print_object(object, ok));
}

struct message *message_error(const struct message_id *id, const struct error *err)
{
    return message_refusal(id, err, 0);
}

struct message *message_refusal(const struct message_id *id, const struct error *err,
                                uint32_t retry_after_ms)
{
    static const char *const codes[] = {
        [ERROR_INVALID] = "invalid",
        [ERROR_NOT_FOUND] = "not_found",
        [ERROR_FORBIDDEN] = "forbidden",
        [ERROR_LIMIT] = "limit",
        [ERROR_BUSY] = "busy",
        [ERROR_INTERNAL] = "internal",
        [ERROR_UNAUTHORIZED] = "unauthorized",
    };
    if (err->code == ERROR_BUSY && !retry_after_ms)
        retry_after_ms = RETRY_AFTER_MS;
    struct error shown = *err;
    utf8_repair(shown.message); // a browser drops the connection over one bad byte
    cJSON *object = cJSON_CreateObject();
    bool ok =
        cJSON_AddStringToObject(object, "type", "error") && add_id(object, "id", id)
        && cJSON_AddStringToObject(object, "code", codes[err->code])
        && cJSON_AddStringToObject(object, "message", shown.message)
        && (!retry_after_ms || cJSON_AddNumberToObject(object, "retryAfterMs", retry_after_ms));
    return wrap_text(print_object(object, ok));
}

struct message *message_progress(const struct message_id *id, const char *stage)
{
    cJSON *object = cJSON_CreateObject();
    bool ok = cJSON_AddStringToObject(object, "type", "progress") && add_id(object, "id", id)
              && cJSON_AddStringToObject(object, "stage", stage);
    return wrap_text(print_object(object, ok));
}

static char *print_header(const struct frame_header *header, const struct packet *packet)
{
    cJSON *object = cJSON_CreateObject();
    bool ok = cJSON_AddNumberToObject(object, "frame", (double)header->frame)
              && cJSON_AddNumberToObject(object, "revision", (double)header->revision.number)
              && add_camera(object, &header->revision.camera)
              && (!header->hotspots || cJSON_AddRawToObject(object, "hotspots", header->hotspots))
              && add_id(object, "patch", &header->revision.id)
              && add_seq(object, &header->revision, header->revision.room_seq)
              && cJSON_AddNumberToObject(object, "samples", header->samples)
              && cJSON_AddNumberToObject(object, "width", header->size.x)
              && cJSON_AddNumberToObject(object, "height", header->size.y)
              && cJSON_AddNumberToObject(object, "progress", floor(100 * header->progress) / 100)
              && cJSON_AddBoolToObject(object, "final", header->final)
              && packet_describe(packet, object);
    return print_object(object, ok);
}

struct message *message_frame(const struct frame_header *header, const struct packet *packet)
{
    char *text = print_header(header, packet);
    struct bytes payload = packet_payload(packet);
    size_t length = text ? strlen(text) : 0;
    struct message *message = text ? message_create(4 + length + payload.size, true) : NULL;
    if (message) {
        for (size_t i = 0; i < 4; i++)
            message->data[i] = (uint8_t)(length >> 8 * i);
        uint8_t *end = mempcpy(message->data + 4, text, length);
        if (payload.size)
            memcpy(end, payload.data, payload.size);
    }
    free(text);
    return message;
}
