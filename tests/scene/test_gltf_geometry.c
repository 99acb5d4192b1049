// Accessors, primitives and nodes.
#include <math.h>
#include <meshoptimizer.h>
#include <stdio.h>

#include "scene/gltf_fixture.h"

#define PRIMITIVE "/meshes/0/primitives/0"
#define FIRST(model) (&(model).meshes[0].primitives[0])

static void expect_indices(const struct model_primitive *primitive, const uint32_t wanted[6])
{
    assert_int_equal(primitive->triangle_count, 2);
    assert_memory_equal(primitive->indices, wanted, 6 * sizeof *wanted);
}

TEST(a_primitive_with_no_material_gets_the_default)
{
    struct model model = fixture_read("{'" PRIMITIVE "/material': null}", NO_BYTES);
    expect_values(FIRST(model)->positions, 0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0);
    expect_indices(FIRST(model), (uint32_t[]){0, 1, 2, 0, 2, 3});
    assert_true(!FIRST(model)->normals && !FIRST(model)->uvs[0] && !FIRST(model)->colors);
    assert_true(model.material_count == 2 && FIRST(model)->material == 1);
    struct material wanted = material_default();
    assert_memory_equal(&model.materials[1].values, &wanted, sizeof wanted);
    model_destroy(&model);
}

TEST(interleaved_and_quantized_attributes_become_floats)
{
    struct {
        int16_t position[4];
        int8_t normal[4];
        int16_t tangent[4];
        uint16_t uv0[2];
        uint8_t uv1[4], color[4];
    } vertices[4] = {[3] = {{-300, 2, 7},
                            {-128, 127, -127},
                            {0, 32767, 0, -32768},
                            {65535, 13107},
                            {3, 200},
                            {255, 51, 0, 9}}};
    struct model model = fixture_read(
        "{'/bufferViews/2/byteStride': 32, '" PRIMITIVE "/attributes': {'POSITION': 2, 'NORMAL': 3,"
        "   'TANGENT': 4, 'TEXCOORD_0': 5, 'TEXCOORD_1': 6, 'COLOR_0': 7},"
        " '/accessors/2': {'bufferView': 2, 'count': 4, 'type': 'VEC3', 'componentType': 5122},"
        " '/accessors/3': {'bufferView': 2, 'count': 4, 'type': 'VEC3', 'componentType': 5120,"
        "   'byteOffset': 8, 'normalized': true},"
        " '/accessors/4': {'bufferView': 2, 'count': 4, 'type': 'VEC4', 'componentType': 5122,"
        "   'byteOffset': 12, 'normalized': true},"
        " '/accessors/5': {'bufferView': 2, 'count': 4, 'type': 'VEC2', 'componentType': 5123,"
        "   'byteOffset': 20, 'normalized': true},"
        " '/accessors/6': {'bufferView': 2, 'count': 4, 'type': 'VEC2', 'componentType': 5121,"
        "   'byteOffset': 24},"
        " '/accessors/7': {'bufferView': 2, 'count': 4, 'type': 'VEC3', 'componentType': 5121,"
        "   'byteOffset': 28, 'normalized': true}}",
        BYTES_OF(vertices));
    expect_values(FIRST(model)->positions[3], -300, 2, 7);
    expect_values(FIRST(model)->normals[3], -1, 1, -1);
    expect_values(FIRST(model)->tangents[3], 0, 1, 0, -1);
    expect_values(FIRST(model)->uvs[0][3], 1, 0.2f);
    expect_values(FIRST(model)->uvs[1][3], 3, 200);
    expect_values(FIRST(model)->colors[3], 1, 0.2f, 0, 1);
    model_destroy(&model);
}

#define SPARSE                                                                                     \
    "'/accessors/0/sparse': {'count': 2, 'values': {'bufferView': 2},"                             \
    "   'indices': {'bufferView': 2, 'byteOffset': 24, 'componentType': 5121}}"

static const struct {
    float values[2][3];
    uint8_t targets[2], corners[3];
} sparse[] = {{{{4, 5, 6}, {7, 8, 9}}, {1, 3}, {3, 0, 2}}};

TEST(sparse_values_replace_those_beneath_or_zeros)
{
    struct model model = fixture_read("{" SPARSE "}", BYTES_OF(sparse));
    expect_values(FIRST(model)->positions, 0, 0, 0, 4, 5, 6, 1, 1, 0, 7, 8, 9);
    model_destroy(&model);
    model = fixture_read("{'/accessors/0/bufferView': null," SPARSE "}", BYTES_OF(sparse));
    expect_values(FIRST(model)->positions, 0, 0, 0, 4, 5, 6, 0, 0, 0, 7, 8, 9);
    model_destroy(&model);
}

