// Next-event estimation: one sample of the environment, a sun, a lamp or an emissive triangle, and
// the weight of a ray that finds any of them by chance.
#include "environment.glsl"
#include "lamps.glsl"
#include "light_tree.glsl"
#include "material.glsl"

#include "aim.glsl"

const uint LIGHT_SKY = 0u, LIGHT_SUN = 1u, LIGHT_LAMP = 2u, LIGHT_EMITTER = 3u;

struct light_sample {
    uint kind;
    vec3 direction;
    vec3 target; // of a lamp, or just short of an emitter
    vec3 radiance;
    float pdf;     // 0 when there is no sample
    bool is_sharp; // no ray could find it by chance, and `pdf` is a probability
    float emitted; // see aim.glsl; 0 without light paths
};

const light_sample LIGHT_NONE =
    light_sample(LIGHT_SKY, vec3(0.0, 1.0, 0.0), vec3(0.0), vec3(0.0), 0.0, false, 0.0);

sky job_sky(uvec2 tag)
{
    return sky(JOB(tag).environment_table, JOB(tag).environment_cells, JOB(tag).environment_turns);
}

vec3 environment_radiance(uvec2 tag, vec2 uv)
{
    return JOB(tag).environment_intensity
           * textureLod(textures[nonuniformEXT(JOB(tag).environment_texture)], uv, 0.0).rgb;
}

// Total reflection can hold a path inside glass for hundreds of bounces, and ending it there leaves
// a black patch. So it is let out near the limit, with bounces to spare. Low limits stay exact.
uint trapped_scatterings(uvec2 tag)
{
    return max(JOB(tag).bounces, 32u) - 8u;
}

// The bounces of the longest path that light paths help with. They cannot tell where it is let out.
uint light_bounces(uvec2 tag)
{
    return min(JOB(tag).bounces, job_has(tag, JOB_MERGES) ? ~0u : trapped_scatterings(tag) - 1u);
}

// Times a light's e, the `rivals` of ways.glsl.
float path_rivals(path p)
{
    return ROLE == ROLE_CAMERA && tag_scatterings(p.next.tag) <= light_bounces(p.next.tag) + 1u
               ? sqrt(p.ways.sum)
               : 0.0;
}

// `pdf` is that of a light sample.
float far_weight(path p, float pdf)
{
    float rivals = path_rivals(p);
    if (rivals > 0.0)
        rivals *= pdf * aim_far_pdf(p.next.tag, p.next.origin, p.next.direction);
    return weight_found(p.pdf, pdf, rivals);
}

vec3 environment_seen(ray r)
{
    return environment_radiance(r.tag, sky_uv(job_sky(r.tag), r.direction));
}

// What the path's ray brings from the environment, with its MIS weight.
vec3 environment_found(path p)
{
    ray r = p.next;
    vec2 uv = sky_uv(job_sky(r.tag), r.direction);
    float share = JOB(r.tag).environment_share, weight = 1.0;
    if ((p.pdf > 0.0 || path_rivals(p) > 0.0) && share > 0.0)
        weight = far_weight(p, share * sky_pdf(job_sky(r.tag), r.direction, uv));
    return weight * environment_radiance(r.tag, uv);
}

float emitter_density(uvec2 tag, float probability, surface s, vec3 from)
{
    vec3 offset = s.position - from;
    float cosine = abs(dot(normalize_or(offset, s.face), s.face));
    return JOB(tag).emitter_share * probability * (dot(offset, offset) / s.area)
           / max(cosine, 1e-8);
}

