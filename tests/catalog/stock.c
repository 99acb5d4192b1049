#include "catalog/stock.h"

#include <stdio.h>
#include <string.h>

const void *released(const void *loaded)
{
    cache_release(loaded);
    return loaded;
}

void expect_names(struct catalog *catalog, enum asset_kind kind, const char *wanted)
{
    struct error err;
    char joined[256] = "", **names = catalog_names(catalog, kind, &err);
    expect_ok(names, &err);
    for (char **name = names; *name; name++)
        snprintf(strchr(joined, 0), sizeof joined - strlen(joined), "%s;", *name);
    free(names);
    assert_string_equal(joined, wanted);
}
