// Materials and the names of their variants.
#include <math.h>
#include <string.h>

#include "scene/gltf.h"
#include "scene/gltf_vocabulary.h"

static void read_factor(struct gltf *gltf, const struct field *group,
                        const struct gltf_factor *factor, struct material *out)
{
    struct field field = field_member(group, factor->key);
    if (!field.json)
        return;
    double given[4] = {0};
    if (factor->count == 1)
        given[0] = field_number(group, factor->key, 0);
    else
        field_numbers(group, factor->key, given, factor->count);
    float *values = (float *)((char *)out + factor->offset);
    for (uint32_t i = 0; i < factor->count; i++) {
        values[i] = fminf(fmaxf((float)given[i], 0), factor->max);
        if (values[i] != (float)given[i])
            gltf_omit(gltf, OMITTED_OUT_OF_RANGE, &field);
    }
}

// With an infinite IOR, the specular colour is the reflectance head-on, and the base keeps one less
// its largest channel. That is exactly the specular-glossiness model.
static void convert_glossiness(struct material *out)
{
    out->ior = 0;
    out->metallic = 0;
    out->roughness = 1 - out->roughness;
}

static void read_factors(struct gltf *gltf, const struct field *groups, struct material *out)
{
    for (const struct gltf_factor *factor = gltf_factors; factor->key; factor++)
        read_factor(gltf, &groups[factor->group], factor, out);
    material_move_excess_emission(out); // older exporters write factors above 1
    out->unlit = groups[GROUP_UNLIT].json != NULL;
    double rotation = field_number(&groups[GROUP_ANISOTROPY], "anisotropyRotation", 0);
    out->anisotropy_rotation_deg = (float)(fmod(rotation, 2 * M_PI) * 180 / M_PI);
    if (groups[GROUP_SPECULAR_GLOSSINESS].json)
        convert_glossiness(out);
    if (out->ior > 0 && out->ior < 1) { // 0 stands for infinite
        out->ior = 1;
        gltf_omit(gltf, OMITTED_OUT_OF_RANGE, &groups[GROUP_IOR]);
    }
}

static void read_slots(struct gltf *gltf, const struct field *groups, struct material *out)
{
    for (int i = 0; i < SLOT_COUNT; i++) {
        struct field info = field_object(&groups[gltf_slots[i].group], gltf_slots[i].key);
        if (i == SLOT_BASE_COLOR && groups[GROUP_SPECULAR_GLOSSINESS].json)
            info = field_object(&groups[GROUP_SPECULAR_GLOSSINESS], "diffuseTexture");
        out->slot_mask |= (uint)gltf_read_slot(gltf, &info, &out->slots[i]) << i;
        if (i == SLOT_NORMAL)
            out->normal_scale = (float)field_number(&info, "scale", 1);
        if (i == SLOT_CLEARCOAT_NORMAL)
            out->clearcoat_normal_scale = (float)field_number(&info, "scale", 1);
    }
    struct field occlusion = field_member(&groups[GROUP_CORE], "occlusionTexture");
    if (occlusion.json)
        gltf_omit(gltf, OMITTED_OCCLUSION, &occlusion);
}

static struct material read_material(struct gltf *gltf, const struct field *field)
{
    struct field groups[GROUP_COUNT] = {*field, field_object(field, "pbrMetallicRoughness")};
    struct field extensions;
    for (int i = 0; i < GROUP_COUNT; i++)
        if (gltf_group_extensions[i])
            groups[i] = gltf_extension(field, gltf_group_extensions[i], &extensions);
    // Beside the specular-glossiness model, the core one is only a fallback.
    if (groups[GROUP_SPECULAR_GLOSSINESS].json)
        groups[GROUP_PBR].json = NULL;
    struct material out = material_default();
    out.alpha_mode = field_choice(field, "alphaMode", gltf_alpha_modes);
    out.double_sided = field_boolean(field, "doubleSided");
    read_factors(gltf, groups, &out);
    read_slots(gltf, groups, &out);
    return out;
}

static void read_variants(struct gltf *gltf)
{
    struct model *model = gltf->model;
    struct field extensions;
    struct field owner = gltf_extension(&gltf->root, "KHR_materials_variants", &extensions);
    struct field_list list = field_list(&owner, "variants", GLTF_VARIANT_LIMIT);
    if (allocate_for(&owner, model->variants, list.count))
        model->variant_count = list.count;
    for (uint32_t i = 0; i < model->variant_count; i++) {
        struct field variant = field_at(&list, i);
        field_require(&variant, "name");
        model->variants[i] = field_name(&variant);
        // model_describe may name each variant under each material.
        if (model->variants[i])
            gltf->decoded_bytes +=
                (double)((sizeof(cJSON) + strlen(model->variants[i])) * model->material_count);
    }
    free(list.items);
}

bool gltf_read_materials(struct gltf *gltf)
{
    struct model *model = gltf->model;
    // One more, for gltf_read_meshes to add the default.
    if (!allocate_for(&gltf->root, model->materials, gltf->materials.count + 1))
        return false;
    model->material_count = gltf->materials.count;
    for (uint32_t i = 0; i < model->material_count && field_ok(&gltf->root); i++) {
        struct field field = field_at(&gltf->materials, i);
        model->materials[i].name = field_name(&field);
        model->materials[i].values = read_material(gltf, &field);
    }
    read_variants(gltf);
    return field_ok(&gltf->root);
}
