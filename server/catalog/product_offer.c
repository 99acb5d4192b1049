// From what is asked to what is shown.
#include "catalog/product.h"

#include <math.h>
#include <string.h>
#include <xxhash.h>

#include "catalog/product_basis.h"
#include "catalog/product_camera.h"
#include "catalog/product_grant.h"
#include "catalog/product_paths.h"

struct edit {
    struct offer *next;
    const struct offer *current; // empty when a view is opened
    const cJSON *patch;          // or NULL
    struct offer_terms terms;
    struct view_change *change;
    struct error *err;
    const cJSON *named_camera; // the product's, or NULL
};

static bool patch_asked(struct edit *edit, const struct view *before)
{
    view_destroy(&edit->next->asked);
    return view_patch(&edit->next->asked, before, edit->patch, edit->terms.rights, edit->change,
                      edit->err);
}

// Otherwise one withdrawn choice would make every later patch fail.
static bool drop_withdrawn(struct edit *edit)
{
    const struct offer *current = edit->current;
    cJSON *removals = cJSON_CreateObject();
    struct view kept = {0};
    bool ok =
        basis_list_withdrawn(removals, edit->next->basis, current->basis, &current->asked,
                             edit->terms.is_visitor, edit->err)
        && (!json_first(removals)
            || (view_patch(&kept, &current->asked, removals, RIGHTS_ALL, edit->change, edit->err)
                && patch_asked(edit, &kept)));
    view_destroy(&kept);
    cJSON_Delete(removals);
    return ok;
}

// The whole document is confined, and not the patch, so that nothing is carried in from another
// scene.
static bool confine(const struct edit *edit)
{
    static const struct error refusal = {ERROR_FORBIDDEN,
                                         "this product does not let visitors set it"};
    const struct basis *basis = edit->next->basis;
    const cJSON *editable = edit->terms.is_visitor ? basis->product->editable : NULL;
    return (!editable || paths_confine(editable, edit->next->asked.document, &refusal, edit->err))
           && grant_check_view(edit->terms.grant, edit->terms.catalog, basis->scene, basis->product,
                               &edit->next->asked, edit->err);
}

static bool check_leave_to_go_without(const struct edit *edit)
{
    const struct document *held;
    if (!edit->terms.is_visitor || edit->next->asked.uses_product)
        return true;
    if (!catalog_product(edit->terms.catalog, edit->next->basis->scene, &held, edit->err))
        return false;
    bool restricts = held && product_restricts(held->parsed);
    cache_release(held);
    return !restricts
           || fail_as(edit->err, ERROR_FORBIDDEN,
                      "product: this product limits its visitors, so they cannot leave it out");
}

static bool find_basis(struct edit *edit)
{
    struct offer *next = edit->next;
    struct basis *old = edit->current->basis;
    if (old && basis_serves(old, edit->terms.catalog, edit->patch)) {
        next->basis = basis_retain(old);
        return confine(edit);
    }
    char first[ASSET_NAME_BYTES];
    const char *scene = next->asked.scene ? next->asked.scene : first;
    if ((!next->asked.scene
         && !grant_first_scene(first, edit->terms.grant, edit->terms.catalog, edit->err))
        || !grant_check_scene(edit->terms.grant, edit->terms.catalog, scene, edit->err))
        return false;
    next->basis = basis_create(edit->terms.catalog, scene, next->asked.uses_product,
                               edit->terms.listener, edit->err);
    return next->basis && check_leave_to_go_without(edit)
           && (!old || old->generation == next->basis->generation
               || json_member(edit->patch, "scene") || drop_withdrawn(edit))
           && confine(edit) && basis_choose(next->basis, &next->asked, edit->err);
}

// ---- What is shown ----

// Whether a member of `shown` may differ from the current one. Large maps are left alone otherwise.
static bool is_affected(const struct edit *edit, const char *key)
{
    return edit->next->basis != edit->current->basis || json_member(edit->patch, key)
           || strcmp(key, "camera") == 0;
}

// Where the model has no cameras of its own, the product's are the ones to suggest.
static bool check_camera_name(const struct edit *edit)
{
    const struct basis *basis = edit->next->basis;
    const cJSON *cameras = basis_member(basis, "cameras");
    const char *name = edit->next->asked.camera_name;
    if (!name || !json_first(cameras) || json_member(cameras, name))
        return true;
    const struct scene *scene =
        catalog_scene(edit->terms.catalog, basis->scene, edit->terms.listener, edit->err);
    bool ok =
        scene && (scene->model.lens_count || json_fail_unknown(cameras, "camera", name, edit->err));
    cache_release(scene);
    return ok;
}