// What the path's ray brings from the surface it hit, with its MIS weight.
vec3 emitter_found(path p, hit h, surface s)
{
    ray r = p.next;
    float rivals = path_rivals(p);
    vec3 radiance = emission_at(s, -r.direction);
    if ((p.pdf == 0.0 && rivals == 0.0) || max3(radiance) <= 0.0 || JOB(r.tag).emitter_share == 0.0)
        return radiance;
    uint first = ConstUints(JOB(r.tag).first_emitters).at[h.part];
    if (first == NO_INDEX)
        return radiance;
    uint leaf = ConstUints(JOB(r.tag).emitter_leaves).at[first + h.triangle - s.of.first_triangle];
    float probability =
        light_tree_probability(JOB(r.tag).emitter_tree, receiver_at(r.origin, p.receiver), leaf);
    if (rivals > 0.0)
        rivals *= emitter_emitted(r.tag, leaf, s, -r.direction);
    return radiance * weight_found(p.pdf, emitter_density(r.tag, probability, s, r.origin), rivals);
}

surface emitter_surface(uvec2 tag, uint index, vec2 u)
{
    uvec2 emitter = ConstUvec2s(JOB(tag).emitters).at[index];
    return surface_at(tag, hit(emitter.x, emitter.y, triangle_sample(u)));
}

// Of a point that was sampled, which a ray might have passed through.
vec3 emitter_radiance(surface s, vec3 wo)
{
    bool is_cut_out = HAS(FEATURE_ALPHA) && (s.of.flags & PART_CUT_OUT) != 0u;
    return emission_at(s, wo) * (is_cut_out ? opacity_at(s.textured) : 1.0);
}

light_sample emitter_sample(uvec2 tag, receiver r, vec3 u)
{
    vec3 from = r.position;
    float probability;
    uint index = light_tree_sample(JOB(tag).emitter_tree, r, u.z, probability);
    if (probability == 0.0)
        return LIGHT_NONE;
    surface s = emitter_surface(tag, index, u.xy);

    light_sample l;
    l.kind = LIGHT_EMITTER;
    l.is_sharp = false;
    l.direction = normalize_or(s.position - from, s.face);
    // The triangle test's error also grows with the distance that the ray has come.
    float margin = s.clearance + 32.0 * ROUNDING * distance(s.position, from);
    l.target = s.position + faceforward(s.face, l.direction, s.face) * margin;
    l.radiance = emitter_radiance(s, -l.direction);
    l.pdf = emitter_density(tag, probability, s, from);
    l.emitted =
        ROLE == ROLE_ALONE
            ? 0.0
            : emitter_emitted(tag, ConstUints(JOB(tag).emitter_leaves).at[index], s, -l.direction);
    return l;
}

// What the path's ray brings from the lamps that it crosses before t, with their MIS weights.
vec3 lamps_found(path p, float t)
{
    ray r = p.next;
    Lamps lamps = Lamps(JOB(r.tag).lamps);
    vec3 sum = vec3(0.0);
    for (uint i = 0u; t == FAR && i < JOB(r.tag).sun_count; i++)
        if (cone_holds(-lamps.at[i].direction, lamps.at[i].radius, r.direction)) {
            lamp_view view = sun_view(lamps.at[i], r.direction);
            sum +=
                view.radiance * far_weight(p, JOB(r.tag).sun_share * lamps.at[i].share * view.pdf);
        }
    uint64_t tree = JOB(r.tag).lamp_tree;
    uint leaf = 0u;
    while (JOB(r.tag).lamp_share > 0.0
           && light_tree_next_crossed(tree, r.origin, r.direction, leaf)) {
        uint index = LightNodes(tree).at[leaf].link - LIGHT_LEAF;
        lamp_view view = lamp_intersect(lamps.at[index], r.origin, r.direction);
        if (view.distance >= t || view.pdf == 0.0)
            continue;
        float probability = light_tree_probability(tree, receiver_at(r.origin, p.receiver), leaf);
        float rivals = path_rivals(p);
        if (rivals > 0.0)
            rivals *= lamp_emitted(r.tag, lamps.at[index], r.origin, view);
        sum += view.radiance
               * weight_found(p.pdf, JOB(r.tag).lamp_share * probability * view.pdf, rivals)
               * medium_transmittance(r.tag, p.media.x, view.distance);
    }
    return sum;
}

