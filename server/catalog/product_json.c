#include "catalog/product_json.h"

#include <stdio.h>
#include <string.h>

enum { PATH_BYTES = 320 };

static void trail_print(char path[PATH_BYTES], const struct trail *trail)
{
    if (!trail)
        return;
    trail_print(path, trail->up);
    size_t used = strlen(path);
    if (trail->key)
        snprintf(path + used, PATH_BYTES - used, "%s%.80s", used ? "." : "", trail->key);
    else
        snprintf(path + used, PATH_BYTES - used, "[%d]", trail->index);
}

bool trail_fail(const struct trail *trail, struct error *err)
{
    char path[PATH_BYTES] = "";
    trail_print(path, trail);
    return trail ? fail_within(err, "%s", path) : false;
}

// A view's errors begin with "view:" or with a path; `own` is the part that the trail replaces.
static bool fail_in_view(const struct trail *trail, const char *own, struct error *err)
{
    char path[PATH_BYTES] = "";
    trail_print(path, trail);
    struct error inner = *err;
    size_t length = strlen(own);
    bool has_own = strncmp(inner.message, own, length) == 0;
    return fail_as(err, inner.code, "%s%s%s", path, has_own ? "" : ".",
                   inner.message + (has_own ? length : 0));
}

bool trail_check_view(const struct trail *trail, const char *key, const cJSON *json,
                      struct error *err)
{
    bool is_entry = key && view_field_member(&view_root, key)->type == FIELD_MAP;
    char own[64];
    snprintf(own, sizeof own, "%s%s", key ? key : "view", is_entry ? "._" : "");
    cJSON *wrapper = key ? cJSON_CreateObject() : NULL;
    struct view view = {0};
    bool ok = (!key
               || json_put_copy(is_entry ? json_object_at(wrapper, key, err) : wrapper,
                                is_entry ? "_" : key, json, err))
              && (view_create(&view, key ? wrapper : json, err) || fail_in_view(trail, own, err));
    view_destroy(&view);
    cJSON_Delete(wrapper);
    return ok;
}

// ---- Layers ----

static bool lay_members(cJSON *object, const cJSON *patch, const struct field *field, bool is_entry,
                        struct error *err);

static bool lay_texture(cJSON *object, cJSON *before, const cJSON *patch, const struct field *field,
                        struct error *err)
{
    if (cJSON_IsString(patch))
        return json_put_copy(before, "image", patch, err);
    cJSON *placed = cJSON_CreateObject();
    placed = json_kept_if(json_put_copy(placed, "image", before, err), placed);
    placed = json_put(object, patch->string, placed, err);
    return placed && lay_members(placed, patch, field, false, err);
}

static bool lay_value(cJSON *object, cJSON *before, const cJSON *patch, const struct field *field,
                      bool is_entry, struct error *err)
{
    if (before && field->type == FIELD_TEXTURE
        && ((cJSON_IsObject(before) && cJSON_IsString(patch))
            || (cJSON_IsString(before) && cJSON_IsObject(patch))))
        return lay_texture(object, before, patch, field, err);
    if (before && cJSON_IsObject(patch) && cJSON_IsObject(before))
        return lay_members(before, patch, field, is_entry, err);
    if (field->type == FIELD_TEXTURE && cJSON_IsFalse(before) && cJSON_IsObject(patch)
        && !json_text(patch, "image"))
        return true;
    cJSON_Delete(cJSON_DetachItemViaPointer(object, before));
    if (cJSON_IsNull(patch))
        return true;
    if (!cJSON_IsObject(patch))
        return json_append(object, patch->string, cJSON_Duplicate(patch, true), err);
    cJSON *added = json_append(object, patch->string, cJSON_CreateObject(), err);
    return added && lay_members(added, patch, field, is_entry, err);
}

static bool holds_entries(const struct field *field, bool is_entry)
{
    return !is_entry && (field->type == FIELD_MAP || field->type == FIELD_NAMES);
}

static bool lay_members(cJSON *object, const cJSON *patch, const struct field *field, bool is_entry,
                        struct error *err)
{
    bool is_map = holds_entries(field, is_entry);
    if (!is_map && json_text(patch, strcmp(field->key, "camera") == 0 ? "name" : "from")) {
        cJSON_Delete(object->child);
        object->child = NULL;
    }
    bool was_empty = !object->child; // a large map is then copied without a search for each entry
    JSON_EACH (item, patch)
        if (!lay_value(object, was_empty ? NULL : json_member(object, item->string), item,
                       is_map ? field : view_field_member(field, item->string), is_map, err))
            return false;
    return true;
}

bool layer_apply(cJSON *object, const cJSON *patch, const struct field *field, struct error *err)
{
    return object ? lay_members(object, patch, field, true, err) : json_fail_for_memory(err);
}

bool layer_apply_member(cJSON *view, const cJSON *member, struct error *err)
{
    return !member
           || lay_value(view, json_member(view, member->string), member,
                        view_field_member(&view_root, member->string), false, err);
}

// Maps are mostly in one order, so a search starts where the last one ended.
static cJSON *find_from(const cJSON *object, cJSON *start, const char *key)
{
    for (cJSON *item = start; item; item = item->next)
        if (strcmp(item->string, key) == 0)
            return item;
    return json_member(object, key);
}

bool layer_add_removals(cJSON *after, const cJSON *before, struct error *err)
{
    cJSON *last = NULL;
    JSON_EACH (item, before) {
        cJSON *kept = find_from(after, last, item->string);
        last = kept ? kept : last;
        if (kept ? cJSON_IsObject(kept) && cJSON_IsObject(item)
                       && !layer_add_removals(kept, item, err)
                 : !json_append(after, item->string, cJSON_CreateNull(), err))
            return false;
    }
    return true;
}

bool layer_each_image(const cJSON *object, const struct field *field, const struct trail *trail,
                      image_visitor *visit, void *context)
{
    bool ok = true;
    for (const cJSON *item = json_first(object); ok && item; item = item->next) {
        const struct field *member = view_field_member(field, item->string);
        const struct trail *place = TRAIL(trail, item->string);
        if (!member) // a library's material has a label too
            continue;
        if (cJSON_IsString(item)
            && (member->type == FIELD_TEXTURE || strcmp(member->key, "image") == 0))
            ok = visit(item->valuestring, place, context);
        else if (member->type == FIELD_MAP)
            for (const cJSON *entry = item->child; ok && entry; entry = entry->next)
                ok = layer_each_image(entry, member, TRAIL(place, entry->string), visit, context);
        else if (member->members)
            ok = layer_each_image(item, member, place, visit, context);
    }
    return ok;
}
