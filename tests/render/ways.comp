#version 460
// In: a path of the setup, a WAY_, and the vertex where it ends or meets. Out: that way's weight.
#include "probe.glsl"

#include "ways.glsl"

BUFFER(readonly, Paths, ways_path, 4);

turn turn_at(ways_vertex v)
{
    return turn(v.spread, v.joins != 0u, v.bars != 0u);
}

float gap_to(ways_path p, camera_ways c, uint i)
{
    ways_vertex v = p.vertices[i];
    return (c.reach < 0.0 ? p.pixel_area : c.reach * v.distance2) / v.camera_cosine;
}

// `gap` is that before the last.
camera_ways camera_through(ways_path p, uint last, out float gap)
{
    camera_ways c = WAYS_AT_CAMERA;
    for (uint i = 0u; i <= last; i++) {
        gap = gap_to(p, c, i);
        c = camera_ways_after(c, gap, p.disc, turn_at(p.vertices[i]), p.vertices[i].light_cosine);
    }
    return c;
}

light_ways light_up_to(ways_path p, uint reached)
{
    light_ways l = light_ways_first(p.emitted, p.light_pdf, p.is_sharp != 0u,
                                    p.vertices[p.count - 1u].light_cosine);
    for (uint i = p.count - 1u; i > reached; i--) {
        ways_vertex v = p.vertices[i], next = p.vertices[i - 1u];
        l = light_ways_after(l, p.disc, turn_at(v), v.camera_cosine);
        l = light_ways_reach(l, v.distance2, next.light_cosine, next.joins != 0u);
    }
    return l;
}

void probe(inout vec4 first, inout vec4 second)
{
    ways_path p = Paths(args.setup).at[uint(first.x)];
    uint kind = uint(first.y), at = uint(first.z);
    ways_vertex v = p.vertices[at];
    float gap;
    camera_ways c = camera_through(p, at, gap);
    float pdf = v.spread > 0.0 ? v.light_cosine / v.spread : 0.0, rivals = p.emitted * sqrt(c.sum);
    first.x = kind == WAY_FOUND     ? weight_found(pdf, p.light_pdf, rivals)
              : kind == WAY_SAMPLED ? weight_sampled(pdf, p.light_pdf, p.is_sharp != 0u, rivals)
              : kind == WAY_JOINED  ? weight_joined(c, gap, light_up_to(p, at), turn_at(v))
                                    : weight_merged(c, light_up_to(p, at), turn_at(v));
}
