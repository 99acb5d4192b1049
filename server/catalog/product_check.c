// Checks of a product or a library against what it names.
#include <stdio.h>
#include <string.h>

#include "catalog/product_file.h"
#include "view/names.h"

struct checker {
    const struct libraries *libraries;
    const struct product *product;
    const cJSON *groups;
    const struct scene *scene;
    struct pose pose; // at rest
    struct error *err;
};

static bool check_image(const char *name, const struct trail *trail, void *context)
{
    const struct checker *checker = context;
    return catalog_has(checker->libraries->catalog, ASSET_IMAGE, name, checker->err)
           || trail_fail(trail, checker->err);
}

static bool check_material(const cJSON *entry, const struct trail *trail, struct checker *checker)
{
    const char *from = library_source_of(entry);
    cJSON *source = from ? library_material(checker->libraries, from, checker->err) : NULL;
    bool ok = !from || source || trail_fail(trail, checker->err);
    cJSON_Delete(source);
    return ok
           && layer_each_image(entry, view_field_member(&view_root, "materials"), trail,
                               check_image, checker);
}

// `key` is the field of a view whose entries bear such names.
static bool check_name(const char *key, const char *name, const struct trail *trail,
                       struct checker *checker)
{
    const struct model *model = &checker->scene->model;
    uint32_t index;
    return !name
           || named_find(&index,
                         strcmp(key, "nodes") == 0
                             ? NAMED("node", model->nodes, model->node_count)
                             : NAMED("material", model->materials, model->material_count),
                         name, checker->err)
           || trail_fail(trail, checker->err);
}

static bool check_entry_names(const cJSON *parent, const char *key, const struct trail *trail,
                              struct checker *checker)
{
    JSON_EACH (entry, json_member(parent, key))
        if (!check_name(key, entry->string, TRAIL(trail, key), checker)
            || !check_entry_names(entry, "materials", TRAIL(TRAIL(trail, key), entry->string),
                                  checker))
            return false;
    return true;
}

// Hotspots and decals may each keep to a node, and decals to a material.
static bool check_anchors(const cJSON *parent, const char *key, const struct trail *trail,
                          struct checker *checker)
{
    JSON_EACH (entry, json_member(parent, key)) {
        const struct trail *place = TRAIL(TRAIL(trail, key), entry->string);
        if (!check_name("nodes", json_text(entry, "node"), TRAIL(place, "node"), checker)
            || !check_name("materials", json_text(entry, "material"), TRAIL(place, "material"),
                           checker))
            return false;
    }
    return true;
}

// By the code that will apply it, which finds what the checks of names above do not.
static bool try_view(const cJSON *document, struct checker *checker)
{
    struct error *err = checker->err;
    struct view view;
    struct view_materials materials = {0};
    struct pose_request request = {0};
    struct view_camera camera;
    struct view_decals decals;
    struct view_hotspots hotspots;
    bool ok =
        view_create(&view, document, err)
        && catalog_has(checker->libraries->catalog, ASSET_ENVIRONMENT, view.environment.map, err)
        && (!view.lut_name
            || catalog_has(checker->libraries->catalog, ASSET_LUT, view.lut_name, err))
        && view_materials_resolve(&materials, &view, checker->scene, err)
        && view_decals_resolve(&decals, &view, checker->scene, err)
        && view_hotspots_resolve(&hotspots, &view, &checker->scene->model, err)
        && view_pose_request(&request, &view, &checker->scene->model, err)
        && (view.stage || view_frame_camera(&camera, &view, &checker->pose, (uvec2){1, 1}, err));
    free(request.edits);
    view_materials_destroy(&materials);
    view_destroy(&view);
    return ok;
}

// Over the default view, since a patch may hold only part of a decal.
static bool check_view(const cJSON *patch, const struct trail *trail, struct checker *checker)
{
    if (!patch)
        return true;
    struct error *err = checker->err;
    cJSON *view = cJSON_Duplicate(checker->product->view, true);
    bool ok = check_entry_names(patch, "materials", trail, checker)
              && check_entry_names(patch, "nodes", trail, checker)
              && check_anchors(patch, "hotspots", trail, checker)
              && check_anchors(patch, "decals", trail, checker)
              && layer_each_image(patch, &view_root, trail, check_image, checker)
              && layer_apply(view, patch, &view_root, err)
              && library_expand_view(view, checker->libraries, trail, err)
              && product_place_camera(view, checker->product->document, err)
              && (try_view(view, checker) || trail_fail(trail, err));
    cJSON_Delete(view);
    return ok;
}

