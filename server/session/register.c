// The sessions, as the operator sees them.
#include <inttypes.h>
#include <stdio.h>

#include "base/clock.h"
#include "room/office.h"
#include "room/records.h"
#include "session/state.h"

#define HUB_EACH(session, hub)                                                                     \
    for (struct session *session = LIST_FIRST(&(hub)->sessions); session;                          \
         session = LIST_NEXT(session, in_hub))

// Copied under the lock, so that building the JSON holds nobody up.
struct row {
    uint64_t number, token;
    struct address address;
    double made_s;
    uvec2 size;
    struct hash room;
    char scene[ASSET_NAME_BYTES];
};

static struct row row_of(const struct session *session)
{
    const struct quota_client *client = &session->grant.client;
    const char *scene = session->size.y ? offer_scene(&session->party->draft.offer) : NULL;
    struct row row = {session->number, client->token, client->address, session->pass.made_s,
                      .size = session->size};
    if (session->seat)
        row.room = seat_room_id(session->seat);
    snprintf(row.scene, sizeof row.scene, "%s", scene ? scene : "");
    return row;
}

static bool put_if_any(cJSON *entry, const char *key, const char *text, struct error *err)
{
    return put_text(entry, key, *text ? text : NULL, err);
}

static bool add_row(cJSON *list, const struct row *row, struct error *err)
{
    char address[ADDRESS_TEXT_BYTES], token[17] = "";
    address_print(address, row->address);
    if (row->token)
        snprintf(token, sizeof token, "%016" PRIx64, row->token);
    cJSON *entry = json_put(list, NULL, cJSON_CreateObject(), err);
    return put_id(entry, "id", row->number, err) && put_text(entry, "address", address, err)
           && put_if_any(entry, "holder", token, err) && put_if_any(entry, "scene", row->scene, err)
           && put_if_any(entry, "room", row->room.text, err)
           && put_whole(entry, "width", row->size.x, err)
           && put_whole(entry, "height", row->size.y, err)
           && put_whole(entry, "age", (uint64_t)(clock_now_s() - row->made_s), err);
}

cJSON *hub_list_sessions(struct hub *hub, struct error *err)
{
    size_t count = 0;
    struct row *rows;
    pthread_mutex_lock(&hub->lock);
    HUB_EACH(session, hub)
    count++;
    bool ok = allocate(rows, count, err);
    count = 0;
    HUB_EACH(session, hub)
    if (ok && !session->dismissed)
        rows[count++] = row_of(session);
    pthread_mutex_unlock(&hub->lock);
    cJSON *list = cJSON_CreateArray();
    ok = ok && (list || fail_as(err, ERROR_INTERNAL, "out of memory"));
    while (ok && count > 0)
        ok = add_row(list, &rows[--count], err);
    free(rows);
    return json_kept_if(ok, list);
}

bool hub_close_session(struct hub *hub, const char *id, struct error *err)
{
    struct error cause;
    error_set(&cause, ERROR_FORBIDDEN, "the operator has closed this session");
    bool is_found = false;
    pthread_mutex_lock(&hub->lock);
    HUB_EACH(session, hub)
    if (!session->dismissed && strcmp(id_print(session->number).text, id) == 0) {
        is_found = true;
        session_end(session, ENDING_REFUSED, NULL, &cause);
    }
    pthread_mutex_unlock(&hub->lock);
    return is_found || fail_as(err, ERROR_NOT_FOUND, "there is no session \"%.40s\"", id);
}

struct search {
    const char *word;
    void (*visit)(void *context, const char *text);
    void *context;
};

static bool visit_image(const char *name, const struct trail *trail __attribute__((unused)),
                        void *context)
{
    const struct search *search = context;
    if (strstr(name, search->word))
        search->visit(search->context, name);
    return true;
}

bool hub_find_mentions(struct hub *hub, const char *word,
                       void (*visit)(void *context, const char *text), void *context,
                       struct error *err)
{
    struct search search = {word, visit, context};
    pthread_mutex_lock(&hub->lock);
    HUB_EACH(session, hub)
    layer_each_image(session->party->draft.offer.asked.document, &view_root, NULL, visit_image,
                     &search);
    pthread_mutex_unlock(&hub->lock);
    return !hub->rooms || rooms_find_mentions(hub->rooms, word, visit, context, err);
}
