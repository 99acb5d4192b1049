#include "net/scenes.h"

#include "catalog/catalog.h"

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

static cJSON *scenes_list(struct catalog *catalog, struct error *err)
{
    char **models = catalog_names(catalog, ASSET_MODEL, err);
    char **maps = catalog_names(catalog, ASSET_ENVIRONMENT, err);
    cJSON *list = cJSON_CreateObject();
    cJSON *scenes = cJSON_AddArrayToObject(list, "scenes");
    cJSON *environments = cJSON_AddArrayToObject(list, "environments");
    bool ok = models && maps && scenes && environments && add_scene_names(scenes, models)
              && add_strings(environments, maps);
    free(models);
    free(maps);
    if (ok)
        return list;
    cJSON_Delete(list);
    return NULL;
}

static bool add_corner(cJSON *bounds, const char *key, const struct scene *scene, double sign)
{
    double corner[3];
    for (int i = 0; i < 3; i++)
        corner[i] = scene->origin[i] + sign * scene->half_extent[i];
    return cJSON_AddItemToObjectCS(bounds, key, cJSON_CreateDoubleArray(corner, 3));
}

static cJSON *scenes_describe(struct catalog *catalog, const char *name, struct error *err)
{
    const struct scene *scene = catalog_scene(catalog, name, (struct stage_listener){0}, err);
    if (!scene)
        return NULL;
    cJSON *description = model_describe(&scene->model);
    cJSON *bounds = cJSON_AddObjectToObject(description, "bounds");
    bool ok = bounds && add_corner(bounds, "min", scene, -1) && add_corner(bounds, "max", scene, 1)
              && cJSON_AddStringToObject(description, "name", name);
    cache_release(scene);
    if (ok)
        return description;
    cJSON_Delete(description);
    error_set(err, ERROR_INTERNAL, "out of memory");
    return NULL;
}

bool scenes_get(struct call *call)
{
    return reply_json(&call->reply, MHD_HTTP_OK, scenes_list(call->desk->catalog, &call->err),
                      &call->err);
}

bool scene_get(struct call *call)
{
    cJSON *description = scenes_describe(call->desk->catalog, call->name, &call->err);
    return description && reply_json(&call->reply, MHD_HTTP_OK, description, &call->err);
}
