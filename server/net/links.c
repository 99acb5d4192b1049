#include "net/links.h"

#include <stdio.h>
#include <string.h>

#include "catalog/catalog.h"
#include "net/query.h"
#include "session/still.h"
#include "store/links.h"

// Only a view that the caller could have rendered is kept.
static bool save(char id[LINK_ID_BYTES], const struct query *query, struct call *call)
{
    if (!query->view)
        return fail(&call->err, "the body must have a \"view\"");
    struct still *still = query_open_still(query, call);
    if (!still)
        return false;
    still_destroy(still);
    char *text = cJSON_PrintUnformatted(query->view);
    bool ok = text ? link_save(catalog_store(call->desk->catalog), text,
                               quota_owner(&call->grant.client), id, &call->err)
                   : fail_as(&call->err, ERROR_INTERNAL, "out of memory");
    free(text);
    return ok;
}

bool link_post(struct call *call)
{
    struct query query;
    char id[LINK_ID_BYTES], path[LINK_ID_BYTES + 2];
    bool ok = query_read(&query, call) && save(id, &query, call);
    query_destroy(&query);
    if (!ok)
        return false;
    snprintf(path, sizeof path, "s/%s", id);
    cJSON *body = cJSON_CreateObject();
    return call_answer(call, body,
                       cJSON_AddStringToObject(body, "id", id)
                           && cJSON_AddStringToObject(body, "path", path));
}

bool link_get(struct call *call)
{
    char *text = link_load(catalog_store(call->desk->catalog), call->name, &call->err);
    if (!text)
        return false;
    cJSON *body = cJSON_CreateObject();
    bool is_whole = cJSON_AddRawToObject(body, "view", text);
    free(text);
    return call_answer(call, body, is_whole);
}

// Also for an id that is not known, which the page explains better to a person than JSON would.
// The address is relative, since the server may sit under a prefix.
bool link_follow(struct call *call)
{
    static const char ALPHABET[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    size_t length = strspn(call->name, ALPHABET);
    if (call->name[length] || length >= LINK_ID_BYTES)
        return fail_as(&call->err, ERROR_NOT_FOUND, "\"%.40s\" is not a link's id", call->name);
    call->reply.status = MHD_HTTP_FOUND;
    snprintf(call->reply.location, sizeof call->reply.location, "../?link=%s", call->name);
    return true;
}
