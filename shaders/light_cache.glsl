// The vertices that light paths leave for camera paths (after Davidovic et al. 2014). Each sample
// of a job has a set of light paths of its own, and each of those has LIGHT_SLOTS slots, so nothing
// overflows, and nothing depends on the order in which threads run.

struct light_set {
    uint first, count; // of its light paths in the batch
    float radius;      // of merging
};

// Bias that fades: with a radius that falls as this power, so do blur and noise (Knaus and Zwicker
// 2011).
const float RADIUS_EXPONENT = -1.0 / 6.0;

light_set light_set_at(uvec2 tag, uint sample_in_job)
{
    return light_set(
        JOB(tag).first_light_path + sample_in_job * JOB(tag).light_paths, JOB(tag).light_paths,
        JOB(tag).merge_radius
            * pow(float(JOB(tag).samples_before + sample_in_job + 1u), RADIUS_EXPONENT));
}

// Of a camera path, or of a light path in its own kernel.
light_set tag_light_set(uvec2 tag)
{
    return light_set_at(tag, ROLE == ROLE_LIGHT
                                 ? (tag.x - JOB(tag).first_light_path) / JOB(tag).light_paths
                                 : (tag.x - JOB(tag).first_path) % JOB(tag).sample_count);
}

// The `disc` of ways.glsl.
float light_set_disc(uvec2 tag, light_set set)
{
    return float(set.count) * PI * square(set.radius / JOB(tag).unit);
}

// From a camera path's first rough vertex. The weights count as many on every edge.
float first_links(uvec2 tag)
{
    return float(max(JOB(tag).link_count, 1u) - 1u);
}

// Light paths then take only sharp turns, and leave all other light to the camera's.
bool is_for_caustics(uvec2 tag)
{
    return JOB(tag).link_count == 0u;
}

// What tells whether a vertex is worth meeting: the first half of its slot.
struct light_spot {
    vec3 position;
    vec3 face; // on the side that the light came from
    light_ways ways;
    float brightness; // 0 for an empty slot
    uint scatterings; // before this one
    bool transmits;
    float opacity; // the odds that it stopped here
};

struct light_vertex {
    vec3 power; // over the square of the job's unit
    vec3 toward_light;
    hit at; // without a triangle, `part` is what arrival_of found
};

Uvec4s slot_words(uint slot)
{
    return Uvec4s(uint64_t(workspace_array(ARRAY_LIGHT_SLOTS)) + 64ul * uint64_t(slot));
}

void slot_store(uint slot, light_spot s, light_vertex v)
{
    uint facts = s.scatterings | uint(s.transmits) << 14 | uint(s.ways.is_caustic) << 15
                 | packHalf2x16(vec2(0.0, s.opacity));
    Uvec4s words = slot_words(slot);
    words.at[0] = uvec4(floatBitsToUint(s.position), direction_pack(s.face));
    words.at[1] = uvec4(floatBitsToUint(vec3(s.brightness, s.ways.sum, s.ways.gap)), facts);
    words.at[2] = uvec4(floatBitsToUint(v.power), direction_pack(v.toward_light));
    words.at[3] = uvec4(v.at.triangle, v.at.part, floatBitsToUint(v.at.weights));
}

void slot_clear(uint slot)
{
    slot_words(slot).at[1] = uvec4(0u);
}

void slot_scale(uint slot, float scale)
{
    Vec4s values = Vec4s(uint64_t(slot_words(slot)));
    values.at[1].x *= scale;
    values.at[2].rgb *= scale;
}

light_spot slot_spot(uint slot)
{
    uvec4 a = slot_words(slot).at[0], b = slot_words(slot).at[1];
    vec3 values = uintBitsToFloat(b.xyz);
    return light_spot(uintBitsToFloat(a.xyz), direction_unpack(a.w),
                      light_ways(values.y, values.z, (b.w & 0x8000u) != 0u), values.x,
                      b.w & 0x3fffu, (b.w & 0x4000u) != 0u, unpackHalf2x16(b.w).y);
}

light_vertex slot_vertex(uint slot)
{
    uvec4 c = slot_words(slot).at[2], d = slot_words(slot).at[3];
    return light_vertex(uintBitsToFloat(c.xyz), direction_unpack(c.w),
                        hit(d.x, d.y, uintBitsToFloat(d.zw)));
}

// ---- The grid for merging ----

// A hashed cell keeps the count of the caustic vertices in it, and one of them at random, which
// stands for all (Hachisuka and Jensen 2010). So a search costs the same however dense they are.
// A set has a cell for each of its slots. Cells are as wide as the disc.

vec3 grid_place(light_set set, vec3 position)
{
    return clamp(position / (2.0 * set.radius), -1e9, 1e9);
}

// The greatest key, then the count.
Uints grid_cell(light_set set, ivec3 place)
{
    uint mixed = hash(uint(place.x) + hash(uint(place.y) + hash(uint(place.z))));
    uint cell = LIGHT_SLOTS * set.first + hash_below(mixed, LIGHT_SLOTS * set.count);
    return Uints(uint64_t(workspace_array(ARRAY_GRID)) + 8ul * uint64_t(cell));
}

// A key is a slot of the set, under a random priority.
const uint KEY_SLOT_MASK = LIGHT_SLOTS * LIGHT_SET_LIMIT - 1u;
