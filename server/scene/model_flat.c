#include "scene/model_flat.h"

_Static_assert(
    sizeof(struct model) == 184 && sizeof(struct model_node) == 368
        && sizeof(struct model_primitive) == 120,
    "a new member must be walked below if it is a pointer, and checked in model_check.c");

// Walks the array, then runs the statement for each item.
#define FOR_EACH_FLAT(item, flat, array, count)                                                    \
    if (flat_array(flat, array, count))                                                            \
        for (__typeof__(array)(item) = (array); (item) < (array) + (count); (item)++)

static void walk_target(struct flat *flat, struct model_target *target, uint32_t vertex_count)
{
    flat_array(flat, target->positions, vertex_count);
    flat_array(flat, target->normals, vertex_count);
    flat_array(flat, target->tangents, vertex_count);
}

static void walk_primitive(struct flat *flat, struct model_primitive *primitive,
                           uint32_t variant_count)
{
    size_t vertices = primitive->vertex_count;
    flat_array(flat, primitive->positions, vertices);
    flat_array(flat, primitive->normals, vertices);
    flat_array(flat, primitive->tangents, vertices);
    flat_array(flat, primitive->uvs[0], vertices);
    flat_array(flat, primitive->uvs[1], vertices);
    flat_array(flat, primitive->colors, vertices);
    flat_array(flat, primitive->indices, 3 * (size_t)primitive->triangle_count);
    flat_array(flat, primitive->variant_materials, variant_count);
    flat_array(flat, primitive->joints, vertices * primitive->influence_count);
    flat_array(flat, primitive->weights, vertices * primitive->influence_count);
    FOR_EACH_FLAT (target, flat, primitive->targets, primitive->target_count)
        walk_target(flat, target, primitive->vertex_count);
}

static void walk_mesh(struct flat *flat, struct model_mesh *mesh, uint32_t variant_count)
{
    FOR_EACH_FLAT (primitive, flat, mesh->primitives, mesh->primitive_count)
        walk_primitive(flat, primitive, variant_count);
}

static void walk_node(struct flat *flat, struct model_node *node, const struct model *model)
{
    flat_string(flat, &node->name);
    flat_link(flat, (void *)&node->lens, model->lenses, model->lens_count, sizeof *model->lenses);
    flat_link(flat, (void *)&node->lamp, model->lamps, model->lamp_count, sizeof *model->lamps);
    flat_link(flat, (void *)&node->skin, model->skins, model->skin_count, sizeof *model->skins);
    flat_array(flat, node->weights, node->weight_count);
    flat_array(flat, node->copies.translations, 3 * (size_t)node->copies.count);
    flat_array(flat, node->copies.rotations, 4 * (size_t)node->copies.count);
    flat_array(flat, node->copies.scales, 3 * (size_t)node->copies.count);
}

static void walk_animation(struct flat *flat, struct model_animation *animation)
{
    flat_string(flat, &animation->name);
    FOR_EACH_FLAT (channel, flat, animation->channels, animation->channel_count) {
        size_t values_a_key = channel->interpolation == INTERPOLATE_CUBIC ? 3 : 1;
        flat_array(flat, channel->times_s, channel->key_count);
        flat_block(flat, (void *)&channel->values, (size_t)channel->key_count * channel->width,
                   values_a_key * sizeof(float));
    }
}

static void walk_attachments(struct flat *flat, struct model *model)
{
    FOR_EACH_FLAT (lens, flat, model->lenses, model->lens_count)
        flat_string(flat, &lens->name);
    FOR_EACH_FLAT (lamp, flat, model->lamps, model->lamp_count)
        flat_string(flat, &lamp->name);
    FOR_EACH_FLAT (skin, flat, model->skins, model->skin_count) {
        flat_array(flat, skin->joints, skin->joint_count);
        flat_array(flat, skin->joint_from_mesh, 16 * (size_t)skin->joint_count);
    }
    FOR_EACH_FLAT (stage, flat, model->stages, model->stage_count) {
        flat_string(flat, &stage->name);
        flat_array(flat, stage->roots, stage->root_count);
    }
}

static void walk_materials(struct flat *flat, struct model *model)
{
    FOR_EACH_FLAT (material, flat, model->materials, model->material_count)
        flat_string(flat, &material->name);
    FOR_EACH_FLAT (variant, flat, model->variants, model->variant_count)
        flat_string(flat, variant);
    FOR_EACH_FLAT (image, flat, model->images, model->image_count)
        flat_block(flat, (void *)&image->pixels, (size_t)image->width * image->height, 4);
    flat_array(flat, model->textures, model->texture_count);
}

static void walk_keepsakes(struct flat *flat, struct model *model)
{
    struct model_keepsakes *kept = &model->kept;
    flat_string(flat, &kept->copyright);
    FOR_EACH_FLAT (name, flat, kept->mesh_names, model->mesh_count)
        flat_string(flat, name);
    FOR_EACH_FLAT (name, flat, kept->image_names, model->image_count)
        flat_string(flat, name);
    FOR_EACH_FLAT (file, flat, kept->image_files, model->image_count)
        flat_array(flat, file->data, file->size);
    flat_array(flat, kept->spare_maps, model->material_count);
}

void model_walk(struct flat *flat, struct model *model)
{
    flat_value(flat, *model);
    flat_json(flat, &model->ignored);
    walk_attachments(flat, model);
    walk_materials(flat, model);
    walk_keepsakes(flat, model);
    FOR_EACH_FLAT (node, flat, model->nodes, model->node_count)
        walk_node(flat, node, model);
    FOR_EACH_FLAT (mesh, flat, model->meshes, model->mesh_count)
        walk_mesh(flat, mesh, model->variant_count);
    FOR_EACH_FLAT (animation, flat, model->animations, model->animation_count)
        walk_animation(flat, animation);
}
