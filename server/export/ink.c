#include "export/ink.h"

#include <cglm/vec3.h>

// A layer of alpha a lets (1 - a) of the light in as well as out, and so darkens by up to
// a (1 - a). This is the most of that, as a mean over the ink, that is put up with.
#define SHADING_LIMIT 0.03

bool ink_is_translucent(const struct image *image, float opacity)
{
    const uint8_t *texels = image->pixels;
    double shading = 0, area = 0;
    for (size_t i = 0; i < (size_t)image->width * image->height; i++) {
        double alpha = opacity * (float)texels[4 * i + 3] / 255;
        shading += alpha * (1 - alpha);
        area += alpha > 0;
    }
    return shading > SHADING_LIMIT * area;
}

// As ink_inputs in material.glsl: it hides all that would tint it, follows the normal map, and lies
// under the clear coat.
static struct material inked(const struct material *under, const struct decal *decal)
{
    struct material ink = material_default();
    glm_vec3_copy((float *)decal->color, ink.base_color);
    ink.opacity = decal->opacity;
    ink.alpha_mode = ALPHA_BLEND;
    ink.metallic = decal->metallic;
    ink.roughness = decal->roughness < 0 ? under->roughness : decal->roughness;
    ink.unlit = under->unlit;
    ink.ior = under->ior;
    ink.specular = under->specular;
    ink.normal_scale = under->normal_scale;
    ink.clearcoat = under->clearcoat;
    ink.clearcoat_roughness = under->clearcoat_roughness;
    ink.clearcoat_normal_scale = under->clearcoat_normal_scale;
    return ink;
}

// Those of the surface's maps that ink does not change.
enum {
    LAYER_MAPS = 1 << SLOT_NORMAL | 1 << SLOT_SPECULAR | 1 << SLOT_CLEARCOAT
                 | 1 << SLOT_CLEARCOAT_ROUGHNESS | 1 << SLOT_CLEARCOAT_NORMAL
                 | 1 << (SLOT_COUNT + SPARE_OCCLUSION),
    MIXTURE_MAPS = LAYER_MAPS | 1 << SLOT_SHEEN_ROUGHNESS | 1 << SLOT_IRIDESCENCE_THICKNESS,
};

// A patch has room for one of the part's sets of coordinates, which is returned.
static uint32_t inherit_maps(struct finish *ink, const struct finish *under, uint32_t mask)
{
    mask &= under->mask;
    int lead = mask >> SLOT_NORMAL & 1 ? SLOT_NORMAL : mask ? __builtin_ctz(mask) : 0;
    uint32_t set = mask ? under->maps[lead].uv_set : 0;
    for (int i = 0; i < MAP_COUNT; i++) {
        if (!(mask >> i & 1) || under->maps[i].uv_set != set)
            continue;
        ink->mask |= 1u << i;
        ink->maps[i] = under->maps[i];
        ink->maps[i].uv_set = 1;
    }
    ink->occlusion_strength = under->occlusion_strength;
    return set;
}

static void add_layer_maps(struct finish *ink, const struct inking *inking)
{
    struct exporter *exporter = inking->exporter;
    const struct material *under = inking->under;
    if (ink->mask >> SLOT_METALLIC_ROUGHNESS & 1 && ink->values.metallic > 0) {
        ink->maps[SLOT_METALLIC_ROUGHNESS].index = blend_roughness_alone(exporter, under);
        ink->values.roughness = 1;
    }
    if (under->alpha_mode == ALPHA_MASK && under->slot_mask >> SLOT_BASE_COLOR & 1) {
        ink_cut_holes(ink, inking);
        return;
    }
    uint32_t image = blend_ink(exporter, inking->sticker->asked->image, inking->sticker->image);
    ink->mask |= 1u << SLOT_BASE_COLOR;
    ink->maps[SLOT_BASE_COLOR] = (struct texture_slot){
        {1, 0}, {0, 1}, .index = texture_of_image(&exporter->glb, image, &TEXTURE_CLAMPED)};
}

static bool is_clear(const struct material *material)
{
    float opacity = material->alpha_mode == ALPHA_BLEND ? material->opacity : 1;
    return opacity * (1 - material->transmission * (1 - material->metallic)) < 0.5f;
}

// A mixture hides the surface, so it cannot stand for one that light passes through.
static bool can_mix(const struct inking *inking)
{
    const struct material *under = inking->under;
    return under->alpha_mode != ALPHA_BLEND && under->transmission == 0
           && under->diffuse_transmission == 0
           && !(under->slot_mask >> SLOT_SPECULAR_GLOSSINESS & 1);
}

// The sides are those of decal_exposure in decals.glsl.
void ink_apply(struct finish *ink, struct model_primitive *patch, struct inking *inking)
{
    struct glb *glb = &inking->exporter->glb;
    const struct material *under = inking->under;
    const struct decal *decal = inking->request.decal;
    bool mixes = inking->sticker->is_translucent && can_mix(inking), clear = is_clear(under);
    *patch = (struct model_primitive){0};
    *ink = (struct finish){inking->sticker->asked->name,
                           .values = mixes ? *under : inked(&inking->finish->values, decal)};
    ink->values.double_sided = clear;
    uint32_t roughness_map = decal->roughness < 0 ? 1u << SLOT_METALLIC_ROUGHNESS : 0;
    inking->request.uv_set =
        inherit_maps(ink, inking->finish, mixes ? MIXTURE_MAPS : LAYER_MAPS | roughness_map);
    inking->request.takes_fronts = !clear || decal->side > 0;
    inking->request.takes_backs = clear ? decal->side < 0 : under->double_sided;
    bool is_cut_away = under->alpha_mode == ALPHA_MASK && under->opacity < under->alpha_cutoff;
    if (is_cut_away || !glb_try(glb, patch_cut(patch, &inking->request, glb->err))) {
        patch_destroy(patch);
    } else if (patch->triangle_count && mixes) {
        ink_mix(ink, inking);
        free(patch->colors); // the maps fade instead
        patch->colors = NULL;
    } else if (patch->triangle_count) {
        add_layer_maps(ink, inking);
    }
}
