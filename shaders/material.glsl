// From a point on a surface to what it emits and how it scatters.
#include "bsdf.glsl"
#include "media.glsl"
#include "surface.glsl"

// Columns: tangent, bitangent, normal. Without tangents in the mesh, they follow the slot's
// texture: +u, and -v, since glTF's v runs down the image.
mat3 tangent_frame(surface s, int slot)
{
    vec4 tangent = s.tangent;
    if (tangent.w == 0.0) {
        mat2 uv = slot_is_set(s.textured, slot)
                      ? slot_edges(s.textured, MATERIAL(s.textured).slots[slot])
                      : mat2(s.textured.uv_edges[0].xy, s.textured.uv_edges[0].zw);
        float orientation = determinant(uv) < 0.0 ? -1.0 : 1.0;
        tangent.xyz = orientation * (s.edges[0] * uv[1].y - s.edges[1] * uv[0].y);
        tangent.w = dot(cross(s.edges[0], s.edges[1]), s.face) < 0.0 ? orientation : -orientation;
    }
    vec3 along = normalize_or(tangent.xyz - s.normal * dot(s.normal, tangent.xyz),
                              frame_around(s.normal)[0]);
    return mat3(along, tangent.w * cross(s.normal, along), s.normal);
}

// glTF's maps have blue above one half. One with none has two channels, as KTX2 allows.
vec3 normal_from_texel(vec3 texel)
{
    vec3 n = 2.0 * texel - 1.0;
    return vec3(n.xy, texel.b > 0.0 ? abs(n.z) : sqrt(max(1.0 - dot(n.xy, n.xy), 0.0)));
}

// The normal on wo's side, under the slot's normal map. It is turned until wo's mirror image clears
// the triangle, as otherwise rims and steep maps go black (Keller et al. 2017, appendix A.3).
// That cannot be undone, so a light path is only told where it would be.
vec3 shading_normal(surface s, vec3 wo, int slot, float scale, inout bool is_turned)
{
    vec3 normal = s.normal;
    if (slot_is_set(s.textured, slot)) {
        vec3 mapped = normal_from_texel(slot_read(s.textured, slot).rgb) * vec3(scale, scale, 1.0);
        normal = normalize_or(tangent_frame(s, slot) * mapped, normal);
    }
    float height = dot(wo, s.face);
    vec3 face = height < 0.0 ? -s.face : s.face;
    normal = height < 0.0 ? -normal : normal;
    vec3 mirrored = reflect(-wo, normal);
    float shortfall = min(0.9 * abs(height), 0.01) - dot(mirrored, face);
    if (shortfall <= 0.0 && dot(wo, normal) > 0.0)
        return normal;
    is_turned = true;
    if (ROLE == ROLE_LIGHT)
        return normal;
    return normalize_or(wo + normalize_or(mirrored + shortfall * face, face), face);
}

// Towards wo. Read at full resolution, so that hitting and sampling an emitter agree.
vec3 emission_at(surface s, vec3 wo)
{
    texturing t = s.textured;
    vec3 factor = MATERIAL(t).emissive * MATERIAL(t).emissive_strength;
    if (max3(factor) <= 0.0 || (dot(wo, s.face) <= 0.0 && MATERIAL(t).double_sided == 0u))
        return vec3(0.0);
    t.footprint = s.textured.footprint = 0.0;
    if (part_decals(s.of) != 0u)
        factor *= max(1.0 - ink_at(s, wo, 0.0).coverage, 0.0);
    if (HAS(FEATURE_CLEARCOAT) && MATERIAL(t).clearcoat > 0.0)
        factor *= 1.0
                  - MATERIAL(t).clearcoat * slot_read(t, SLOT_CLEARCOAT).r
                        * mix(COAT_F0, 1.0, fresnel_schlick(abs(dot(wo, s.normal))));
    return factor * slot_read(t, SLOT_EMISSIVE).rgb;
}

vec3 base_color_at(texturing t)
{
    return MATERIAL(t).base_color * t.color.rgb * slot_read(t, SLOT_BASE_COLOR).rgb;
}

