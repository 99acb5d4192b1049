// A picture's request that was seen before is answered on the HTTP thread, without its scene. Any
// other is resolved on a worker, and then answered from the album or passed to the darkroom.
#include "net/stills.h"

#include <string.h>
#include <xxhash.h>

#include "base/file.h"
#include "net/darkroom.h"
#include "net/query.h"

struct still_call {
    struct album_note note;
    struct still *still;
    struct darkroom_ticket ticket;
};

static struct still *open_still(struct call *call)
{
    struct query query;
    struct still *still = query_read(&query, call) ? query_open_still(&query, call) : NULL;
    query_destroy(&query);
    return still;
}

static void release_file(void *file)
{
    cache_release(file);
}

// True if the caller has that picture already.
static bool set_headers(struct call *call)
{
    const struct still_call *state = call->state;
    call->reply = (struct reply){MHD_HTTP_OK, .type = state->ticket.format->type};
    static const char *const cachings[2][2] = {
        {"public, max-age=0, must-revalidate", "public, max-age=31536000, immutable"},
        {"private, max-age=0, must-revalidate", "private, max-age=31536000, immutable"}};
    call->reply.caching =
        call->takes_body ? "no-store" : cachings[call_is_private(call)][state->note.is_pinned];
    const char *known = call->takes_body ? NULL : call_header(call, "If-None-Match");
    return reply_tag(&call->reply, state->ticket.key, known);
}

static void set_body(struct call *call, const struct bytes *file)
{
    call->reply.body = *file;
    call->reply.release = release_file;
    call->reply.owner = (void *)file;
}

// False if it has to be rendered.
static bool answer_from_album(struct call *call)
{
    struct still_call *state = call->state;
    const char *extension = state->ticket.format->extension;
    state->ticket.key = XXH3_64bits_withSeed(extension, strlen(extension), state->note.key);
    bool is_known = set_headers(call);
    const struct bytes *file = album_find(call->desk->album, state->ticket.key);
    if (file)
        set_body(call, file);
    call->desk->album_hits += file || is_known;
    return file || is_known;
}

static void deliver(void *context, const struct bytes *file, const struct error *err)
{
    struct call *call = context;
    if (file)
        set_body(call, file);
    else
        call->err = *err;
    call_finish(call, file != NULL);
}

static void withdraw(struct call *call)
{
    darkroom_withdraw(&((struct still_call *)call->state)->ticket);
}

static bool resolve(struct call *call)
{
    struct still_call *state = call->state;
    if (!(state->still = open_still(call))
        || (state->ticket.format->has_layers && !still_add_layers(state->still, &call->err)))
        return false;
    state->note.key = still_key(state->still);
    state->note.is_pinned = still_is_pinned(state->still);
    return true;
}

static bool answer_resolved(struct call *call)
{
    struct still_call *state = call->state;
    album_note(call->desk->album, state->note);
    if (answer_from_album(call))
        return true;
    if (!call_wait(call, withdraw))
        return false;
    if (!darkroom_order(call->desk->darkroom, &state->ticket, &state->still, &call->err))
        call_finish(call, false);
    return true;
}

static bool recall(struct call *call)
{
    struct still_call *state = call->state;
    const struct album_note *note = album_recall(call->desk->album, state->note.request);
    if (note)
        state->note = *note;
    return (note && answer_from_album(call))
           || call_defer(call, LANE_LOADING, resolve, answer_resolved);
}

// A link may have been deleted since its picture was made.
static bool check_link(struct call *call)
{
    struct query query;
    bool ok = query_read(&query, call);
    query_destroy(&query);
    return ok;
}

static void release_state(void *context)
{
    struct still_call *state = context;
    still_destroy(state->still);
    free(state);
}

static const struct still_format *format_of(const char *path)
{
    static const struct still_format formats[] = {{".png", "image/png", .has_alpha = true},
                                                  {".webp", "image/webp", .has_alpha = true},
                                                  {".exr", "image/x-exr", .has_layers = true},
                                                  {".jpg", "image/jpeg", .has_alpha = false}};
    size_t i = 0;
    while (i + 1 < COUNT_OF(formats) && !file_has_extension(path, formats[i].extension))
        i++;
    return &formats[i];
}

bool picture_get(struct call *call)
{
    const struct still_format *format = format_of(call->path);
    struct still_call *state;
    if (!allocate(state, 1, &call->err))
        return false;
    *state = (struct still_call){.note.request = query_hash(call),
                                 .ticket = {.format = format, .deliver = deliver, .context = call}};
    call->state = state;
    call->release = release_state;
    return call_parameter(call, "link") ? call_defer(call, LANE_DISK, check_link, recall)
                                        : recall(call);
}

bool description_get(struct call *call)
{
    struct still *still = open_still(call);
    cJSON *description = still ? still_describe(still, &call->err) : NULL;
    still_destroy(still);
    return description && call_answer(call, description, true);
}

bool pick_get(struct call *call)
{
    vec2 at;
    struct still *still = query_read_point(at, call) ? open_still(call) : NULL;
    cJSON *hit = still ? still_pick(still, at, &call->err) : NULL;
    still_destroy(still);
    if (!hit)
        return false;
    cJSON *body = cJSON_CreateObject();
    bool is_whole = cJSON_AddItemToObjectCS(body, "hit", hit);
    if (!is_whole)
        cJSON_Delete(hit);
    return call_answer(call, body, is_whole);
}
