// One vertex of a path: gather the light found there, sample a light, and scatter.
#include "compass.glsl"
#include "floor.glsl"
#include "guides.glsl"
#include "lights.glsl"
#include "references.glsl"

struct path_vertex {
    vec3 position;
    vec3 face; // the geometric normal on the side the path came from
    float clearance;
    mat3 frame;
    bsdf_inputs inputs;
    uvec4 media_beyond; // of a path that passes through
    bool disperses;     // such a path must take one wavelength
    bool on_catcher;
    vec3 emitted;
};

// Bias, off by default: render.clamp caps light that has scattered more than once. The cap
// follows the steering, so that guiding changes the noise and not the picture.
vec3 clamp_indirect(path p, vec3 light, uint scatterings)
{
    float limit = JOB(p.next.tag).clamp * p.steering, mean = mean3(light);
    return scatterings > 1u && limit > 0.0 && mean > limit ? light * (limit / mean) : light;
}

void light_found(path p, vec3 radiance)
{
    if (max3(radiance) > 0.0)
        light_add(p.next.tag,
                  clamp_indirect(p, p.throughput * radiance, tag_scatterings(p.next.tag)));
}

bool sees_through(uvec2 tag)
{
    return (tag.y & TAG_SEES_THROUGH) != 0u;
}

// The path shows the background, with this much of the catcher's shadow on it.
void backdrop_found(inout path p, vec3 position, float shadow_strength)
{
    uvec2 tag = p.next.tag;
    vec3 sky =
        job_has(tag, JOB_BACKDROP) ? vec3(1.0) : environment_found(tag, p.next.direction, 0.0);
    vec3 shown = p.throughput * sky;
    if (job_has(tag, JOB_BACKDROP) && tag_scatterings(tag) == 0u)
        sums(PLANE_RADIANCE).at[tag.x].w = 1.0;
    if (is_guiding(tag))
        guides_record(p, job_has(tag, JOB_BACKDROP) ? vec3(1.0) : albedo_of_light(sky), vec3(0.0),
                      position, shadow_strength > 0.0);
    p.next.tag.y |= TAG_GUIDED;
    sums(PLANE_BACKDROP).at[tag.x] = vec4(shown, shadow_strength * luminance(shown));
    p.throughput = vec3(shadow_strength * luminance(p.throughput));
}

void path_escape(path p)
{
    if (sees_through(p.next.tag) && job_has(p.next.tag, JOB_BACKDROP)) {
        backdrop_found(p, vec3(0.0), 0.0);
        return;
    }
    vec3 radiance = environment_found(p.next.tag, p.next.direction, p.pdf);
    light_found(p, radiance);
    if (is_guiding(p.next.tag))
        guides_record(p, albedo_of_light(radiance), vec3(0.0), vec3(0.0), false);
}

bool path_reach_floor(inout path p, float t, out path_vertex v)
{
    uvec2 tag = p.next.tag;
    v.position = floor_point(tag, p.next, t);
    v.face = vec3(0.0, 1.0, 0.0);
    v.clearance = 0.0; // rays that rise cannot hit it
    v.frame = FLOOR_FRAME;
    v.media_beyond = MEDIA_NONE;
    v.disperses = false;
    v.emitted = vec3(0.0);
    v.on_catcher = sees_through(tag) && job_has(tag, JOB_CATCHER);
    v.inputs = lambert_inputs(v.on_catcher ? vec3(1.0) : JOB(tag).floor_color);
    p.cone.x += t * p.cone.y;
    if (v.on_catcher) {
        backdrop_found(p, v.position, catcher_strength(tag, v.position));
        p.next.tag.y |= TAG_FROM_CATCHER;
    }
    return max3(p.throughput) > 0.0;
}

void path_reach_reference(inout path p, float t, uint which, out path_vertex v)
{
    reference_point found = reference_at(p.next, t, which);
    v.position = found.position;
    v.face = found.normal;
    // Some ten operations round the point on its way into their frame and back.
    v.clearance = 16.0 * ROUNDING * (max3(abs(v.position)) + JOB(p.next.tag).references_size);
    v.frame = frame_around(v.face);
    v.inputs = found.inputs;
    v.media_beyond = p.media;
    v.disperses = v.on_catcher = false;
    v.emitted = vec3(0.0);
    p.throughput *= medium_transmittance(p.next.tag, p.media.x, t);
    p.cone.x += t * p.cone.y;
}

