// The hierarchy. A pose knows where each node is in the world, and glTF asks where in its parent.
#include "export/exporter.h"
#include "export/trs.h"

// What is left of a zero or a one after a few products of doubles.
#define NOISE 1e-12

// A parent that stretches one way this much more than another counts as flat: viewers multiply in
// floats, and would misplace a child that undid it.
#define CONDITION_LIMIT 1e5

static void put_unless(struct glb *glb, cJSON *node, const char *key, double *values,
                       const double *usual, size_t count)
{
    bool differs = false;
    for (size_t i = 0; i < count; i++) {
        values[i] = usual[i] == 1 && fabs(values[i] - 1) < NOISE ? 1 : values[i];
        differs |= values[i] != usual[i];
    }
    if (differs)
        glb_put_doubles(glb, node, key, values, count);
}

static void attach(struct glb *glb, struct written_node *node, const struct written_node *parent,
                   struct model_trs trs)
{
    const struct model_trs usual = TRS_IDENTITY;
    trs_normalize(trs.rotation);
    for (int i = 0; i < 4; i++)
        trs.rotation[i] = fabs(trs.rotation[i]) < NOISE ? 0 : trs.rotation[i];
    put_unless(glb, node->json, "translation", trs.translation, usual.translation, 3);
    put_unless(glb, node->json, "rotation", trs.rotation, usual.rotation, 4);
    put_unless(glb, node->json, "scale", trs.scale, usual.scale, 3);
    node->world_from_node = affine_product(parent->world_from_node, affine_from_trs(&trs));
    glb_put_number(glb,
                   glb_array(glb, parent->json, parent->index == NO_INDEX ? "nodes" : "children"),
                   NULL, node->index);
}

static struct written_node node_create(struct glb *glb, const char *name)
{
    cJSON *json = cJSON_CreateObject();
    glb_put_text(glb, json, "name", name);
    uint32_t index = glb_add(glb, LIST_NODES, json);
    return (struct written_node){glb->failed ? NULL : json, index, AFFINE_IDENTITY};
}

static double norm_of(struct affine affine)
{
    double squared = 0;
    for (int i = 0; i < 3; i++)
        squared += dot3(affine.rows[i], affine.rows[i]);
    return sqrt(squared);
}

// A parent that flattens space cannot place a child just anywhere, so that one becomes a root.
static void place(struct exporter *exporter, struct written_node *node,
                  const struct written_node *parent, struct affine world_from_node)
{
    struct affine parent_from_world;
    if (!affine_invert(&parent_from_world, parent->world_from_node)
        || norm_of(parent_from_world) * norm_of(parent->world_from_node) > CONDITION_LIMIT) {
        parent = &exporter->world;
        parent_from_world = AFFINE_IDENTITY;
    }
    // The difference comes first, so that a node at its parent's origin gets no translation.
    for (int i = 0; i < 3; i++) {
        world_from_node.rows[i][3] -= parent->world_from_node.rows[i][3];
        parent_from_world.rows[i][3] = 0;
    }
    struct trs_pair pair = trs_decompose(affine_product(parent_from_world, world_from_node));
    struct written_node helper = pair.shears ? node_create(&exporter->glb, NULL) : *parent;
    if (pair.shears)
        attach(&exporter->glb, &helper, parent, pair.outer);
    attach(&exporter->glb, node, &helper, pair.shears ? pair.inner : pair.outer);
}

struct written_node node_add(struct exporter *exporter, const struct written_node *parent,
                             const char *name, struct affine world_from_node)
{
    struct written_node node = node_create(&exporter->glb, name);
    place(exporter, &node, parent, world_from_node);
    return node;
}

// Each column is judged by its own length.
static bool are_alike(struct affine a, struct affine b)
{
    bool alike = true;
    for (int c = 0; c < 4; c++) {
        double length = fabs(a.rows[0][c]) + fabs(a.rows[1][c]) + fabs(a.rows[2][c]);
        for (int r = 0; r < 3; r++)
            alike &= fabs(a.rows[r][c] - b.rows[r][c]) <= NOISE * length;
    }
    return alike;
}

// A node that nothing has moved within its parent keeps the very numbers that it had.
static void place_own(struct exporter *exporter, uint32_t index)
{
    const struct model_node *own = &exporter->model->nodes[index];
    const struct pose_node *posed = exporter->pose.nodes;
    bool is_root = own->parent == NO_INDEX;
    const struct written_node *parent = is_root ? &exporter->world : &exporter->nodes[own->parent];
    struct affine untouched = affine_product(parent->world_from_node, affine_from_trs(&own->trs));
    if (are_alike(posed[index].world_from_node, untouched))
        attach(&exporter->glb, &exporter->nodes[index], parent, own->trs);
    else
        place(exporter, &exporter->nodes[index], parent, posed[index].world_from_node);
}

enum progress { LEFT_OUT, WAITING, PLACED };

static void place_lineage(struct exporter *exporter, uint32_t node, uint8_t *progress,
                          uint32_t *trail)
{
    uint32_t depth = 0;
    for (; node != NO_INDEX && progress[node] == WAITING;
         node = exporter->model->nodes[node].parent) {
        progress[node] = PLACED;
        trail[depth++] = node;
    }
    while (depth > 0)
        place_own(exporter, trail[--depth]);
}

void nodes_write(struct exporter *exporter)
{
    struct glb *glb = &exporter->glb;
    const struct model *model = exporter->model;
    uint8_t *progress = NULL;
    uint32_t *trail = NULL;
    if (glb_allocate(glb, progress, model->node_count)
        && glb_allocate(glb, trail, model->node_count)) {
        for (uint32_t i = 0; i < model->node_count; i++)
            for (uint32_t at = i;
                 exporter->pose.nodes[i].shown && at != NO_INDEX && progress[at] == LEFT_OUT;
                 at = model->nodes[at].parent)
                progress[at] = WAITING;
        for (uint32_t i = 0; i < model->node_count; i++)
            if (progress[i] == WAITING)
                exporter->nodes[i] = node_create(glb, model->nodes[i].name);
        for (uint32_t i = 0; i < model->node_count; i++)
            place_lineage(exporter, i, progress, trail);
    }
    free(progress);
    free(trail);
}