// With no model, only what the choices take from libraries and images.
static bool check_choices(const cJSON *group, const struct trail *trail, struct checker *checker)
{
    JSON_EACH (choice, json_member(group, "choices")) {
        const struct trail *place = TRAIL(TRAIL(trail, "choices"), choice->string);
        cJSON *view = json_member(choice, "view");
        if (!check_material(json_member(choice, "material"), TRAIL(place, "material"), checker)
            || !check_material(json_member(json_member(choice, "swatch"), "material"),
                               TRAIL(TRAIL(place, "swatch"), "material"), checker)
            || !(checker->scene ? check_view(view, TRAIL(place, "view"), checker)
                                : library_expand_view(view, checker->libraries,
                                                      TRAIL(place, "view"), checker->err)))
            return false;
    }
    return true;
}

static bool check_aim(const cJSON *group, const char *key, const struct trail *trail,
                      struct checker *checker)
{
    const cJSON *names = json_member(group, key);
    NAMES_EACH (name, names)
        if (!check_name(key, name->valuestring, TRAIL(trail, key), checker))
            return false;
    return true;
}

static bool check_groups(struct checker *checker)
{
    JSON_EACH (group, checker->groups) {
        const struct trail *trail = TRAIL(TRAIL(NULL, "options"), group->string);
        if (checker->scene
            && !(check_aim(group, "materials", trail, checker)
                 && check_aim(group, "nodes", trail, checker)))
            return false;
        if (!check_choices(group, trail, checker))
            return false;
    }
    return true;
}

// A slip in a name would quietly lock what it was meant to open.
static bool check_path(const cJSON *key, const struct trail *trail, struct checker *checker)
{
    if (!key || !key->next)
        return true;
    const char *field = key->valuestring, *name = key->next->valuestring;
    bool is_any = strcmp(name, "*") == 0;
    if (strcmp(field, "options") == 0)
        return is_any || json_member(checker->groups, name)
               || json_fail_unknown(checker->groups, "group", name, checker->err)
               || trail_fail(trail, checker->err);
    if (strcmp(field, "materials") != 0 && strcmp(field, "nodes") != 0)
        return true;
    return (is_any || check_name(field, name, trail, checker))
           && check_path(key->next->next, trail, checker);
}

static bool check_place(const cJSON *place, struct checker *checker)
{
    const struct trail *trail = TRAIL(TRAIL(NULL, "personalise"), place->string);
    const cJSON *key = json_member(place, "path")->child;
    const char *name = key->next->valuestring;
    if (strcmp(key->valuestring, "decals") == 0
        && !json_member(json_member(json_member(checker->product->view, "decals"), name),
                        "position"))
        return fail(checker->err, "needs view.decals.%.80s.position", name)
               || trail_fail(TRAIL(trail, "path"), checker->err);
    return check_path(key, TRAIL(trail, "path"), checker)
           && check_view(json_member(place, "view"), TRAIL(trail, "view"), checker);
}

static bool check_camera(const cJSON *camera, struct checker *checker)
{
    cJSON name = {.type = cJSON_String, .valuestring = camera->string, .string = "name"};
    cJSON chosen = {.type = cJSON_Object, .child = &name, .string = "camera"};
    return check_view(&(cJSON){.type = cJSON_Object, .child = &chosen},
                      TRAIL(TRAIL(NULL, "cameras"), camera->string), checker);
}

static bool check_all(struct checker *checker)
{
    const struct product *product = checker->product;
    const cJSON *document = product->document;
    bool ok = check_anchors(document, "hotspots", NULL, checker)
              && check_view(product->view, TRAIL(NULL, "view"), checker) && check_groups(checker);
    JSON_EACH (camera, json_member(document, "cameras"))
        ok = ok && check_camera(camera, checker);
    JSON_EACH (place, json_member(document, "personalise"))
        ok = ok && check_place(place, checker);
    struct trail item = {.up = TRAIL(NULL, "editable")};
    JSON_EACH (path, product->editable) {
        ok = ok && check_path(path->child, &item, checker);
        item.index++;
    }
    return ok;
}

