#include "export/frames.h"

#include <string.h>

#include "scene/direction.h"
#include "scene/tangents.h"

// Within this of 1, a squared length is left alone, so that a model's numbers stay as they were.
#define UNIT_SLACK 1e-5

// False for zero.
static bool make_unit(float vector[3])
{
    struct direction wide = direction_of(vector);
    double squared = direction_dot(wide, wide);
    if (fabs(squared - 1) > UNIT_SLACK)
        direction_store(vector, isfinite(squared) ? direction_unit(wide) : (struct direction){0});
    return squared > 0 && isfinite(squared);
}

// Tangents count only beside normals, so a flat mesh that needs them gets a vertex a corner.
static bool list_vertices(struct frames *frames, const struct model_primitive *primitive,
                          bool splits, struct error *err)
{
    size_t corners = 3 * (size_t)primitive->triangle_count;
    frames->vertex_count = splits ? (uint32_t)corners : primitive->vertex_count;
    if (!allocate(frames->origins, frames->vertex_count, err)
        || !allocate(frames->indices, corners, err))
        return false;
    uint32_t *counted = splits ? frames->indices : frames->origins;
    for (uint32_t i = 0; i < frames->vertex_count; i++)
        counted[i] = i;
    memcpy(splits ? frames->origins : frames->indices, primitive->indices,
           corners * sizeof *primitive->indices);
    return true;
}

// A vertex without a normal takes that of a triangle that it belongs to.
static bool provide_normals(struct frames *frames, const struct model_primitive *primitive,
                            struct error *err)
{
    if (!allocate(frames->normals, frames->vertex_count, err))
        return false;
    if (primitive->normals)
        memcpy(frames->normals, primitive->normals, frames->vertex_count * sizeof(vec3));
    bool lacks = false;
    for (uint32_t i = 0; i < frames->vertex_count; i++)
        lacks |= !make_unit(frames->normals[i]);
    for (size_t i = 0; lacks && i < 3 * (size_t)primitive->triangle_count; i++) {
        const uint32_t *corners = primitive->indices + i / 3 * 3;
        vec3 *at = primitive->positions;
        float *normal = frames->normals[frames->indices[i]];
        if (!make_unit(normal))
            direction_store(normal, direction_unit(direction_cross(
                                        direction_between(at[corners[0]], at[corners[1]]),
                                        direction_between(at[corners[0]], at[corners[2]]))));
    }
    for (uint32_t i = 0; lacks && i < frames->vertex_count; i++)
        if (!make_unit(frames->normals[i]))
            frames->normals[i][2] = 1;
    return true;
}

// tangents_generate may add vertices, which show in the indices that it changes.
static bool adopt(struct frames *frames, const struct model_primitive *primitive,
                  uint32_t vertex_count, struct error *err)
{
    uint32_t *origins;
    if (!allocate(origins, vertex_count, err))
        return false;
    memcpy(origins, frames->origins, frames->vertex_count * sizeof *origins);
    for (size_t i = 0; i < 3 * (size_t)primitive->triangle_count; i++)
        origins[frames->indices[i]] = primitive->indices[i];
    free(frames->origins);
    frames->origins = origins;
    frames->vertex_count = vertex_count;
    return true;
}

static bool generate_tangents(struct frames *frames, const struct model_primitive *primitive,
                              const struct uv_set *along, struct error *err)
{
    struct model_primitive work = {frames->vertex_count, primitive->triangle_count,
                                   .normals = frames->normals, .indices = frames->indices};
    bool ok = allocate(work.positions, work.vertex_count, err)
              && allocate(work.uvs[0], work.vertex_count, err);
    for (uint32_t i = 0; ok && i < work.vertex_count; i++) {
        memcpy(work.positions[i], primitive->positions[frames->origins[i]], sizeof(vec3));
        uv_set_read(work.uvs[0][i], along, primitive, frames->origins[i]);
    }
    ok = ok && tangents_generate(&work, 0, err);
    frames->normals = work.normals;
    frames->tangents = work.tangents;
    free(work.positions);
    free(work.uvs[0]);
    return ok && adopt(frames, primitive, work.vertex_count, err);
}

// The first axis of the shaders' frame_around (Duff et al. 2017).
static void take_any_tangent(vec4 tangent, const vec3 n)
{
    float sign = n[2] < 0 ? -1 : 1, a = -1 / (sign + n[2]);
    memcpy(tangent, (vec4){1 + sign * n[0] * n[0] * a, sign * n[0] * n[1] * a, -sign * n[0], -1},
           sizeof(vec4));
}

static bool provide_tangents(struct frames *frames, const struct model_primitive *primitive,
                             const struct uv_set *along, struct error *err)
{
    if (primitive->tangents && primitive->normals) {
        if (!allocate(frames->tangents, frames->vertex_count, err))
            return false;
        memcpy(frames->tangents, primitive->tangents, frames->vertex_count * sizeof(vec4));
    } else if (along && !generate_tangents(frames, primitive, along, err)) {
        return false;
    }
    for (uint32_t i = 0; frames->tangents && i < frames->vertex_count; i++) {
        float *tangent = frames->tangents[i];
        tangent[3] = tangent[3] < 0 ? -1 : 1;
        if (!make_unit(tangent))
            take_any_tangent(tangent, frames->normals[i]);
    }
    return true;
}

bool frames_create(struct frames *frames, const struct model_primitive *primitive,
                   const struct uv_set *along, struct error *err)
{
    *frames = (struct frames){0};
    return list_vertices(frames, primitive, along && !primitive->normals, err)
           && ((!along && !primitive->normals)
               || (provide_normals(frames, primitive, err)
                   && provide_tangents(frames, primitive, along, err)));
}

void frames_destroy(struct frames *frames)
{
    free(frames->origins);
    free(frames->indices);
    free(frames->normals);
    free(frames->tangents);
    *frames = (struct frames){0};
}
