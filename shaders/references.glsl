// A grey ball and a chrome ball, over a colour chart. Like the floor, they are not in the BVH.

const uint REFERENCE_NONE = 0u;

// The ColorChecker Classic's patches in sRGB, as X-Rite gives them, in reading order.
const uint CHART_COLORS[24] = {0x735244u, 0xc29682u, 0x627a9du, 0x576c43u, 0x8580b1u, 0x67bdaau,
                               0xd67e2cu, 0x505ba6u, 0xc15a63u, 0x5e3c6cu, 0x9dbc40u, 0xe0a32eu,
                               0x383d96u, 0x469449u, 0xaf363cu, 0xe7c71fu, 0xbb5695u, 0x0885a1u,
                               0xf3f3f2u, 0xc8c8c8u, 0xa0a0a0u, 0x7a7a79u, 0x555555u, 0x343434u};

// The chart is six cells by four, and a rim as wide as the half gap around each patch.
const float CHART_GAP = 0.08, CHART_CELL = 1.0 / (6.0 + 2.0 * CHART_GAP);
const float CHART_BOTTOM = REFERENCE_CHART_TOP - CHART_CELL * (4.0 + 2.0 * CHART_GAP);
const vec3 CHART_CARD = vec3(0.02);

mat3 references_frame(uvec2 tag)
{
    vec3 facing = JOB(tag).references_facing.xyz;
    return mat3(vec3(facing.z, 0.0, -facing.x), vec3(0.0, 1.0, 0.0), facing);
}

vec3 references_local(uvec2 tag, vec3 position)
{
    return (position - JOB(tag).references_origin) * references_frame(tag)
           / JOB(tag).references_size;
}

vec3 ball_center(uvec2 tag, uint which)
{
    float base = job_has(tag, JOB_COLOR_CHART) ? REFERENCE_CHART_TOP + 0.04 : 0.0;
    return vec3(which == JOB_GREY_BALL ? REFERENCE_RADIUS - 0.5 : 0.5 - REFERENCE_RADIUS,
                base + REFERENCE_RADIUS, 0.0);
}

// From the point of nearest approach, which keeps its precision from afar (Haines et al. 2019).
// Only the way in counts, so a ray that leaves a ball cannot hit it.
float ball_distance(vec3 from_center, vec3 direction)
{
    float nearest = -dot(from_center, direction);
    vec3 offset = from_center + nearest * direction;
    float depth_squared = square(REFERENCE_RADIUS) - dot(offset, offset);
    float t = nearest - sqrt(max(depth_squared, 0.0));
    return depth_squared > 0.0 && t > 0.0 ? t : FAR;
}

float chart_distance(vec3 origin, vec3 direction)
{
    if (origin.z * direction.z >= 0.0)
        return FAR;
    float t = -origin.z / direction.z;
    vec2 point = origin.xy + t * direction.xy;
    return abs(point.x) <= 0.5 && point.y >= CHART_BOTTOM && point.y <= REFERENCE_CHART_TOP ? t
                                                                                            : FAR;
}

// FAR for a miss. `which` is the JOB_ flag of what was hit.
float references_distance(ray r, out uint which)
{
    which = REFERENCE_NONE;
    if (!HAS(FEATURE_REFERENCES))
        return FAR;
    vec3 origin = references_local(r.tag, r.origin),
         direction = r.direction * references_frame(r.tag);
    float nearest = FAR;
    [[unroll]] for (uint flag = JOB_GREY_BALL; flag <= JOB_COLOR_CHART; flag *= 2u)
    {
        float t = flag == JOB_COLOR_CHART
                      ? chart_distance(origin, direction)
                      : ball_distance(origin - ball_center(r.tag, flag), direction);
        if (job_has(r.tag, flag) && t < nearest) {
            nearest = t;
            which = flag;
        }
    }
    return nearest < FAR ? nearest * JOB(r.tag).references_size : FAR;
}

vec3 chart_color(vec2 point)
{
    vec2 cells = vec2(point.x + 0.5, REFERENCE_CHART_TOP - point.y) / CHART_CELL - CHART_GAP;
    vec2 cell = clamp(floor(cells), vec2(0.0), vec2(5.0, 3.0));
    if (any(greaterThan(abs(cells - cell - 0.5), vec2(0.5 - CHART_GAP))))
        return CHART_CARD;
    return linear_from_srgb(unpackUnorm4x8(CHART_COLORS[uint(6.0 * cell.y + cell.x)]).bgr);
}

struct reference_point {
    vec3 position, normal; // the normal is on the side that the ray came from
    bsdf_inputs inputs;
};

reference_point reference_at(ray r, float t, uint which)
{
    vec3 point = references_local(r.tag, r.origin + t * r.direction), normal, color;
    if (which == JOB_COLOR_CHART) {
        bool on_front = dot(r.direction, JOB(r.tag).references_facing.xyz) < 0.0;
        normal = vec3(0.0, 0.0, on_front ? 1.0 : -1.0);
        color = on_front ? chart_color(point.xy) : CHART_CARD;
        point.z = 0.0;
    } else {
        normal = normalize(point - ball_center(r.tag, which));
        color = vec3(which == JOB_GREY_BALL ? 0.18 : 1.0);
        point = ball_center(r.tag, which) + REFERENCE_RADIUS * normal;
    }
    mat3 frame = references_frame(r.tag);
    bsdf_inputs inputs = lambert_inputs(color);
    inputs.metallic = which == JOB_CHROME_BALL ? 1.0 : 0.0;
    return reference_point(JOB(r.tag).references_origin
                               + JOB(r.tag).references_size * (frame * point),
                           frame * normal, inputs);
}
