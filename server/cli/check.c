// `pathcast check`: product files and libraries, against all that they name.
#include <stdio.h>

#include "catalog/product_file.h"
#include "cli/commands.h"
#include "cli/data.h"

static bool check_library(struct catalog *catalog, const char *name, struct error *err)
{
    const struct document *library = catalog_library(catalog, name, err);
    bool ok =
        library
        && (library_check(&(struct candidate){ASSET_LIBRARY, name, .contents = library->parsed},
                          catalog, err)
            || fail_within(err, "the library \"%s\"", name));
    cache_release(library);
    return ok;
}

static bool check_product(struct catalog *catalog, const char *name, struct error *err)
{
    const struct document *product = NULL;
    bool ok = catalog_has(catalog, ASSET_MODEL, name, err)
              && product_acquire(&product, catalog, name, (struct stage_listener){0}, err);
    cache_release(product);
    return ok;
}

// Goes on after a fault, so that one run lists them all.
static bool check_all(struct catalog *catalog, enum asset_kind kind, const char *title,
                      bool (*check)(struct catalog *, const char *name, struct error *))
{
    struct error err;
    char **names = catalog_names(catalog, kind, &err);
    if (!names)
        return cli_status(false, &err) == EXIT_SUCCESS;
    size_t count = 0, broken = 0;
    for (; names[count]; count++)
        broken += cli_status(check(catalog, names[count], &err), &err) != EXIT_SUCCESS;
    printf("%s: %zu checked, %zu broken\n", title, count, broken);
    free(names);
    return broken == 0;
}

// A product file with a slip in its name is no one's, and leaves its model open to every edit.
static void list_plain_models(struct catalog *catalog)
{
    struct error err;
    char **names = catalog_names(catalog, ASSET_MODEL, &err);
    for (size_t i = 0; names && names[i]; i++) {
        const struct document *product;
        if (catalog_product(catalog, names[i], &product, &err)
            && (!product || ((const struct product *)product->parsed)->foreign))
            printf("no product file: %s\n", names[i]);
        cache_release(product);
    }
    free(names);
}

int cli_check(int argc, char **argv)
{
    struct catalog_options catalog_options = {.cache_limit_mib = DATA_CACHE_MIB};
    const struct cli_option options[] = {DATA_OPTIONS(&catalog_options), {0}};
    const struct cli_syntax syntax = {
        "FILES or FOLDERS [OPTIONS]",
        "Checks every library, and every product file against its model, and names the\n"
        "key of the first fault in each. It needs no device.",
        options};
    struct cli_arguments arguments;
    if (!cli_parse(&arguments, &syntax, argc, argv))
        return arguments.status;
    if (arguments.operand_count == 0)
        return cli_usage_error(argv[0], "give the shop's files or folders");
    struct error err;
    struct catalog *catalog = data_open_catalog(&arguments, catalog_options, &err);
    if (!catalog)
        return cli_status(false, &err);
    bool ok = check_all(catalog, ASSET_LIBRARY, "libraries", check_library);
    ok &= check_all(catalog, ASSET_PRODUCT, "products", check_product);
    list_plain_models(catalog);
    catalog_destroy(catalog);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
