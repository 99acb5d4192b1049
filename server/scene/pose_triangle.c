// A pose's triangles, one at a time.
#include <string.h>

#include "scene/pose_layout.h"

static struct transform part_transform(const struct pose *pose, uint32_t part)
{
    return draw_transform(&pose->layout->draws[pose->parts[part].draw], pose->scene->origin);
}

static uint32_t corner_vertex(const struct model_primitive *primitive,
                              const struct transform *transform, size_t triangle, size_t corner)
{
    return primitive
        ->indices[3 * triangle + (transform->determinant < 0 ? (3 - corner) % 3 : corner)];
}

struct pose_triangle pose_triangle(const struct pose *pose, uint32_t part, uint32_t index)
{
    const struct model_primitive *primitive = pose->parts[part].primitive;
    struct transform transform = part_transform(pose, part);
    struct pose_triangle triangle = {0};
    for (size_t i = 0; i < 3; i++) {
        uint32_t vertex = corner_vertex(primitive, &transform, index, i);
        double position[3];
        transform_point(&transform, primitive->positions[vertex], position);
        for (int axis = 0; axis < 3; axis++)
            triangle.corners[i][axis] = (float)position[axis];
        for (int set = 0; set < 2; set++) {
            vec2 *uvs = primitive->uvs[set] ? primitive->uvs[set] : primitive->uvs[0];
            if (uvs)
                memcpy(triangle.uvs[set][i], uvs[vertex], sizeof(vec2));
        }
    }
    return triangle;
}

struct pose_point pose_point(const struct pose *pose, uint32_t part, uint32_t index,
                             const double weights[3])
{
    const struct model_primitive *primitive = pose->parts[part].primitive;
    struct transform transform = part_transform(pose, part);
    struct pose_triangle triangle = pose_triangle(pose, part, index);
    struct pose_point point = {.face = direction_unit(direction_cross(
                                   direction_between(triangle.corners[0], triangle.corners[1]),
                                   direction_between(triangle.corners[0], triangle.corners[2])))};
    for (size_t i = 0; i < 3; i++) {
        uint32_t vertex = corner_vertex(primitive, &transform, index, i);
        double normal[3] = {0};
        if (primitive->normals)
            transform_normal(&transform, primitive->normals[vertex], normal);
        point.normal =
            direction_add(point.normal, direction_unit(direction_from(normal)), weights[i]);
        point.alpha += (float)weights[i] * (primitive->colors ? primitive->colors[vertex][3] : 1);
        for (int j = 0; j < 4; j++)
            point.uvs[j / 2][j % 2] += (float)weights[i] * triangle.uvs[j / 2][i][j % 2];
    }
    double agreement = direction_dot(point.normal, point.face);
    point.normal = agreement != 0
                       ? direction_unit(direction_scale(point.normal, copysign(1, agreement)))
                       : point.face;
    return point;
}
