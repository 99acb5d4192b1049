// A node's overrides of materials. They reach its descendants, and the outer node's come first.
// Parts whose overrides are the same share one added material.
#include "view/derivations.h"
#include "view/overrides.h"

#define UNVISITED (NO_INDEX - 1)

// One node entry's `materials`, as they apply at one node.
struct layer {
    struct entry_list *list;
    uint32_t outer; // the next layer towards the root, or NO_INDEX
    uint32_t depth;
};

struct painter {
    struct view_materials *resolved;
    const struct model *model;
    struct named materials;
    struct error *err;
    struct entry_list nodes;
    struct entry_list *lists; // the `materials` of each of `nodes`
    uint32_t layer_count;
    struct layer *layers;
    uint32_t *node_layers; // for each node, its innermost layer, or NO_INDEX
    struct derivations derivations;
};

static bool list_materials(struct painter *painter, uint32_t entry)
{
    struct entry_list *list = &painter->lists[entry];
    const cJSON *json = painter->nodes.items[entry].json;
    if (!entry_list_create(list, json, "materials", painter->err))
        return false;
    for (uint32_t i = 0; list->count && i < painter->materials.count; i++)
        entry_list_match(list, painter->materials, i);
    return entry_list_check(list, painter->materials, painter->err)
           || fail_within(painter->err, "nodes.%.160s.materials", json->string);
}

// Adds a node's layers to its parent's.
static bool add_layers(struct painter *painter, struct named nodes, uint32_t node)
{
    uint32_t parent = painter->model->nodes[node].parent;
    uint32_t outer = parent == NO_INDEX ? NO_INDEX : painter->node_layers[parent];
    struct entry_match match = entry_list_match(&painter->nodes, nodes, node);
    for (int i = 0; i < 2; i++) {
        if (!match.entries[i] || !painter->lists[match.places[i]].count)
            continue;
        uint32_t depth = outer == NO_INDEX ? 1 : painter->layers[outer].depth + 1;
        if (depth > VIEW_NODE_NESTING_LIMIT)
            return fail_as(painter->err, ERROR_LIMIT,
                           "nodes with materials are nested more than %d deep",
                           VIEW_NODE_NESTING_LIMIT);
        painter->layers[painter->layer_count] =
            (struct layer){&painter->lists[match.places[i]], outer, depth};
        outer = painter->layer_count++;
    }
    painter->node_layers[node] = outer;
    return true;
}

// Adds the layers of the node and of those of its ancestors that have none yet, outermost first.
static bool add_lineage(struct painter *painter, struct named nodes, uint32_t node,
                        uint32_t *waiting)
{
    uint32_t count = 0;
    for (; node != NO_INDEX && painter->node_layers[node] == UNVISITED;
         node = painter->model->nodes[node].parent)
        waiting[count++] = node;
    while (count)
        if (!add_layers(painter, nodes, waiting[--count]))
            return false;
    return true;
}

static bool stack_layers(struct painter *painter)
{
    const struct model *model = painter->model;
    struct named nodes = NAMED("node", model->nodes, model->node_count);
    uint32_t *waiting = NULL;
    bool ok = allocate(painter->layers, (size_t)nodes.count + painter->nodes.count, painter->err)
              && allocate(painter->node_layers, nodes.count, painter->err)
              && allocate(waiting, nodes.count, painter->err);
    for (uint32_t i = 0; ok && i < nodes.count; i++)
        painter->node_layers[i] = UNVISITED;
    for (uint32_t i = 0; ok && i < nodes.count; i++)
        ok = add_lineage(painter, nodes, i, waiting);
    free(waiting);
    return ok && entry_list_check(&painter->nodes, nodes, painter->err);
}

// Replaces *material with what the entries make of it.
static bool derive(uint32_t *material, struct entry_match match, struct painter *painter)
{
    struct derivation_key key = {*material,
                                 {(intptr_t)match.entries[0], (intptr_t)match.entries[1]}};
    bool is_new;
    return derivations_find(material, &is_new, &painter->derivations, key, painter->err)
           && (!is_new
               || overrides_apply(painter->resolved, *material, match, painter->model,
                                  painter->err));
}

// *material begins as `original`, one of the model's.
static bool paint(uint32_t *material, uint32_t original, uint32_t layer, struct painter *painter)
{
    if (layer == NO_INDEX)
        return true;
    struct entry_match match =
        entry_list_match(painter->layers[layer].list, painter->materials, original);
    return paint(material, original, painter->layers[layer].outer, painter)
           && ((!match.entries[0] && !match.entries[1]) || derive(material, match, painter));
}

static void painter_destroy(struct painter *painter)
{
    for (uint32_t i = 0; painter->lists && i < painter->nodes.count; i++)
        free(painter->lists[i].items);
    free(painter->lists);
    free(painter->nodes.items);
    free(painter->layers);
    free(painter->node_layers);
    derivations_destroy(&painter->derivations);
}

bool overrides_apply_to_nodes(struct view_materials *resolved, const struct view *view,
                              const struct scene *scene, struct error *err)
{
    if (!view->nodes)
        return true;
    const struct model *model = &scene->model;
    struct painter painter = {
        resolved, model, NAMED("material", model->materials, model->material_count), err,
        .derivations = {resolved, resolved->count, .cause = "the nodes' overrides"}};
    bool ok = entry_list_create(&painter.nodes, view->document, "nodes", err)
              && allocate(painter.lists, painter.nodes.count, err);
    for (uint32_t i = 0; ok && i < painter.nodes.count; i++)
        ok = list_materials(&painter, i);
    ok = ok && stack_layers(&painter);
    for (uint32_t i = 0; ok && i < scene->part_count; i++) {
        uint32_t *material = &resolved->part_materials[i];
        ok = paint(material, *material, painter.node_layers[scene->parts[i].node], &painter);
    }
    painter_destroy(&painter);
    return ok;
}
