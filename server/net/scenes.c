#include "net/scenes.h"

#include "catalog/product.h"

static bool add_names(cJSON *list, const char *key, enum asset_kind kind, struct call *call)
{
    char **names = catalog_names(call->desk->catalog, kind, &call->err);
    cJSON *array = names ? cJSON_AddArrayToObject(list, key) : NULL;
    bool ok = array != NULL;
    for (char **name = names; ok && *name; name++) {
        cJSON *entry = kind == ASSET_MODEL ? cJSON_CreateObject() : cJSON_CreateString(*name);
        ok = cJSON_AddItemToArray(array, entry)
             && (kind != ASSET_MODEL || cJSON_AddStringToObject(entry, "name", *name));
    }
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

bool scene_get(struct call *call)
{
    struct catalog *catalog = call->desk->catalog;
    struct error *err = &call->err;
    struct hash hash;
    const struct scene *scene = catalog_scene(catalog, call->name, (struct stage_listener){0}, err);
    cJSON *product = scene && catalog_hash(catalog, ASSET_MODEL, call->name, &hash, err)
                         ? product_describe(catalog, call->name, err)
                         : NULL;
    cJSON *description = product ? describe_model(scene) : NULL;
    cache_release(scene);
    if (!product)
        return false;
    bool is_whole = cJSON_AddStringToObject(description, "name", call->name)
                    && cJSON_AddStringToObject(description, "hash", hash.text)
                    && cJSON_AddItemToObjectCS(description, "product", product);
    if (!is_whole)
        cJSON_Delete(product);
    return call_answer(call, description, is_whole);
}