float path_spectrum_point(uvec2 tag)
{
    return sequence_point(tag_sequence(tag), USE_WAVELENGTH).x;
}

bool medium_disperses(uvec2 tag, uint material)
{
    return HAS(FEATURE_DISPERSION) && material != NO_INDEX
           && material_at(tag, material).at[0].dispersion > 0.0;
}

// Sets what lies beyond the surface, and returns the ratio of IORs there.
float vertex_interface(inout path_vertex v, path p, surface s, bool on_front)
{
    uvec2 tag = p.next.tag;
    uint near = p.media.x, far = s.of.material;
    v.media_beyond = p.media;
    v.disperses = false;
    if (bounds_volume(s.textured)) {
        v.media_beyond = on_front ? media_enter(p.media, far) : media_leave(p.media, far);
        near = on_front ? near : far;
        far = v.media_beyond.x;
        v.disperses = medium_disperses(tag, near) || medium_disperses(tag, far);
    }
    float wavelength_nm = v.disperses ? spectrum_wavelength_nm(path_spectrum_point(tag)) : 0.0;
    return medium_ior(tag, far, wavelength_nm) / medium_ior(tag, near, wavelength_nm);
}

// To light that has scattered, it is an emitter that is not sampled.
void unlit_found(path p, vec3 color)
{
    uvec2 tag = p.next.tag;
    if (!sees_through(tag)) {
        light_found(p, color);
        return;
    }
    sums(PLANE_UNLIT).at[tag.x] = vec4(p.throughput * color, 0.0);
    if (tag_scatterings(tag) == 0u)
        sums(PLANE_RADIANCE).at[tag.x].w = 1.0;
}

// Total reflection can hold a path inside glass for hundreds of bounces, and ending it there leaves
// a black patch. So it is let out near the limit, with bounces to spare. Low limits stay exact.
bool path_is_trapped(uvec2 tag)
{
    return tag_scatterings(tag) >= max(JOB(tag).bounces, 32u) - 8u;
}

bool path_reach_surface(inout path p, hit h, surface s, float t, out path_vertex v)
{
    p.throughput *= medium_transmittance(p.next.tag, p.media.x, t);
    p.cone.x += t * p.cone.y;
    s.textured.footprint = square(p.cone.x) / (2.0 * s.area);
    if (HAS(FEATURE_UNLIT) && MATERIAL(s.textured).unlit != 0u) {
        vec3 color = unlit_color_at(s, -p.next.direction);
        unlit_found(p, color);
        if (is_guiding(p.next.tag))
            guides_record(p, color, s.normal, s.position, true);
        return false;
    }
    v.emitted = HAS(FEATURE_EMITTERS) ? emitter_found(p, h, s) : vec3(0.0);
    light_found(p, v.emitted);

    bool on_front = dot(p.next.direction, s.face) <= 0.0;
    v.position = s.position;
    v.face = on_front ? s.face : -s.face;
    v.clearance = s.clearance;
    v.on_catcher = false;
    v.inputs = material_inputs(s, -p.next.direction, vertex_interface(v, p, s, on_front), v.frame);
    if (bounds_volume(s.textured) && !on_front
        && (media_covers(p.media, s.of.material) || path_is_trapped(p.next.tag))) {
        v.inputs = clear_inputs();
        v.frame = frame_around(v.face);
    }
    return true;
}

// What a path that passes through the vertex is multiplied by, beyond the BSDF.
vec3 vertex_tint(path_vertex v, uvec2 tag)
{
    return v.disperses && (tag.y & TAG_DISPERSED) == 0u ? spectrum_weight(path_spectrum_point(tag))
                                                        : vec3(1.0);
}