static bool lay_affected(cJSON *target, struct edit *edit)
{
    const struct basis *basis = edit->next->basis;
    bool ok = true;
    JSON_EACH (member, basis->view)
        ok = ok
             && (!is_affected(edit, member->string)
                 || layer_apply_member(target, member, edit->err));
    JSON_EACH (member, edit->next->asked.document) {
        bool is_settled = strcmp(member->string, "options") == 0
                          || strcmp(member->string, "variant") == 0
                          || strcmp(member->string, "product") == 0;
        ok = ok
             && (is_settled || !is_affected(edit, member->string)
                 || layer_apply_member(target, member, edit->err));
    }
    edit->named_camera = product_camera(target, basis->product->document);
    return ok && check_camera_name(edit)
           && product_place_camera(target, basis->product->document, edit->err)
           && library_expand_view(target, &(struct libraries){.catalog = edit->terms.catalog}, NULL,
                                  edit->err);
}

static bool add_removals(cJSON *target, const struct edit *edit)
{
    JSON_EACH (before, edit->current->shown.document) {
        cJSON *after = json_member(target, before->string);
        if (!is_affected(edit, before->string))
            continue;
        if (after ? cJSON_IsObject(after) && !layer_add_removals(after, before, edit->err)
                  : !json_put(target, before->string, cJSON_CreateNull(), edit->err))
            return false;
    }
    return true;
}

static bool show(const cJSON *target, struct edit *edit)
{
    view_destroy(&edit->next->shown);
    return view_patch(&edit->next->shown, &edit->current->shown, target, RIGHTS_ALL, edit->change,
                      edit->err);
}

// ---- The camera ----

static bool frame_in_pose(struct view_camera *camera, const struct view *view, struct edit *edit)
{
    const struct scene *scene =
        catalog_scene(edit->terms.catalog, view->scene, edit->terms.listener, edit->err);
    struct pose_request request = {0};
    struct pose pose = {0};
    bool ok = scene && view_pose_request(&request, view, &scene->model, edit->err)
              && pose_create(&pose, scene, &request, edit->err)
              && view_frame_camera(camera, view, &pose, edit->terms.size, edit->err);
    edit->next->fit.framing = pose.framing;
    pose_destroy(&pose);
    free(request.edits);
    cache_release(scene);
    return ok;
}

// Only one of the model's own cameras needs more of the pose than its bounds.
static bool frame(struct view_camera *camera, const struct view *view, struct edit *edit)
{
    struct camera_fit *fit = &edit->next->fit;
    uint64_t key = XXH3_64bits_withSeed(view->scene, strlen(view->scene),
                                        view_pose_key(view) + edit->next->basis->generation);
    bool is_placed = !isnan(view->camera.position[0]) && !isnan(view->camera.target[0]);
    if (!view->camera_name && (is_placed || fit->key == key))
        return view_frame_camera(camera, view, &(struct pose){.framing = fit->framing},
                                 edit->terms.size, edit->err);
    fit->key = key;
    return frame_in_pose(camera, view, edit);
}

static bool list_moves(cJSON *moves, const char **moved, struct edit *edit)
{
    const struct view *view = &edit->next->shown;
    const cJSON *limits = basis_member(edit->next->basis, "cameraLimits");
    bool turns = camera_has_angles(edit->named_camera) && isnan(view->camera.position[0]);
    if (!limits && !turns)
        return true;
    // The automatic camera stands back for the field of view that it will have.
    struct view lensed = *view;
    lensed.camera.fov_deg = limits_fov(limits, view->camera.fov_deg);
    struct view_camera camera;
    if (!frame(&camera, &lensed, edit)
        || (turns
            && !camera_take_angles(moves, &camera, edit->named_camera, &edit->next->fit.framing,
                                   edit->terms.size, edit->err)))
        return false;
    if (json_member(json_member(view->document, "camera"), "fov") || !view->camera_name)
        camera.fov_deg = view->camera.fov_deg;
    camera.height = isnan(view->camera.height) ? camera.height : view->camera.height;
    return limits_clamp(moves, moved, limits, camera, edit->err);
}

static bool settle_camera(cJSON *target, const char **moved, struct edit *edit)
{
    cJSON *moves = cJSON_CreateObject();
    bool ok = moves ? list_moves(moves, moved, edit) : json_fail_for_memory(edit->err);
    JSON_EACH (item, moves)
        ok = ok
             && json_put_copy(json_object_at(target, "camera", edit->err), item->string, item,
                              edit->err);
    ok = ok && (!moves->child || show(target, edit));
    cJSON_Delete(moves);
    return ok;
}

