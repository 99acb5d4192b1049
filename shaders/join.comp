#version 460
// Scatters links at their far ends, and queues the shadow rays that decide them. Its rounds take
// the light paths' vertices to the camera, and then each link of every path.
#define ROLE ROLE_CAMERA
#include "prelude.glsl"

#include "batch.glsl"
#include "vertex.glsl"

#include "links.glsl"

// Of the job's paths that take this sample of the pixel, or NO_INDEX if it has none.
uint path_of_pixel(uvec2 tag, ivec2 pixel, uint sample_in_job)
{
    uvec2 size = JOB(tag).size;
    if (any(greaterThanEqual(uvec2(pixel), size)))
        return NO_INDEX;
    uint number = pixel_number(uvec2(pixel), size), tile = number / TILE_PIXELS;
    if (JOB(tag).tiles != 0ul) {
        uint tile_count = (size.x * size.y + TILE_PIXELS - 1u) / TILE_PIXELS;
        uint place = ConstUints(JOB(tag).tiles).at[2u * tile_count + tile];
        if (place == NO_INDEX)
            return NO_INDEX;
        number = place * TILE_PIXELS + number % TILE_PIXELS;
    }
    uint within = number - JOB(tag).first_pixel;
    return within < JOB(tag).pixel_count
               ? JOB(tag).first_path + within * JOB(tag).sample_count + sample_in_job
               : NO_INDEX;
}

// A link from the camera, for one of the pixels whose filters hold the vertex. Sharing it among
// them would make their noise alike, which the denoiser takes for detail.
bool link_from_camera(uint slot, out path p)
{
    light_spot spot = slot_spot(slot);
    if (spot.brightness == 0.0 || spot.scatterings == 0u)
        return false;
    uvec2 tag = light_tag(slot / LIGHT_SLOTS);
    sequence s = light_sequence(tag);
    uint sample_in_job = (tag.x - JOB(tag).first_light_path) / JOB(tag).light_paths;
    vec3 on_lens = lens_sample(tag, s, USES * spot.scatterings + USE_MIRROR);
    vec2 place;
    if (!camera_project(tag, spot.position, on_lens, place) || !(length(place) < 1e6))
        return false;
    float weight;
    ivec2 pixel = filter_choose(place + JOB(tag).center,
                                sequence_point(s, USES * spot.scatterings + USE_LIGHT), weight);
    tag = uvec2(path_of_pixel(tag, pixel, sample_in_job), tag.y | TAG_SEES_THROUGH);
    if (tag.x == NO_INDEX)
        return false;
    p = camera_path(tag, tag_sequence(tag).index, place, on_lens);
    p.throughput = vec3(weight);
    return weight > 0.0;
}

// What path_arrive does to a path that comes straight from the camera.
void link_show(inout path p, path_vertex v, uint what, surface s)
{
    uvec2 tag = p.next.tag;
    if (what == ARRIVED_FLOOR) {
        float strength = catcher_strength(tag, v.position);
        p.throughput *=
            (1.0 - JOB(tag).floor_reflection * strength) * (v.on_catcher ? strength : 1.0);
        p.next.tag.y |= v.on_catcher ? TAG_FROM_CATCHER : 0u;
    } else if (what == ARRIVED_SURFACE && (s.of.flags & PART_CULLED) != 0u
               && dot(p.next.direction, s.face) > 0.0) {
        p.throughput = vec3(0.0);
    }
}

// The camera path arrives at the light path's vertex just as if it had found it by chance.
bool link_close(path p, uint slot, out shadow_ray shadow)
{
    light_spot spot = slot_spot(slot);
    light_vertex far = slot_vertex(slot);
    float len = distance(spot.position, p.next.origin);
    p.next.direction = normalize_or(spot.position - p.next.origin, -spot.face);
    if (!spot.transmits && dot(p.next.direction, spot.face) >= 0.0)
        return false;
    uint what = far.at.triangle != NO_INDEX ? ARRIVED_SURFACE : far.at.part;
    surface s;
    if (what == ARRIVED_SURFACE)
        s = surface_at(p.next.tag, far.at);
    path_vertex v = vertex_at(p, arrival(what, len), s);
    bool from_camera = p.ways.reach < 0.0;
    if (from_camera)
        link_show(p, v, what, s);

    // The triangle test's error also grows with the distance that the ray has come.
    vec3 end = v.position + (v.clearance + 32.0 * ROUNDING * len) * v.face;
    shadow.toward = ray(p.next.origin, normalize_or(end - p.next.origin, p.next.direction),
                        p.next.tag | uvec2(0u, from_camera ? 0u : TAG_SHADOW));
    shadow.t_max = distance(end, p.next.origin);

    float gap = path_gap(p, v);
    turn t = path_turn_towards(p, v, vertex_bsdf(p, v), far.toward_light);
    float scale = weight_joined(p.ways, gap, spot.ways, t)
                  / max(gap * vertex_cosine(v, far.toward_light), 1e-30);
    shadow.light = clamp_indirect(p, p.throughput * far.power * scale, 2u);
    return max3(shadow.light) > 0.0 && !references_block(shadow)
           && (what == ARRIVED_FLOOR || !floor_blocks(shadow));
}

bool link_at(uint round, uint index, out path p, out uint slot)
{
    if (round >= SPLAT_ROUNDS)
        return link_load(round - SPLAT_ROUNDS, index, p, slot);
    // Neighbours take the same slot of their paths, and so are mostly empty or full together.
    uint second = index >= batch.light_path_count ? 1u : 0u;
    slot = LIGHT_SLOTS * (index - second * batch.light_path_count) + 2u * round + second;
    return link_from_camera(slot, p);
}

void main()
{
    uint round = batch.round - FIRST_JOIN_ROUND;
    uint count = round < SPLAT_ROUNDS ? 2u * batch.light_path_count : batch.path_count;
    FOR_EACH_ROUNDED_UP(index, count)
    {
        path p;
        shadow_ray shadow;
        uint slot, place;
        bool traces =
            index < count && link_at(round, index, p, slot) && link_close(p, slot, shadow);
        QUEUE_CLAIM(place, COUNTS(batch.round).shadow_rays[0], traces)
        if (traces)
            shadow_ray_store(place, shadow);
    }
}
