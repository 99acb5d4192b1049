#include "soundness.h"

#include <assert.h>
#include <math.h>

#include "scene/bvh_walk.h"
#include "support/check.h"

enum { POINTS_PER_TRIANGLE = 9 };

static void add_loose_primitive(struct model_mesh *mesh, uint32_t triangle_count)
{
    allocate_or_abort(mesh->primitives, 1);
    mesh->primitive_count = 1;
    struct model_primitive *primitive = mesh->primitives;
    primitive->triangle_count = triangle_count;
    primitive->vertex_count = 3 * triangle_count;
    allocate_or_abort(primitive->positions, primitive->vertex_count);
    allocate_or_abort(primitive->indices, primitive->vertex_count);
    for (uint32_t i = 0; i < primitive->vertex_count; i++)
        primitive->indices[i] = i;
}

struct model loose_model(const uint32_t *triangle_counts, uint32_t mesh_count, uint32_t node_count)
{
    assert(mesh_count > 0);
    struct model model = {.mesh_count = mesh_count, .node_count = node_count};
    allocate_or_abort(model.meshes, mesh_count);
    allocate_or_abort(model.nodes, node_count);
    for (uint32_t i = 0; i < mesh_count; i++)
        add_loose_primitive(&model.meshes[i], triangle_counts[i]);
    for (uint32_t i = 0; i < node_count; i++)
        model.nodes[i] = (struct model_node){.parent = NO_INDEX,
                                             .mesh = i % mesh_count,
                                             .in_scene = true,
                                             .world_from_node = {{1}, {0, 1}, {0, 0, 1}}};
    return model;
}

void instance_point(const struct instance *instance, const float point[3], double out[3])
{
    for (int r = 0; r < 3; r++) {
        out[r] = instance->world_from_object[r][3];
        for (int c = 0; c < 3; c++)
            out[r] += (double)instance->world_from_object[r][c] * point[c];
    }
}

// The device reads the bits that the host does not.
static struct bvh_slot child_in(const struct bvh_node *node, int slot)
{
    struct bvh_slot child = bvh_slot_of(node, slot);
    uint32_t meta = ((const uint8_t *)node->meta)[slot];
    if (child.node != NO_INDEX)
        assert_int_equal(meta, 0x20 | (24 + slot));
    else
        assert_true(meta >> 5 == (1u << child.item_count) - 1
                    && (meta & 31) + child.item_count <= 24);
    return child;
}

struct census {
    const struct scene *scene;
    bool *nodes, *triangles, *instances;
};

static void mark(bool *seen, uint32_t index, uint32_t count)
{
    assert_true(index < count);
    assert_false(seen[index]);
    seen[index] = true;
}

// Returns the levels from this node down.
static int count_tree(const struct census *census, uint32_t index, bool is_top)
{
    const struct scene *scene = census->scene;
    mark(census->nodes, index, scene->geometry.bvh_node_count);
    int below = 0;
    for (int slot = 0; slot < BVH_WIDTH; slot++) {
        struct bvh_slot child = child_in(&scene->geometry.bvh_nodes[index], slot);
        if (child.node != NO_INDEX)
            below = (int)fmax(below, count_tree(census, child.node, is_top));
        for (uint32_t i = 0; i < child.item_count; i++)
            mark(is_top ? census->instances : census->triangles, child.first_item + i,
                 is_top ? scene->geometry.bvh_instance_count : scene->geometry.bvh_triangle_count);
    }
    return below + 1;
}

// Children follow their parents, so a node that is unseen when its turn comes is a root.
static int count_forest(const struct scene *scene)
{
    struct census census = {.scene = scene};
    allocate_or_abort(census.nodes, scene->geometry.bvh_node_count);
    allocate_or_abort(census.triangles, scene->geometry.bvh_triangle_count);
    allocate_or_abort(census.instances, scene->geometry.bvh_instance_count);
    int levels = count_tree(&census, 0, scene->geometry.bvh_instance_count > 0);
    for (uint32_t i = 0; i < scene->geometry.bvh_node_count; i++)
        if (!census.nodes[i])
            levels = (int)fmax(levels, count_tree(&census, i, false));
    for (uint32_t i = 0; i < scene->geometry.bvh_triangle_count; i++)
        assert_true(census.triangles[i]);
    for (uint32_t i = 0; i < scene->geometry.bvh_instance_count; i++)
        assert_true(census.instances[i]);
    free(census.nodes);
    free(census.triangles);
    free(census.instances);
    return levels;
}

