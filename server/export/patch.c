#include "export/patch.h"

#include <string.h>

#include "export/placement.h"

// Of decal_steepness_fade in decals.glsl: cosines to the decal's axis.
#define LEAST_FACING 0.02
#define FADE_END 0.1
#define FADE_START 0.2

enum { CORNER_LIMIT = 3 + 6 }; // each face of the box may add one

// A point of a triangle.
struct corner {
    double weights[3], in_box[3];
};

struct polygon {
    uint32_t count;
    struct corner corners[2 * CORNER_LIMIT];
};

struct cutter {
    const struct patch_request *request;
    const struct model_primitive *from;
    struct transform scene_from_form, box_from_form;
    struct model_primitive *patch; // its arrays are NULL while it is being counted
    uint32_t (*shared)[2]; // for each vertex, and for it turned round: 1 + the patch's, or 0
};

struct triangle {
    uint32_t vertices[3];
    struct direction positions[3], face;
    bool is_turned;
};

struct affine patch_box_from_scene(const struct decal *decal)
{
    struct affine affine;
    for (int i = 0; i < 12; i++)
        affine.rows[i / 4][i % 4] = decal->box_from_scene[i / 4][i % 4];
    return affine;
}

double patch_fade(struct direction normal, const struct decal *decal)
{
    double facing = fabs(direction_dot(normal, direction_of(decal->axis)));
    double t = fmin(fmax((facing - FADE_END) / (FADE_START - FADE_END), 0), 1);
    return t * t * (3 - 2 * t);
}

static struct transform box_from_form(const struct pose *pose, const struct scene_draw *draw,
                                      const struct decal *decal)
{
    struct transform scene_from_form = draw_transform(draw, pose->scene->origin);
    return transform_from(
        affine_product(patch_box_from_scene(decal), affine_from_rows(scene_from_form.rows)), NULL);
}

// A bit for each face of the box that the point lies beyond.
static unsigned faces_passed(const double in_box[3])
{
    unsigned faces = 0;
    for (int i = 0; i < 3; i++)
        faces |= (unsigned)(in_box[i] > 1) << 2 * i | (unsigned)(in_box[i] < -1) << (2 * i + 1);
    return faces;
}

bool patch_may_exist(const struct pose *pose, const struct scene_draw *draw,
                     const struct decal *decal)
{
    struct transform transform = box_from_form(pose, draw, decal);
    const struct box *box = &draw->form->box;
    unsigned faces = ~0u;
    for (int i = 0; i < 8; i++) {
        vec3 corner;
        double in_box[3];
        for (int axis = 0; axis < 3; axis++)
            corner[axis] = i >> axis & 1 ? box->high[axis] : box->low[axis];
        transform_point(&transform, corner, in_box);
        faces &= faces_passed(in_box);
    }
    return faces == 0;
}

// Sutherland and Hodgman (1974), for one face.
static void clip(struct polygon *polygon, int axis, double sign)
{
    struct polygon kept = {0};
    for (uint32_t i = 0; i < polygon->count && kept.count < CORNER_LIMIT; i++) {
        const struct corner *a = &polygon->corners[i];
        const struct corner *b = &polygon->corners[(i + 1) % polygon->count];
        double a_depth = 1 - sign * a->in_box[axis], b_depth = 1 - sign * b->in_box[axis];
        if (a_depth >= 0)
            kept.corners[kept.count++] = *a;
        if (a_depth * b_depth >= 0)
            continue;
        double t = a_depth / (a_depth - b_depth);
        struct corner *crossing = &kept.corners[kept.count++];
        for (int j = 0; j < 3; j++) {
            crossing->weights[j] = a->weights[j] + t * (b->weights[j] - a->weights[j]);
            crossing->in_box[j] = a->in_box[j] + t * (b->in_box[j] - a->in_box[j]);
        }
    }
    *polygon = kept;
}

// `values` are `stride` floats apart.
static struct direction blend_directions(const struct cutter *cutter, const float *values,
                                         size_t stride, const struct triangle *triangle,
                                         const struct corner *corner)
{
    struct direction sum = {0};
    for (int i = 0; i < 3; i++) {
        double turned[3];
        (stride == 3 ? transform_normal : transform_tangent)(
            &cutter->scene_from_form, values + stride * triangle->vertices[i], turned);
        sum = direction_add(sum, direction_unit(direction_from(turned)), corner->weights[i]);
    }
    return direction_scale(direction_unit(sum), triangle->is_turned ? -1 : 1);
}

