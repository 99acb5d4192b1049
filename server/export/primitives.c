// A primitive's vertices and triangles, as plain floats and indices.
#include <float.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

#include "export/exporter.h"
#include "export/frames.h"

struct packer {
    struct glb *glb;
    cJSON *attributes;
    const struct model_primitive *primitive;
    struct frames frames;
};

static float *reserve(const struct packer *packer, size_t width)
{
    return glb_reserve(packer->glb, packer->frames.vertex_count * width * sizeof(float));
}

static void commit(const struct packer *packer, const char *key, uint32_t width)
{
    enum glb_use use = strcmp(key, "POSITION") == 0 ? USE_POSITIONS : USE_ATTRIBUTE;
    glb_put_number(packer->glb, packer->attributes, key,
                   glb_accessor(packer->glb, use, packer->frames.vertex_count, width));
}

static void pack_frame(const struct packer *packer, const char *key, const void *values,
                       uint32_t width)
{
    float *out = values ? reserve(packer, width) : NULL;
    if (!out)
        return;
    memcpy(out, values, (size_t)packer->frames.vertex_count * width * sizeof *out);
    commit(packer, key, width);
}

static void pack_clamped(const struct packer *packer, const char *key, const float *values,
                         uint32_t width, float low, float high)
{
    float *out = values ? reserve(packer, width) : NULL;
    if (!out)
        return;
    for (size_t i = 0; i < packer->frames.vertex_count; i++)
        for (size_t j = 0; j < width; j++) {
            float value = values[(size_t)width * packer->frames.origins[i] + j];
            *out++ = value < low ? low : value > high ? high : value;
        }
    commit(packer, key, width);
}

static void pack_uvs(const struct packer *packer, const struct uv_plan *plan)
{
    const struct model_primitive *primitive = packer->primitive;
    uint32_t own = !plan->is_plain ? 0 : primitive->uvs[1] ? 2 : primitive->uvs[0] != NULL;
    for (uint32_t set = 0; set < plan->count || set < own; set++) {
        float *out = reserve(packer, 2);
        for (size_t i = 0; out && i < packer->frames.vertex_count; i++)
            uv_set_read(out + 2 * i, &plan->sets[set], primitive, packer->frames.origins[i]);
        char key[24];
        snprintf(key, sizeof key, "TEXCOORD_%u", set);
        commit(packer, key, 2);
    }
}

// The greatest short is no index: it restarts a strip.
static uint32_t pack_indices(const struct packer *packer)
{
    size_t count = 3 * (size_t)packer->primitive->triangle_count;
    bool are_short = packer->frames.vertex_count <= UINT16_MAX;
    uint16_t *out = glb_reserve(packer->glb, count * (are_short ? 2 : 4));
    for (size_t i = 0; out && are_short && i < count; i++)
        out[i] = (uint16_t)packer->frames.indices[i];
    if (out && !are_short)
        memcpy(out, packer->frames.indices, count * sizeof *packer->frames.indices);
    return glb_accessor(packer->glb, are_short ? USE_SHORT_INDICES : USE_LONG_INDICES, count, 1);
}

static cJSON *pack(struct glb *glb, const struct model_primitive *primitive,
                   const struct vertex_needs *needs)
{
    cJSON *json = cJSON_CreateObject();
    struct packer packer = {glb, glb_object(glb, json, "attributes"), .primitive = primitive};
    const struct uv_set *along = needs->has_tangents ? &needs->tangents : NULL;
    if (glb_try(glb, frames_create(&packer.frames, primitive, along, glb->err))) {
        pack_clamped(&packer, "POSITION", (float *)primitive->positions, 3, -FLT_MAX, FLT_MAX);
        pack_frame(&packer, "NORMAL", packer.frames.normals, 3);
        pack_frame(&packer, "TANGENT", packer.frames.tangents, 4);
        pack_uvs(&packer, &needs->uvs);
        pack_clamped(&packer, "COLOR_0", (float *)primitive->colors, 4, 0, 1);
        glb_put_number(glb, json, "indices", pack_indices(&packer));
    }
    frames_destroy(&packer.frames);
    return json;
}

// A primitive that many nodes show in other colours is read once.
static cJSON *pack_once(struct glb *glb, const struct model_primitive *primitive,
                        const struct vertex_needs *needs)
{
    const uint64_t key[] = {(uintptr_t)primitive, XXH3_64bits(needs, sizeof *needs)};
    struct glb_note *note = glb_note(glb, TOPIC_GEOMETRY, key, sizeof key);
    if (note && !note->is_set)
        *note = (struct glb_note){true, .json = pack(glb, primitive, needs)};
    return note ? cJSON_Duplicate(note->json, true) : NULL;
}

void primitive_write(struct glb *glb, cJSON *mesh, const struct model_primitive *primitive,
                     const struct written_material *material, bool lasts)
{
    cJSON *json = (lasts ? pack_once : pack)(glb, primitive, &material->needs);
    glb_put_number(glb, json, "material", material->index);
    glb_put(glb, glb_array(glb, mesh, "primitives"), NULL, json);
}