// A point of one triangle of one part.
struct quarry {
    const struct scene *scene;
    uint32_t part, triangle;
    struct bvh_segment stored, placed; // of no length: in the instance's space, and in the scene's
    uint32_t first_part;               // of the instance that is being walked
    bool is_found;
};

static const float *stored_corner(const struct scene *scene, uint32_t triangle, int corner)
{
    return scene->geometry.vertices[scene->geometry.indices[3 * triangle + corner]].position;
}

static void visit_triangle(void *context, uint32_t index)
{
    struct quarry *quarry = context;
    const struct scene *scene = quarry->scene;
    const struct bvh_triangle *item = &scene->geometry.bvh_triangles[index];
    if (item->triangle != quarry->triangle)
        return;
    assert_int_equal(quarry->first_part + item->part, quarry->part);
    assert_memory_equal(item->a, stored_corner(scene, item->triangle, 0), sizeof(vec3));
    assert_memory_equal(item->b, stored_corner(scene, item->triangle, 1), sizeof(vec3));
    assert_memory_equal(item->c, stored_corner(scene, item->triangle, 2), sizeof(vec3));
    quarry->is_found = true;
}

static void visit_instance(void *context, uint32_t index)
{
    struct quarry *quarry = context;
    const struct geometry *geometry = &quarry->scene->geometry;
    const struct bvh_instance *item = &geometry->bvh_instances[index];
    quarry->first_part = item->first_part;
    if (item->instance == quarry->scene->parts[quarry->part].instance)
        bvh_walk(geometry->bvh_nodes, item->root, &quarry->stored, visit_triangle, quarry);
}

static bool spans_area(double corners[3][3])
{
    for (int x = 0; x < 3; x++) {
        int y = (x + 1) % 3;
        if ((corners[1][x] - corners[0][x]) * (corners[2][y] - corners[0][y])
            != (corners[1][y] - corners[0][y]) * (corners[2][x] - corners[0][x]))
            return true;
    }
    return false;
}

// Points 0 to 2 are the corners, 3 to 5 lie on the edges, and the rest inside.
static void pick_point(double corners[3][3], int index, double u, double v, double point[3])
{
    const double *a = corners[index % 3], *b = corners[(index + 1) % 3],
                 *c = corners[(index + 2) % 3];
    u = index < 3 ? 0 : u;
    v = index < 6 ? 0 : v * (1 - u);
    for (int axis = 0; axis < 3; axis++)
        point[axis] = a[axis] + u * (b[axis] - a[axis]) + v * (c[axis] - a[axis]);
}

static void expect_reachable(const struct scene *scene, struct quarry quarry, uint64_t *seed)
{
    double stored[3][3], placed[3][3];
    for (int i = 0; i < 3; i++) {
        const float *corner = stored_corner(scene, quarry.triangle, i);
        instance_point(&scene->geometry.instances[0], corner, stored[i]);
        instance_point(&scene->geometry.instances[scene->parts[quarry.part].instance], corner,
                       placed[i]);
    }
    if (!spans_area(stored) || !spans_area(placed))
        return;
    for (int i = 0; i < POINTS_PER_TRIANGLE; i++) {
        double u = random_unit(seed), v = random_unit(seed);
        pick_point(stored, i, u, v, quarry.stored.origin);
        pick_point(placed, i, u, v, quarry.placed.origin);
        quarry.is_found = false;
        quarry.stored.visited_nodes = quarry.placed.visited_nodes = 0;
        bvh_walk(scene->geometry.bvh_nodes, 0, &quarry.placed,
                 scene->geometry.bvh_instance_count ? visit_instance : visit_triangle, &quarry);
        assert_true(quarry.is_found);
    }
}

int expect_sound_scene(const struct scene *scene)
{
    int levels = count_forest(scene);
    assert_in_range(levels, 1, BVH_DEPTH_LIMIT);
    uint64_t seed = 1;
    for (uint32_t i = 0; i < scene->part_count; i++) {
        const struct scene_part *part = &scene->parts[i];
        for (uint32_t j = 0; j < part->primitive->triangle_count; j++)
            expect_reachable(scene, (struct quarry){scene, i, .triangle = part->first_triangle + j},
                             &seed);
    }
    return levels;
}
