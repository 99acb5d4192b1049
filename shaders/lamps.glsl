// Points, spheres, spots, rectangles, discs and suns: sampling each, and finding it with a ray.
#include "lighting.h"

BUFFER(readonly, Lamps, lamp_source, 16);

// A lamp with no size has the density 0, and gives the irradiance in place of radiance.
struct lamp_view {
    vec3 direction;
    float distance;
    vec3 radiance;
    float pdf;
};

const lamp_view LAMP_UNSEEN = lamp_view(vec3(0.0, 1.0, 0.0), FAR, vec3(0.0), 0.0);

// Below this sine a cone is a single direction; floats could not tell its inside from its outside.
const float CONE_NARROWEST = 1e-4;

// 1 - cos, without the cancellation.
float cone_depth(float sine)
{
    return square(sine) / (1.0 + sqrt(1.0 - square(sine)));
}

// Evenly, up to this 1 - cos from +z.
vec3 cap_sample(float greatest, vec2 u)
{
    float depth = u.x * greatest;
    return vec3(sqrt(depth * (2.0 - depth)) * circle_point(u.y), 1.0 - depth);
}

vec3 cone_sample(vec3 axis, float sine, vec2 u)
{
    return frame_around(axis) * cap_sample(sine < CONE_NARROWEST ? 0.0 : cone_depth(sine), u);
}

bool cone_holds(vec3 axis, float sine, vec3 direction)
{
    return sine >= CONE_NARROWEST
           && dot(direction - axis, direction - axis) < 2.0 * cone_depth(sine);
}

// An even cone of light that gives this irradiance.
lamp_view cone_view(vec3 direction, float len, vec3 irradiance, float sine)
{
    return sine < CONE_NARROWEST ? lamp_view(direction, len, irradiance, 0.0)
                                 : lamp_view(direction, len, irradiance / (PI * square(sine)),
                                             1.0 / (TWO_PI * cone_depth(sine)));
}

lamp_view sun_view(lamp_source sun, vec3 direction)
{
    return cone_view(direction, FAR, sun.intensity, sun.radius);
}

// The cone and the range of KHR_lights_punctual, both taken from the lamp's centre.
vec3 lamp_intensity(lamp_source lamp, vec3 from)
{
    vec3 offset = from - lamp.position;
    float cosine = dot(lamp.direction, normalize_or(offset, lamp.direction));
    float window = lamp.range > 0.0 ? 1.0 - square(dot(offset, offset) / square(lamp.range)) : 1.0;
    return lamp.intensity * max(window, 0.0)
           * square(clamp(cosine * lamp.cone_scale + lamp.cone_offset, 0.0, 1.0));
}

// `direction` is within the sphere's cone. Nothing inside the sphere is lit.
lamp_view sphere_view(lamp_source lamp, vec3 from, vec3 direction)
{
    vec3 offset = lamp.position - from;
    float len = length(offset), along = dot(offset, direction);
    vec3 aside = offset - along * direction;
    if (len <= lamp.radius)
        return LAMP_UNSEEN;
    return cone_view(direction, along - sqrt(max(square(lamp.radius) - dot(aside, aside), 0.0)),
                     lamp_intensity(lamp, from) / square(len), lamp.radius / len);
}

lamp_view flat_view(lamp_source lamp, vec3 from, vec3 direction, float len)
{
    float area =
        length(lamp.first_side) * length(lamp.second_side) * (lamp.shape == SHAPE_DISC ? PI : 4.0);
    float cosine = -dot(direction, lamp.direction);
    return cosine > 0.0 && len > 0.0 ? lamp_view(direction, len, lamp_intensity(lamp, from) / area,
                                                 square(len) / (area * cosine))
                                     : LAMP_UNSEEN;
}

// From its centre.
vec3 flat_sample(lamp_source lamp, vec2 u)
{
    vec2 point = lamp.shape == SHAPE_DISC ? sqrt(u.x) * circle_point(u.y) : 2.0 * u - 1.0;
    return point.x * lamp.first_side + point.y * lamp.second_side;
}

lamp_view lamp_sample(lamp_source lamp, vec3 from, vec2 u)
{
    vec3 offset = lamp.position - from;
    if (lamp.shape == SHAPE_SPHERE) {
        float sine = min(lamp.radius / max(length(offset), 1e-30), 1.0);
        return sphere_view(lamp, from, cone_sample(normalize_or(offset, lamp.direction), sine, u));
    }
    offset += flat_sample(lamp, u);
    return flat_view(lamp, from, normalize_or(offset, lamp.direction), length(offset));
}

lamp_view lamp_intersect(lamp_source lamp, vec3 from, vec3 direction)
{
    vec3 offset = lamp.position - from;
    if (lamp.shape == SHAPE_SPHERE) {
        float sine = min(lamp.radius / max(length(offset), 1e-30), 1.0);
        return cone_holds(normalize_or(offset, lamp.direction), sine, direction)
                   ? sphere_view(lamp, from, direction)
                   : LAMP_UNSEEN;
    }
    float len = dot(offset, lamp.direction) / min(dot(direction, lamp.direction), -1e-10);
    vec3 within = len * direction - offset;
    vec2 point = vec2(dot(within, lamp.first_side) / dot(lamp.first_side, lamp.first_side),
                      dot(within, lamp.second_side) / dot(lamp.second_side, lamp.second_side));
    float reach = lamp.shape == SHAPE_DISC ? length(point) : max(abs(point.x), abs(point.y));
    return reach <= 1.0 ? flat_view(lamp, from, direction, len) : LAMP_UNSEEN;
}
