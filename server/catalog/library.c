#include "catalog/library.h"

#include <stdio.h>
#include <string.h>

#include "catalog/product_form.h"

enum { LINEAGE_LIMIT = 16 };

const char *library_local_name(const char *name)
{
    const char *slash = strrchr(name, '/');
    return slash ? slash + 1 : name;
}

const char *library_source_of(const cJSON *entry)
{
    const char *from = json_text(entry, "from");
    return from && strcmp(from, VIEW_PLAIN_MATERIAL) != 0 ? from : NULL;
}

// Leaves in `entry` the fields of `source` under its own, and its label, swatch and data.
static bool inherit(cJSON *entry, const cJSON *source, struct error *err)
{
    cJSON_DeleteItemFromObjectCaseSensitive(entry, "from");
    cJSON *whole = form_view_part(source, "materials", err);
    cJSON *own = whole ? form_view_part(entry, "materials", err) : NULL;
    bool ok = own && layer_apply(whole, own, view_field_member(&view_root, "materials"), err)
              && json_put(whole, "from", cJSON_CreateString(VIEW_PLAIN_MATERIAL), err);
    JSON_EACH (item, own)
        cJSON_DeleteItemFromObjectCaseSensitive(entry, item->string);
    JSON_EACH (item, whole)
        ok = ok && json_put_copy(entry, item->string, item, err);
    cJSON_Delete(own);
    cJSON_Delete(whole);
    return ok;
}

static bool make_whole(cJSON *material, const cJSON *materials, int depth, struct error *err)
{
    const char *from = library_source_of(material);
    cJSON *source = json_member(materials, from);
    if (from && (!source || depth == LINEAGE_LIMIT)) {
        if (source)
            error_set(err, ERROR_INVALID, "leads back to itself, or through more than %d others",
                      LINEAGE_LIMIT);
        else
            json_fail_unknown(materials, "material of this library", from, err);
        return trail_fail(TRAIL(TRAIL(TRAIL(NULL, "materials"), material->string), "from"), err);
    }
    return (!source || make_whole(source, materials, depth + 1, err))
           && inherit(material, source, err);
}

cJSON *library_parse(struct bytes text, struct error *err)
{
    cJSON *library = form_parse(&library_form, text, err);
    const cJSON *materials = json_member(library, "materials");
    bool ok = library != NULL;
    JSON_EACH (material, materials)
        ok = ok && make_whole(material, materials, 0, err);
    return json_kept_if(ok, library);
}

static cJSON *look_up(const struct libraries *libraries, const char *key, const char *kind,
                      const char *name, struct error *err)
{
    const char *local = library_local_name(name);
    if (local - name < 2) {
        error_set(err, ERROR_INVALID, "\"%.80s\" must be a library's name, a slash and its %s's",
                  name, kind);
        return NULL;
    }
    char library[VIEW_NAME_LIMIT_BYTES + 1];
    snprintf(library, sizeof library, "%.*s", (int)(local - name) - 1, name);
    const cJSON *trial = candidate_find(libraries->candidates, ASSET_LIBRARY, library);
    const struct document *held = trial ? NULL : catalog_library(libraries->catalog, library, err);
    if (!trial && !held)
        return NULL;
    const cJSON *entries = json_member(held ? held->parsed : trial, key);
    cJSON *copy = cJSON_Duplicate(json_member(entries, local), true);
    if (!json_member(entries, local)) {
        json_fail_unknown(entries, kind, local, err);
        error_add_context(err, "the library \"%.80s\"", library);
    } else if (!copy) {
        json_fail_for_memory(err);
    }
    cache_release(held);
    return copy;
}

cJSON *library_material(const struct libraries *libraries, const char *name, struct error *err)
{
    return look_up(libraries, "materials", "material", name, err);
}

// `material` is a name, an entry of a view's `materials`, or NULL. `group` is a full name.
static bool give_full_name(cJSON *material, const char *group, struct error *err)
{
    cJSON *name = library_source_of(material) ? json_member(material, "from") : material;
    if (!cJSON_IsString(name) || strchr(name->valuestring, '/'))
        return true;
    char full[VIEW_NAME_LIMIT_BYTES + 1];
    if (snprintf(full, sizeof full, "%.*s%s", (int)(library_local_name(group) - group), group,
                 name->valuestring)
        >= (int)sizeof full)
        return fail_as(err, ERROR_LIMIT, "a name has at most %d bytes", VIEW_NAME_LIMIT_BYTES);
    return cJSON_SetValuestring(name, full) || json_fail_for_memory(err);
}

static bool give_full_names(const cJSON *view, const char *group, struct error *err)
{
    bool ok = true;
    JSON_EACH (entry, json_member(view, "materials"))
        ok = ok && give_full_name(entry, group, err);
    JSON_EACH (node, json_member(view, "nodes"))
        ok = ok && give_full_names(node, group, err);
    return ok;
}

cJSON *library_group(const struct libraries *libraries, const char *name, struct error *err)
{
    cJSON *group = look_up(libraries, "options", "group", name, err);
    bool ok = group != NULL;
    JSON_EACH (choice, json_member(group, "choices"))
        ok = ok
             && give_full_name(cJSON_IsString(choice) ? choice : json_member(choice, "material"),
                               name, err)
             && give_full_name(json_member(json_member(choice, "swatch"), "material"), name, err)
             && give_full_names(json_member(choice, "view"), name, err);
    return json_kept_if(ok, group);
}

bool library_is_used(const cJSON *view)
{
    JSON_EACH (entry, json_member(view, "materials"))
        if (library_source_of(entry))
            return true;
    JSON_EACH (node, json_member(view, "nodes"))
        if (library_is_used(node))
            return true;
    return false;
}

static bool expand_materials(const cJSON *parent, const struct libraries *libraries,
                             const struct trail *trail, struct error *err)
{
    JSON_EACH (entry, json_member(parent, "materials")) {
        if (!library_source_of(entry))
            continue;
        cJSON *source = library_material(libraries, library_source_of(entry), err);
        bool ok = source && inherit(entry, source, err);
        cJSON_Delete(source);
        if (!ok)
            return trail_fail(TRAIL(TRAIL(TRAIL(trail, "materials"), entry->string), "from"), err);
    }
    return true;
}

bool library_expand_view(cJSON *view, const struct libraries *libraries, const struct trail *trail,
                         struct error *err)
{
    JSON_EACH (node, json_member(view, "nodes"))
        if (!expand_materials(node, libraries, TRAIL(TRAIL(trail, "nodes"), node->string), err))
            return false;
    return expand_materials(view, libraries, trail, err);
}