// Ink makes a blended surface stop more rays, so this is its share of those that stop.
ink ink_found(surface s, vec3 wo, float transmission)
{
    bool blends = HAS(FEATURE_ALPHA) && MATERIAL(s.textured).alpha_mode == ALPHA_BLEND;
    float opacity = blends ? opacity_at(s.textured) : 1.0;
    ink i = ink_at(s, wo, 1.0 - opacity * (1.0 - transmission));
    float scale = 1.0 / max(mix(opacity, 1.0, i.coverage), max(i.coverage, 1e-6));
    return ink(scale * i.color, scale * i.coverage, scale * i.metallic, scale * i.roughness);
}

bool surface_is_unlit(surface s)
{
    return HAS(FEATURE_UNLIT) && MATERIAL(s.textured).unlit != 0u;
}

vec3 unlit_color_at(surface s, vec3 wo)
{
    vec3 color = base_color_at(s.textured);
    if (part_decals(s.of) == 0u)
        return color;
    ink i = ink_found(s, wo, 0.0);
    return (1.0 - i.coverage) * color + i.color;
}

bool bounds_volume(texturing t)
{
    return HAS(FEATURE_VOLUME) && MATERIAL(t).thickness > 0.0
           && MATERIAL(t).transmission + MATERIAL(t).diffuse_transmission > 0.0;
}

// Beer's law over a length inside the material's volume, or in air for NO_INDEX.
vec3 medium_transmittance(uvec2 tag, uint material, float len)
{
    if (!HAS(FEATURE_VOLUME) || material == NO_INDEX)
        return vec3(1.0);
    Materials m = material_at(tag, material);
    float reference = m.at[0].attenuation_distance;
    return reference > 0.0 ? pow(max(m.at[0].attenuation_color, 1e-20), vec3(len / reference))
                           : vec3(1.0);
}

// Of the material, or of air for NO_INDEX.
float medium_ior(uvec2 tag, uint material, float wavelength_nm)
{
    if (material == NO_INDEX)
        return 1.0;
    Materials m = material_at(tag, material);
    float ior = m.at[0].ior > 0.0 ? m.at[0].ior : 1e4; // glTF writes infinity as 0
    return HAS(FEATURE_DISPERSION) && wavelength_nm > 0.0
               ? dispersed_ior(ior, m.at[0].dispersion, wavelength_nm)
               : ior;
}

bsdf_inputs lambert_inputs(vec3 color)
{
    return bsdf_inputs(color, 0.0, 0.0, 0.0, 1.5, true, vec3(1.0), 0.0, vec3(0.0), 0.0, 0.0, 0.0,
                       vec3(0.0, 0.0, 1.0), 0.0, 0.0, vec3(0.0), thin_film(0.0, 1.0, 0.0));
}

// Lets every ray through unchanged.
bsdf_inputs clear_inputs()
{
    bsdf_inputs m = lambert_inputs(vec3(1.0));
    m.transmission = 1.0;
    return m;
}

// Turns the frame so that x is the direction of greater roughness, and returns the strength.
float anisotropy_align(surface s, inout mat3 frame)
{
    texturing t = s.textured;
    vec3 stored =
        slot_is_set(t, SLOT_ANISOTROPY) ? slot_read(t, SLOT_ANISOTROPY).rgb : vec3(1.0, 0.5, 1.0);
    // Half a turn gives the same axis, so circle_point's offset does not matter.
    vec2 turn = circle_point(fract(MATERIAL(t).anisotropy_rotation_deg / 360.0));
    vec2 direction = mat2(turn, -turn.y, turn.x) * (2.0 * stored.rg - 1.0);
    int slot = slot_is_set(t, SLOT_NORMAL) ? SLOT_NORMAL : SLOT_ANISOTROPY;
    vec3 across = cross(frame[2], tangent_frame(s, slot) * vec3(direction, 0.0));
    frame[1] = normalize_or(across, frame[1]);
    frame[0] = cross(frame[1], frame[2]);
    return MATERIAL(t).anisotropy * stored.b;
}

thin_film film_at(texturing t)
{
    float thickness_nm =
        mix(MATERIAL(t).iridescence_thickness_min_nm, MATERIAL(t).iridescence_thickness_max_nm,
            slot_read(t, SLOT_IRIDESCENCE_THICKNESS).g);
    float weight = MATERIAL(t).iridescence * slot_read(t, SLOT_IRIDESCENCE).r;
    return thin_film(thickness_nm > 0.0 ? weight : 0.0, MATERIAL(t).iridescence_ior, thickness_nm);
}

