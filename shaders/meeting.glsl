// Where a camera path meets light paths: it merges with one vertex beside it, and links to one
// afar.
#include "links.glsl"

// One of a stream of candidates, in proportion to its worth.
struct reservoir {
    uint slot; // NO_INDEX until one is taken
    float worth, total;
    float scale; // that the chosen one's light takes besides
};

void reservoir_offer(inout reservoir r, uint slot, float worth, float scale, inout uint random)
{
    if (!(worth > 0.0))
        return;
    r.total += worth;
    random = hash(random + 1u);
    if (float(random >> 8) * ROUNDING * r.total < worth)
        r = reservoir(slot, worth, r.total, scale);
}

// Vertices on another surface nearby are told apart by their plane.
reservoir merge_choose(path p, path_vertex v, light_set set, inout uint random)
{
    uvec2 tag = p.next.tag;
    reservoir r = reservoir(NO_INDEX, 0.0, 0.0, 0.0);
    if (set.radius == 0.0 || p.ways.reach < 0.0)
        return r;
    ivec3 corner = ivec3(floor(grid_place(set, v.position) - 0.5));
    for (int i = 0; i < 8; i++) {
        ivec3 place = corner + (ivec3(i, i >> 1, i >> 2) & 1);
        uvec2 cell = ConstUvec2s(uint64_t(grid_cell(set, place))).at[0];
        if (cell.y == 0u)
            continue;
        uint slot = LIGHT_SLOTS * set.first + (cell.x & KEY_SLOT_MASK);
        light_spot spot = slot_spot(slot);
        vec3 offset = (spot.position - v.position) / set.radius;
        if (ivec3(floor(grid_place(set, spot.position))) == place && dot(offset, offset) < 1.0
            && abs(dot(offset, v.face)) < 0.3 && abs(dot(spot.face, v.face)) > 0.7
            && tag_scatterings(tag) + spot.scatterings <= light_bounces(tag)) {
            // The camera path has paid for the surface's opacity too.
            float count = float(cell.y) / spot.opacity;
            reservoir_offer(r, slot, count * spot.brightness, count, random);
        }
    }
    return r;
}

// About what the link would bring, were both ends Lambertian and nothing in the way.
float link_worth(path p, path_vertex v, bool transmits, float own_ways, light_spot spot)
{
    vec3 offset = (spot.position - v.position) / JOB(p.next.tag).unit;
    float distance2 = max(dot(offset, offset), 1e-20);
    vec2 cosines = vec2(dot(offset, v.face), -dot(offset, spot.face)) * inversesqrt(distance2);
    cosines = mix(cosines, abs(cosines), bvec2(transmits, spot.transmits));
    if (min(cosines.x, cosines.y) <= 1e-4)
        return 0.0;
    float joined = way(first_links(p.next.tag) * PI * PI * distance2 / (cosines.x * cosines.y));
    float weight = joined / (joined + own_ways + spot.ways.sum + way(PI * spot.ways.gap));
    // The shading normal may lean towards a vertex that the triangle barely faces.
    return spot.brightness * max(weight, 1e-3) * (cosines.x + 0.05) * cosines.y / distance2;
}

const uint FIRST_LINK_PATHS = 3u;

// The candidates are all the vertices of some light paths of the set.
reservoir link_choose(path p, path_vertex v, bsdf b, uint link, light_set set, inout uint random)
{
    uvec2 tag = p.next.tag;
    reservoir r = reservoir(NO_INDEX, 0.0, LINK_WORTHS(tag.x)[link], 0.0);
    uint paths = link > 0u ? FIRST_LINK_PATHS : 1u;
    float scale = link > 0u ? 1.0 / (float(paths) * first_links(tag)) : 1.0;
    float share = mean3(p.throughput);
    float own_ways = p.ways.sum + p.ways.splat + way(PI * path_gap(p, v));
    for (uint i = 0u; i < paths; i++) {
        random = hash(random + 1u);
        uint first = LIGHT_SLOTS * (set.first + hash_below(random, set.count));
        for (uint slot = first; slot < first + LIGHT_SLOTS; slot++) {
            light_spot spot = slot_spot(slot);
            if (spot.brightness == 0.0
                || tag_scatterings(tag) + 1u + spot.scatterings > light_bounces(tag))
                break;
            reservoir_offer(r, slot, share * link_worth(p, v, bsdf_transmits(b), own_ways, spot),
                            scale, random);
        }
    }
    LINK_WORTHS(tag.x)[link] = r.total;
    return r;
}

// `on` is the path once it has turned towards where the light came from.
void merge_finish(path on, path_vertex v, turn t, light_set set, reservoir r)
{
    light_spot spot = slot_spot(r.slot);
    vec3 direction = on.next.direction;
    float cosine = max(max(abs(dot(direction, v.face)), abs(dot(direction, spot.face))), 1e-4);
    float scale = r.scale * r.total / r.worth * weight_merged(on.ways, spot.ways, t)
                  / (cosine * light_set_disc(on.next.tag, set));
    light_add(on.next.tag,
              clamp_indirect(on, on.throughput * slot_vertex(r.slot).power * scale, 2u));
}

void path_meet(inout path p, path_vertex v, bsdf b, sequence s)
{
    uvec2 tag = p.next.tag;
    light_set set = tag_light_set(tag);
    bool is_first = (tag.y & TAG_LINKED) == 0u;
    p.next.tag.y |= TAG_LINKED;
    uint random = hash(s.seed + hash(s.pixel + hash(s.index + hash(tag_scatterings(tag)))));
    // The merge and then the links, in a loop so that the BSDF is compiled once.
    uint count = is_for_caustics(tag) ? 1u : is_first ? JOB(tag).link_count : 2u;
    [[dont_unroll]] for (uint i = 0u; i < count; i++)
    {
        uint link = is_first ? i : 0u;
        reservoir r =
            i == 0u ? merge_choose(p, v, set, random) : link_choose(p, v, b, link, set, random);
        if (r.slot == NO_INDEX)
            continue;
        vec3 direction = i == 0u ? slot_vertex(r.slot).toward_light
                                 : normalize_or(slot_spot(r.slot).position - v.position, v.face);
        path on = p;
        turn t = path_turn_towards(on, v, b, direction);
        if (i == 0u) {
            merge_finish(on, v, t, set, r);
        } else {
            on.throughput *= first_links(tag) * on.ways.reach * r.scale / r.worth;
            link_store(link, on, r.slot);
        }
    }
}
