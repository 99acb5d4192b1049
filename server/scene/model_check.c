#include <float.h>
#include <math.h>
#include <string.h>

#include "scene/gltf.h"
#include "scene/gltf_vocabulary.h"
#include "scene/model_flat.h"

// Fails, naming the first item of the list for which the test is false.
#define CHECK_EACH(list, count, test)                                                              \
    for (uint32_t i = 0; i < (count); i++)                                                         \
        if (!(list) || !(test))                                                                    \
    return fail(err, "%s[%u]", strrchr(#list, '>') + 1, i)

// ---- Numbers. An array that is NULL passes. ----

// Any other byte would make reading it undefined.
static bool is_flag(const bool *flag)
{
    return *(const uint8_t *)flag <= 1;
}

static bool are_within(const void *floats, size_t count, float least, float most)
{
    const float *values = floats;
    bool are = true;
    for (size_t i = 0; values && i < count; i++)
        are &= (values[i] >= least) & (values[i] <= most);
    return are;
}

static bool are_finite(const void *floats, size_t count)
{
    return are_within(floats, count, -FLT_MAX, FLT_MAX);
}

static bool are_finite_doubles(const void *doubles, size_t count)
{
    bool are = true;
    for (size_t i = 0; i < count; i++)
        are &= isfinite(((const double *)doubles)[i]) != 0;
    return are;
}

static bool are_below(const uint32_t *indices, size_t count, uint32_t limit)
{
    bool are = true;
    for (size_t i = 0; indices && i < count; i++)
        are &= indices[i] < limit;
    return are;
}

static bool is_index_or_none(uint32_t index, uint32_t count)
{
    return index < count || index == NO_INDEX;
}

// ---- Materials ----

static bool is_image(const struct image *image)
{
    if (!image->pixels)
        return image->width == 0 && image->height == 0;
    return image->format == IMAGE_RGBA8 && image->width - 1 < IMAGE_SIDE_LIMIT
           && image->height - 1 < IMAGE_SIDE_LIMIT;
}

static bool is_sampler(const struct model_texture *texture, const struct model *model)
{
    return texture->image < model->image_count && (unsigned)texture->wrap[0] <= WRAP_MIRROR
           && (unsigned)texture->wrap[1] <= WRAP_MIRROR && is_flag(&texture->nearest);
}

static bool is_slot(const struct texture_slot *slot, uint32_t index_limit)
{
    return slot->index < index_limit && slot->uv_set <= 1 && are_finite(slot->u_axis, 2)
           && are_finite(slot->v_axis, 2) && are_finite(slot->offset, 2);
}

static bool is_material(const struct material *material, const struct model *model)
{
    bool is = material->alpha_mode <= ALPHA_BLEND && material->double_sided <= 1
              && material->unlit <= 1 && material->slot_mask >> SLOT_COUNT == 0
              && (material->ior == 0 || material->ior >= 1)
              && are_finite(material, offsetof(struct material, slots) / sizeof(float));
    for (const struct gltf_factor *factor = gltf_factors; factor->key; factor++)
        is &= factor->group == GROUP_SPECULAR_GLOSSINESS
              || are_within((const char *)material + factor->offset, factor->count, 0, factor->max);
    for (int i = 0; i < SLOT_COUNT; i++)
        is &= is_slot(&material->slots[i], material->slot_mask >> i & 1 ? model->texture_count : 1);
    return is;
}

static bool are_spare_maps(const struct spare_map *maps, const struct model *model)
{
    bool are = true;
    for (const struct spare_map *map = maps; map < maps + SPARE_COUNT; map++)
        are &= is_flag(&map->is_set)
               && (!map->is_set
                   || (isfinite(map->strength) && is_sampler(&map->texture, model)
                       && is_slot(&map->slot, 1)));
    return are;
}

static bool check_materials(const struct model *model, struct error *err)
{
    const struct model_keepsakes *kept = &model->kept;
    CHECK_EACH(model->images, model->image_count, is_image(&model->images[i]));
    CHECK_EACH(model->textures, model->texture_count,
               is_sampler(&model->textures[i], model)
                   && model->images[model->textures[i].image].pixels);
    CHECK_EACH(model->materials, model->material_count,
               is_material(&model->materials[i].values, model) && i <= GLTF_MATERIAL_LIMIT);
    CHECK_EACH(model->variants, model->variant_count, model->variants[i] && i < GLTF_VARIANT_LIMIT);
    CHECK_EACH(kept->image_files, kept->image_files ? model->image_count : 0,
               kept->image_files[i].data || !kept->image_files[i].size);
    CHECK_EACH(kept->spare_maps, kept->spare_maps ? model->material_count : 0,
               are_spare_maps(kept->spare_maps[i], model));
    return true;
}

// ---- Meshes ----

static bool is_deformation(const struct model_primitive *primitive)
{
    size_t vertices = primitive->vertex_count, influences = vertices * primitive->influence_count;
    bool is = primitive->influence_count % 4 == 0
              && (!influences || (primitive->joints && primitive->weights))
              && are_within(primitive->weights, influences, 0, FLT_MAX)
              && (!primitive->target_count || primitive->targets);
    for (uint32_t i = 0; is && i < primitive->target_count; i++) {
        const struct model_target *target = &primitive->targets[i];
        is = are_finite(target->positions, 3 * vertices)
             && are_finite(target->normals, 3 * vertices)
             && are_finite(target->tangents, 3 * vertices);
    }
    return is;
}

static bool is_primitive(const struct model_primitive *primitive, const struct model *model)
{
    size_t vertices = primitive->vertex_count;
    return primitive->positions && primitive->indices
           && (primitive->normals || !primitive->tangents)
           && are_below(primitive->indices, 3 * (size_t)primitive->triangle_count,
                        primitive->vertex_count)
           && primitive->material < model->material_count
           && are_below(primitive->variant_materials, model->variant_count, model->material_count)
           && are_finite(primitive->positions, 3 * vertices)
           && are_finite(primitive->normals, 3 * vertices)
           && are_finite(primitive->tangents, 4 * vertices)
           && are_finite(primitive->uvs[0], 2 * vertices)
           && are_finite(primitive->uvs[1], 2 * vertices)
           && are_finite(primitive->colors, 4 * vertices) && is_deformation(primitive);
}

static bool is_mesh(const struct model_mesh *mesh, const struct model *model)
{
    for (uint32_t i = 0; i < mesh->primitive_count; i++)
        if (!mesh->primitives || !is_primitive(&mesh->primitives[i], model))
            return false;
    return true;
}

// ---- Nodes ----

static bool is_lens(const struct model_lens *lens)
{
    return is_flag(&lens->orthographic) && isfinite(lens->fov_deg) && isfinite(lens->height)
           && (lens->orthographic ? lens->height : lens->fov_deg) > 0;
}

// A model has no lamps with a size.
static bool is_lamp(const struct lamp *lamp)
{
    return (unsigned)lamp->type <= LAMP_SUN && are_finite_doubles(lamp->position, 3)
           && are_within(lamp->direction, 3, -1, 1) && are_within(lamp->color, 3, 0, FLT_MAX)
           && are_within((float[]){lamp->intensity, lamp->range}, 2, 0, FLT_MAX)
           && are_within((float[]){lamp->radius, lamp->size[0], lamp->size[1], lamp->angle_deg}, 4,
                         0, 0)
           && are_within(&lamp->outer_deg, 1, 0, 90)
           && are_within(&lamp->inner_deg, 1, 0, lamp->outer_deg);
}

static bool is_skin(const struct model_skin *skin, const struct model *model)
{
    return skin->joint_count > 0 && skin->joints
           && are_below(skin->joints, skin->joint_count, model->node_count)
           && are_finite(skin->joint_from_mesh, 16 * (size_t)skin->joint_count);
}

static bool is_stage(const struct model_stage *stage, const struct model *model)
{
    return (stage->roots || !stage->root_count)
           && are_below(stage->roots, stage->root_count, model->node_count);
}

// A count with no arrays would cost its sender nothing.
static bool are_copies(const struct model_copies *copies)
{
    size_t count = copies->count;
    return (!count || copies->translations || copies->rotations || copies->scales)
           && are_finite(copies->translations, 3 * count)
           && are_finite(copies->rotations, 4 * count) && are_finite(copies->scales, 3 * count);
}

struct mesh_needs {
    uint32_t weight_count, joint_count;
};

static bool is_node(const struct model_node *node, const struct model *model,
                    const struct mesh_needs *needs)
{
    if (!is_index_or_none(node->mesh, model->mesh_count))
        return false;
    struct mesh_needs need = node->mesh == NO_INDEX ? (struct mesh_needs){0} : needs[node->mesh];
    return is_index_or_none(node->parent, model->node_count) && is_flag(&node->in_scene)
           && is_flag(&node->backstage) && is_flag(&node->hidden)
           && are_finite_doubles(node->world_from_node, 12)
           && are_finite_doubles(node->parent_from_node, 12)
           && are_finite_doubles(&node->trs, sizeof node->trs / sizeof(double))
           && (!node->skin
               || (node->mesh != NO_INDEX && node->skin->joint_count >= need.joint_count))
           && node->weight_count == need.weight_count
           && are_finite(node->weights, node->weight_count) && are_copies(&node->copies);
}

// `visits` holds, for each node, 1 + the node whose climb reached it, or 0.
static bool reaches_a_root(const struct model *model, uint32_t start, uint32_t *visits)
{
    uint32_t top = start;
    for (; top != NO_INDEX && visits[top] == 0; top = model->nodes[top].parent)
        visits[top] = start + 1;
    return top == NO_INDEX || visits[top] != start + 1;
}

static bool check_nodes(const struct model *model, struct mesh_needs *needs, uint32_t *visits,
                        struct error *err)
{
    for (uint32_t i = 0; i < model->mesh_count; i++)
        needs[i] = (struct mesh_needs){mesh_target_count(&model->meshes[i]),
                                       mesh_joints_needed(&model->meshes[i])};
    CHECK_EACH(model->nodes, model->node_count, is_node(&model->nodes[i], model, needs));
    CHECK_EACH(model->nodes, model->node_count, reaches_a_root(model, i, visits));
    return true;
}

// ---- Animations ----

static bool is_channel(const struct model_channel *channel, const struct model *model)
{
    if (channel->node >= model->node_count || (unsigned)channel->path > PATH_WEIGHTS
        || (unsigned)channel->interpolation > INTERPOLATE_CUBIC || channel->key_count == 0
        || !channel->times_s || !channel->values)
        return false;
    size_t width = channel->path == PATH_WEIGHTS    ? model->nodes[channel->node].weight_count
                   : channel->path == PATH_ROTATION ? 4
                                                    : 3;
    size_t values_a_key = channel->interpolation == INTERPOLATE_CUBIC ? 3 : 1;
    bool is = width > 0 && channel->width == width
              && are_finite(channel->times_s, channel->key_count)
              && are_finite(channel->values, values_a_key * channel->key_count * width);
    for (uint32_t key = 1; key < channel->key_count; key++)
        is &= channel->times_s[key] >= channel->times_s[key - 1];
    return is;
}

static bool is_animation(const struct model_animation *animation, const struct model *model)
{
    for (uint32_t i = 0; i < animation->channel_count; i++)
        if (!animation->channels || !is_channel(&animation->channels[i], model))
            return false;
    return animation->duration_s >= 0 && animation->duration_s <= FLT_MAX;
}

// ---- The whole ----

static bool are_sentences(const cJSON *list)
{
    const cJSON *item;
    cJSON_ArrayForEach(item, list) if (!cJSON_IsString(item)) return false;
    return !list || cJSON_IsArray(list);
}

static bool check_lists(const struct model *model, struct error *err)
{
    CHECK_EACH(model->meshes, model->mesh_count, is_mesh(&model->meshes[i], model));
    CHECK_EACH(model->lenses, model->lens_count, is_lens(&model->lenses[i]));
    CHECK_EACH(model->lamps, model->lamp_count, is_lamp(&model->lamps[i].values));
    CHECK_EACH(model->skins, model->skin_count, is_skin(&model->skins[i], model));
    CHECK_EACH(model->stages, model->stage_count, is_stage(&model->stages[i], model));
    CHECK_EACH(model->nodes, model->node_count, true);
    CHECK_EACH(model->animations, model->animation_count,
               is_animation(&model->animations[i], model));
    return ((model->default_stage == 0 || model->default_stage < model->stage_count)
            || fail(err, "the default stage"))
           && (are_sentences(model->ignored) || fail(err, "the list of what is ignored"));
}

bool model_check(const struct model *model, struct error *err)
{
    struct mesh_needs *needs = NULL;
    uint32_t *visits = NULL;
    bool ok = check_materials(model, err) && check_lists(model, err)
              && allocate(needs, model->mesh_count, err) && allocate(visits, model->node_count, err)
              && check_nodes(model, needs, visits, err);
    free(needs);
    free(visits);
    return ok;
}
