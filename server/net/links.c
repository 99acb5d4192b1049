#include "net/links.h"

#include <stdio.h>
#include <string.h>

#include "base/json.h"
#include "catalog/product_grant.h"
#include "net/query.h"
#include "session/still.h"
#include "store/links.h"

// Each reader has its own default scene, so one that is not the server's is written out.
static char *print_with_scene(const cJSON *view, struct call *call)
{
    char scene[ASSET_NAME_BYTES];
    if (json_text(view, "scene") || access_names_have_all(&call->grant.scenes))
        return cJSON_PrintUnformatted(view);
    cJSON *copy = cJSON_Duplicate(view, true);
    char *text = grant_first_scene(scene, &call->grant, call->desk->catalog, &call->err)
                         && json_put(copy, "scene", cJSON_CreateString(scene), &call->err)
                     ? cJSON_PrintUnformatted(copy)
                     : NULL;
    cJSON_Delete(copy);
    return text;
}

// Only a view that the caller could have rendered is kept.
static bool save(char id[LINK_ID_BYTES], const struct query *query, struct call *call)
{
    if (!query->view)
        return fail(&call->err, "the body must have a \"view\"");
    struct still *still = query_open_still(query, call);
    if (!still)
        return false;
    still_destroy(still);
    char *text = print_with_scene(query->view, call);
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

static bool check_view(const char *text, struct call *call)
{
    cJSON *view = json_parse(text, strlen(text), &call->err);
    bool ok = view && query_check_linked(view, call);
    cJSON_Delete(view);
    return ok;
}

bool link_get(struct call *call)
{
    char *text = link_load(catalog_store(call->desk->catalog), call->name, &call->err);
    if (!text)
        return false;
    if (!check_view(text, call)) {
        free(text);
        return false;
    }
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
