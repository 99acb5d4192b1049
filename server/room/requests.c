// Every request of a member, in one table.
#include <stdio.h>
#include <string.h>

#include "room/internal.h"

#define TAKES(...) ((const struct parameter[]){__VA_ARGS__, {0}})
#define NOTHING ((const struct parameter[]){{0}})
#define ID_OF(key)                                                                                 \
    {                                                                                              \
        key, PARAMETER_STRING, REQUIRED                                                            \
    }
#define NAME                                                                                       \
    {                                                                                              \
        "name", PARAMETER_NAME, REQUIRED                                                           \
    }

enum weight {
    LIGHT,     // it edits the view, many times a second
    MOMENTOUS, // it is rare, and can wait for the disk
};

static bool rename_room(struct change *change)
{
    return put_text(change_open(change, RECORD_HEAD, 0), "name", json_text(change->request, "name"),
                    change->err);
}

static const struct request_form {
    const char *type;
    request_handler *handle;
    enum role least;
    enum weight weight;
    const struct parameter *parameters;
} forms[] = {
    // A viewer who presents may move the camera.
    {"patch", edit_patch, ROLE_VIEWER, LIGHT,
     TAKES({"view", PARAMETER_OBJECT, REQUIRED}, {"gesture", PARAMETER_LABEL, OPTIONAL})},
    {"undo", step_undo, ROLE_EDITOR, LIGHT, NOTHING},
    {"redo", step_redo, ROLE_EDITOR, LIGHT, NOTHING},
    {"restore", edit_restore, ROLE_EDITOR, LIGHT,
     TAKES({"snapshot", PARAMETER_STRING, OPTIONAL}, {"note", PARAMETER_STRING, OPTIONAL})},
    {"discard", edit_discard, ROLE_EDITOR, LIGHT, TAKES({"path", PARAMETER_LIST, OPTIONAL})},
    {"lock", edit_lock, ROLE_OWNER, MOMENTOUS, TAKES(ID_OF("snapshot"))},
    {"unlock", edit_unlock, ROLE_OWNER, MOMENTOUS, NOTHING},

    {"snapshot", snapshot_take, ROLE_EDITOR, MOMENTOUS, TAKES(NAME)},
    {"renameSnapshot", snapshot_rename, ROLE_EDITOR, MOMENTOUS, TAKES(ID_OF("snapshot"), NAME)},
    {"removeSnapshot", snapshot_remove, ROLE_EDITOR, MOMENTOUS, TAKES(ID_OF("snapshot"))},
    {"note", note_write, ROLE_VIEWER, MOMENTOUS,
     TAKES({"text", PARAMETER_TEXT, REQUIRED}, {"position", PARAMETER_POSITION, OPTIONAL},
           {"view", PARAMETER_OBJECT, OPTIONAL}, {"aspect", PARAMETER_ASPECT, OPTIONAL})},
    {"editNote", note_edit, ROLE_VIEWER, LIGHT,
     TAKES(ID_OF("note"), {"text", PARAMETER_TEXT, OPTIONAL},
           {"resolved", PARAMETER_FLAG, OPTIONAL})},
    {"removeNote", note_remove, ROLE_VIEWER, MOMENTOUS, TAKES(ID_OF("note"))},

    {"present", member_present, ROLE_VIEWER, LIGHT, TAKES(ID_OF("member"))},
    {"invite", member_invite, ROLE_OWNER, MOMENTOUS, invitation_parameters},
    {"revoke", member_revoke, ROLE_OWNER, MOMENTOUS, TAKES(ID_OF("invitation"))},
    {"eject", member_eject, ROLE_OWNER, MOMENTOUS,
     TAKES(ID_OF("member"), {"keepLink", PARAMETER_FLAG, OPTIONAL})},
    {"rename", member_rename, ROLE_VIEWER, LIGHT, TAKES(NAME)},
    {"renameRoom", rename_room, ROLE_OWNER, LIGHT, TAKES(NAME)},
};