static void store_frame(const struct cutter *cutter, uint32_t at, const struct triangle *triangle,
                        const struct corner *corner)
{
    const struct model_primitive *from = cutter->from, *patch = cutter->patch;
    struct direction normal = triangle->face;
    if (from->normals) {
        normal = blend_directions(cutter, *from->normals, 3, triangle, corner);
        direction_store(patch->normals[at], normal);
    }
    if (from->tangents) {
        direction_store(patch->tangents[at],
                        blend_directions(cutter, *from->tangents, 4, triangle, corner));
        bool flips = triangle->is_turned != (cutter->scene_from_form.determinant < 0);
        patch->tangents[at][3] = from->tangents[triangle->vertices[0]][3] * (flips ? -1.f : 1.f);
    }
    float fade = (float)patch_fade(normal, cutter->request->decal);
    memcpy(patch->colors[at], (vec4){1, 1, 1, fade}, sizeof(vec4));
}

static void store_color(vec4 out, const struct model_primitive *from,
                        const struct triangle *triangle, const struct corner *corner)
{
    for (int c = 0; c < 4; c++) {
        out[c] = 0;
        for (int i = 0; i < 3; i++)
            out[c] +=
                (float)corner->weights[i]
                * (from->colors ? fminf(fmaxf(from->colors[triangle->vertices[i]][c], 0), 1) : 1);
    }
}

static uint32_t add_vertex(const struct cutter *cutter, const struct triangle *triangle,
                           const struct corner *corner)
{
    struct model_primitive *patch = cutter->patch;
    uint32_t at = patch->vertex_count++;
    if (!patch->positions)
        return at;
    struct direction position = direction_scale(cutter->request->center, -1);
    const struct uv_set set = uv_set_plain(cutter->request->uv_set);
    for (int i = 0; i < 3; i++) {
        vec2 uv;
        uv_set_read(uv, &set, cutter->from, triangle->vertices[i]);
        position = direction_add(position, triangle->positions[i], corner->weights[i]);
        for (int j = 0; j < 2; j++)
            patch->uvs[1][at][j] += (float)corner->weights[i] * uv[j];
    }
    direction_store(patch->positions[at], position);
    for (int j = 0; j < 2; j++)
        patch->uvs[0][at][j] = (float)(0.5 * corner->in_box[j] + 0.5);
    store_frame(cutter, at, triangle, corner);
    if (cutter->request->takes_colors)
        store_color(patch->colors[at], cutter->from, triangle, corner);
    return at;
}

// Triangles share the part's own vertices, unless each has its own normal.
static uint32_t find_vertex(const struct cutter *cutter, const struct triangle *triangle,
                            const struct corner *corner)
{
    for (int i = 0; i < 3 && cutter->from->normals; i++) {
        if (corner->weights[i] != 1)
            continue;
        uint32_t *shared = &cutter->shared[triangle->vertices[i]][triangle->is_turned];
        if (*shared == 0)
            *shared = 1 + add_vertex(cutter, triangle, corner);
        return *shared - 1;
    }
    return add_vertex(cutter, triangle, corner);
}

// The patch's triangles wind counter-clockwise as the projector sees them.
static void add_fan(const struct cutter *cutter, const struct triangle *triangle,
                    const struct polygon *polygon)
{
    struct model_primitive *patch = cutter->patch;
    bool reverses = triangle->is_turned != (cutter->scene_from_form.determinant < 0);
    uint32_t first = 0, previous = 0;
    for (uint32_t i = 0; polygon->count >= 3 && i < polygon->count; i++) {
        uint32_t vertex = find_vertex(cutter, triangle, &polygon->corners[i]);
        if (i >= 2 && patch->indices)
            memcpy(patch->indices + 3 * (size_t)patch->triangle_count,
                   (uint32_t[]){first, reverses ? vertex : previous, reverses ? previous : vertex},
                   3 * sizeof(uint32_t));
        patch->triangle_count += i >= 2;
        first = i == 0 ? vertex : first;
        previous = vertex;
    }
}

