#include "catalog/product_grant.h"

#include <stdio.h>

#include "catalog/internal.h"
#include "catalog/product_paths.h"
#include "scene/sky.h"
#include "scene/swatch.h"

// For a product that does not say: all that a page sets but the product itself.
static const struct access_names SHOPPER_PATHS = {
    "scene\0camera\0options\0variant\0animation\0environment\0background\0floor\0"
    "display.exposure\0display.toneMap\0display.whiteBalance"};

// ---- Names ----

static bool is_sky(const char *name)
{
    for (const char *const *sky = sky_names; *sky; sky++)
        if (strcmp(*sky, name) == 0)
            return true;
    return false;
}

static const struct access_names *names_of(const struct access_grant *grant, enum asset_kind kind)
{
    return kind == ASSET_MODEL ? &grant->scenes : &grant->assets;
}

bool grant_lists(const struct access_grant *grant, enum asset_kind kind, const char *name)
{
    return !grant || access_names_have(names_of(grant, kind), name)
           || (kind == ASSET_ENVIRONMENT && is_sky(name));
}

// A file also answers to the end of its path, so a name that the grant has may lead to one that it
// lacks. The catalog's own errors would suggest other names.
static bool check_exists(const struct access_grant *grant, struct catalog *catalog,
                         enum asset_kind kind, const char *name, struct error *err)
{
    char listed[ASSET_NAME_BYTES];
    struct hash pin;
    const char *end = name_pin(name, &pin);
    size_t length = end ? (size_t)(end - name) : strlen(name);
    bool is_found = catalog_listed_name(catalog, kind, name, listed, err);
    if (!is_found && err->code == ERROR_INTERNAL)
        return false;
    return (is_found
            && ((strlen(listed) == length && strncmp(listed, name, length) == 0)
                || grant_lists(grant, kind, listed)))
           || fail_as(err, ERROR_NOT_FOUND, "unknown %s \"%.200s\"", catalog_noun(kind), name);
}

static bool has_scene(const struct access_grant *grant, const char *scene, struct error *err)
{
    return (strcmp(scene, SWATCH_SCENE) == 0 && *grant->scenes.text)
           || access_check_scene(grant, scene, err);
}

bool grant_check_scene(const struct access_grant *grant, struct catalog *catalog, const char *scene,
                       struct error *err)
{
    return !grant || access_names_have_all(&grant->scenes)
           || (has_scene(grant, scene, err)
               && check_exists(grant, catalog, ASSET_MODEL, scene, err));
}

bool grant_first_scene(char scene[ASSET_NAME_BYTES], const struct access_grant *grant,
                       struct catalog *catalog, struct error *err)
{
    if (!grant || strcmp(grant->scenes.text, "*") == 0)
        return catalog_listed_name(catalog, ASSET_MODEL, NULL, scene, err);
    const char *first = grant->scenes.text;
    if (!*first)
        return access_refuse(grant, err, "see any scene");
    stpcpy(scene, first);
    if (first[strlen(first) - 1] != '*')
        return true;
    char **names = catalog_names(catalog, ASSET_MODEL, err), **name = names;
    while (name && *name && !grant_lists(grant, ASSET_MODEL, *name))
        name++;
    if (name && *name)
        snprintf(scene, ASSET_NAME_BYTES, "%s", *name);
    free(names);
    return names != NULL;
}

// ---- Other assets ----

struct inquiry {
    const struct access_grant *grant;
    struct catalog *catalog;
    struct error *err;
};

// Whoever knows a picture's name or an asset's hash has been told it.
static bool check_asset(const struct inquiry *inquiry, enum asset_kind kind, const char *name)
{
    const struct access_grant *grant = inquiry->grant;
    struct hash pin, hash;
    size_t prefix = strlen(PICTURE_PREFIX);
    if (!name
        || (kind == ASSET_IMAGE && strncmp(name, PICTURE_PREFIX, prefix) == 0
            && hash_parse(&hash, name + prefix)))
        return true;
    if (grant_lists(grant, kind, name))
        return check_exists(grant, inquiry->catalog, kind, name, inquiry->err);
    return (name_pin(name, &pin) && catalog_hash(inquiry->catalog, kind, name, &hash, inquiry->err)
            && hash_equal(hash, pin))
           || access_check_asset(grant, name, inquiry->err);
}

static bool check_image(const char *name, const struct trail *trail, void *context)
{
    const struct inquiry *inquiry = context;
    return check_asset(inquiry, ASSET_IMAGE, name) || trail_fail(trail, inquiry->err);
}

static bool check_libraries(const struct inquiry *inquiry, const cJSON *holder)
{
    JSON_EACH (material, json_member(holder, "materials")) {
        const char *from = library_source_of(material), *slash = from ? strrchr(from, '/') : NULL;
        if (!slash)
            continue;
        char library[ASSET_NAME_BYTES];
        snprintf(library, sizeof library, "%.*s", (int)(slash - from), from);
        if (!check_asset(inquiry, ASSET_LIBRARY, library))
            return false;
    }
    JSON_EACH (node, json_member(holder, "nodes"))
        if (!check_libraries(inquiry, node))
            return false;
    return true;
}