TEST(a_primitive_copies_only_its_share_of_a_large_accessor)
{
    struct model model = fixture_read(
        "{'/accessors/0/bufferView': null, '/accessors/0/count': 4000000000," SPARSE ","
        " '/accessors/1': {'bufferView': 2, 'byteOffset': 26, 'componentType': 5121, 'count': 3,"
        "   'type': 'SCALAR'}}",
        BYTES_OF(sparse));
    assert_int_equal(FIRST(model)->vertex_count, 3);
    assert_memory_equal(FIRST(model)->indices, ((uint32_t[]){2, 0, 1}), 12);
    expect_values(FIRST(model)->positions, 0, 0, 0, 0, 0, 0, 7, 8, 9);
    model_destroy(&model);
}

TEST(strips_and_fans_keep_their_winding_and_lines_are_reported)
{
    struct model model = fixture_read(
        "{'/meshes/0/primitives': [{'attributes': {'POSITION': 0}, 'mode': 1},"
        "   {'attributes': {'POSITION': 0}, 'mode': 5}, {'attributes': {'POSITION': 0}, 'mode': 6},"
        "   {'attributes': {}}, {'attributes': {'POSITION': 0}, 'mode': 0}]}",
        NO_BYTES);
    assert_int_equal(model.meshes[0].primitive_count, 2);
    expect_indices(FIRST(model), (uint32_t[]){0, 1, 2, 1, 3, 2});
    expect_indices(FIRST(model) + 1, (uint32_t[]){1, 2, 0, 2, 3, 0});
    expect_printed(model.ignored,
                   "['Points and lines are not drawn (meshes[0].primitives[0]).',"
                   " 'Primitives with no positions or no whole triangle are not drawn"
                   " (meshes[0].primitives[3]).']");
    model_destroy(&model);
}

TEST(a_normal_may_be_nan_but_a_position_may_not)
{
    float vectors[4][3] = {{NAN, 1, INFINITY}};
    struct model model = fixture_read(
        "{'" PRIMITIVE "/attributes/NORMAL': 2,"
        " '/accessors/2': {'bufferView': 2, 'count': 4, 'type': 'VEC3', 'componentType': 5126}}",
        BYTES_OF(vectors));
    expect_values(FIRST(model)->normals, 0, 1, 0);
    expect_printed(model.ignored,
                   "['Vertex attributes that are not finite are read as 0 (meshes[0]).']");
    model_destroy(&model);
    expect_broken(
        fixture_save(fixture_document("{'/accessors/0/bufferView': 2}", BYTES_OF(vectors))),
        "meshes[0].primitives[0].attributes.POSITION: a position is infinite");
}

// Compresses view 0 or 1, whose own buffer becomes one with no data.
static struct path save_packed(int view, const char *fields, uint8_t *data, size_t size)
{
    char changes[512];
    snprintf(changes, sizeof changes,
             "{'/buffers/2': {'byteLength': 60}, '/bufferViews/%d/buffer': 2,"
             " '/bufferViews/%d/extensions/EXT_meshopt_compression':"
             "   {'buffer': 1, 'byteLength': %zu, %s}}",
             view, view, size, fields);
    return fixture_save(fixture_document(changes, (struct bytes){data, size}));
}

TEST(meshopt_vertices_are_unpacked_and_filtered)
{
    const char *fields =
        "'mode': 'ATTRIBUTES', 'filter': 'EXPONENTIAL', 'count': 4, 'byteStride': 12";
    uint32_t exponent_and_mantissa[4][3] = {[3] = {0xff000003, 0x02000005, 0x00ffffff}};
    uint8_t data[512];
    meshopt_encodeVertexVersion(0);
    size_t size = meshopt_encodeVertexBuffer(data, sizeof data, exponent_and_mantissa, 4, 12);
    struct model model = expect_model(save_packed(0, fields, data, size));
    expect_values(FIRST(model)->positions[3], 1.5f, 20, -1);
    model_destroy(&model);
    expect_broken(save_packed(0, fields, data, size - 1),
                  "bufferViews[0].extensions.EXT_meshopt_compression: the meshopt data is broken");
    data[0] = 0xa1;
    expect_broken(save_packed(0, fields, data, size), "version 1 of meshopt's bitstream");
}