// Whether the decal lies on it.
static bool orient(struct triangle *triangle, const struct cutter *cutter)
{
    struct direction *at = triangle->positions;
    for (int i = 0; i < 3; i++) {
        double position[3];
        transform_point(&cutter->scene_from_form, cutter->from->positions[triangle->vertices[i]],
                        position);
        at[i] = direction_from(position);
    }
    triangle->face = direction_unit(
        direction_cross(direction_add(at[1], at[0], -1), direction_add(at[2], at[0], -1)));
    double facing = copysign(1, cutter->scene_from_form.determinant)
                    * direction_dot(triangle->face, direction_of(cutter->request->decal->axis));
    triangle->is_turned = facing < 0;
    return fabs(facing) >= LEAST_FACING
           && (triangle->is_turned ? cutter->request->takes_backs : cutter->request->takes_fronts);
}

static void cut_triangle(const struct cutter *cutter, size_t index)
{
    struct triangle triangle;
    struct polygon polygon;
    unsigned by_all = ~0u, by_any = 0;
    for (int i = 0; i < 3; i++) {
        struct corner *corner = &polygon.corners[i];
        *corner = (struct corner){.weights = {i == 0, i == 1, i == 2}};
        triangle.vertices[i] = cutter->from->indices[3 * index + (size_t)i];
        transform_point(&cutter->box_from_form, cutter->from->positions[triangle.vertices[i]],
                        corner->in_box);
        by_all &= faces_passed(corner->in_box);
        by_any |= faces_passed(corner->in_box);
    }
    if (by_all || !orient(&triangle, cutter))
        return;
    polygon.count = 3;
    for (int face = 0; face < 6; face++)
        if (by_any >> face & 1)
            clip(&polygon, face / 2, face % 2 ? -1 : 1);
    add_fan(cutter, &triangle, &polygon);
}

static void cut_all(const struct cutter *cutter)
{
    cutter->patch->vertex_count = cutter->patch->triangle_count = 0;
    memset(cutter->shared, 0, cutter->from->vertex_count * sizeof *cutter->shared);
    for (size_t i = 0; i < cutter->from->triangle_count; i++)
        cut_triangle(cutter, i);
}

static bool make_room(struct model_primitive *patch, const struct model_primitive *from,
                      struct error *err)
{
    size_t count = patch->vertex_count;
    return allocate(patch->positions, count, err) && allocate(patch->uvs[0], count, err)
           && allocate(patch->uvs[1], count, err) && allocate(patch->colors, count, err)
           && (!from->normals || allocate(patch->normals, count, err))
           && (!from->tangents || allocate(patch->tangents, count, err))
           && allocate(patch->indices, 3 * (size_t)patch->triangle_count, err);
}

// Some viewers treat any mesh with colours specially, so one that does not fade has none.
static void drop_idle_colors(struct model_primitive *patch)
{
    for (uint32_t i = 0; i < patch->vertex_count; i++)
        if (patch->colors[i][3] < 1)
            return;
    free(patch->colors);
    patch->colors = NULL;
}

bool patch_cut(struct model_primitive *patch, const struct patch_request *request,
               struct error *err)
{
    *patch = (struct model_primitive){0};
    const struct pose *pose = request->pose;
    const struct scene_draw *draw = &pose->layout->draws[pose->parts[request->part].draw];
    struct cutter cutter = {request, pose->parts[request->part].primitive,
                            draw_transform(draw, pose->scene->origin),
                            box_from_form(pose, draw, request->decal), .patch = patch};
    if (!allocate(cutter.shared, cutter.from->vertex_count, err))
        return false;
    cut_all(&cutter);
    bool ok = patch->triangle_count == 0 || make_room(patch, cutter.from, err);
    if (ok && patch->triangle_count) {
        cut_all(&cutter);
        if (!request->takes_colors)
            drop_idle_colors(patch);
    }
    free(cutter.shared);
    return ok;
}

void patch_destroy(struct model_primitive *patch)
{
    free(patch->positions);
    free(patch->normals);
    free(patch->tangents);
    free(patch->uvs[0]);
    free(patch->uvs[1]);
    free(patch->colors);
    free(patch->indices);
    *patch = (struct model_primitive){0};
}
