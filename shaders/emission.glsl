// The start of a light path. Kinds of light are chosen as for light samples.

// What a light sample from the path's first vertex would say, as far as is known without it.
struct source {
    uint kind;
    uint index; // of a lamp, or an emitter's leaf
    float pdf;  // of an emitter, but for the choice of it and the squared distance
    float emitted;
    bool is_sharp;
};

// It starts clear of the scene, and above the floor.
source emit_from_afar(inout path p, light_sample l, vec2 u)
{
    uvec2 tag = p.next.tag;
    vec3 point = aim_far_sample(tag, l.direction, u);
    vec4 scene = JOB(tag).aims[JOB(tag).aim_count - 1u];
    float back = dot(scene.xyz - point, l.direction) + 1.01 * scene.w;
    if (job_has(tag, JOB_FLOOR) && l.direction.y > 1e-6)
        back = max(back, (JOB(tag).floor_height + 1e-3 * scene.w - point.y) / l.direction.y);
    p.next = ray(point + back * l.direction, -l.direction, tag);
    p.throughput = l.radiance;
    return source(l.kind, 0u, l.pdf, l.pdf * aim_far_pdf(tag, point, l.direction), l.is_sharp);
}

uint lamp_choose(uvec2 tag, float u)
{
    uint low = JOB(tag).sun_count, high = JOB(tag).lamp_count - 1u;
    while (low < high) {
        uint middle = (low + high + 1u) >> 1;
        if (Lamps(JOB(tag).lamps).at[middle].share_before <= u)
            low = middle;
        else
            high = middle - 1u;
    }
    return low;
}

// A lamp's radiance depends on where it is seen from, so that waits for the first vertex.
source emit_from_lamp(inout path p, vec3 u_source, vec2 u_aim)
{
    uvec2 tag = p.next.tag;
    uint index = lamp_choose(tag, u_source.z);
    lamp_source lamp = Lamps(JOB(tag).lamps).at[index];
    bool is_round = lamp.shape == SHAPE_SPHERE;
    vec3 from = lamp.position + (is_round ? vec3(0.0) : flat_sample(lamp, u_source.xy));
    vec3 direction =
        aim_near_sample(tag, from, is_round ? lamp.radius : 0.0, lamp_fan(lamp), u_aim);
    if (is_round)
        from += lamp.radius * (frame_around(direction) * cosine_sample(u_source.xy))
                + lamp.bulb_radius * direction;
    p.next = ray(from, direction, tag);
    return source(LIGHT_LAMP, index, 0.0, 1.0, false);
}

source emit_from_emitter(inout path p, vec3 u_source, vec2 u_aim)
{
    uvec2 tag = p.next.tag;
    uint index = light_tree_sample_shares(JOB(tag).emitter_tree, u_source.z);
    uint leaf = ConstUints(JOB(tag).emitter_leaves).at[index];
    surface s = emitter_surface(tag, index, u_source.xy);
    vec3 direction = aim_near_sample(tag, s.position, 0.0, emitter_fan(s), u_aim);
    p.next = ray(s.position - faceforward(s.face, direction, s.face) * s.clearance, direction, tag);
    p.throughput = emitter_radiance(s, direction);
    return source(LIGHT_EMITTER, leaf,
                  emitter_density(tag, 1.0, s, s.position + JOB(tag).unit * direction),
                  emitter_emitted(tag, leaf, s, direction), false);
}

// The kind of light is chosen by the same point as the aim, which keeps both stratified.
source light_emit(inout path p)
{
    uvec2 tag = p.next.tag;
    sequence s = tag_sequence(tag);
    vec2 u_aim = sequence_point(s, USE_FILTER);
    vec3 u_source = vec3(sequence_point(s, USE_LENS), sequence_point(s, USE_LIGHT).x);
    uint kind = light_kind_choose(tag, u_aim.x);
    if (HAS(FEATURE_EMITTERS) && kind == LIGHT_EMITTER)
        return emit_from_emitter(p, u_source, u_aim);
    if (HAS(FEATURE_LAMPS) && kind == LIGHT_LAMP)
        return emit_from_lamp(p, u_source, u_aim);
    return emit_from_afar(p, far_light_sample(tag, kind, u_source), u_aim);
}

// The light as the first vertex sees it. Its radiance is what the throughput still lacks.
light_sample source_seen(source from, path p, path_vertex v)
{
    uvec2 tag = p.next.tag;
    vec3 back = -p.next.direction;
    float len = distance(v.position, p.next.origin);
    receiver r = receiver_at(v.position, vertex_receiver(v));
    light_sample l = light_sample(from.kind, back, p.next.origin, vec3(1.0), from.pdf,
                                  from.is_sharp, from.emitted);
    if (HAS(FEATURE_EMITTERS) && from.kind == LIGHT_EMITTER)
        l.pdf *= light_tree_probability(JOB(tag).emitter_tree, r, from.index)
                 * square(len / JOB(tag).unit);
    if (HAS(FEATURE_LAMPS) && from.kind == LIGHT_LAMP) {
        lamp_source lamp = Lamps(JOB(tag).lamps).at[from.index];
        lamp_view view = lamp.shape == SHAPE_SPHERE ? sphere_view(lamp, v.position, back)
                                                    : flat_view(lamp, v.position, back, len);
        l = lamp_light(tag, lamp, v.position, view,
                       light_tree_probability(JOB(tag).lamp_tree, r, lamp.leaf));
    }
    return l;
}
