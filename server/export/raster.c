#include "export/raster.h"

#include "scene/texels.h"

#define MARGIN_TEXELS 1.5

// The distance in texels from one side of a triangle, inwards, is a x + b y + c.
struct side {
    double a, b, c;
    double altitude; // of the opposite corner
};

void raster_read(float *out, const struct raster_texel *texel, const struct model_primitive *patch,
                 const float *values, size_t width)
{
    const uint32_t *corners = patch->indices + 3 * (size_t)texel->triangle;
    for (size_t j = 0; j < width; j++) {
        out[j] = 0;
        for (int i = 0; i < 3; i++)
            out[j] += texel->weights[i] * values[width * corners[i] + j];
    }
}

// False for a triangle of no area.
static bool find_sides(struct side sides[3], vec2 at[3])
{
    for (int i = 0; i < 3; i++) {
        const float *from = at[(i + 1) % 3], *to = at[(i + 2) % 3];
        double a = (double)from[1] - to[1], b = (double)to[0] - from[0];
        double c = -a * from[0] - b * from[1], height = a * at[i][0] + b * at[i][1] + c;
        if (height == 0)
            return false;
        double scale = copysign(1 / hypot(a, b), height);
        sides[i] = (struct side){a * scale, b * scale, c * scale, height * scale};
    }
    return true;
}

// Any texel within a triangle outranks all that are only near one.
static void offer(struct raster_texel *texel, struct raster_texel offered,
                  const struct side sides[3], double x, double y, const float depths[3])
{
    double least = INFINITY, sum = 0, depth = 0;
    for (int i = 0; i < 3; i++) {
        double distance = sides[i].a * x + sides[i].b * y + sides[i].c;
        least = fmin(least, distance);
        sum += offered.weights[i] = (float)(fmax(distance, 0) / sides[i].altitude);
    }
    for (int i = 0; i < 3; i++)
        depth += depths[i] * (offered.weights[i] /= (float)sum);
    offered.rank = least >= 0 ? (float)depth : (float)(least - 1) * 1e30f;
    if (texel->triangle == NO_INDEX || offered.rank > texel->rank)
        *texel = offered;
}

static uint32_t first_past(double place, uint32_t count)
{
    return (uint32_t)fmin(fmax(ceil(place - 0.5), 0), count);
}

// Row by row, so that a long thin triangle costs its area and not its box's.
static void fill(struct raster *raster, uint32_t triangle, vec2 at[3], const float depths[3])
{
    struct side sides[3];
    if (!find_sides(sides, at))
        return;
    double low[2], high[2];
    for (int i = 0; i < 2; i++) {
        low[i] = fminf(fminf(at[0][i], at[1][i]), at[2][i]) - MARGIN_TEXELS;
        high[i] = fmaxf(fmaxf(at[0][i], at[1][i]), at[2][i]) + MARGIN_TEXELS;
    }
    for (uint32_t y = first_past(low[1], raster->height); y < first_past(high[1], raster->height);
         y++) {
        double left = low[0], right = high[0];
        for (const struct side *side = sides; side < sides + 3; side++) {
            double crossing = -(side->b * (y + 0.5) + side->c + MARGIN_TEXELS) / side->a;
            left = side->a > 0 ? fmax(left, crossing) : left;
            right = side->a < 0 ? fmin(right, crossing) : right;
        }
        for (uint32_t x = first_past(left, raster->width); x < first_past(right, raster->width);
             x++)
            offer(&raster->texels[(size_t)y * raster->width + x],
                  (struct raster_texel){.triangle = triangle}, sides, x + 0.5, y + 0.5, depths);
    }
}

static void frame(struct raster *raster, const struct model_primitive *patch,
                  const double density[2])
{
    for (int axis = 0; axis < 2; axis++) {
        double low = 1, high = 0;
        for (uint32_t i = 0; i < patch->vertex_count; i++) {
            low = fmin(low, patch->uvs[0][i][axis]);
            high = fmax(high, patch->uvs[0][i][axis]);
        }
        double first = floor(fmax(low, 0) * density[axis]);
        double count = fmax(ceil(fmin(high, 1) * density[axis]) - first, 1);
        *(axis ? &raster->height : &raster->width) = (uint32_t)count;
        (axis ? raster->frame.v_axis : raster->frame.u_axis)[axis] = (float)(density[axis] / count);
        raster->frame.offset[axis] = (float)(-first / count);
    }
}

bool raster_create(struct raster *raster, const struct model_primitive *patch,
                   const double density[2], struct direction axis, struct error *err)
{
    *raster = (struct raster){0};
    frame(raster, patch, density);
    size_t count = (size_t)raster->width * raster->height;
    if (!allocate(raster->texels, count, err))
        return false;
    for (size_t i = 0; i < count; i++)
        raster->texels[i].triangle = NO_INDEX;
    for (uint32_t triangle = 0; triangle < patch->triangle_count; triangle++) {
        vec2 at[3];
        float depths[3];
        for (size_t i = 0; i < 3; i++) {
            uint32_t vertex = patch->indices[3 * (size_t)triangle + i];
            texture_slot_place(at[i], &raster->frame, patch->uvs[0][vertex]);
            at[i][0] *= (float)raster->width;
            at[i][1] *= (float)raster->height;
            depths[i] = (float)direction_dot(direction_of(patch->positions[vertex]), axis);
        }
        fill(raster, triangle, at, depths);
    }
    return true;
}
