// The ink that a view's decals leave at a point of a surface.

BUFFER(readonly, Decals, decal, 16);

// All is premultiplied by the share of the surface that it covers.
struct ink {
    vec3 color;
    float coverage;
    float metallic;
    vec2 roughness; // and the share that has one of its own
};

uint part_decals(part of)
{
    return HAS(FEATURE_DECALS) ? bitfieldExtract(of.flags, PART_DECAL_SHIFT, DECAL_LIMIT) : 0u;
}

// Ink lies on the side that faces the projector, and shows on the other as far as the surface is
// clear. A clear surface takes it only where it faces as at the decal's centre, or the far wall of
// a bottle would have it too.
float decal_exposure(decal d, vec3 face, vec3 wo, float clearness)
{
    float facing = dot(face, d.axis);
    float lit = facing * dot(face, wo) > 0.0 ? 1.0 - clearness : 0.0;
    return lit + (facing * d.side > 0.0 ? clearness : 0.0);
}

// It ends before it would be drawn out into streaks: from 78 to 84 degrees off the axis.
float decal_steepness_fade(decal d, surface s)
{
    return abs(dot(s.face, d.axis)) < 0.02 ? 0.0 : smoothstep(0.1, 0.2, abs(dot(s.normal, d.axis)));
}

// Later decals lie over earlier ones.
ink ink_at(surface s, vec3 wo, float clearness)
{
    ink total = ink(vec3(0.0), 0.0, 0.0, vec2(0.0));
    for (uint bits = part_decals(s.of); bits != 0u; bits &= bits - 1u) {
        decal d = Decals(s.decals).at[findLSB(bits)];
        vec3 place = vec4(s.position, 1.0)
                     * mat3x4(d.box_from_scene[0], d.box_from_scene[1], d.box_from_scene[2]);
        if (max3(abs(place)) >= 1.0)
            continue;
        float covered = s.textured.footprint * 2.0 * s.area * abs(dot(s.face, d.axis));
        float level = covered > 0.0 ? 0.5 * (log2(covered) - d.log2_texel_area) : 0.0;
        vec4 texel = textureLod(textures[nonuniformEXT(d.image)], 0.5 * place.xy + 0.5, level);
        texel *= d.opacity * decal_exposure(d, s.face, wo, clearness) * decal_steepness_fade(d, s);
        vec2 roughness = d.roughness < 0.0 ? vec2(0.0) : vec2(d.roughness, 1.0);
        float kept = 1.0 - texel.a;
        // Rounding to 8 bits can leave a colour just above its alpha.
        total = ink(kept * total.color + d.color * min(texel.rgb, texel.a),
                    kept * total.coverage + texel.a, mix(total.metallic, d.metallic, texel.a),
                    mix(total.roughness, roughness, texel.a));
    }
    return total;
}
