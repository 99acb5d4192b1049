// The view's materials that are shown, each under the name of the model's that it was made from.
#include "export/exporter.h"

static void take_spare_maps(struct exporter *exporter, struct finish *finish, uint32_t original)
{
    for (int i = 0; exporter->model->kept.spare_maps && i < SPARE_COUNT; i++) {
        const struct spare_map *spare = &exporter->model->kept.spare_maps[original][i];
        if (!spare->is_set || (i == SPARE_THICKNESS && finish->values.thickness == 0))
            continue;
        uint32_t image = image_of_model(exporter, spare->texture.image);
        if (image == NO_INDEX)
            continue;
        finish->mask |= 1u << (SLOT_COUNT + i);
        finish->maps[SLOT_COUNT + i] = spare->slot;
        finish->maps[SLOT_COUNT + i].index =
            texture_of_image(&exporter->glb, image, &spare->texture);
        if (i == SPARE_OCCLUSION)
            finish->occlusion_strength = fminf(fmaxf(spare->strength, 0), 1);
    }
}

static void take_maps(struct exporter *exporter, struct finish *finish)
{
    const struct material *values = &finish->values;
    if (values->slot_mask >> SLOT_SPECULAR_GLOSSINESS & 1)
        blend_glossiness(exporter, finish);
    for (int i = 0; i < SLOT_COUNT; i++) {
        if (!(values->slot_mask >> i & 1) || finish->mask >> i & 1 || i == SLOT_SPECULAR_GLOSSINESS)
            continue;
        finish->mask |= 1u << i;
        finish->maps[i] = values->slots[i];
        finish->maps[i].index = texture_write(exporter, values->slots[i].index);
    }
}

const struct surface *surface_of(struct exporter *exporter, uint32_t part)
{
    struct glb *glb = &exporter->glb;
    uint32_t index = exporter->materials.part_materials[part];
    struct surface **surface = &exporter->surfaces[index];
    if (*surface || !glb_allocate(glb, *surface, 1))
        return *surface;
    uint32_t original =
        primitive_material(exporter->pose.parts[part].primitive, exporter->materials.variant);
    struct finish *finish = &(*surface)->finish;
    finish->name = exporter->model->materials[original].name;
    finish->values = exporter->materials.materials[index];
    take_maps(exporter, finish);
    take_spare_maps(exporter, finish, original);
    (*surface)->written = material_write(glb, finish);
    return *surface;
}
