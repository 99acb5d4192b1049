// What the nodes draw. A mesh is written once for each set of materials that it is shown in.
#include <string.h>
#include <xxhash.h>

#include "export/exporter.h"
#include "export/trs.h"

static const char INSTANCING[] = "EXT_mesh_gpu_instancing";

static uint32_t mesh_write(struct exporter *exporter, const struct scene_draw *draw)
{
    struct glb *glb = &exporter->glb;
    const struct model *model = exporter->model;
    const struct model_mesh *shape = &draw->form->mesh;
    const uint64_t key[] = {(uintptr_t)draw->form,
                            XXH3_64bits(&exporter->materials.part_materials[draw->first_part],
                                        shape->primitive_count * sizeof(uint32_t))};
    struct glb_note *note = glb_note(glb, TOPIC_MESH, key, sizeof key);
    if (!note || note->is_set)
        return note ? note->index : 0;
    cJSON *mesh = cJSON_CreateObject();
    if (model->kept.mesh_names)
        glb_put_text(glb, mesh, "name", model->kept.mesh_names[model->nodes[draw->node].mesh]);
    for (uint32_t i = 0; i < shape->primitive_count; i++) {
        const struct surface *surface = surface_of(exporter, draw->first_part + i);
        if (surface)
            primitive_write(glb, mesh, &shape->primitives[i], &surface->written, true);
    }
    *note = (struct glb_note){true, .index = glb_add(glb, LIST_MESHES, mesh)};
    return note->index;
}

struct copy {
    uint32_t mesh, index;
};

static int compare_copies(const void *left, const void *right)
{
    const struct copy *a = left, *b = right;
    return a->mesh != b->mesh ? (a->mesh > b->mesh) - (a->mesh < b->mesh)
                              : (a->index > b->index) - (a->index < b->index);
}

static void normalize_floats(float rotation[4])
{
    double wide[4] = {rotation[0], rotation[1], rotation[2], rotation[3]};
    trs_normalize(wide);
    for (int i = 0; i < 4; i++)
        rotation[i] = (float)wide[i];
}

static void write_instances(struct glb *glb, cJSON *node, const struct model_copies *all,
                            const struct copy *copies, uint32_t count)
{
    const struct {
        const char *key;
        const float *values;
        uint32_t width;
    } attributes[] = {{"TRANSLATION", all->translations, 3},
                      {"ROTATION", all->rotations, 4},
                      {"SCALE", all->scales, 3}};
    glb_require(glb, INSTANCING);
    glb_put_number(glb, node, "mesh", copies->mesh);
    cJSON *json = glb_object(glb, glb_extension(glb, node, INSTANCING), "attributes");
    for (size_t a = 0; a < COUNT_OF(attributes); a++) {
        size_t width = attributes[a].width;
        float *out = attributes[a].values ? glb_reserve(glb, count * width * sizeof *out) : NULL;
        if (!out)
            continue;
        for (size_t i = 0; i < count; i++, out += width) {
            memcpy(out, attributes[a].values + width * copies[i].index, width * sizeof *out);
            if (width == 4)
                normalize_floats(out);
        }
        glb_put_number(glb, json, attributes[a].key,
                       glb_accessor(glb, USE_INSTANCES, count, (uint32_t)width));
    }
}

// A texture with a `size` gives copies of other scales other materials, and so other meshes. Each
// mesh then gets a child.
static void write_copies(struct exporter *exporter, const struct scene_draw *draws)
{
    const struct model_copies *all = &exporter->model->nodes[draws->node].copies;
    const struct written_node *node = &exporter->nodes[draws->node];
    struct copy *copies;
    if (!glb_allocate(&exporter->glb, copies, all->count))
        return;
    for (uint32_t i = 0; i < all->count; i++)
        copies[i] = (struct copy){mesh_write(exporter, &draws[i]), i};
    qsort(copies, all->count, sizeof *copies, compare_copies);
    for (uint32_t first = 0, end = 0; first < all->count; first = end) {
        while (end < all->count && copies[end].mesh == copies[first].mesh)
            end++;
        cJSON *holder = end - first == all->count
                            ? node->json
                            : node_add(exporter, node, NULL, node->world_from_node).json;
        write_instances(&exporter->glb, holder, all, copies + first, end - first);
    }
    free(copies);
}

// A skinned mesh lies where its joints have put it, whatever its node's transform.
void draws_write(struct exporter *exporter)
{
    for (uint32_t i = 0; i < exporter->pose.scene->draw_count && !exporter->glb.failed; i++) {
        const struct scene_draw *draw = &exporter->pose.layout->draws[i];
        const struct model_node *own = &exporter->model->nodes[draw->node];
        const struct written_node *node = &exporter->nodes[draw->node];
        if (!exporter->pose.nodes[draw->node].shown)
            continue;
        if (own->skin || !own->copies.count)
            glb_put_number(&exporter->glb,
                           own->skin ? node_add(exporter, node, NULL, draw->world_from_form).json
                                     : node->json,
                           "mesh", mesh_write(exporter, draw));
        else if (draw->copy == 0)
            write_copies(exporter, draw);
    }
}
