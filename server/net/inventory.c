#include "net/inventory.h"

#include <stdio.h>
#include <string.h>

#include "base/json.h"
#include "catalog/keep.h"
#include "catalog/upload.h"
#include "net/janitor.h"
#include "store/links.h"

enum { PAGE_COUNT = 1000 };

// Takes over the body.
static bool answer(struct call *call, cJSON *body, bool ok)
{
    if (!ok) {
        cJSON_Delete(body);
        return false;
    }
    ok = call_answer(call, body, true);
    call->reply.caching = "no-store";
    return ok;
}

bool sessions_get(struct call *call)
{
    cJSON *sessions = hub_list_sessions(call->desk->hub, &call->err);
    cJSON *body = sessions ? cJSON_CreateObject() : NULL;
    return answer(call, body, sessions && json_put(body, "sessions", sessions, &call->err));
}

bool session_delete(struct call *call)
{
    call->reply.status = MHD_HTTP_NO_CONTENT;
    return hub_close_session(call->desk->hub, call->name, &call->err);
}

// ---- What is stored ----

struct page {
    cJSON *body, *list;
    unsigned room;
    const char *kind;
    char last[ASSET_NAME_BYTES + 32]; // where the next page would begin
};

static bool page_begin(struct page *page, struct call *call, const char *key)
{
    uint64_t count = PAGE_COUNT;
    *page = (struct page){.body = cJSON_CreateObject()};
    bool ok = call_whole_parameter(call, "count", 1, PAGE_COUNT, &count)
              && (page->list = json_put(page->body, key, cJSON_CreateArray(), &call->err));
    page->room = (unsigned)count;
    return ok;
}

static bool page_end(struct page *page, struct call *call, bool ok)
{
    return answer(call, page->body,
                  ok
                      && json_put(page->body, "next",
                                  page->room ? cJSON_CreateNull() : cJSON_CreateString(page->last),
                                  &call->err));
}

static cJSON *page_add(struct page *page, const char *key, const struct store_item *item,
                       struct error *err)
{
    char used[32];
    strftime(used, sizeof used, "%FT%TZ", gmtime_r(&item->used, &(struct tm){0}));
    page->room--;
    cJSON *entry = json_put(page->list, NULL, cJSON_CreateObject(), err);
    bool ok = json_put(entry, key, cJSON_CreateString(item->key), err)
              && json_put(entry, "bytes", cJSON_CreateNumber((double)item->bytes), err)
              && json_put(entry, "used", cJSON_CreateString(used), err)
              && json_put(entry, "owner", cJSON_CreateNumber(item->value.owner), err);
    return ok ? entry : NULL;
}

static bool add_upload(void *context, const struct store_item *item, struct error *err)
{
    struct page *page = context;
    snprintf(page->last, sizeof page->last, "%s/%s", page->kind, item->key);
    return json_put(page_add(page, "name", item, err), "kind", cJSON_CreateString(page->kind), err);
}

// By kind and then by name, so `after` is "KIND/NAME".
static bool list_uploads(struct page *page, struct call *call)
{
    const char *after = call_parameter(call, "after");
    for (unsigned index = 0; (page->kind = upload_space(index)); index++) {
        size_t length = strlen(page->kind);
        if (after && (strncmp(after, page->kind, length) != 0 || after[length] != '/'))
            continue;
        if (!store_list_page(catalog_store(call->desk->catalog), page->kind,
                             after ? after + length + 1 : "", page->room, add_upload, page,
                             &call->err))
            return false;
        after = NULL;
    }
    return !after || fail(&call->err, "after must be the \"next\" of an earlier page");
}

bool uploads_get(struct call *call)
{
    struct page page;
    return page_end(&page, call, page_begin(&page, call, "uploads") && list_uploads(&page, call));
}

bool picture_delete(struct call *call)
{
    call->reply.status = MHD_HTTP_NO_CONTENT;
    if (!catalog_is_picture(ASSET_IMAGE, call->name))
        return fail_as(&call->err, ERROR_NOT_FOUND,
                       "\"%.200s\" is not a visitor's picture; delete an asset where it was PUT",
                       call->name);
    return catalog_remove(call->desk->catalog, ASSET_IMAGE, call->name, &call->err);
}

bool sweep_post(struct call *call)
{
    size_t count;
    cJSON *body = cJSON_CreateObject();
    return answer(call, body,
                  janitor_sweep(call->desk->janitor, &count, &call->err)
                      && json_put(body, "removed", cJSON_CreateNumber((double)count), &call->err));
}

static bool add_link(void *context, const struct store_item *item, struct error *err)
{
    struct page *page = context;
    snprintf(page->last, sizeof page->last, "%s", item->key);
    return page_add(page, "id", item, err);
}

bool links_get(struct call *call)
{
    const char *after = call_parameter(call, "after");
    struct page page;
    bool ok = page_begin(&page, call, "links")
              && store_list_page(catalog_store(call->desk->catalog), LINK_SPACE, after ? after : "",
                                 page.room, add_link, &page, &call->err);
    return page_end(&page, call, ok);
}

bool link_delete(struct call *call)
{
    struct store *store = catalog_store(call->desk->catalog);
    char *text = link_load(store, call->name, &call->err);
    bool is_known = text;
    free(text);
    call->reply.status = MHD_HTTP_NO_CONTENT;
    return is_known && store_remove(store, LINK_SPACE, call->name, &call->err);
}