static const struct request_form *const patch_form = &forms[0];

static const struct request_form *form_of(const char *type)
{
    for (size_t i = 1; type && i < COUNT_OF(forms); i++)
        if (strcmp(forms[i].type, type) == 0)
            return &forms[i];
    return NULL;
}

enum room_message room_message_kind(const char *type)
{
    return form_of(type)                        ? ROOM_MESSAGE_REQUEST
           : type && strcmp(type, "point") == 0 ? ROOM_MESSAGE_SIGNAL
                                                : ROOM_MESSAGE_NONE;
}

// The serial is stored with the change, so a request is either done and known to be, or neither.
static bool carry_out(struct change *change, const struct request_form *form)
{
    const struct seat *seat = change->seat;
    uint64_t serial = whole_in(change->request, "serial");
    if (seat->is_out)
        return fail_as(change->err, ERROR_FORBIDDEN, "you are no longer in the room");
    if (serial && serial <= whole_in(change_peek(change, RECORD_MEMBER, seat->member), "serial"))
        return put_flag(change_answer(change), "repeated", true, change->err);
    change->is_momentous = form->weight == MOMENTOUS;
    return role_check(seat->role, form->least, form->type, change->err) && form->handle(change)
           && (!serial
               || put_whole(change_open(change, RECORD_MEMBER, seat->member), "serial", serial,
                            change->err));
}

static bool take_turn(struct change *change, const struct request_form *form, uint64_t *seq)
{
    static const struct parameter common[] = {{"type", PARAMETER_ANY, OPTIONAL},
                                              {"id", PARAMETER_ANY, OPTIONAL},
                                              {"serial", PARAMETER_SERIAL, OPTIONAL},
                                              {0}};
    if (!parameters_check(change->request, form->type, form->parameters, common, change->err))
        return false;
    struct room *room = change->room;
    pthread_mutex_lock(&room->turn);
    // An asset that is broken just now must not keep owners from their other business.
    struct error ignored;
    if (!change->seat->is_out)
        edit_refresh(room, &ignored);
    bool ok = change_end(change, carry_out(change, form));
    *seq = room->view->seq;
    pthread_mutex_unlock(&room->turn);
    return ok;
}

bool room_patch(struct seat *seat, const cJSON *message, uint64_t *seq, struct error *err)
{
    struct change change = {seat->room, seat, message, .err = err};
    bool ok = take_turn(&change, patch_form, seq);
    cJSON_Delete(change.answer);
    return ok;
}

static cJSON *copy_id(const cJSON *id)
{
    char digits[32];
    if (!cJSON_IsNumber(id))
        return cJSON_IsString(id) ? cJSON_Duplicate(id, false) : cJSON_CreateNull();
    snprintf(digits, sizeof digits, "%.17g", id->valuedouble); // cJSON would round the largest
    return cJSON_CreateRaw(digits);
}

bool room_request(struct seat *seat, const cJSON *message, struct error *err)
{
    const struct request_form *form = form_of(json_text(message, "type"));
    struct change change = {seat->room, seat, message, .err = err};
    uint64_t seq;
    if (!form)
        return fail(err, "the message is not a request to a room");
    if (!take_turn(&change, form, &seq))
        return false;
    cJSON *done = message_of("done", "id", copy_id(json_member(message, "id")));
    bool is_whole = put_whole(done, "seq", seq, err) && delta_apply(done, change.answer, err);
    cJSON_Delete(change.answer);
    pthread_mutex_lock(&seat->room->lock);
    seat_send(seat, json_kept_if(is_whole, done));
    pthread_mutex_unlock(&seat->room->lock);
    return true;
}

bool room_refresh(struct seat *seat, struct error *err)
{
    pthread_mutex_lock(&seat->room->turn);
    bool ok = seat->is_out || edit_refresh(seat->room, err);
    pthread_mutex_unlock(&seat->room->turn);
    return ok;
}
