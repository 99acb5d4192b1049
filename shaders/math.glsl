// Constants, vectors and warps of the unit square.

const float PI = 3.14159265358979;
const float TWO_PI = 2.0 * PI;
const float INV_PI = 1.0 / PI;
const float BELOW_ONE = 0.99999994;
const float FAR = 1e30;
const float ROUNDING = 1.0 / 16777216.0; // the largest relative error of one float operation

float square(float x)
{
    return x * x;
}

float max3(vec3 v)
{
    return max(max(v.x, v.y), v.z);
}

float min3(vec3 v)
{
    return min(min(v.x, v.y), v.z);
}

float mean3(vec3 v)
{
    return (v.x + v.y + v.z) * (1.0 / 3.0);
}

float luminance(vec3 rgb)
{
    return dot(rgb, vec3(0.2126, 0.7152, 0.0722));
}

vec3 linear_from_srgb(vec3 c)
{
    return mix(pow((c + 0.055) / 1.055, vec3(2.4)), c / 12.92, lessThanEqual(c, vec3(0.04045)));
}

vec3 srgb_from_linear(vec3 c)
{
    return mix(1.055 * pow(c, vec3(1.0 / 2.4)) - 0.055, c * 12.92, lessThan(c, vec3(0.0031308)));
}

// Columns: two tangents and the unit vector n (Duff et al. 2017).
mat3 frame_around(vec3 n)
{
    float s = n.z < 0.0 ? -1.0 : 1.0;
    float a = -1.0 / (s + n.z);
    float b = n.x * n.y * a;
    return mat3(vec3(1.0 + s * n.x * n.x * a, s * b, -s * n.x), vec3(b, s + n.y * n.y * a, -n.y),
                n);
}

// Scaling by the largest component first keeps the squares in range at any scale of scene.
vec3 normalize_or(vec3 v, vec3 fallback)
{
    float size = max3(abs(v));
    return size > 1e-35 ? normalize(v / size) : fallback;
}

vec3 direction_unpack(uint bits)
{
    vec2 f = unpackSnorm2x16(bits);
    float z = 1.0 - abs(f.x) - abs(f.y);
    float fold = max(-z, 0.0);
    return normalize(vec3(f + mix(vec2(-fold), vec2(fold), lessThan(f, vec2(0.0))), z));
}

uint direction_pack(vec3 d)
{
    vec2 f = d.xy / (abs(d.x) + abs(d.y) + abs(d.z));
    vec2 folded = 1.0 - abs(f.yx);
    return packSnorm2x16(d.z >= 0.0 ? f : mix(folded, -folded, lessThan(f, vec2(0.0))));
}

// Vulkan bounds the error of sin and cos only between -pi and pi.
vec2 circle_point(float turns)
{
    float phi = TWO_PI * turns - PI;
    return vec2(cos(phi), sin(phi));
}

// Uniform disk points lifted onto the hemisphere have the density z / pi.
vec3 cosine_sample(vec2 u)
{
    return vec3(sqrt(u.x) * circle_point(u.y), sqrt(1.0 - u.x));
}

// Uniform weights of a triangle's second and third corners (Heitz 2019).
vec2 triangle_sample(vec2 u)
{
    return u.y > u.x ? vec2(0.5 * u.x, u.y - 0.5 * u.x) : vec2(u.x - 0.5 * u.y, 0.5 * u.y);
}

// True with the given probability. Leaves u uniform, and as well stratified as it was.
bool choose(inout float u, float probability)
{
    bool chosen = u < probability;
    u = min(chosen ? u / probability : (u - probability) / (1.0 - probability), BELOW_ONE);
    return chosen;
}

// Pixels are traced down the columns of bands four high, so that neighbours share a subgroup.
uvec2 pixel_position(uint number, uvec2 size)
{
    uint top = 4u * (number / (4u * size.x));
    uint within = number - top * size.x, height = min(size.y - top, 4u);
    return uvec2(within / height, top + within % height);
}

uint pixel_number(uvec2 position, uvec2 size)
{
    uint top = position.y & ~3u;
    return top * size.x + position.x * min(size.y - top, 4u) + position.y - top;
}

// The most that a caustic multiplies the background by.
const float CATCHER_GAIN_LIMIT = 16.0;

// The share of the light on the shadow catcher that the model blocks. It is negative in a caustic,
// in a film of light paths. That has in w the least light to compare with, or any stray light
// would glare where the floor is dark.
vec3 shadow_depth(vec3 lit, vec4 unshadowed)
{
    vec3 added = max(lit - unshadowed.rgb, 0.0) / max(unshadowed.rgb, max(unshadowed.w, 1e-30));
    return max(unshadowed.rgb - lit, 0.0) / max(unshadowed.rgb, 1e-30)
           - min(added, unshadowed.w > 0.0 ? CATCHER_GAIN_LIMIT - 1.0 : 0.0);
}
