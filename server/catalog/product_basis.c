#include "catalog/product_basis.h"

#include <string.h>

#include "catalog/product_paths.h"

static bool look_up(struct basis *basis, struct catalog *catalog, const char *scene,
                    bool uses_product, struct stage_listener listener, struct error *err)
{
    static const struct product none;
    if (!(basis->scene = strdup(scene)))
        return json_fail_for_memory(err);
    if (uses_product && !product_acquire(&basis->held, catalog, basis->scene, listener, err))
        return false;
    basis->product = basis->held ? basis->held->parsed : &none;
    basis->groups =
        options_expand(basis->product->document, &(struct libraries){.catalog = catalog}, err);
    return basis->groups || product_fail(basis->scene, err);
}

struct basis *basis_create(struct catalog *catalog, const char *scene, bool uses_product,
                           struct stage_listener listener, struct error *err)
{
    struct basis *basis;
    if (!allocate(basis, 1, err))
        return NULL;
    basis->generation = catalog_generation(catalog);
    if (look_up(basis_retain(basis), catalog, scene, uses_product, listener, err))
        return basis;
    basis_release(basis);
    return NULL;
}

static bool lay_choices(struct basis *basis, struct error *err)
{
    JSON_EACH (group, basis->groups) {
        const cJSON *choice =
            json_member(json_member(group, "choices"), json_text(basis->selection, group->string));
        if (!options_apply_choice(basis->view, group, choice, err))
            return false;
    }
    return true;
}

bool basis_choose(struct basis *basis, const struct view *asked, struct error *err)
{
    basis->selection = options_select(basis->groups, basis_member(basis, "rules"),
                                      json_member(asked->document, "options"), asked->variant, err);
    if (!basis->selection)
        return fail_within(err, "options");
    basis->view = cJSON_CreateObject();
    bool ok = layer_apply(basis->view, basis->product->view, &view_root, err)
              && layer_apply_member(basis->view, json_member(asked->document, "variant"), err)
              && lay_choices(basis, err)
              && json_put(basis->view, "scene", cJSON_CreateString(basis->scene), err);
    JSON_EACH (place, basis_member(basis, "personalise"))
        ok = ok
             && (!path_has_image(json_member(place, "path"), asked->document)
                 || layer_apply(basis->view, json_member(place, "view"), &view_root, err));
    return ok;
}

bool basis_serves(const struct basis *basis, struct catalog *catalog, const cJSON *patch)
{
    JSON_EACH (place, basis_member(basis, "personalise"))
        if (json_member(patch, json_member(place, "path")->child->valuestring))
            return false;
    return basis->generation == catalog_generation(catalog) && !json_member(patch, "scene")
           && !json_member(patch, "product") && !json_member(patch, "options")
           && !json_member(patch, "variant");
}

static bool list_withdrawn_options(cJSON *removals, const struct basis *basis,
                                   const struct view *asked, struct error *err)
{
    cJSON *kept = cJSON_CreateObject();
    bool ok = true;
    JSON_EACH (item, json_member(asked->document, "options")) {
        const cJSON *choices = json_member(json_member(basis->groups, item->string), "choices");
        ok = ok
             && (json_member(choices, item->valuestring)
                     ? json_put_copy(kept, item->string, item, err)
                     : json_put(json_object_at(removals, "options", err), item->string,
                                cJSON_CreateNull(), err)
                           != NULL);
    }
    cJSON *selection =
        ok ? options_select(basis->groups, basis_member(basis, "rules"), kept, NULL, err) : NULL;
    ok = ok && (selection || json_put(removals, "options", cJSON_CreateNull(), err));
    cJSON_Delete(selection);
    cJSON_Delete(kept);
    return ok;
}

bool basis_list_withdrawn(cJSON *removals, const struct basis *basis, const struct basis *old,
                          const struct view *asked, bool is_visitor, struct error *err)
{
    bool lost_camera = json_member(basis_member(old, "cameras"), asked->camera_name)
                       && !json_member(basis_member(basis, "cameras"), asked->camera_name);
    const cJSON *editable = is_visitor ? basis->product->editable : NULL;
    return (!lost_camera
            || json_put(json_object_at(removals, "camera", err), "name", cJSON_CreateNull(), err))
           && list_withdrawn_options(removals, basis, asked, err)
           && (!editable || paths_list_outside(removals, editable, asked->document, err));
}

struct basis *basis_retain(struct basis *basis)
{
    atomic_fetch_add(&basis->references, 1);
    return basis;
}

void basis_release(struct basis *basis)
{
    if (!basis || atomic_fetch_sub(&basis->references, 1) > 1)
        return;
    free(basis->scene);
    cache_release(basis->held);
    cJSON_Delete(basis->groups);
    cJSON_Delete(basis->selection);
    cJSON_Delete(basis->view);
    free(basis);
}
