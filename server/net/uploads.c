#include "net/uploads.h"

#include <string.h>
#include <strings.h>

#include "catalog/upload.h"
#include "net/rooms.h"
#include "room/office.h"

// From a body's first piece until its call ends.
struct arrival {
    struct quota_client client;
    struct upload *upload; // NULL once it is taken
};

static void end_arrival(void *state)
{
    struct arrival *arrival = state;
    upload_abort(arrival->upload);
    quota_return(&arrival->client, QUOTA_UPLOADS, 1);
    free(arrival);
}

static bool check_not_form(struct call *call)
{
    static const char FORM[] = "multipart/";
    const char *type = call_header(call, "Content-Type");
    return !type || strncasecmp(type, FORM, strlen(FORM)) != 0
           || fail(&call->err, "the body must be the file itself, as from curl -T, and not a form");
}

// The route bounds the size.
static bool begin_arrival(struct call *call)
{
    struct arrival *arrival;
    if (!check_not_form(call) || !allocate(arrival, 1, &call->err))
        return false;
    arrival->client = call->grant.client;
    if (!quota_take(&arrival->client, QUOTA_UPLOADS, 1, &call->err)) {
        free(arrival);
        return false;
    }
    call->state = arrival;
    call->release = end_arrival;
    arrival->upload = upload_begin(call->desk->catalog, UINT64_MAX, &call->err);
    return arrival->upload;
}

bool upload_receive(struct call *call)
{
    return (call->state || begin_arrival(call))
           && upload_write(((struct arrival *)call->state)->upload, call->body, &call->err);
}

static struct upload *take_upload(struct call *call)
{
    struct arrival *arrival = call->state;
    if (!arrival) {
        error_set(&call->err, ERROR_INVALID, "the body is empty; it must be the file");
        return NULL;
    }
    struct upload *upload = arrival->upload;
    arrival->upload = NULL;
    return upload;
}

static enum asset_kind kind_of(const struct call *call)
{
    static const char *const folders[] = {
        [ASSET_MODEL] = "/v1/scenes/",      [ASSET_ENVIRONMENT] = "/v1/environments/",
        [ASSET_IMAGE] = "/v1/images/",      [ASSET_PRODUCT] = "/v1/products/",
        [ASSET_LIBRARY] = "/v1/libraries/", [ASSET_LUT] = "/v1/luts/",
    };
    size_t kind = 0;
    while (kind + 1 < COUNT_OF(folders)
           && strncmp(call->path, folders[kind], strlen(folders[kind])) != 0)
        kind++;
    return (enum asset_kind)kind;
}

bool upload_permit(struct call *call)
{
    return rooms_permit_upload(rooms_of(call), call_header(call, MEMBER_HEADER), kind_of(call),
                               call->name, &call->err);
}

bool asset_put(struct call *call)
{
    struct upload *upload = take_upload(call);
    struct uploaded asset;
    if (!upload || !upload_commit(upload, kind_of(call), call->name, &asset, &call->err))
        return false;
    const char *secret = call_header(call, MEMBER_HEADER);
    if (secret)
        rooms_note_upload(rooms_of(call), secret, kind_of(call), asset.name, asset.hash);
    cJSON *body = cJSON_CreateObject();
    return call_answer(call, body,
                       cJSON_AddStringToObject(body, "name", asset.name)
                           && cJSON_AddStringToObject(body, "hash", asset.hash.text));
}

bool asset_delete(struct call *call)
{
    call->reply.status = MHD_HTTP_NO_CONTENT;
    return catalog_remove(call->desk->catalog, kind_of(call), call->name, &call->err);
}

bool upload_post(struct call *call)
{
    struct upload *upload = take_upload(call);
    struct uploaded picture;
    if (!upload
        || !upload_commit_picture(upload, quota_owner(&call->grant.client), &picture, &call->err))
        return false;
    cJSON *body = cJSON_CreateObject();
    return call_answer(call, body,
                       cJSON_AddStringToObject(body, "image", picture.name)
                           && cJSON_AddNumberToObject(body, "width", picture.width)
                           && cJSON_AddNumberToObject(body, "height", picture.height));
}