bool product_check(const struct product *product, const char *scene,
                   const struct libraries *libraries, struct stage_listener listener,
                   struct error *err)
{
    const struct scene *trial = candidate_find(libraries->candidates, ASSET_MODEL, scene);
    const struct scene *held =
        trial ? NULL : catalog_scene(libraries->catalog, scene, listener, err);
    struct checker checker = {libraries, product, .scene = trial ? trial : held, .err = err};
    cJSON *groups = checker.scene ? options_expand(product->document, libraries, err) : NULL;
    checker.groups = groups;
    bool ok = groups && pose_create(&checker.pose, checker.scene, NULL, err) && check_all(&checker);
    pose_destroy(&checker.pose);
    cJSON_Delete(groups);
    cache_release(held);
    return ok;
}

// ---- What a product depends on ----

typedef bool product_test(const struct product *product, const char *scene,
                          const struct libraries *libraries, struct error *err);

// A product that is broken already is not held against the candidates, and one that is among them
// has its own check.
static bool spares_product(const char *scene, product_test *passes, const struct libraries *trial,
                           struct error *err)
{
    const struct document *product = NULL;
    struct error before;
    bool ok =
        candidate_find(trial->candidates, ASSET_PRODUCT, scene)
        || !catalog_product(trial->catalog, scene, &product, &before) || !product
        || passes(product->parsed, scene, trial, err)
        || !passes(product->parsed, scene, &(struct libraries){.catalog = trial->catalog}, &before)
        || fail_within(err, "it would break the product \"%.80s\"", scene);
    cache_release(product);
    return ok;
}

static bool fits_model(const struct product *product, const char *scene,
                       const struct libraries *libraries, struct error *err)
{
    return product_check(product, scene, libraries, (struct stage_listener){0}, err);
}

bool product_check_model(const struct candidate *model, struct catalog *catalog, struct error *err)
{
    return spares_product(model->name, fits_model, &(struct libraries){catalog, model}, err);
}

// ---- Libraries ----

static bool check_shared_group(const cJSON *group, const char *library, struct checker *checker)
{
    const struct trail *trail = TRAIL(TRAIL(NULL, "options"), group->string);
    char name[2 * VIEW_NAME_LIMIT_BYTES + 2];
    snprintf(name, sizeof name, "%s/%s", library, group->string);
    cJSON *named = library_group(checker->libraries, name, checker->err);
    cJSON *whole =
        named ? options_expand_group(named, checker->libraries, trail, checker->err) : NULL;
    bool ok = whole && check_choices(whole, trail, checker);
    cJSON_Delete(whole);
    cJSON_Delete(named);
    return ok;
}

// Loads no model, since a shop may have hundreds.
static bool finds_what_it_takes(const struct product *product,
                                const char *scene __attribute__((unused)),
                                const struct libraries *libraries, struct error *err)
{
    cJSON *groups = options_expand(product->document, libraries, err);
    cJSON *view = cJSON_Duplicate(product->view, true);
    bool ok = groups && check_groups(&(struct checker){libraries, .groups = groups, .err = err})
              && library_expand_view(view, libraries, TRAIL(NULL, "view"), err);
    cJSON_Delete(view);
    cJSON_Delete(groups);
    return ok;
}

bool library_check(const struct candidate *candidate, struct catalog *catalog, struct error *err)
{
    const cJSON *library = candidate->contents;
    const struct libraries trial = {catalog, candidate};
    struct checker checker = {&trial, .err = err};
    bool ok = true;
    JSON_EACH (material, json_member(library, "materials"))
        ok = ok
             && check_material(material, TRAIL(TRAIL(NULL, "materials"), material->string),
                               &checker);
    JSON_EACH (group, json_member(library, "options"))
        ok = ok && check_shared_group(group, candidate->name, &checker);
    char **scenes = ok ? catalog_names(catalog, ASSET_PRODUCT, err) : NULL;
    ok = scenes != NULL;
    for (size_t i = 0; ok && scenes[i]; i++)
        ok = spares_product(scenes[i], finds_what_it_takes, &trial, err);
    free(scenes);
    return ok;
}
