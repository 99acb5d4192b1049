#include "net/rooms.h"

#include <stdio.h>
#include <string.h>

#include "base/json.h"
#include "net/guard.h"
#include "room/office.h"
#include "session/session.h"

struct rooms *rooms_of(const struct call *call)
{
    return hub_rooms(call->desk->hub);
}

// One byte longer than an id, so that a longer name does not pass for one.
struct room_name {
    char id[HASH_DIGITS + 2];
};

static struct room_name name_of(const struct call *call)
{
    struct room_name name;
    snprintf(name.id, sizeof name.id, "%.*s", (int)call->name_length, call->name);
    return name;
}

static struct room_caller caller_of(const struct call *call)
{
    return (struct room_caller){call->grant, guard_member_secret(call)};
}

// Who may read it is told by a header, which no cache looks at.
static bool answer(struct call *call, cJSON *body)
{
    bool ok = body && call_answer(call, body, true);
    call->reply.caching = "no-store";
    return ok;
}

static cJSON *read_body(struct call *call)
{
    cJSON *body = call->body.size
                      ? json_parse((const char *)call->body.data, call->body.size, &call->err)
                      : json_parse("{}", 2, &call->err);
    if (!body)
        error_add_context(&call->err, "the body");
    return body;
}

bool room_post(struct call *call)
{
    cJSON *body = read_body(call);
    bool ok = body && answer(call, rooms_make(rooms_of(call), call->grant, body, &call->err));
    cJSON_Delete(body);
    return ok;
}

bool rooms_get(struct call *call)
{
    return answer(call, rooms_list(rooms_of(call), &call->err));
}

cJSON *room_read(struct call *call)
{
    return rooms_describe(rooms_of(call), name_of(call).id, caller_of(call), &call->err);
}

bool room_get(struct call *call)
{
    return answer(call, room_read(call));
}

bool room_delete(struct call *call)
{
    call->reply.status = MHD_HTTP_NO_CONTENT;
    return rooms_delete(rooms_of(call), name_of(call).id, caller_of(call), &call->err);
}

bool invitation_post(struct call *call)
{
    cJSON *body = read_body(call);
    bool ok = body
              && answer(call, rooms_invite(rooms_of(call), name_of(call).id, caller_of(call), body,
                                           &call->err));
    cJSON_Delete(body);
    return ok;
}

bool history_get(struct call *call)
{
    uint64_t before = INT64_MAX;
    return call_whole_parameter(call, "before", 0, INT64_MAX, &before)
           && answer(call, rooms_history(rooms_of(call), name_of(call).id, caller_of(call), before,
                                         &call->err));
}
