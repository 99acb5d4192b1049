#include "net/routes.h"

#include <stdio.h>
#include <string.h>

#include "base/nearest.h"
#include "catalog/document.h"
#include "catalog/upload.h"
#include "net/exports.h"
#include "net/files.h"
#include "net/guard.h"
#include "net/inventory.h"
#include "net/links.h"
#include "net/notes.h"
#include "net/operations.h"
#include "net/rooms.h"
#include "net/scenes.h"
#include "net/stills.h"
#include "net/upgrade.h"
#include "net/uploads.h"
#include "session/session.h"
#include "store/links.h"

enum {
    VIEW_BYTES = SESSION_MESSAGE_LIMIT_BYTES,
    PHOTO_BYTES = UPLOAD_PICTURE_BYTES,
    FILE_BYTES = UPLOAD_ASSET_BYTES,
    TEXT_BYTES = DOCUMENT_LIMIT_BYTES
};

// The first row whose path matches decides which path is meant.
static const struct route routes[] = {
    {"GET", "/healthz", FOR_ANYONE, 0, 0, LANE_HTTP, health_get, NULL},
    {"GET", "/readyz", FOR_ANYONE, 0, 0, LANE_HTTP, readiness_get, NULL},
    {"GET", "/metrics", FOR_VISITORS, POWER_METRICS, 0, LANE_HTTP, metrics_get, NULL},

    {"GET", "/v1/stream", FOR_SOCKETS, 0, 0, LANE_HTTP, upgrade_get, NULL},
    {"GET", "/v1/access", FOR_CALLERS, 0, 0, LANE_DISK, access_get, NULL},
    {"GET", "/v1/schema", FOR_VISITORS, 0, 0, LANE_DISK, schema_get, NULL},
    {"GET", "/v1/scenes", FOR_VISITORS, 0, 0, LANE_DISK, scenes_get, NULL},
    {"GET", "/v1/scenes/{name}", FOR_VISITORS, 0, 0, LANE_LOADING, scene_get, NULL},

    {"GET", "/v1/still.jpg", FOR_VISITORS, 0, 0, LANE_HTTP, picture_get, NULL},
    {"POST", "/v1/still.jpg", FOR_VISITORS, 0, VIEW_BYTES, LANE_HTTP, picture_get, NULL},
    {"GET", "/v1/still.png", FOR_VISITORS, 0, 0, LANE_HTTP, picture_get, NULL},
    {"POST", "/v1/still.png", FOR_VISITORS, 0, VIEW_BYTES, LANE_HTTP, picture_get, NULL},
    {"GET", "/v1/still.webp", FOR_VISITORS, 0, 0, LANE_HTTP, picture_get, NULL},
    {"POST", "/v1/still.webp", FOR_VISITORS, 0, VIEW_BYTES, LANE_HTTP, picture_get, NULL},
    {"GET", "/v1/still.exr", FOR_VISITORS, POWER_DEPTH, 0, LANE_HTTP, picture_get, NULL},
    {"POST", "/v1/still.exr", FOR_VISITORS, POWER_DEPTH, VIEW_BYTES, LANE_HTTP, picture_get, NULL},
    {"GET", "/v1/still.json", FOR_VISITORS, 0, 0, LANE_LOADING, description_get, NULL},
    {"POST", "/v1/still.json", FOR_VISITORS, 0, VIEW_BYTES, LANE_LOADING, description_get, NULL},
    {"GET", "/v1/pick", FOR_VISITORS, 0, 0, LANE_LOADING, pick_get, NULL},
    {"POST", "/v1/pick", FOR_VISITORS, 0, VIEW_BYTES, LANE_LOADING, pick_get, NULL},
    {"POST", "/v1/export.glb", FOR_VISITORS, POWER_EXPORT, VIEW_BYTES, LANE_EXPORTS, export_post,
     NULL},

    {"POST", "/v1/links", FOR_VISITORS, POWER_LINKS, LINK_TEXT_BYTES, LANE_LOADING, link_post,
     NULL},
    {"GET", "/v1/links/{id}", FOR_VISITORS, 0, 0, LANE_DISK, link_get, NULL},
    {"GET", "/s/{id}", FOR_PAGES, 0, 0, LANE_HTTP, link_follow, NULL},
    {"POST", "/v1/uploads", FOR_VISITORS, POWER_UPLOAD_PICTURE, PHOTO_BYTES, LANE_PICTURES,
     upload_post, upload_receive},

    {"GET", "/v1/sessions", FOR_VISITORS, POWER_MANAGE, 0, LANE_LOADING, sessions_get, NULL},
    {"DELETE", "/v1/sessions/{id}", FOR_VISITORS, POWER_MANAGE, 0, LANE_LOADING, session_delete,
     NULL},
    {"GET", "/v1/links", FOR_VISITORS, POWER_MANAGE, 0, LANE_LOADING, links_get, NULL},
    {"DELETE", "/v1/links/{id}", FOR_VISITORS, POWER_MANAGE, 0, LANE_LOADING, link_delete, NULL},
    {"GET", "/v1/uploads", FOR_VISITORS, POWER_MANAGE, 0, LANE_LOADING, uploads_get, NULL},
    {"DELETE", "/v1/uploads/{name}", FOR_VISITORS, POWER_MANAGE, 0, LANE_LOADING, picture_delete,
     NULL},
    {"POST", "/v1/sweep", FOR_VISITORS, POWER_MANAGE, 0, LANE_LOADING, sweep_post, NULL},

    {"POST", "/v1/rooms", FOR_MEMBERS, POWER_ROOMS, VIEW_BYTES, LANE_LOADING, room_post, NULL},
    {"GET", "/v1/rooms", FOR_MEMBERS, POWER_MANAGE, 0, LANE_DISK, rooms_get, NULL},
    {"POST", "/v1/rooms/{id}/invitations", FOR_MEMBERS, 0, 1024, LANE_LOADING, invitation_post,
     NULL},
    {"GET", "/v1/rooms/{id}/history", FOR_MEMBERS, 0, 0, LANE_LOADING, history_get, NULL},
    {"GET", "/v1/rooms/{id}/notes.html", FOR_MEMBERS, 0, 0, LANE_HTTP, notes_get, NULL},
    {"GET", "/v1/rooms/{id}", FOR_MEMBERS, 0, 0, LANE_LOADING, room_get, NULL},
    {"DELETE", "/v1/rooms/{id}", FOR_MEMBERS, 0, 0, LANE_LOADING, room_delete, NULL},

    {"PUT", "/v1/scenes/{name}", FOR_SCENE, POWER_UPLOAD_SCENE, FILE_BYTES, LANE_LOADING, asset_put,
     upload_receive},
    {"DELETE", "/v1/scenes/{name}", FOR_SCENE, POWER_MANAGE, 0, LANE_LOADING, asset_delete, NULL},
    {"PUT", "/v1/environments/{name}", FOR_ASSET, POWER_UPLOAD_ENVIRONMENT, FILE_BYTES,
     LANE_LOADING, asset_put, upload_receive},
    {"DELETE", "/v1/environments/{name}", FOR_ASSET, POWER_MANAGE, 0, LANE_LOADING, asset_delete,
     NULL},
    {"PUT", "/v1/images/{name}", FOR_ASSET, POWER_UPLOAD_IMAGE, FILE_BYTES, LANE_LOADING, asset_put,
     upload_receive},
    {"DELETE", "/v1/images/{name}", FOR_ASSET, POWER_MANAGE, 0, LANE_LOADING, asset_delete, NULL},
    {"PUT", "/v1/luts/{name}", FOR_ASSET, POWER_UPLOAD_LUT, FILE_BYTES, LANE_LOADING, asset_put,
     upload_receive},
    {"DELETE", "/v1/luts/{name}", FOR_ASSET, POWER_MANAGE, 0, LANE_LOADING, asset_delete, NULL},
    {"PUT", "/v1/products/{name}", FOR_SCENE, POWER_UPLOAD_PRODUCT, TEXT_BYTES, LANE_LOADING,
     asset_put, upload_receive},
    {"DELETE", "/v1/products/{name}", FOR_SCENE, POWER_MANAGE, 0, LANE_LOADING, asset_delete, NULL},
    {"PUT", "/v1/libraries/{name}", FOR_ASSET, POWER_UPLOAD_LIBRARY, TEXT_BYTES, LANE_LOADING,
     asset_put, upload_receive},
    {"DELETE", "/v1/libraries/{name}", FOR_ASSET, POWER_MANAGE, 0, LANE_LOADING, asset_delete,
     NULL},

    {"GET", "/", FOR_PAGES, 0, 0, LANE_DISK, page_get, NULL},
    {"GET", "/lookdev", FOR_PAGES, 0, 0, LANE_DISK, studio_get, NULL},
    {"GET", "/pathcast.js", FOR_ANYONE, 0, 0, LANE_DISK, element_get, NULL},
    {"GET", "/{file}", FOR_PAGES, 0, 0, LANE_DISK, file_get, NULL},
};