void base_inputs(inout bsdf_inputs m, texturing t)
{
    vec4 channels = slot_read(t, SLOT_METALLIC_ROUGHNESS);
    m.metallic = MATERIAL(t).metallic * channels.b;
    m.roughness = MATERIAL(t).roughness * channels.g;
    m.specular = MATERIAL(t).specular * slot_read(t, SLOT_SPECULAR).a;
    m.specular_color = MATERIAL(t).specular_color * slot_read(t, SLOT_SPECULAR_COLOR).rgb;
    if (slot_is_set(t, SLOT_SPECULAR_GLOSSINESS)) {
        channels = slot_read(t, SLOT_SPECULAR_GLOSSINESS);
        m.specular_color *= channels.rgb;
        m.roughness = 1.0 - (1.0 - m.roughness) * channels.a;
    }
    if (HAS(FEATURE_TRANSMISSION)) {
        m.transmission = MATERIAL(t).transmission * slot_read(t, SLOT_TRANSMISSION).r;
        // Between equal IORs facets neither bend nor reflect, and their half vector is all
        // rounding.
        bool matched = bounds_volume(t) && abs(m.eta - 1.0) < 1e-3;
        m.thin = matched || !bounds_volume(t);
        m.roughness *= matched ? 1.0 - (1.0 - m.metallic) * m.transmission : 1.0;
    }
    if (HAS(FEATURE_DIFFUSE_TRANSMISSION)) {
        m.diffuse_transmission =
            MATERIAL(t).diffuse_transmission * slot_read(t, SLOT_DIFFUSE_TRANSMISSION).a;
        m.diffuse_transmission_color = MATERIAL(t).diffuse_transmission_color
                                       * slot_read(t, SLOT_DIFFUSE_TRANSMISSION_COLOR).rgb;
    }
}

// Ink hides all that would tint it. It follows the normal map, and lies under the clear coat.
void ink_inputs(inout bsdf_inputs m, ink i)
{
    float bare = max(1.0 - i.coverage, 0.0);
    m.color = bare * m.color + i.color;
    m.metallic = min(bare * m.metallic + i.metallic, 1.0);
    m.roughness = min((1.0 - i.roughness.y) * m.roughness + i.roughness.x, 1.0);
    m.specular_color = bare * m.specular_color + i.coverage;
    m.transmission *= bare;
    m.diffuse_transmission *= bare;
    m.sheen_color *= bare;
    m.anisotropy *= bare;
    m.film.weight *= bare;
}

// `frame` receives the shading frame.
bsdf_inputs material_inputs(surface s, vec3 wo, float eta, out mat3 frame, out bool is_turned)
{
    texturing t = s.textured;
    is_turned = false;
    frame = frame_around(shading_normal(s, wo, SLOT_NORMAL, MATERIAL(t).normal_scale, is_turned));
    bsdf_inputs m = lambert_inputs(base_color_at(t));
    m.eta = eta;
    base_inputs(m, t);
    if (HAS(FEATURE_ANISOTROPY) && MATERIAL(t).anisotropy > 0.0)
        m.anisotropy = anisotropy_align(s, frame);
    if (HAS(FEATURE_IRIDESCENCE))
        m.film = film_at(t);
    if (HAS(FEATURE_SHEEN)) {
        m.sheen_color = MATERIAL(t).sheen_color * slot_read(t, SLOT_SHEEN_COLOR).rgb;
        m.sheen_roughness = MATERIAL(t).sheen_roughness * slot_read(t, SLOT_SHEEN_ROUGHNESS).a;
    }
    if (HAS(FEATURE_CLEARCOAT) && MATERIAL(t).clearcoat > 0.0) {
        m.coat = MATERIAL(t).clearcoat * slot_read(t, SLOT_CLEARCOAT).r;
        m.coat_roughness =
            MATERIAL(t).clearcoat_roughness * slot_read(t, SLOT_CLEARCOAT_ROUGHNESS).g;
        m.coat_normal = shading_normal(s, wo, SLOT_CLEARCOAT_NORMAL,
                                       MATERIAL(t).clearcoat_normal_scale, is_turned)
                        * frame;
    }
    if (part_decals(s.of) != 0u)
        ink_inputs(m, ink_found(s, wo, m.transmission * (1.0 - m.metallic)));
    return m;
}
