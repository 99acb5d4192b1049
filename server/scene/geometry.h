// Triangles and their trees, as flat arrays in the shaders' layout.
#pragma once

#include "scene/bvh_box.h"
#include "scene/model.h"

// Instances of a mesh share what is stored.
enum {
    SCENE_STORED_TRIANGLE_LIMIT = 1 << 25,
    SCENE_STORED_VERTEX_LIMIT = 3 * SCENE_STORED_TRIANGLE_LIMIT,
};

// A bottom-level tree.
struct geometry_tree {
    struct box box;
    uint32_t root;
};

struct geometry {
    uint32_t vertex_count, triangle_count, instance_count;
    struct vertex *vertices;
    vec2 *second_uvs;  // one a vertex, or NULL where no primitive has them
    uint32_t *indices; // three a triangle, counter-clockwise in the space they are stored in
    struct instance *instances;

    // Every tree's nodes, with absolute indices. Node 0 is the root of the top level where there
    // are several instances, and otherwise of the first tree, which may have no children.
    uint32_t bvh_node_count, bvh_triangle_count, bvh_instance_count, tree_count;
    struct bvh_node *bvh_nodes;
    struct bvh_triangle *bvh_triangles;
    struct bvh_instance *bvh_instances;
    struct geometry_tree *trees;
};

void geometry_destroy(struct geometry *geometry);

// Frees all but what a ray on the host reads: the trees and the instances.
void geometry_keep_trees(struct geometry *geometry);
size_t geometry_tree_bytes(const struct geometry *geometry);
