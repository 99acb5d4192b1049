#include "net/exports.h"

#include "catalog/product.h"
#include "export/export.h"
#include "net/query.h"

bool export_post(struct call *call)
{
    struct catalog *catalog = call->desk->catalog;
    struct query query;
    struct offer offer = {0};
    struct view_change change;
    struct bytes file;
    bool ok = query_read(&query, call)
              && offer_patch(&offer, NULL, query.view,
                             (struct offer_terms){catalog, query.size, call->grant.rights,
                                                  .is_visitor = !access_manages(&call->grant),
                                                  .grant = &call->grant},
                             &change, &call->err)
              && export_glb(&file, catalog, &offer.shown, query.size, &call->err);
    offer_destroy(&offer);
    query_destroy(&query);
    if (ok)
        call->reply = (struct reply){MHD_HTTP_OK, "model/gltf-binary", file,
                                     free,        file.data,           .caching = "no-store"};
    return ok;
}
