#include "scene/scene_flat.h"

#include "scene/scene_stages.h"

_Static_assert(sizeof(struct model) == 184 && sizeof(struct model_node) == 368
                   && sizeof(struct model_primitive) == 120 && sizeof(struct geometry) == 96,
               "a new member that is a pointer must be walked below");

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
    flat_link(flat, (void *)&node->lens, model->lenses);
    flat_link(flat, (void *)&node->lamp, model->lamps);
    flat_link(flat, (void *)&node->skin, model->skins);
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
        flat_array(flat, channel->values, values_a_key * channel->key_count * channel->width);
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
        flat_block(flat, (void *)&image->pixels, 4 * (size_t)image->width * image->height);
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

// As text. A restored model owns this, and nothing else.
static void walk_ignored(struct flat *flat, struct model *model)
{
    if (!model->ignored)
        return;
    char *printed = flat->mapping.data ? NULL : cJSON_PrintUnformatted(model->ignored);
    char *text = printed ? printed : "[]";
    flat->failed |= !flat->mapping.data && !printed;
    flat_string(flat, &text);
    if (flat->mapping.data)
        model->ignored = cJSON_Parse(text);
    flat->failed |= !model->ignored;
    free(printed);
}

static void walk_model(struct flat *flat, struct model *model)
{
    flat_value(flat, *model);
    walk_ignored(flat, model);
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

static void walk_geometry(struct flat *flat, struct geometry *geometry)
{
    flat_value(flat, *geometry);
    flat_array(flat, geometry->vertices, geometry->vertex_count);
    flat_array(flat, geometry->second_uvs, geometry->vertex_count);
    flat_array(flat, geometry->indices, 3 * (size_t)geometry->triangle_count);
    flat_array(flat, geometry->instances, geometry->instance_count);
    flat_array(flat, geometry->bvh_nodes, geometry->bvh_node_count);
    flat_array(flat, geometry->bvh_triangles, geometry->bvh_triangle_count);
    flat_array(flat, geometry->bvh_instances, geometry->bvh_instance_count);
    flat_array(flat, geometry->trees, geometry->tree_count);
}

// What takes a pass over the triangles.
static void walk_built(struct flat *flat, struct scene *scene)
{
    flat_value(flat, scene->origin);
    flat_value(flat, scene->half_extent);
    flat_value(flat, scene->radius);
    flat_value(flat, scene->footprint_radius);
    for (uint32_t i = 0; i < scene->form_count; i++)
        flat_value(flat, scene->forms[i].box);
    walk_geometry(flat, &scene->geometry);
}

void scene_flatten(struct flat *flat, void *scene)
{
    walk_model(flat, &((struct scene *)scene)->model);
    walk_built(flat, scene);
}

bool scene_restore(struct scene *scene, struct flat *flat, struct error *err)
{
    *scene = (struct scene){.mapping = flat->mapping};
    walk_model(flat, &scene->model);
    struct geometry_plan plan = {0};
    bool ok = flat->failed
              || (scene_list_draws(scene, err)
                  && scene_make_plan(scene, &plan, SCENE_DEFAULT_OPTIONS, err));
    geometry_plan_destroy(&plan);
    walk_built(flat, scene);
    ok = ok && (!flat->failed || fail(err, "the cached scene is cut short"));
    if (!ok)
        scene_destroy(scene);
    return ok;
}