light_sample light_sample_of(uint kind, lamp_view view, vec3 from, float probability)
{
    return light_sample(kind, view.direction, from + view.distance * view.direction, view.radiance,
                        probability * (view.pdf > 0.0 ? view.pdf : 1.0), view.pdf == 0.0, 0.0);
}

// `probability` is the lamp's in its tree.
light_sample lamp_light(uvec2 tag, lamp_source lamp, vec3 from, lamp_view view, float probability)
{
    if (view.distance == FAR)
        return LIGHT_NONE;
    float emitted = ROLE == ROLE_ALONE ? 0.0 : lamp_emitted(tag, lamp, from, view);
    view.distance = max(view.distance - lamp.bulb_radius, 0.0);
    light_sample l = light_sample_of(LIGHT_LAMP, view, from, JOB(tag).lamp_share * probability);
    l.emitted = emitted;
    return l;
}

light_sample lamps_sample(uvec2 tag, receiver r, vec3 u)
{
    float probability;
    uint index = light_tree_sample(JOB(tag).lamp_tree, r, u.z, probability);
    if (probability == 0.0)
        return LIGHT_NONE;
    lamp_source lamp = Lamps(JOB(tag).lamps).at[index];
    return lamp_light(tag, lamp, r.position, lamp_sample(lamp, r.position, u.xy), probability);
}

light_sample suns_sample(uvec2 tag, vec3 u)
{
    Lamps suns = Lamps(JOB(tag).lamps);
    uint i = 0u;
    for (; i + 1u < JOB(tag).sun_count && u.z >= suns.at[i].share; i++)
        u.z -= suns.at[i].share;
    vec3 direction = cone_sample(-suns.at[i].direction, suns.at[i].radius, u.xy);
    return light_sample_of(LIGHT_SUN, sun_view(suns.at[i], direction), vec3(0.0),
                           JOB(tag).sun_share * suns.at[i].share);
}

light_sample far_light_sample(uvec2 tag, uint kind, vec3 u)
{
    if (HAS(FEATURE_LAMPS) && kind == LIGHT_SUN)
        return suns_sample(tag, u);
    light_sample l = LIGHT_NONE;
    if (JOB(tag).environment_share > 0.0) {
        vec2 uv;
        l.direction = sky_sample(job_sky(tag), u.xy, uv, l.pdf);
        l.pdf *= JOB(tag).environment_share;
        l.radiance = environment_radiance(tag, uv);
    }
    return l;
}

uint light_kind_choose(uvec2 tag, inout float u)
{
    float far_share = JOB(tag).sun_share + JOB(tag).environment_share;
    if (HAS(FEATURE_EMITTERS) && choose(u, JOB(tag).emitter_share))
        return LIGHT_EMITTER;
    if (!HAS(FEATURE_LAMPS))
        return LIGHT_SKY;
    if (choose(u, JOB(tag).lamp_share / max(JOB(tag).lamp_share + far_share, 1e-10)))
        return LIGHT_LAMP;
    return choose(u, JOB(tag).sun_share / max(far_share, 1e-10)) ? LIGHT_SUN : LIGHT_SKY;
}

light_sample lights_sample(uvec2 tag, receiver r, vec3 u)
{
    uint kind = light_kind_choose(tag, u.x);
    if (HAS(FEATURE_EMITTERS) && kind == LIGHT_EMITTER)
        return emitter_sample(tag, r, u);
    if (HAS(FEATURE_LAMPS) && kind == LIGHT_LAMP)
        return lamps_sample(tag, r, u);
    light_sample l = far_light_sample(tag, kind, u);
    l.emitted = ROLE == ROLE_ALONE ? 0.0 : l.pdf * aim_far_pdf(tag, r.position, l.direction);
    return l;
}
