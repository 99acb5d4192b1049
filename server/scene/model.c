#include "scene/model.h"

#include <float.h>
#include <math.h>
#include <sys/param.h>

struct material material_default(void)
{
    return (struct material){
        .base_color = {1, 1, 1},
        .opacity = 1,
        .emissive_strength = 1,
        .metallic = 1,
        .roughness = 1,
        .ior = 1.5f,
        .specular_color = {1, 1, 1},
        .specular = 1,
        .clearcoat_normal_scale = 1,
        .normal_scale = 1,
        .attenuation_color = {1, 1, 1},
        .alpha_cutoff = 0.5f,
        .diffuse_transmission_color = {1, 1, 1},
        .iridescence_ior = 1.3f,
        .iridescence_thickness_min_nm = 100,
        .iridescence_thickness_max_nm = 400,
    };
}

void material_move_excess_emission(struct material *material)
{
    float *color = material->emissive;
    float peak = fmaxf(fmaxf(color[0], color[1]), fmaxf(color[2], 1));
    for (int i = 0; i < 3; i++)
        color[i] /= peak;
    material->emissive_strength = fminf(material->emissive_strength * peak, FLT_MAX);
}

uint32_t mesh_target_count(const struct model_mesh *mesh)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < mesh->primitive_count; i++)
        count = MAX(count, mesh->primitives[i].target_count);
    return count;
}

uint32_t mesh_joints_needed(const struct model_mesh *mesh)
{
    uint32_t needed = 0;
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        const struct model_primitive *primitive = &mesh->primitives[i];
        for (size_t j = 0; j < (size_t)primitive->vertex_count * primitive->influence_count; j++)
            if (primitive->weights[j] > 0)
                needed = MAX(needed, primitive->joints[j] + 1u);
    }
    return needed;
}

static void mesh_destroy(struct model_mesh *mesh)
{
    for (uint32_t i = 0; mesh->primitives && i < mesh->primitive_count; i++) {
        struct model_primitive *primitive = &mesh->primitives[i];
        free(primitive->positions);
        free(primitive->normals);
        free(primitive->tangents);
        free(primitive->uvs[0]);
        free(primitive->uvs[1]);
        free(primitive->colors);
        free(primitive->indices);
        free(primitive->joints);
        free(primitive->weights);
        for (uint32_t j = 0; primitive->targets && j < primitive->target_count; j++) {
            free(primitive->targets[j].positions);
            free(primitive->targets[j].normals);
            free(primitive->targets[j].tangents);
        }
        free(primitive->targets);
        free(primitive->variant_materials);
    }
    free(mesh->primitives);
}

static void node_destroy(struct model_node *node)
{
    free(node->name);
    free(node->weights);
    free(node->copies.translations);
    free(node->copies.rotations);
    free(node->copies.scales);
}

static void animation_destroy(struct model_animation *animation)
{
    for (uint32_t i = 0; i < animation->channel_count; i++) {
        free(animation->channels[i].times_s);
        free(animation->channels[i].values);
    }
    free(animation->channels);
    free(animation->name);
}

static void attachments_destroy(struct model *model)
{
    for (uint32_t i = 0; i < model->lens_count; i++)
        free(model->lenses[i].name);
    for (uint32_t i = 0; i < model->lamp_count; i++)
        free(model->lamps[i].name);
    for (uint32_t i = 0; i < model->skin_count; i++) {
        free(model->skins[i].joints);
        free(model->skins[i].joint_from_mesh);
    }
    for (uint32_t i = 0; i < model->stage_count; i++) {
        free(model->stages[i].name);
        free(model->stages[i].roots);
    }
    free(model->lenses);
    free(model->lamps);
    free(model->skins);
    free(model->stages);
}

static void keepsakes_destroy(struct model *model)
{
    struct model_keepsakes *kept = &model->kept;
    for (uint32_t i = 0; kept->mesh_names && i < model->mesh_count; i++)
        free(kept->mesh_names[i]);
    for (uint32_t i = 0; kept->image_names && i < model->image_count; i++)
        free(kept->image_names[i]);
    for (uint32_t i = 0; kept->image_files && i < model->image_count; i++)
        free(kept->image_files[i].data);
    free(kept->copyright);
    free(kept->mesh_names);
    free(kept->image_names);
    free(kept->image_files);
    free(kept->spare_maps);
}

void model_destroy(struct model *model)
{
    keepsakes_destroy(model);
    for (uint32_t i = 0; model->nodes && i < model->node_count; i++)
        node_destroy(&model->nodes[i]);
    for (uint32_t i = 0; i < model->animation_count; i++)
        animation_destroy(&model->animations[i]);
    free(model->animations);
    attachments_destroy(model);
    for (uint32_t i = 0; model->meshes && i < model->mesh_count; i++)
        mesh_destroy(&model->meshes[i]);
    for (uint32_t i = 0; model->materials && i < model->material_count; i++)
        free(model->materials[i].name);
    for (uint32_t i = 0; model->images && i < model->image_count; i++)
        image_destroy(&model->images[i]);
    for (uint32_t i = 0; model->variants && i < model->variant_count; i++)
        free(model->variants[i]);
    free(model->nodes);
    free(model->meshes);
    free(model->materials);
    free(model->textures);
    free(model->images);
    free(model->variants);
    cJSON_Delete(model->ignored);
    *model = (struct model){0};
}