static bool overrides_variant(const struct edit *edit)
{
    const struct offer *next = edit->next;
    return json_text(edit->patch, "variant") && next->asked.variant
           && (!next->shown.variant || strcmp(next->asked.variant, next->shown.variant) != 0);
}

// No shot will look for a variant that a choice overrides.
static bool check_variant_name(const struct edit *edit)
{
    if (!overrides_variant(edit))
        return true;
    const struct scene *scene = catalog_scene(edit->terms.catalog, edit->next->basis->scene,
                                              edit->terms.listener, edit->err);
    uint32_t index;
    bool ok =
        scene && view_find_variant(&index, edit->next->asked.variant, &scene->model, edit->err);
    cache_release(scene);
    return ok;
}

// A patch of something else is not told again of a camera that was clamped before.
static void report_clamped(const char *const *moved, const struct edit *edit)
{
    const char **clamped = edit->change->clamped;
    if (json_member(edit->patch, "camera") || json_member(edit->patch, "scene")
        || !edit->current->basis)
        while (*moved)
            *clamped++ = *moved++;
    if (overrides_variant(edit))
        *clamped = "variant";
}

static bool resolve(struct edit *edit)
{
    cJSON *target = cJSON_CreateObject();
    const char *moved[COUNT_OF(edit->change->clamped)] = {0};
    bool ok = (target || json_fail_for_memory(edit->err)) && lay_affected(target, edit)
              && add_removals(target, edit) && show(target, edit) && check_variant_name(edit)
              && settle_camera(target, moved, edit);
    cJSON_Delete(target);
    if (ok)
        report_clamped(moved, edit);
    return ok;
}

bool offer_patch(struct offer *next, const struct offer *current, const cJSON *patch,
                 struct offer_terms terms, struct view_change *change, struct error *err)
{
    static const struct offer unopened;
    struct edit edit = {next, current ? current : &unopened, patch, terms, change, .err = err};
    *next = (struct offer){.fit = edit.current->fit, .is_confined = grant_restricts(terms.grant)};
    if ((!terms.grant || access_check_size(terms.grant, terms.size.x, terms.size.y, err))
        && patch_asked(&edit, &edit.current->asked) && find_basis(&edit) && resolve(&edit))
        return true;
    *change = (struct view_change){0};
    offer_destroy(next);
    return false;
}

void offer_destroy(struct offer *offer)
{
    view_destroy(&offer->asked);
    view_destroy(&offer->shown);
    basis_release(offer->basis);
    *offer = (struct offer){0};
}

// ---- Questions ----

const char *offer_scene(const struct offer *offer)
{
    return offer->shown.scene;
}

const cJSON *offer_options(const struct offer *offer)
{
    return offer->basis->selection;
}

static bool image_is_pinned(const char *name, const struct trail *trail __attribute__((unused)),
                            void *catalog)
{
    return catalog_is_pinned(catalog, ASSET_IMAGE, name);
}

bool offer_is_pinned(const struct offer *offer, struct catalog *catalog)
{
    const struct view *asked = &offer->asked;
    return asked->scene && !asked->uses_product && !library_is_used(asked->document)
           && catalog_is_pinned(catalog, ASSET_MODEL, asked->scene)
           && catalog_is_pinned(catalog, ASSET_ENVIRONMENT, asked->environment.map)
           && (!asked->lut_name || catalog_is_pinned(catalog, ASSET_LUT, asked->lut_name))
           && layer_each_image(asked->document, &view_root, NULL, image_is_pinned, catalog);
}

cJSON *offer_detach(const struct offer *offer, struct error *err)
{
    bool stays = offer->is_confined || product_restricts(offer->basis->product);
    cJSON *view = cJSON_Duplicate(stays ? offer->asked.document : offer->shown.document, true);
    bool ok = json_put(view, "scene", cJSON_CreateString(offer_scene(offer)), err)
              && (stays ? json_put_copy(view, "options", offer_options(offer), err)
                        : json_put(view, "product", cJSON_CreateFalse(), err) != NULL);
    return json_kept_if(ok, view);
}

cJSON *offer_neighbours(const struct offer *offer, size_t limit)
{
    struct error err;
    return options_neighbours(offer->basis->groups, basis_member(offer->basis, "rules"),
                              offer->basis->selection, limit, &err);
}

cJSON *offer_combinations(const struct offer *offer, const cJSON *fixed, struct error *err)
{
    return options_combinations(offer->basis->groups, basis_member(offer->basis, "rules"), fixed,
                                err);
}