// NULL if the path is not the route's.
static const char *name_in(const struct route *route, const char *path, size_t *length)
{
    size_t fixed = strcspn(route->path, "{");
    const char *end = route->path[fixed] ? strchr(route->path, '}') + 1 : "";
    if (strncmp(path, route->path, fixed) != 0 || strlen(path) < fixed + strlen(end))
        return NULL;
    *length = strlen(path) - fixed - strlen(end);
    bool takes_name = route->path[fixed], has_name = *length > 0;
    if (takes_name != has_name || strcmp(path + fixed + *length, end) != 0)
        return NULL;
    return route->answer != file_get || files_have(path + fixed) ? path + fixed : NULL;
}

static void add_method(struct route_match *match, const char *method)
{
    size_t length = strlen(match->methods);
    snprintf(match->methods + length, sizeof match->methods - length, "%s%s", length ? ", " : "",
             strcmp(method, "GET") == 0 ? "GET, HEAD" : method);
}

struct route_match routes_find(const char *method, const char *path)
{
    struct route_match match = {0};
    for (const struct route *row = routes; row < routes + COUNT_OF(routes); row++) {
        if (!match.first && (match.name = name_in(row, path, &match.name_length)))
            match.first = row;
        if (!match.first || strcmp(row->path, match.first->path) != 0)
            continue;
        add_method(&match, row->method);
        if (strcmp(row->method, strcmp(method, "HEAD") == 0 ? "GET" : method) == 0)
            match.route = row;
    }
    add_method(&match, "OPTIONS");
    return match;
}

void routes_report_unknown(const char *path, struct error *err)
{
    struct nearest nearest = {.wanted = path};
    for (size_t i = 0; i < COUNT_OF(routes); i++)
        nearest_offer(&nearest, routes[i].path);
    error_set(err, ERROR_NOT_FOUND, "there is nothing at \"%.200s\"; the nearest route is %s", path,
              nearest.best);
}
