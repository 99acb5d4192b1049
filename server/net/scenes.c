#include "net/scenes.h"

#include "catalog/product.h"

static bool add_scene_names(cJSON *array, char *const *names)
{
    for (; *names; names++) {
        cJSON *entry = cJSON_CreateObject();
        if (!cJSON_AddItemToArray(array, entry) || !cJSON_AddStringToObject(entry, "name", *names))
            return false;
    }
    return true;
}

static bool add_strings(cJSON *array, char *const *strings)
{
    while (*strings && cJSON_AddItemToArray(array, cJSON_CreateString(*strings)))
        strings++;
    return !*strings;
}

bool scenes_get(struct call *call)
{
    char **models = catalog_names(call->desk->catalog, ASSET_MODEL, &call->err);
    char **maps = catalog_names(call->desk->catalog, ASSET_ENVIRONMENT, &call->err);
    cJSON *list = cJSON_CreateObject();
    cJSON *scenes = cJSON_AddArrayToObject(list, "scenes");
    cJSON *environments = cJSON_AddArrayToObject(list, "environments");
    bool is_whole = models && maps && scenes && environments && add_scene_names(scenes, models)
                    && add_strings(environments, maps);
    free(models);
    free(maps);
    return call_answer(call, list, is_whole);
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
    cJSON *description = model_describe(&scene->model);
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