// The floor mirrors a share of the paths that would show it. They go on as if from the camera, so
// they find either the model or the plain background.
bool path_is_mirrored(inout path p, float t)
{
    uvec2 tag = p.next.tag;
    if (JOB(tag).floor_reflection == 0.0 || !sees_through(tag))
        return false;
    vec3 position = floor_point(tag, p.next, t);
    vec2 u = vertex_point(tag_sequence(tag), tag, USE_MIRROR);
    if (!choose(u.x, JOB(tag).floor_reflection * catcher_strength(tag, position)))
        return false;
    vec3 wo = -p.next.direction * FLOOR_FRAME;
    vec3 wi = reflect(-wo, ggx_sample(wo, ggx_alpha(JOB(tag).floor_roughness, 0.0), u));
    if (is_guiding(tag))
        guides_record(p, vec3(1.0), vec3(0.0), position, true);
    p.next.origin = position;
    p.next.direction = FLOOR_FRAME * vec3(wi.xy, abs(wi.z));
    p.cone.x += t * p.cone.y;
    p.pdf = 0.0;
    return true;
}

// The camera does not see lamps.
void path_cross_lamps(path p, float t)
{
    uvec2 tag = p.next.tag;
    if (HAS(FEATURE_LAMPS) && tag_scatterings(tag) > 0u)
        light_found(p, lamps_found(p, t));
}

const uint ARRIVAL_ENDS = 0u, ARRIVAL_SCATTERS = 1u, ARRIVAL_MIRRORED = 2u;

// Finds what the ray reached, and adds the light from there and from along the way.
uint path_arrive(inout path p, hit h, out path_vertex v)
{
    float t_floor = floor_distance(p.next.tag, p.next.origin, p.next.direction), t = FAR;
    surface s;
    if (h.triangle != NO_INDEX) {
        s = surface_at(p.next.tag, h);
        t = distance(s.position, p.next.origin);
    }
    uint reference;
    float t_reference = references_distance(p.next, reference);
    path_cross_lamps(p, HAS(FEATURE_REFERENCES) ? min3(vec3(t, t_floor, t_reference))
                                                : min(t, t_floor));
    if (HAS(FEATURE_REFERENCES) && t_reference < min(t, t_floor)) {
        path_reach_reference(p, t_reference, reference, v);
        return ARRIVAL_SCATTERS;
    }
    if (t < FAR && t <= t_floor)
        return path_reach_surface(p, h, s, t, v) ? ARRIVAL_SCATTERS : ARRIVAL_ENDS;
    if (t_floor == FAR) {
        path_escape(p);
        return ARRIVAL_ENDS;
    }
    if (path_is_mirrored(p, t_floor))
        return ARRIVAL_MIRRORED;
    return path_reach_floor(p, t_floor, v) ? ARRIVAL_SCATTERS : ARRIVAL_ENDS;
}

vec3 vertex_origin(path_vertex v, bool through)
{
    return v.position + (through ? -v.clearance : v.clearance) * v.face;
}

// False if the sample brings no light.
bool path_connect(path p, path_vertex v, bsdf b, vec3 u, out shadow_ray shadow)
{
    uvec2 tag = p.next.tag;
    light_sample l = lights_sample(tag, receiver_at(vertex_origin(v, false), p.receiver), u);
    vec3 wi = l.direction * v.frame;
    bool through = wi.z < 0.0;
    if (l.pdf <= 0.0 || through != (dot(l.direction, v.face) < 0.0)
        || (through && !bsdf_transmits(b)))
        return false;
    // Straight through, the camera sees the backdrop instead of the environment.
    if (through && l.kind == LIGHT_SKY && bsdf_has_glass(b) && sees_through(tag)
        && job_has(tag, JOB_BACKDROP))
        return false;

    shadow.toward = ray(vertex_origin(v, through), l.direction, tag | uvec2(0u, TAG_SHADOW));
    shadow.t_max = FAR;
    vec3 light = p.throughput * l.radiance * (through ? vertex_tint(v, tag) : vec3(1.0));
    if (HAS(FEATURE_EMITTERS | FEATURE_LAMPS) && l.kind >= LIGHT_LAMP) {
        shadow.toward.direction = normalize_or(l.target - shadow.toward.origin, l.direction);
        shadow.t_max = distance(l.target, shadow.toward.origin);
        light *= medium_transmittance(tag, through ? v.media_beyond.x : p.media.x, shadow.t_max);
    }
    bsdf_value value = bsdf_eval(b, wi);
    light *= value.f_cos * (power_heuristic(l.pdf, l.is_sharp ? 0.0 : value.pdf) / l.pdf);
    shadow.light = clamp_indirect(p, light, tag_scatterings(tag) + 1u);
    if (v.on_catcher && l.kind != LIGHT_EMITTER)
        sums(PLANE_UNSHADOWED).at[tag.x] = vec4(shadow.light, 0.0);
    uint reference;
    if (HAS(FEATURE_REFERENCES) && references_distance(shadow.toward, reference) < shadow.t_max)
        return false;
    return max3(shadow.light) > 0.0
           && floor_distance(tag, shadow.toward.origin, l.direction) >= shadow.t_max;
}

