#include "scene/gltf_vocabulary.h"

#include <float.h>

const char *const gltf_group_extensions[GROUP_COUNT] = {
    [GROUP_EMISSIVE_STRENGTH] = "KHR_materials_emissive_strength",
    [GROUP_IOR] = "KHR_materials_ior",
    [GROUP_TRANSMISSION] = "KHR_materials_transmission",
    [GROUP_VOLUME] = "KHR_materials_volume",
    [GROUP_SPECULAR] = "KHR_materials_specular",
    [GROUP_SHEEN] = "KHR_materials_sheen",
    [GROUP_CLEARCOAT] = "KHR_materials_clearcoat",
    [GROUP_DISPERSION] = "KHR_materials_dispersion",
    [GROUP_IRIDESCENCE] = "KHR_materials_iridescence",
    [GROUP_ANISOTROPY] = "KHR_materials_anisotropy",
    [GROUP_DIFFUSE_TRANSMISSION] = "KHR_materials_diffuse_transmission",
    [GROUP_UNLIT] = "KHR_materials_unlit",
    [GROUP_SPECULAR_GLOSSINESS] = "KHR_materials_pbrSpecularGlossiness",
};

#define AT(member) offsetof(struct material, member)
_Static_assert(AT(opacity) == AT(base_color) + sizeof(vec3), "baseColorFactor fills both");

const struct gltf_factor gltf_factors[] = {
    {GROUP_PBR, "baseColorFactor", AT(base_color), 4, 1},
    {GROUP_PBR, "metallicFactor", AT(metallic), 1, 1},
    {GROUP_PBR, "roughnessFactor", AT(roughness), 1, 1},
    {GROUP_CORE, "emissiveFactor", AT(emissive), 3, FLT_MAX}, // see read_factors
    {GROUP_CORE, "alphaCutoff", AT(alpha_cutoff), 1, FLT_MAX},
    {GROUP_EMISSIVE_STRENGTH, "emissiveStrength", AT(emissive_strength), 1, FLT_MAX},
    {GROUP_IOR, "ior", AT(ior), 1, FLT_MAX},
    {GROUP_TRANSMISSION, "transmissionFactor", AT(transmission), 1, 1},
    {GROUP_VOLUME, "thicknessFactor", AT(thickness), 1, FLT_MAX},
    {GROUP_VOLUME, "attenuationColor", AT(attenuation_color), 3, 1},
    {GROUP_VOLUME, "attenuationDistance", AT(attenuation_distance), 1, FLT_MAX},
    {GROUP_SPECULAR, "specularFactor", AT(specular), 1, 1},
    {GROUP_SPECULAR, "specularColorFactor", AT(specular_color), 3, FLT_MAX},
    {GROUP_SHEEN, "sheenColorFactor", AT(sheen_color), 3, 1},
    {GROUP_SHEEN, "sheenRoughnessFactor", AT(sheen_roughness), 1, 1},
    {GROUP_CLEARCOAT, "clearcoatFactor", AT(clearcoat), 1, 1},
    {GROUP_CLEARCOAT, "clearcoatRoughnessFactor", AT(clearcoat_roughness), 1, 1},
    {GROUP_DISPERSION, "dispersion", AT(dispersion), 1, FLT_MAX},
    {GROUP_IRIDESCENCE, "iridescenceFactor", AT(iridescence), 1, 1},
    {GROUP_IRIDESCENCE, "iridescenceIor", AT(iridescence_ior), 1, 100},
    {GROUP_IRIDESCENCE, "iridescenceThicknessMinimum", AT(iridescence_thickness_min_nm), 1, 1e9f},
    {GROUP_IRIDESCENCE, "iridescenceThicknessMaximum", AT(iridescence_thickness_max_nm), 1, 1e9f},
    {GROUP_ANISOTROPY, "anisotropyStrength", AT(anisotropy), 1, 1},
    {GROUP_DIFFUSE_TRANSMISSION, "diffuseTransmissionFactor", AT(diffuse_transmission), 1, 1},
    {GROUP_DIFFUSE_TRANSMISSION, "diffuseTransmissionColorFactor", AT(diffuse_transmission_color),
     3, 1},
    {GROUP_SPECULAR_GLOSSINESS, "diffuseFactor", AT(base_color), 4, 1},
    {GROUP_SPECULAR_GLOSSINESS, "specularFactor", AT(specular_color), 3, 1},
    {GROUP_SPECULAR_GLOSSINESS, "glossinessFactor", AT(roughness), 1, 1}, // see convert_glossiness
    {0},
};

const struct gltf_slot gltf_slots[SLOT_COUNT] = {
    [SLOT_BASE_COLOR] = {GROUP_PBR, "baseColorTexture"},
    [SLOT_METALLIC_ROUGHNESS] = {GROUP_PBR, "metallicRoughnessTexture"},
    [SLOT_NORMAL] = {GROUP_CORE, "normalTexture"},
    [SLOT_EMISSIVE] = {GROUP_CORE, "emissiveTexture"},
    [SLOT_TRANSMISSION] = {GROUP_TRANSMISSION, "transmissionTexture"},
    [SLOT_SPECULAR] = {GROUP_SPECULAR, "specularTexture"},
    [SLOT_SPECULAR_COLOR] = {GROUP_SPECULAR, "specularColorTexture"},
    [SLOT_SHEEN_COLOR] = {GROUP_SHEEN, "sheenColorTexture"},
    [SLOT_SHEEN_ROUGHNESS] = {GROUP_SHEEN, "sheenRoughnessTexture"},
    [SLOT_CLEARCOAT] = {GROUP_CLEARCOAT, "clearcoatTexture"},
    [SLOT_CLEARCOAT_ROUGHNESS] = {GROUP_CLEARCOAT, "clearcoatRoughnessTexture"},
    [SLOT_CLEARCOAT_NORMAL] = {GROUP_CLEARCOAT, "clearcoatNormalTexture"},
    [SLOT_IRIDESCENCE] = {GROUP_IRIDESCENCE, "iridescenceTexture"},
    [SLOT_IRIDESCENCE_THICKNESS] = {GROUP_IRIDESCENCE, "iridescenceThicknessTexture"},
    [SLOT_ANISOTROPY] = {GROUP_ANISOTROPY, "anisotropyTexture"},
    [SLOT_DIFFUSE_TRANSMISSION] = {GROUP_DIFFUSE_TRANSMISSION, "diffuseTransmissionTexture"},
    [SLOT_DIFFUSE_TRANSMISSION_COLOR] = {GROUP_DIFFUSE_TRANSMISSION,
                                         "diffuseTransmissionColorTexture"},
    [SLOT_SPECULAR_GLOSSINESS] = {GROUP_SPECULAR_GLOSSINESS, "specularGlossinessTexture"},
};

const struct gltf_slot gltf_spare_slots[SPARE_COUNT] = {
    [SPARE_OCCLUSION] = {GROUP_CORE, "occlusionTexture"},
    [SPARE_THICKNESS] = {GROUP_VOLUME, "thicknessTexture"},
};

const char *const gltf_alpha_modes[] = {
    [ALPHA_OPAQUE] = "OPAQUE", [ALPHA_MASK] = "MASK", [ALPHA_BLEND] = "BLEND", NULL};

const char *const gltf_lamp_types[] = {
    [LAMP_POINT] = "point", [LAMP_SPOT] = "spot", [LAMP_SUN] = "directional", NULL};
