// Vector arithmetic on the host. Doubles hold the product of any floats.
#pragma once

#include <math.h>

struct direction {
    double x, y, z;
};

static inline struct direction direction_of(const float v[3])
{
    return (struct direction){v[0], v[1], v[2]};
}

static inline void direction_store(float out[3], struct direction v)
{
    out[0] = (float)v.x;
    out[1] = (float)v.y;
    out[2] = (float)v.z;
}

static inline struct direction direction_from(const double v[3])
{
    return (struct direction){v[0], v[1], v[2]};
}

static inline void direction_to(double out[3], struct direction v)
{
    out[0] = v.x;
    out[1] = v.y;
    out[2] = v.z;
}

static inline struct direction direction_scale(struct direction v, double scale)
{
    return (struct direction){v.x * scale, v.y * scale, v.z * scale};
}

// a + b * scale
static inline struct direction direction_add(struct direction a, struct direction b, double scale)
{
    return (struct direction){a.x + b.x * scale, a.y + b.y * scale, a.z + b.z * scale};
}

static inline struct direction direction_between(const float from[3], const float to[3])
{
    return direction_add(direction_of(to), direction_of(from), -1);
}

static inline double direction_dot(struct direction a, struct direction b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline struct direction direction_cross(struct direction a, struct direction b)
{
    return (struct direction){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double direction_length(struct direction v)
{
    return sqrt(direction_dot(v, v));
}

// Zero stays zero.
static inline struct direction direction_unit(struct direction v)
{
    double length = direction_length(v);
    return length > 0 ? direction_scale(v, 1 / length) : v;
}

// In radians; 0 where either is zero.
static inline double direction_angle(struct direction a, struct direction b)
{
    double lengths = sqrt(direction_dot(a, a) * direction_dot(b, b));
    float cosine = lengths > 0 ? (float)(direction_dot(a, b) / lengths) : 1;
    return acosf(cosine < -1 ? -1 : cosine > 1 ? 1 : cosine);
}
