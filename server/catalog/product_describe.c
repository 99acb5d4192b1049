// A product as clients see it.
#include <stdio.h>
#include <string.h>

#include "catalog/product.h"
#include "catalog/product_basis.h"
#include "catalog/product_form.h"
#include "catalog/product_grant.h"
#include "catalog/product_swatch.h"

// Adds {"name", "label"} to a list. The label is `fallback`'s if the entry has none.
static cJSON *add_named(cJSON *list, const cJSON *entry, const cJSON *fallback, struct error *err)
{
    const char *label = json_text(json_member(entry, "label") ? entry : fallback, "label");
    cJSON *item = json_put(list, NULL, cJSON_CreateObject(), err);
    return json_put(item, "name", cJSON_CreateString(entry->string), err)
                   && json_put(item, "label", cJSON_CreateString(label ? label : entry->string),
                               err)
               ? item
               : NULL;
}

static bool add_variant(cJSON *item, const cJSON *entry, struct error *err)
{
    const char *variant = json_text(json_member(entry, "view"), "variant");
    return !variant || json_put(item, "variant", cJSON_CreateString(variant), err);
}

static bool add_choice(cJSON *list, const cJSON *choice, struct catalog *catalog, struct error *err)
{
    const char *from = library_source_of(json_member(choice, "material"));
    cJSON *material =
        from ? library_material(&(struct libraries){.catalog = catalog}, from, err) : NULL;
    cJSON *item = !from || material ? add_named(list, choice, material, err) : NULL;
    bool ok = item && json_put(item, "swatch", swatch_describe(choice, material), err)
              && add_variant(item, choice, err) && json_object_at(item, "data", err)
              && json_put_merged(item, "data", json_member(material, "data"), err)
              && json_put_merged(item, "data", json_member(choice, "data"), err);
    cJSON_Delete(material);
    return ok;
}

static bool add_options(cJSON *list, const cJSON *groups, struct catalog *catalog,
                        struct error *err)
{
    JSON_EACH (group, groups) {
        cJSON *item = add_named(list, group, NULL, err);
        cJSON *choices = json_put_copy(item, "default", json_member(group, "default"), err)
                             ? json_put(item, "choices", cJSON_CreateArray(), err)
                             : NULL;
        JSON_EACH (choice, json_member(group, "choices"))
            if (!add_choice(choices, choice, catalog, err))
                return false;
    }
    return list != NULL;
}

static bool add_text(cJSON *item, const cJSON *entry, const char *key, const char *fallback,
                     struct error *err)
{
    const char *text = json_text(entry, key);
    return json_put(item, key, cJSON_CreateString(text ? text : fallback), err);
}

static bool add_rule(cJSON *list, const cJSON *rule, struct error *err)
{
    cJSON *item = json_put(list, NULL, cJSON_CreateObject(), err);
    cJSON *exclude = json_object_at(item, "exclude", err);
    JSON_EACH (names, json_member(rule, "exclude")) {
        cJSON *choices = json_put(exclude, names->string, cJSON_CreateArray(), err);
        NAMES_EACH (name, names)
            if (!json_put(choices, NULL, cJSON_CreateString(name->valuestring), err))
                return false;
    }
    return add_text(item, rule, "reason", "", err);
}

static bool add_camera(cJSON *list, const cJSON *camera, struct error *err)
{
    return json_put(add_named(list, camera, NULL, err), "camera",
                    form_view_part(camera, "camera", err), err);
}

static bool add_hotspot(cJSON *list, const cJSON *hotspot, struct error *err)
{
    cJSON *item = add_named(list, hotspot, NULL, err);
    bool ok = add_text(item, hotspot, "text", "", err);
    JSON_EACH (member, hotspot)
        ok = ok && json_put_copy(item, member->string, member, err);
    return ok;
}

static bool add_place(cJSON *list, const cJSON *place, struct error *err)
{
    return json_put_copy(add_named(list, place, NULL, err), "path", json_member(place, "path"),
                         err);
}

static bool add_each(cJSON *described, const struct basis *basis, const char *key,
                     bool (*add)(cJSON *list, const cJSON *entry, struct error *err),
                     struct error *err)
{
    cJSON *list = json_put(described, key, cJSON_CreateArray(), err);
    bool ok = list != NULL;
    JSON_EACH (entry, basis_member(basis, key))
        ok = ok && add(list, entry, err);
    return ok;
}

static bool add_paths(cJSON *described, const char *name, const cJSON *paths, struct error *err)
{
    cJSON *list = json_put(described, name, paths ? cJSON_CreateArray() : cJSON_CreateNull(), err);
    bool ok = list != NULL;
    JSON_EACH (path, paths) {
        char text[3 * VIEW_NAME_LIMIT_BYTES] = "";
        JSON_EACH (key, path)
            snprintf(text + strlen(text), sizeof text - strlen(text), "%s%s", *text ? "." : "",
                     key->valuestring);
        ok = ok && json_put(list, NULL, cJSON_CreateString(text), err);
    }
    return ok;
}

static bool describe(cJSON *described, const struct basis *basis, struct catalog *catalog,
                     struct error *err)
{
    const cJSON *document = basis->product->document, *limits = basis_member(basis, "cameraLimits");
    return add_text(described, document, "title", basis->scene, err)
           && add_text(described, document, "description", "", err)
           && add_variant(described, document, err)
           && (add_options(json_put(described, "options", cJSON_CreateArray(), err), basis->groups,
                           catalog, err)
               || product_fail(basis->scene, err))
           && add_each(described, basis, "rules", add_rule, err)
           && add_each(described, basis, "cameras", add_camera, err)
           && json_put(described, "cameraLimits",
                       limits ? cJSON_Duplicate(limits, true) : cJSON_CreateObject(), err)
           && add_each(described, basis, "hotspots", add_hotspot, err)
           && add_paths(described, "listed", basis->product->editable, err)
           && add_each(described, basis, "personalise", add_place, err);
}

cJSON *product_describe(struct catalog *catalog, const char *scene,
                        const struct access_grant *grant, struct error *err)
{
    if (!grant_check_scene(grant, catalog, scene, err))
        return NULL;
    struct basis *basis = basis_create(catalog, scene, true, (struct stage_listener){0}, err);
    cJSON *described = cJSON_CreateObject(), *editable = NULL;
    bool ok = basis && describe(described, basis, catalog, err)
              && grant_editable(&editable, grant, basis->product, err)
              && add_paths(described, "editable", editable, err);
    cJSON_Delete(editable);
    basis_release(basis);
    return json_kept_if(ok, described);
}
