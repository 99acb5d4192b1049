// Where light paths are sent: at one of the job's aims, which are spheres around what is specular
// and, last, around the whole scene. Densities are of the mixture.

uint aim_choose(uvec2 tag, inout float u)
{
    uint i = 0u;
    for (float left = 1.0; i + 1u < JOB(tag).aim_count && !choose(u, JOB(tag).aim_shares[i] / left);
         i++)
        left -= JOB(tag).aim_shares[i];
    return i;
}

// ---- From far away ----

// A point on the line of a ray that is aimed along `direction`.
vec3 aim_far_sample(uvec2 tag, vec3 direction, vec2 u)
{
    vec4 aim = JOB(tag).aims[aim_choose(tag, u.x)];
    return aim.xyz + frame_around(direction) * vec3(aim.w * sqrt(u.x) * circle_point(u.y), 0.0);
}

// Per area across the ray, in the job's unit.
float aim_far_pdf(uvec2 tag, vec3 point, vec3 direction)
{
    float pdf = 0.0;
    for (uint i = 0u; i < JOB(tag).aim_count; i++) {
        vec4 aim = JOB(tag).aims[i];
        if (length(cross((point - aim.xyz) / aim.w, direction)) <= 1.0)
            pdf += JOB(tag).aim_shares[i] * INV_PI * square(JOB(tag).unit / aim.w);
    }
    return pdf;
}

// ---- From nearby ----

// Directions up to `depth`, which is 1 - cos, from an axis.
struct fan {
    vec3 axis;
    float depth;
    bool by_cosine; // for a depth of 1 or 2; otherwise evenly
};

// `own` is all that the light shines into, and serves unless the aim is narrower. Rays start up to
// `slack` from the point.
fan aim_fan(uvec2 tag, uint index, vec3 from, float slack, fan own)
{
    vec4 aim = JOB(tag).aims[index];
    float sine = (aim.w + slack) / max(distance(aim.xyz, from), 1e-30);
    float depth = cone_depth(clamp(sine, CONE_NARROWEST, 1.0));
    return sine < 1.0 && depth < own.depth ? fan(normalize(aim.xyz - from), depth, false) : own;
}

vec3 aim_near_sample(uvec2 tag, vec3 from, float slack, fan own, vec2 u)
{
    fan f = aim_fan(tag, aim_choose(tag, u.x), from, slack, own);
    if (!f.by_cosine)
        return frame_around(f.axis) * cap_sample(f.depth, u);
    float side = choose(u.x, 1.0 / f.depth) ? 1.0 : -1.0;
    return frame_around(side * f.axis) * cosine_sample(u);
}

float aim_near_pdf(uvec2 tag, vec3 from, float slack, fan own, vec3 direction)
{
    float pdf = 0.0;
    for (uint i = 0u; i < JOB(tag).aim_count; i++) {
        fan f = aim_fan(tag, i, from, slack, own);
        if (dot(direction - f.axis, direction - f.axis) <= 2.0 * f.depth)
            pdf += JOB(tag).aim_shares[i] * (f.by_cosine ? abs(dot(direction, f.axis)) : 0.5)
                   * INV_PI / f.depth;
    }
    return pdf;
}

// A spot's cone is measured from its centre, so rays from its rim need a wider one.
fan lamp_fan(lamp_source lamp)
{
    if (lamp.shape != SHAPE_SPHERE)
        return fan(lamp.direction, 1.0, true);
    float depth = lamp.cone_scale > 0.0 ? 1.0 + lamp.cone_offset / lamp.cone_scale : 2.0;
    return fan(lamp.direction, clamp(1.5 * depth, 1e-6, 2.0), false);
}

fan emitter_fan(surface s)
{
    return fan(s.face, MATERIAL(s.textured).double_sided != 0u ? 2.0 : 1.0, true);
}

// ---- The density e of ways.glsl: of a light path's first ray, per area and solid angle ----

// `view` is from the point that the ray reaches.
float lamp_emitted(uvec2 tag, lamp_source lamp, vec3 reached, lamp_view view)
{
    bool is_round = lamp.shape == SHAPE_SPHERE;
    vec3 from = is_round ? lamp.position : reached + view.distance * view.direction;
    float len = distance(from, reached), unit = JOB(tag).unit;
    float per_area = view.pdf == 0.0 ? square(unit / len)
                     : is_round      ? INV_PI * square(unit / lamp.radius)
                                     : view.pdf * square(unit / len);
    float pdf =
        aim_near_pdf(tag, from, is_round ? lamp.radius : 0.0, lamp_fan(lamp), -view.direction);
    return len > lamp.bulb_radius ? JOB(tag).lamp_share * lamp.share * per_area * pdf : 0.0;
}

float emitter_emitted(uvec2 tag, uint leaf, surface s, vec3 direction)
{
    return JOB(tag).emitter_share * light_tree_share(JOB(tag).emitter_tree, leaf)
           * (square(JOB(tag).unit) / s.area)
           * aim_near_pdf(tag, s.position, 0.0, emitter_fan(s), direction)
           / max(abs(dot(direction, s.face)), 1e-8);
}
