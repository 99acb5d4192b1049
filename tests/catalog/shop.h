// A shop of one sofa and one library, in the sandbox. JSON is written with ' for ".
#pragma once

#include "catalog/product.h"
#include "catalog/stock.h"
#include "view/quoted.h"

// The nodes "seat" and "back" share the material "cloth", which the variant "Smart" changes to
// "tweed"; "legs" has "Wood.001". Its box runs from (0, 0, 0) to (2, 2, 0).
void shop_write_model(const char *path);

void shop_write(const char *path, const char *quoted);

// Of the folder "shop", with `sofa`, this product file, `stool`, which has none, the library
// `fabrics`, and the images `pile` and `linen`.
struct catalog *shop_open(const char *product);

// A visitor's view of the catalog, as a session holds it.
struct visitor {
    struct catalog *catalog;
    struct offer offer;
    struct view_change change;
    struct error err;
};

// The offer stays as it is after a failure. A NULL patch resolves again.
bool visitor_patch(struct visitor *visitor, const char *quoted);
void visitor_leave(struct visitor *visitor); // also destroys the catalog

#define expect_patch(visitor, quoted) expect_ok(visitor_patch(visitor, quoted), &(visitor)->err)
#define expect_refusal(visitor, quoted, wanted_code, text)                                         \
    do {                                                                                           \
        expect_error(visitor_patch(visitor, quoted), &(visitor)->err, text);                       \
        assert_int_equal((visitor)->err.code, wanted_code);                                        \
    } while (0)

// What lies at a JSON Pointer; `quoted` is NULL for nothing.
void expect_json(const cJSON *json, const char *pointer, const char *quoted);

#define expect_shown(visitor, pointer, quoted)                                                     \
    expect_json((visitor)->offer.shown.document, pointer, quoted)