// Only glass keeps the background in sight.
void path_pass_through(inout path p, path_vertex v, bsdf b)
{
    p.throughput *= vertex_tint(v, p.next.tag);
    p.media = v.media_beyond;
    p.next.tag.y &= ~(TAG_IN_VOLUME | (bsdf_has_glass(b) ? 0u : TAG_SEES_THROUGH));
    p.next.tag.y |=
        (p.media.x != NO_INDEX ? TAG_IN_VOLUME : 0u) | (v.disperses ? TAG_DISPERSED : 0u);
}

// A path that gains weight by going against the compass heeds it less from this steering on, or
// the weights would multiply into fireflies.
const float STEERING_TRUSTED = 2.0;

// Samples the BSDF, with the compass in place of the diffuse lobe's cosine. The pdf stays the
// BSDF's own: MIS weights need only sum to 1, and so light samples need not read the compass.
bsdf_direction path_steer(inout path p, path_vertex v, bsdf b, vec3 u)
{
    uvec2 tag = p.next.tag;
    bool has_compass = job_has(tag, JOB_LEARNS | JOB_STEERS);
    bool steers = job_has(tag, JOB_STEERS) && !v.on_catcher, is_diffuse;
    uint cell = has_compass ? compass_cell(v.position - JOB(tag).eye, v.face) : 0u;
    bearing toward =
        bearing(JOB(tag).compass + cell * COMPASS_BINS, min(STEERING_TRUSTED / p.steering, 1.0));
    bsdf_direction s = bsdf_propose(b, u, is_diffuse);
    if (steers && is_diffuse)
        s.wi = bearing_sample(toward, v.frame, u.xy);
    s = bsdf_weigh(b, s);

    bool is_spread_back = s.pdf > 0.0 && s.wi.z > 0.0;
    float pdf = s.pdf, cosine_pdf = s.wi.z * INV_PI;
    if (steers && is_spread_back) {
        pdf += b.odds.z * (bearing_pdf(toward, v.frame, s.wi) - cosine_pdf);
        s.weight *= s.pdf / pdf;
        p.steering *= s.pdf / pdf;
    }
    if (job_has(tag, JOB_LEARNS)) {
        float carried = max(mean3(p.throughput * s.weight), 1e-10);
        trail_mark(tag, cell, compass_bin(v.frame * s.wi),
                   is_spread_back ? cosine_pdf / (pdf * carried) : 0.0);
    }
    return s;
}

// A reflection that the shading normal sends into the triangle starts above it all the same, and
// scatters again there, so that no light is lost and none leaks.
bool path_scatter(inout path p, path_vertex v, bsdf b, vec3 u, float narrowing)
{
    bsdf_direction s = path_steer(p, v, b, u);
    bool through = s.wi.z < 0.0 && bsdf_transmits(b);
    p.next.origin = vertex_origin(v, through);
    p.next.direction = normalize(v.frame * s.wi);
    p.next.tag.y = (p.next.tag.y + TAG_SCATTERING) & (through ? ~0u : ~TAG_SEES_THROUGH);
    p.throughput *= s.weight;
    p.pdf = (dot(p.next.direction, v.face) < 0.0) == through ? s.pdf : 0.0;
    if (through)
        path_pass_through(p, v, b);
    // A sample stands for 1 / pdf steradians; the cone takes a small part of that angle.
    if (s.pdf > 0.0)
        p.cone.y += narrowing * 0.1 * inversesqrt(max(s.pdf, 0.1));
    return max3(p.throughput) > 0.0;
}

