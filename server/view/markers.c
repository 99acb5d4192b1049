// What a view fixes to the model's surface: `decals` and `hotspots`.
#include "view/names.h"
#include "view/point.h"
#include "view/value.h"

static const cJSON *first_entry(const struct view *view, const char *key)
{
    const cJSON *map = cJSON_GetObjectItemCaseSensitive(view->document, key);
    return map ? map->child : NULL;
}

static struct named materials_of(const struct model *model)
{
    return NAMED("material", model->materials, model->material_count);
}

static bool find_node(uint32_t *node, const char *name, const struct model *model,
                      struct error *err)
{
    return named_find(node, NAMED("node", model->nodes, model->node_count), name, err);
}

static bool check_normal(const double normal[3], struct error *err)
{
    return isnan(normal[0]) || span(normal, (double[3]){0}) > LEAST_SPAN
           || fail(err, "its normal is zero");
}

static bool read_decal(struct view_decal *decal, const cJSON *json, const struct scene *scene,
                       struct error *err)
{
    struct decal_entry entry = {.decal.name = json->string};
    field_store_all(&entry, view_field_member(&view_root, "decals"), json);
    *decal = entry.decal;
    struct decal_request *request = &decal->request;
    point_default(request->normal, (double[]){0, 0, 1});
    if (isnan(request->width))
        request->width = scene->radius / 2;
    uint32_t material;
    return find_node(&request->node, entry.node, &scene->model, err)
           && named_find(&material, materials_of(&scene->model), decal->material, err)
           && check_normal(request->normal, err)
           && (!decal->image || !isnan(request->position[0]) || fail(err, "it needs a position"));
}

bool view_decals_resolve(struct view_decals *resolved, const struct view *view,
                         const struct scene *scene, struct error *err)
{
    resolved->count = 0;
    for (const cJSON *json = first_entry(view, "decals"); json; json = json->next) {
        struct view_decal *decal = &resolved->items[resolved->count];
        if (!read_decal(decal, json, scene, err))
            return fail_within(err, "decals.%.160s", json->string);
        resolved->count += decal->image != NULL;
    }
    return true;
}

// Whether its `material`, if it has one, is the primitive's under the variant or under none.
static bool suits(const struct view_decal *decal, const struct model *model,
                  const struct model_primitive *primitive, uint32_t variant)
{
    return !decal->material
           || named_reaches(materials_of(model), decal->material, primitive->material)
           || named_reaches(materials_of(model), decal->material,
                            primitive_material(primitive, variant));
}

static bool node_is_under(const struct model *model, uint32_t node, uint32_t ancestor)
{
    while (node != NO_INDEX && node != ancestor)
        node = model->nodes[node].parent;
    return node == ancestor;
}

// A decal that names no target keeps to the surface at its centre, which a large mesh may have
// split into several primitives.
bool view_decal_may_lie_on(const struct view_decal *decal, uint32_t center_part,
                           const struct pose *pose, uint32_t variant, uint32_t part)
{
    const struct model *model = &pose->scene->model;
    const struct pose_part *asked = &pose->parts[part];
    uint32_t node = decal->request.node;
    if (node != NO_INDEX || decal->material)
        return (node == NO_INDEX || node_is_under(model, asked->node, node))
               && suits(decal, model, asked->primitive, variant);
    if (center_part == NO_INDEX)
        return true;
    const struct pose_part *center = &pose->parts[center_part];
    return asked->draw == center->draw && asked->primitive->material == center->primitive->material;
}

bool view_shows_decals(const struct view *view)
{
    const cJSON *json = first_entry(view, "decals");
    while (json && !cJSON_HasObjectItem(json, "image"))
        json = json->next;
    return json != NULL;
}

static bool read_hotspot(struct hotspot *hotspot, const cJSON *json, const struct model *model,
                         struct error *err)
{
    struct hotspot_entry entry = {0};
    field_store_all(&entry, view_field_member(&view_root, "hotspots"), json);
    *hotspot = entry.hotspot;
    if (!find_node(&hotspot->node, entry.node, model, err) || !check_normal(hotspot->normal, err))
        return false;
    point_default(hotspot->normal, (double[3]){0});
    if (entry.node) {
        const struct model_node *node = &model->nodes[hotspot->node];
        point_default(hotspot->position,
                      (double[]){node->world_from_node[0][3], node->world_from_node[1][3],
                                 node->world_from_node[2][3]});
    }
    return !isnan(hotspot->position[0]) || fail(err, "it needs a position or a node");
}

bool view_hotspots_resolve(struct view_hotspots *resolved, const struct view *view,
                           const struct model *model, struct error *err)
{
    resolved->count = 0;
    for (const cJSON *json = first_entry(view, "hotspots"); json; json = json->next) {
        struct view_hotspot *item = &resolved->items[resolved->count++];
        item->name = json->string;
        if (!read_hotspot(&item->at_rest, json, model, err))
            return fail_within(err, "hotspots.%.160s", json->string);
    }
    return true;
}
