// How a node draws its mesh: with a skin, with morph weights, and as EXT_mesh_gpu_instancing's
// copies.
#include "scene/gltf_nodes.h"

static void read_skin(struct gltf *gltf, const struct field *field, struct model_skin *skin)
{
    struct field joints = field_array(field, "joints");
    if (!field_first(&joints).json)
        (void)field_fail(&joints, "must name at least one node");
    skin->joints = gltf_node_indices(gltf, &joints, &skin->joint_count);
    const struct gltf_accessor *matrices =
        gltf_accessor_of_width(gltf, field, "inverseBindMatrices", 16);
    if (matrices && matrices->count < skin->joint_count)
        (void)member_fail(field, "inverseBindMatrices", "has %u matrices for %u joints",
                          matrices->count, skin->joint_count);
    skin->joint_from_mesh = gltf_defer(gltf, matrices);
}

bool gltf_read_skins(struct gltf *gltf)
{
    struct model *model = gltf->model;
    if (!allocate_for(&gltf->root, model->skins, gltf->skins.count))
        return false;
    while (model->skin_count < gltf->skins.count && field_ok(&gltf->root)) {
        struct field skin = field_at(&gltf->skins, model->skin_count);
        read_skin(gltf, &skin, &model->skins[model->skin_count++]);
    }
    return field_ok(&gltf->root);
}

// The node's own weights replace its mesh's.
static void read_weights(struct gltf *gltf, const struct field *field, struct model_node *node)
{
    struct field mesh = field_at(&gltf->meshes, node->mesh);
    const struct field *owner = field_member(field, "weights").json ? field : &mesh;
    if (node->weight_count == 0 || !field_member(owner, "weights").json)
        return;
    double *weights;
    gltf->decoded_bytes += 4.0 * node->weight_count;
    if (!gltf_check_memory(gltf) || !allocate_for(field, node->weights, node->weight_count)
        || !allocate_for(field, weights, node->weight_count))
        return;
    field_numbers(owner, "weights", weights, node->weight_count);
    for (uint32_t i = 0; i < node->weight_count; i++)
        node->weights[i] = (float)weights[i];
    free(weights);
}

static float *read_copy_attribute(struct gltf *gltf, const struct field *attributes,
                                  const char *key, uint32_t width, struct model_copies *copies)
{
    const struct gltf_accessor *accessor = gltf_accessor_of_width(gltf, attributes, key, width);
    if (!accessor)
        return NULL;
    if (accessor->count == 0)
        (void)member_fail(attributes, key, "has no elements");
    if (copies->count && accessor->count != copies->count)
        (void)member_fail(attributes, key, "has %u elements, but another attribute has %u",
                          accessor->count, copies->count);
    if (accessor->count > GLTF_LIST_LIMIT)
        (void)field_fail_as(attributes, ERROR_LIMIT, "has %u instances; the limit is %d",
                            accessor->count, GLTF_LIST_LIMIT);
    copies->count = accessor->count;
    return field_ok(attributes) ? gltf_defer(gltf, accessor) : NULL;
}

static void read_copies(struct gltf *gltf, const struct field *field, struct model_copies *copies)
{
    struct field extensions, owner = gltf_extension(field, "EXT_mesh_gpu_instancing", &extensions);
    struct field attributes = field_object(&owner, "attributes");
    copies->translations = read_copy_attribute(gltf, &attributes, "TRANSLATION", 3, copies);
    copies->rotations = read_copy_attribute(gltf, &attributes, "ROTATION", 4, copies);
    copies->scales = read_copy_attribute(gltf, &attributes, "SCALE", 3, copies);
}

struct mesh_traits {
    uint32_t target_count;
    bool has_joints;
};

static struct mesh_traits traits_of(const struct model_mesh *mesh)
{
    struct mesh_traits traits = {.target_count = mesh_target_count(mesh)};
    for (uint32_t i = 0; i < mesh->primitive_count; i++)
        traits.has_joints |= mesh->primitives[i].influence_count > 0;
    return traits;
}

bool gltf_read_deformations(struct gltf *gltf)
{
    struct model *model = gltf->model;
    struct mesh_traits *traits;
    if (!allocate_for(&gltf->root, traits, model->mesh_count))
        return false;
    for (uint32_t i = 0; i < model->mesh_count; i++)
        traits[i] = traits_of(&model->meshes[i]);
    for (uint32_t i = 0; i < model->node_count && field_ok(&gltf->root); i++) {
        struct model_node *node = &model->nodes[i];
        struct field field = field_at(&gltf->nodes, i);
        uint32_t skin = field_index(&field, "skin", &gltf->skins);
        if (node->mesh == NO_INDEX)
            continue;
        node->skin = skin != NO_INDEX && traits[node->mesh].has_joints ? &model->skins[skin] : NULL;
        node->weight_count = traits[node->mesh].target_count;
        read_weights(gltf, &field, node);
        read_copies(gltf, &field, &node->copies);
    }
    free(traits);
    return field_ok(&gltf->root);
}

bool gltf_check_joints(struct gltf *gltf)
{
    const struct model *model = gltf->model;
    uint32_t *needed;
    if (!allocate_for(&gltf->root, needed, model->mesh_count))
        return false;
    for (uint32_t i = 0; i < model->mesh_count; i++)
        needed[i] = mesh_joints_needed(&model->meshes[i]);
    for (uint32_t i = 0; i < model->node_count; i++) {
        const struct model_node *node = &model->nodes[i];
        struct field field = field_at(&gltf->nodes, i);
        if (node->skin && node->skin->joint_count < needed[node->mesh])
            (void)member_fail(&field, "skin", "has %u joints, but meshes[%u] uses joint %u",
                              node->skin->joint_count, node->mesh, needed[node->mesh] - 1);
    }
    free(needed);
    return field_ok(&gltf->root);
}