TEST(meshopt_indices_are_unpacked)
{
    const uint32_t indices[6] = {0, 1, 2, 2, 1, 3};
    uint8_t data[512];
    size_t size = meshopt_encodeIndexBuffer(data, sizeof data, indices, 6);
    struct model model = expect_model(
        save_packed(1, "'mode': 'TRIANGLES', 'count': 6, 'byteStride': 2", data, size));
    expect_indices(FIRST(model), indices);
    model_destroy(&model);
    size = meshopt_encodeIndexSequence(data, sizeof data, indices, 6);
    model =
        expect_model(save_packed(1, "'mode': 'INDICES', 'count': 6, 'byteStride': 2", data, size));
    expect_indices(FIRST(model), indices);
    model_destroy(&model);
}

TEST(what_meshopt_would_assert_is_refused_first)
{
    static const char *const cases[][2] = {
        {"'mode': 'TRIANGLES', 'count': 7, 'byteStride': 2", "count: 7 is not a multiple of 3"},
        {"'mode': 'INDICES', 'count': 6, 'byteStride': 3", "byteStride: 3 does not suit"},
        {"'mode': 'ATTRIBUTES', 'count': 6, 'byteStride': 260", "byteStride: 260 does not suit"},
        {"'mode': 'ATTRIBUTES', 'count': 6, 'byteStride': 4, 'filter': 'QUATERNION'", "not suit"},
        {"'mode': 'ATTRIBUTES', 'count': 6, 'byteStride': 4, 'filter': 'COLOR'",
         "\"COLOR\" is not"},
        {"'mode': 'ATTRIBUTES', 'count': 4000000000, 'byteStride': 4", "decoding would take"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_broken(save_packed(1, cases[i][0], (uint8_t[4]){0}, 4), cases[i][1]);
}

TEST(transforms_compose_from_the_root_down_in_the_default_scene)
{
    struct model model = fixture_read(
        "{'/scene': 1, '/scenes/1': {'nodes': [1]}, '/scenes/0/nodes': [2], '/nodes': ["
        "   {'mesh': 0, 'matrix': [1, 0, 0, 0, 5, 1, 0, 0, 0, 0, 1, 0, 1, 0, 0, 1]},"
        "   {'name': 'root', 'children': [0], 'translation': [1e9, 0.125, 0], 'scale': [2, 3, 4],"
        "    'rotation': [0, 0, 0.707, 0.707]}, {'mesh': 0}]}",
        NO_BYTES);
    const double wanted[3][4] = {{0, -3, 0, 1e9}, {2, 10, 0, 2.125}, {0, 0, 4, 0}};
    for (int i = 0; i < 12; i++)
        expect_near(model.nodes[0].world_from_node[i / 4][i % 4], wanted[i / 4][i % 4], 1e-6);
    assert_true(model.nodes[0].in_scene && model.nodes[1].in_scene && !model.nodes[2].in_scene);
    assert_true(model.nodes[0].parent == 1 && model.nodes[1].parent == NO_INDEX);
    assert_string_equal(model.nodes[1].name, "root");
    model_destroy(&model);
}

TEST(a_chain_of_a_hundred_thousand_nodes_is_read)
{
    enum { DEPTH = 100000 };
    cJSON *document = fixture_document("{'/scenes': null}", NO_BYTES);
    for (int child = 0; child < DEPTH; child++) {
        char node[64];
        snprintf(node, sizeof node, "{\"children\": [%d], \"translation\": [1, 0, 0]}", child);
        cJSON_AddItemToArray(cJSON_GetObjectItem(document, "nodes"), cJSON_CreateRaw(node));
    }
    struct model model = expect_model(fixture_save(document));
    assert_true(model.nodes[0].in_scene);
    expect_near(model.nodes[0].world_from_node[0][3], DEPTH, 0);
    model_destroy(&model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_primitive_with_no_material_gets_the_default),
        cmocka_unit_test(interleaved_and_quantized_attributes_become_floats),
        cmocka_unit_test(sparse_values_replace_those_beneath_or_zeros),
        cmocka_unit_test(a_primitive_copies_only_its_share_of_a_large_accessor),
        cmocka_unit_test(strips_and_fans_keep_their_winding_and_lines_are_reported),
        cmocka_unit_test(a_normal_may_be_nan_but_a_position_may_not),
        cmocka_unit_test(meshopt_vertices_are_unpacked_and_filtered),
        cmocka_unit_test(meshopt_indices_are_unpacked),
        cmocka_unit_test(what_meshopt_would_assert_is_refused_first),
        cmocka_unit_test(transforms_compose_from_the_root_down_in_the_default_scene),
        cmocka_unit_test(a_chain_of_a_hundred_thousand_nodes_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