// Indoors, most noise is from long paths that roulette has made heavy and that then find the sun.
// So a steered path is spared down to this throughput. Steering lightens the paths that head for
// the light, which keeps them from growing long.
const float STEERED_LEAST_THROUGHPUT = 0.1;

// The square root ends dim paths more gently than their throughput would, and the first two
// vertices, which carry most of the picture, are spared.
bool path_survives(inout path p, sequence s)
{
    if (tag_scatterings(p.next.tag) < 2u || !job_has(p.next.tag, JOB_ROULETTE))
        return true;
    float odds = min(sqrt(max3(p.throughput) / p.steering), 1.0);
    if (job_has(p.next.tag, JOB_STEERS)) {
        float steered_odds = min(max3(p.throughput) / STEERED_LEAST_THROUGHPUT, 1.0);
        p.steering *= odds / steered_odds;
        odds = steered_odds;
    }
    p.throughput /= odds;
    return vertex_point(s, p.next.tag, USE_ROULETTE).x < odds;
}

// Guides are followed through what reflects or refracts sharply and scatters little else.
void path_guide(inout path p, path_vertex v)
{
    bsdf_inputs m = v.inputs;
    guides_record(p, m.color + albedo_of_light(v.emitted), v.frame[2], v.position, true);
    float diffuse = (1.0 - m.metallic) * (1.0 - m.transmission);
    if (m.roughness > 0.1 || m.anisotropy > 0.1 || diffuse > 0.1 || max3(v.emitted) > 0.0
        || job_has(p.next.tag, JOB_FIRST_GUIDES))
        p.next.tag.y |= TAG_GUIDED;
}

// Returns whether the path goes on, and whether `shadow` is to be traced.
bvec2 path_advance(inout path p, hit h, out shadow_ray shadow)
{
    path_vertex v;
    uint arrival = path_arrive(p, h, v);
    if (arrival != ARRIVAL_SCATTERS)
        return bvec2(arrival == ARRIVAL_MIRRORED, false);
    if (is_guiding(p.next.tag))
        path_guide(p, v);
    uvec2 tag = p.next.tag;
    sequence s = tag_sequence(tag);
    if (tag_scatterings(tag) > JOB(tag).bounces
        || (!is_guiding(tag) && is_guide_only(tag, s.pixel, s.index)))
        return bvec2(false);
    vec3 wo = -p.next.direction * v.frame;
    bsdf b = bsdf_create(v.inputs, vec3(wo.xy, max(wo.z, 1e-6)));
    if (HAS(FEATURE_EMITTERS | FEATURE_LAMPS))
        p.receiver = bsdf_transmits(b) ? NO_DIRECTION : direction_pack(v.face);
    vec2 choices = HAS(FEATURE_EMITTERS | FEATURE_LAMPS | FEATURE_TRANSMISSION)
                       ? vertex_point(s, tag, USE_CHOICES)
                       : vec2(0.0);
    bool connects =
        bsdf_is_rough(b)
        && path_connect(p, v, b, vec3(vertex_point(s, tag, USE_LIGHT), choices.x), shadow);
    bool goes_on = path_scatter(p, v, b, vec3(vertex_point(s, tag, USE_BSDF), choices.y),
                                cone_scale(tag, s.index));
    if (!v.on_catcher)
        return bvec2(goes_on && path_survives(p, s), connects);

    // The same two samples with nothing in their way: where nothing is, the ratio is exactly 1.
    uint scatterings = tag_scatterings(p.next.tag);
    vec3 light = clamp_indirect(p, p.throughput * environment_found(tag, p.next.direction, p.pdf),
                                scatterings);
    if (HAS(FEATURE_LAMPS))
        light += clamp_indirect(p, p.throughput * lamps_found(p, FAR), scatterings);
    sums(PLANE_UNSHADOWED).at[tag.x].rgb += light;
    return bvec2(goes_on, connects);
}
