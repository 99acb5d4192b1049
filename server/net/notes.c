// The notes are taken one at a time, so an export weighs on the renderer as one still does. A
// worker writes the last note and resolves the next; the HTTP thread then orders its picture.
#include "net/notes.h"

#include <math.h>

#include "base/memory_stream.h"
#include "base/utf8.h"
#include "net/darkroom.h"
#include "net/rooms.h"
#include "room/delta.h"
#include "room/report.h"

enum { DEFAULT_SIDE = 960, LEAST_SIDE = 16, SIDE_LIMIT = 1920, FILE_LIMIT_BYTES = 128 << 20 };

#define SPOT "note"

struct notes_call {
    cJSON *room;
    uint64_t side;
    FILE *file;
    char *text;
    size_t size_bytes;

    const cJSON *note; // NULL after the last
    int number;
    struct still *still;
    cJSON *description;
    struct darkroom_ticket ticket;
    const struct bytes *picture;
    struct error excuse;
};

static void forget_note(struct notes_call *state)
{
    still_destroy(state->still);
    cJSON_Delete(state->description);
    cache_release(state->picture);
    state->still = NULL;
    state->description = NULL;
    state->picture = NULL;
}

static void release_state(void *context)
{
    struct notes_call *state = context;
    forget_note(state);
    if (state->file)
        fclose(state->file);
    free(state->text);
    cJSON_Delete(state->room);
    free(state);
}

static uvec2 size_of(const struct notes_call *state)
{
    const cJSON *given = json_member(state->note, "aspect");
    double aspect = given ? given->valuedouble : 16.0 / 9, side = (double)state->side;
    return (uvec2){(uint32_t)lround(side * fmin(aspect, 1)),
                   (uint32_t)lround(side / fmax(aspect, 1))};
}

// A hotspot finds where the note's point lies in the picture.
static bool open_still(struct call *call)
{
    struct notes_call *state = call->state;
    struct error *err = &state->excuse;
    const cJSON *position = json_member(state->note, "position");
    cJSON *view = json_copy(json_member(state->note, "view"), err);
    cJSON_DeleteItemFromObjectCaseSensitive(view, "hotspots");
    // The view was checked when its note was made, and the hotspot is ours.
    struct access_grant grant = call->grant;
    grant.role = ACCESS_DESIGNER;
    grant.editable = (struct access_names){0};
    bool ok =
        view
        && (!position
            || json_put_copy(json_object_along(view, TRAIL(TRAIL(NULL, "hotspots"), SPOT), err),
                             "position", position, err))
        && (state->still = still_create(call->desk->hub, grant, view, size_of(state), err))
        && (state->description = still_describe(state->still, err));
    cJSON_Delete(view);
    if (ok)
        state->ticket.key = still_key(state->still);
    return ok;
}

// A note whose picture cannot be made is still worth having, unless another try would bring it.
static bool write_note(struct call *call)
{
    struct notes_call *state = call->state;
    if (!state->picture && state->excuse.code == ERROR_BUSY) {
        call->err = state->excuse;
        return false;
    }
    utf8_repair(state->excuse.message);
    report_note(state->file, ++state->number, state->note,
                (struct report_picture){
                    state->picture ? *state->picture : (struct bytes){0}, state->excuse.message,
                    json_member(json_member(state->description, "hotspots"), SPOT)});
    forget_note(state);
    state->note = state->note->next;
    return ftell(state->file) <= FILE_LIMIT_BYTES
           || fail_as(&call->err, ERROR_LIMIT, "the file would pass %d MiB; ask for a smaller size",
                      FILE_LIMIT_BYTES >> 20);
}

static bool finish(struct call *call)
{
    struct notes_call *state = call->state;
    report_end(state->file);
    bool is_whole = !ferror(state->file);
    is_whole &= fclose(state->file) == 0;
    state->file = NULL;
    bool ok = reply_text(&call->reply, "text/html; charset=utf-8", is_whole ? state->text : NULL,
                         &call->err);
    state->text = is_whole ? NULL : state->text;
    call->reply.caching = "no-store";
    return ok;
}

// Up to a note that has a still to render, or to the end.
static bool advance(struct call *call)
{
    struct notes_call *state = call->state;
    while (state->note && !open_still(call))
        if (!write_note(call))
            return false;
    return state->note || finish(call);
}

static bool write_and_advance(struct call *call)
{
    return write_note(call) && advance(call);
}

static call_step order_picture;

static void deliver(void *context, const struct bytes *file, const struct error *err)
{
    struct call *call = context;
    struct notes_call *state = call->state;
    state->picture = file;
    if (!file)
        state->excuse = *err;
    call_proceed(call, LANE_LOADING, write_and_advance, order_picture);
}

static void withdraw(struct call *call)
{
    darkroom_withdraw(&((struct notes_call *)call->state)->ticket);
}

static bool order_picture(struct call *call)
{
    struct notes_call *state = call->state;
    if (!state->note)
        return true;
    if ((state->picture = album_find(call->desk->album, state->ticket.key)))
        return call_defer(call, LANE_LOADING, write_and_advance, order_picture);
    if (!call_wait(call, withdraw))
        return false;
    if (!darkroom_order(call->desk->darkroom, &state->ticket, &state->still, &call->err))
        call_finish(call, false);
    return true;
}

static bool begin(struct call *call)
{
    struct notes_call *state = call->state;
    if (!call_whole_parameter(call, "size", LEAST_SIDE, SIDE_LIMIT, &state->side)
        || !(state->room = room_read(call)))
        return false;
    if (!(state->file = memory_stream_open(&state->text, &state->size_bytes)))
        return fail_as(&call->err, ERROR_INTERNAL, "out of memory");
    report_begin(state->file, json_member(state->room, "state"));
    state->note = json_first(json_member(json_member(state->room, "state"), "notes"));
    return advance(call);
}

bool notes_get(struct call *call)
{
    static const struct still_format jpeg = {".jpg", .type = "image/jpeg"};
    struct notes_call *state;
    if (!allocate(state, 1, &call->err))
        return false;
    *state = (struct notes_call){.side = DEFAULT_SIDE,
                                 .ticket = {.format = &jpeg, .deliver = deliver, .context = call}};
    call->state = state;
    call->release = release_state;
    return call_defer(call, LANE_LOADING, begin, order_picture);
}
