#include "net/uploads.h"

#include <string.h>
#include <strings.h>

#include "catalog/upload.h"
#include "net/rooms.h"
#include "room/office.h"

static void abort_upload(void *upload)
{
    upload_abort(upload);
}

static bool check_not_form(struct call *call)
{
    static const char FORM[] = "multipart/";
    const char *type = call_header(call, "Content-Type");
    return !type || strncasecmp(type, FORM, strlen(FORM)) != 0
           || fail(&call->err, "the body must be the file itself, as from curl -T, and not a form");
}

// The route bounds the size.
bool upload_receive(struct call *call)
{
    call->release = abort_upload;
    if (!call->state && check_not_form(call))
        call->state = upload_begin(call->desk->catalog, UINT64_MAX, &call->err);
    return call->state && upload_write(call->state, call->body, &call->err);
}

static struct upload *take_upload(struct call *call)
{
    struct upload *upload = call->state;
    call->state = NULL;
    if (!upload)
        error_set(&call->err, ERROR_INVALID, "the body is empty; it must be the file");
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
    if (!upload || !upload_commit_picture(upload, &picture, &call->err))
        return false;
    cJSON *body = cJSON_CreateObject();
    return call_answer(call, body,
                       cJSON_AddStringToObject(body, "image", picture.name)
                           && cJSON_AddNumberToObject(body, "width", picture.width)
                           && cJSON_AddNumberToObject(body, "height", picture.height));
}