static bool check_assets(struct inquiry inquiry, const struct view *asked)
{
    return access_names_have_all(&inquiry.grant->assets)
           || (check_asset(&inquiry, ASSET_ENVIRONMENT, asked->environment.map)
               && check_asset(&inquiry, ASSET_LUT, asked->lut_name)
               && check_libraries(&inquiry, asked->document)
               && layer_each_image(asked->document, &view_root, NULL, check_image, &inquiry));
}

// ---- Fields ----

bool grant_restricts(const struct access_grant *grant)
{
    return grant && (*grant->editable.text || grant->role == ACCESS_SHOPPER);
}

static bool add_parsed(cJSON *paths, const char *text, struct error *err)
{
    cJSON *path =
        path_parse(&(cJSON){.type = cJSON_String, .valuestring = (char *)text}, false, err);
    return path ? json_put(paths, NULL, path, err) != NULL
                : fail_within(err, "the token's editable: %.80s", text);
}

// Whether a point is hidden tells where the surface is.
static bool add_products_paths(cJSON *paths, const struct access_grant *grant,
                               const struct product *product, struct error *err)
{
    JSON_EACH (path, product->editable)
        if ((grant->powers & POWER_POSITIONS || strcmp(path->child->valuestring, "hotspots") != 0)
            && !json_put_copy(paths, NULL, path, err))
            return false;
    return true;
}

static bool add_named_paths(cJSON *paths, const struct access_names *names,
                            const struct product *product, struct error *err)
{
    bool ok = true;
    ACCESS_NAMES_EACH (text, names)
        ok = ok && add_parsed(paths, text, err);
    JSON_EACH (place, json_member(product->document, "personalise"))
        ok = ok && json_put_copy(paths, NULL, json_member(place, "path"), err);
    return ok;
}

// Those of a grant that restricts. NULL on failure.
static cJSON *own_paths(const struct access_grant *grant, const struct product *product,
                        struct error *err)
{
    cJSON *paths = cJSON_CreateArray();
    if (!paths)
        return json_kept_if(json_fail_for_memory(err), NULL);
    if (*grant->editable.text)
        return json_kept_if(add_named_paths(paths, &grant->editable, product, err), paths);
    if (product->editable)
        return json_kept_if(add_products_paths(paths, grant, product, err), paths);
    return json_kept_if(
        add_named_paths(paths, &SHOPPER_PATHS, product, err)
            && (!(grant->powers & POWER_DEPTH) || add_parsed(paths, "display.channel", err))
            && (!(grant->powers & POWER_POSITIONS) || add_parsed(paths, "hotspots", err)),
        paths);
}

static bool check_fields(const struct access_grant *grant, const struct product *product,
                         const struct view *asked, struct error *err)
{
    cJSON *paths = own_paths(grant, product, err);
    if (!paths)
        return false;
    struct error refusal;
    access_refuse(grant, &refusal, "set it");
    bool ok = paths_confine(paths, asked->document, &refusal, err);
    cJSON_Delete(paths);
    return ok;
}

static bool check_geometry(const struct access_grant *grant, const struct view *asked,
                           struct error *err)
{
    if ((asked->channel == CHANNEL_DEPTH || asked->channel == CHANNEL_NORMAL)
        && !access_check(grant, POWER_DEPTH, err))
        return fail_within(err, "display.channel");
    JSON_EACH (hotspot, json_member(asked->document, "hotspots"))
        if (!json_member(hotspot, "position") && !access_check(grant, POWER_POSITIONS, err))
            return fail_within(err, "a hotspot with no position");
    return true;
}

bool grant_check_view(const struct access_grant *grant, struct catalog *catalog, const char *scene,
                      const struct product *product, const struct view *asked, struct error *err)
{
    // The swatch's own product file confines its views.
    return !grant
           || (has_scene(grant, scene, err)
               && (!grant_restricts(grant) || strcmp(scene, SWATCH_SCENE) == 0
                   || check_fields(grant, product, asked, err))
               && check_geometry(grant, asked, err)
               && check_assets((struct inquiry){grant, catalog, err}, asked));
}

bool grant_editable(cJSON **paths, const struct access_grant *grant, const struct product *product,
                    struct error *err)
{
    if (!grant_restricts(grant)) {
        *paths = cJSON_Duplicate(product->editable, true);
        return *paths || !product->editable || json_fail_for_memory(err);
    }
    *paths = own_paths(grant, product, err);
    if (*paths && product->editable && *grant->editable.text) {
        cJSON *own = *paths;
        *paths = paths_intersect(product->editable, own, err);
        cJSON_Delete(own);
    }
    return *paths != NULL;
}
