#include "catalog/product_file.h"

#include <string.h>

#include "base/log.h"
#include "catalog/product_camera.h"
#include "catalog/product_form.h"
#include "catalog/product_paths.h"

static bool check_limits(const cJSON *limits, struct error *err)
{
    const cJSON *distance = json_first(json_member(limits, "distance"));
    if (distance && distance->next->valuedouble == 0)
        return fail(err, "cameraLimits.distance: the greatest must be above 0");
    const cJSON *box = json_member(limits, "target");
    const cJSON *greatest = json_first(json_member(box, "max"));
    JSON_EACH (least, json_member(box, "min")) {
        if (least->valuedouble > greatest->valuedouble)
            return fail(err, "cameraLimits.target: %g in \"min\" is greater than %g in \"max\"",
                        least->valuedouble, greatest->valuedouble);
        greatest = greatest->next;
    }
    return true;
}

static bool check_cameras(const cJSON *cameras, struct error *err)
{
    JSON_EACH (camera, cameras)
        if (camera_has_angles(camera)
            && (json_member(camera, "position") || json_member(camera, "name")))
            return fail(err, "\"azimuth\" and \"polar\" cannot go with \"position\" or \"name\"")
                   || trail_fail(TRAIL(TRAIL(NULL, "cameras"), camera->string), err);
    return true;
}

static bool read_view(struct product *product, struct error *err)
{
    product->view = cJSON_CreateObject();
    bool ok = layer_apply(product->view, json_member(product->document, "view"), &view_root, err);
    JSON_EACH (hotspot, json_member(product->document, "hotspots"))
        ok = ok
             && (json_member(hotspot, "position") || json_member(hotspot, "node")
                 || fail(err, "needs \"position\" or \"node\"")
                 || trail_fail(TRAIL(TRAIL(NULL, "hotspots"), hotspot->string), err))
             && json_put(json_object_at(product->view, "hotspots", err), hotspot->string,
                         form_view_part(hotspot, "hotspots", err), err);
    struct view whole = {0};
    ok = ok && view_create(&whole, product->view, err);
    view_destroy(&whole);
    return ok;
}

static bool allow_always(cJSON *editable, const char *key, struct error *err)
{
    return json_put(editable, NULL, cJSON_CreateStringArray(&key, 1), err);
}

static bool read_editable(struct product *product, struct error *err)
{
    const cJSON *given = json_member(product->document, "editable");
    if (!given)
        return true;
    product->editable = cJSON_CreateArray();
    struct trail place = {.up = TRAIL(NULL, "editable")};
    JSON_EACH (item, given) {
        cJSON *path = path_parse(item, false, err);
        if (!path || !json_put(product->editable, NULL, path, err))
            return trail_fail(&place, err);
        place.index++;
    }
    return allow_always(product->editable, "scene", err)
           && allow_always(product->editable, "hotspots", err);
}

static bool read_places(struct product *product, struct error *err)
{
    JSON_EACH (place, json_member(product->document, "personalise")) {
        cJSON *path = path_parse(json_member(place, "path"), true, err);
        if (!path || !json_put(place, "path", path, err)
            || (product->editable && !json_put_copy(product->editable, NULL, path, err)))
            return trail_fail(TRAIL(TRAIL(TRAIL(NULL, "personalise"), place->string), "path"), err);
    }
    return true;
}

struct product *product_parse(struct bytes text, struct error *err)
{
    struct product *product;
    if (allocate(product, 1, err) && (product->document = form_parse(&product_form, text, err))
        && check_limits(json_member(product->document, "cameraLimits"), err)
        && check_cameras(json_member(product->document, "cameras"), err) && read_view(product, err)
        && read_editable(product, err) && read_places(product, err))
        return product;
    product_destroy(product);
    return NULL;
}

void product_destroy(struct product *product)
{
    if (!product)
        return;
    cJSON_Delete(product->document);
    cJSON_Delete(product->view);
    cJSON_Delete(product->editable);
    free(product->foreign);
    free(product);
}

const cJSON *product_camera(const cJSON *view, const cJSON *product)
{
    return json_member(json_member(product, "cameras"),
                       json_text(json_member(view, "camera"), "name"));
}

bool product_place_camera(cJSON *view, const cJSON *product, struct error *err)
{
    cJSON *given = json_member(view, "camera");
    const cJSON *named = product_camera(view, product);
    if (!named)
        return true;
    cJSON_DeleteItemFromObjectCaseSensitive(given, "name");
    cJSON *camera = form_view_part(named, "camera", err);
    camera = json_kept_if(layer_apply(camera, given, view_field_member(&view_root, "camera"), err),
                          camera);
    return json_put(view, "camera", camera, err);
}

bool product_fail(const char *scene, struct error *err)
{
    err->code = ERROR_INTERNAL;
    return fail_within(err, "the product file of \"%.80s\"", scene);
}

// The catalog checks only a new version, against the old; the first is checked when it is used.
bool product_acquire(const struct document **document, struct catalog *catalog, const char *scene,
                     struct stage_listener listener, struct error *err)
{
    if (!catalog_product(catalog, scene, document, err))
        return false;
    struct product *product = *document ? (struct product *)(*document)->parsed : NULL;
    if (product && product->foreign && !atomic_exchange(&product->fits, true))
        log_warning_with("product.ignored", LOG_FIELDS(LOG_TEXT("scene", scene)),
                         "the JSON file beside \"%.80s\" is not taken for its product file: %s",
                         scene, product->foreign);
    if (!product || product->fits)
        return true;
    const struct scene *model = catalog_scene(catalog, scene, listener, err);
    bool ok =
        model
        && (product_check(product, scene, &(struct libraries){.catalog = catalog}, listener, err)
            || product_fail(scene, err));
    cache_release(model);
    if (ok) {
        product->fits = true;
        return true;
    }
    cache_release(*document);
    *document = NULL;
    return false;
}

// ---- For the catalog ----

// A model's metadata, or a view of it, may bear its name too.
static void *parse_product(struct bytes text, struct error *err)
{
    struct product *product = product_parse(text, err);
    if (product || !form_is_foreign(&product_form, text))
        return product;
    struct error reason = *err;
    product = product_parse((struct bytes){(uint8_t *)"{}", 2}, err);
    if (!product || (product->foreign = strdup(reason.message)) || json_fail_for_memory(err))
        return product;
    product_destroy(product);
    return NULL;
}

static void destroy_product(void *parsed)
{
    product_destroy(parsed);
}

static bool check_product(const struct candidate *candidate, struct catalog *catalog,
                          struct error *err)
{
    const struct product *product = candidate->contents;
    if (product->foreign)
        return fail(err, "%s", product->foreign);
    return product_check(product, candidate->name, &(struct libraries){catalog, candidate},
                         (struct stage_listener){0}, err);
}

const struct document_format product_format = {parse_product, destroy_product, check_product};

static void *parse_library(struct bytes text, struct error *err)
{
    return library_parse(text, err);
}

static void destroy_library(void *parsed)
{
    cJSON_Delete(parsed);
}

const struct document_format library_format = {parse_library, destroy_library, library_check};
