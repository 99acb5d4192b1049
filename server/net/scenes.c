#include "net/scenes.h"

#include "catalog/product.h"
#include "catalog/product_grant.h"
#include "net/swatches.h"
#include "scene/swatch.h"

static bool add_name(cJSON *array, enum asset_kind kind, const char *name, bool goes_first)
{
    cJSON *entry = kind == ASSET_MODEL ? cJSON_CreateObject() : cJSON_CreateString(name);
    return entry
           && (goes_first ? cJSON_InsertItemInArray(array, 0, entry)
                          : cJSON_AddItemToArray(array, entry))
           && (kind != ASSET_MODEL || cJSON_AddStringToObject(entry, "name", name));
}

static bool add_names(cJSON *list, const char *key, enum asset_kind kind, struct call *call)
{
    struct catalog *catalog = call->desk->catalog;
    char first[ASSET_NAME_BYTES] = "";
    if (kind == ASSET_MODEL && *call->grant.scenes.text
        && !grant_first_scene(first, &call->grant, catalog, &call->err))
        return false;
    char **names = catalog_names(catalog, kind, &call->err);
    cJSON *array = names ? cJSON_AddArrayToObject(list, key) : NULL;
    bool ok = array != NULL;
    for (char **name = names; ok && *name; name++)
        ok = !grant_lists(&call->grant, kind, *name)
             || add_name(array, kind, *name, strcmp(*name, first) == 0);
    free(names);
    return ok;
}

bool scenes_get(struct call *call)
{
    cJSON *list = cJSON_CreateObject();
    return call_answer(call, list,
                       add_names(list, "scenes", ASSET_MODEL, call)
                           && add_names(list, "environments", ASSET_ENVIRONMENT, call)
                           && add_names(list, "images", ASSET_IMAGE, call)
                           && add_names(list, "luts", ASSET_LUT, call));
}

bool schema_get(struct call *call)
{
    cJSON *schema = view_schema();
    return call_answer(call, schema, schema != NULL);
}

static bool add_corner(cJSON *bounds, const char *key, const struct scene *scene, double sign)
{
    double corner[3];
    for (int i = 0; i < 3; i++)
        corner[i] = scene->origin[i] + sign * scene->half_extent[i];
    return cJSON_AddItemToObjectCS(bounds, key, cJSON_CreateDoubleArray(corner, 3));
}

// NULL when out of memory.
static cJSON *describe_model(const struct scene *scene)
{
    cJSON *description = view_describe_model(&scene->model);
    cJSON *bounds = cJSON_AddObjectToObject(description, "bounds");
    if (bounds && add_corner(bounds, "min", scene, -1) && add_corner(bounds, "max", scene, 1))
        return description;
    cJSON_Delete(description);
    return NULL;
}

static bool is_among(const char *key, const char *const *keys)
{
    while (*keys && strcmp(*keys, key) != 0)
        keys++;
    return *keys != NULL;
}

static void keep_only(cJSON *parent, const char *const *keys)
{
    for (cJSON *item = parent->child, *next; item; item = next) {
        next = item->next;
        if (!item->string || !is_among(item->string, keys))
            cJSON_Delete(cJSON_DetachItemViaPointer(parent, item));
    }
}

// Leaves what a shop's page needs. Whatever a description gains later is withheld too.
static void withhold_insides(cJSON *description)
{
    static const char *const lists[] = {"materials", "cameras", "animations", NULL};
    static const char *const keys[] = {"name",      "baseColor", "sheenColor",
                                       "roughness", "metallic",  "variants",
                                       "default",   "duration",  NULL};
    cJSON_DeleteItemFromObjectCaseSensitive(description, "triangles");
    JSON_EACH (member, description) {
        if (is_among(member->string, lists))
            JSON_EACH (entry, member)
                keep_only(entry, keys);
        else if (!is_among(member->string, (const char *const[]){"variants", "bounds", NULL}))
            keep_only(member, (const char *const[]){NULL});
    }
}

// NULL on failure.
static cJSON *describe_for(struct call *call)
{
    struct catalog *catalog = call->desk->catalog;
    struct hash hash;
    const struct scene *scene =
        catalog_scene(catalog, call->name, (struct stage_listener){0}, &call->err);
    if (!scene)
        return NULL;
    cJSON *description = describe_model(scene);
    cache_release(scene);
    if (!(call->grant.powers & POWER_INSPECT) && strcmp(call->name, SWATCH_SCENE) != 0)
        withhold_insides(description);
    return json_kept_if(
        catalog_hash(catalog, ASSET_MODEL, call->name, &hash, &call->err)
            && json_put(description, "name", cJSON_CreateString(call->name), &call->err)
            && json_put(description, "hash", cJSON_CreateString(hash.text), &call->err),
        description);
}

bool scene_get(struct call *call)
{
    struct catalog *catalog = call->desk->catalog;
    struct error *err = &call->err;
    cJSON *description =
        grant_check_scene(&call->grant, catalog, call->name, err) ? describe_for(call) : NULL;
    cJSON *product = description ? product_describe(catalog, call->name, &call->grant, err) : NULL;
    bool ok = product && json_put(description, "product", product, err)
              && (access_names_have_all(&call->grant.assets)
                  || swatches_attribute(product, call->name, err));
    return json_kept_if(ok, description) && call_answer(call, description, true);
}
