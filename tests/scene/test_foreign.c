// OBJ, STL, PLY and FBX.
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "scene/gltf_fixture.h"

#define SQUARE "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
#define FACE "f 1/1 2/2 3/3 4/4\n"
#define PLY_HEADER(vertices)                                                                       \
    "ply\nformat ascii 1.0\nelement vertex " vertices "\nproperty float x\nproperty float y\n"     \
    "property float z\nproperty uchar red\nproperty uchar green\nproperty uchar blue\n"            \
    "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
#define PLY_VERTICES "0 0 0 255 188 0\n1 0 0 0 0 0\n0 1 0 0 0 0\n"

static struct path save(const char *name, const char *text)
{
    return scratch_write(name, text, strlen(text));
}

static void save_dot(const char *name, uint8_t red, uint8_t green, uint8_t blue)
{
    struct error err;
    struct image dot = {1, 1, IMAGE_RGBA8, (uint8_t[]){red, green, blue, 255}};
    expect_ok(image_write(&dot, scratch_path(name).text, &err), &err);
}

static struct path save_with_material(const char *statements)
{
    char text[2048];
    snprintf(text, sizeof text, "newmtl unused\nmap_Kd absent.png\nnewmtl oak\n%s", statements);
    save("model/wood.mtl", text);
    return save("model/x.obj", "mtllib wood.mtl\no top \n" SQUARE "usemtl oak\n" FACE);
}

static void expect_texel(const struct model *model, int slot, const uint8_t wanted[4])
{
    const struct material *material = &model->materials[0].values;
    assert_true(material->slot_mask & 1u << slot);
    uint32_t image = model->textures[material->slots[slot].index].image;
    assert_memory_equal(model->images[image].pixels, wanted, 4);
}

TEST(an_obj_keeps_its_names_and_its_phong_material_becomes_gltfs)
{
    struct model model =
        expect_model(save_with_material("Kd .2 .4 .6\nNs 30\nKe 4 2 0\nd .25\nNi 1.33\n"));
    assert_int_equal(model.node_count, 1);
    assert_string_equal(model.nodes[0].name, "top");
    assert_int_equal(model.material_count, 1);
    assert_string_equal(model.materials[0].name, "oak");
    const struct material *m = &model.materials[0].values;
    expect_values(m->base_color, 0.2f, 0.4f, 0.6f);
    expect_values(m->emissive, 1, 0.5f, 0);
    expect_values(((float[]){m->opacity, m->emissive_strength, m->metallic, m->roughness, m->ior}),
                  0.25f, 4, 0, 0.5f, 1.33f);
    assert_true(m->double_sided && m->alpha_mode == ALPHA_BLEND);
    const struct model_primitive *primitive = model.meshes[0].primitives;
    assert_int_equal(primitive->vertex_count, 4);
    expect_values(primitive->uvs[0], 0, 1, 1, 1, 1, 0);
    expect_values(primitive->normals, 0, 0, 1);
    model_destroy(&model);
}

TEST(physically_based_keys_override_phongs)
{
    struct model model = expect_model(save_with_material("Ns 30\nPr 0.125\nPm 0.75\n"));
    expect_near(model.materials[0].values.roughness, 0.125, 0);
    expect_near(model.materials[0].values.metallic, 0.75, 0);
    model_destroy(&model);
}

TEST(separate_maps_are_packed_and_a_blue_bump_map_is_a_normal_map)
{
    save_dot("model/a.png", 10, 20, 30);
    save_dot("model/b.png", 70, 70, 70);
    save_dot("model/c.png", 90, 90, 90);
    save_dot("model/n.png", 128, 128, 255);
    struct model model = expect_model(save_with_material(
        "Kd 0 0 0\nmap_Kd a.png\nmap_d b.png\nmap_Pr b.png\nmap_Pm c.png\nmap_Bump -bm 1 n.png\n"));
    expect_values(model.materials[0].values.base_color, 1, 1, 1);
    expect_texel(&model, SLOT_BASE_COLOR, (uint8_t[]){10, 20, 30, 70});
    expect_texel(&model, SLOT_METALLIC_ROUGHNESS, (uint8_t[]){70, 70, 90, 255});
    expect_texel(&model, SLOT_NORMAL, (uint8_t[]){128, 128, 255, 255});
    expect_values(model.meshes[0].primitives[0].tangents, 1, 0, 0, 1);
    model_destroy(&model);
    model = expect_model(save_with_material("bump b.png\nmap_Ks c.png\n"));
    assert_int_equal(model.materials[0].values.slot_mask, 0);
    expect_printed(model.ignored, "['Specular maps are not used.', 'Height maps are not used.']");
    model_destroy(&model);
}

TEST(a_texture_may_be_a_tga_and_may_have_its_authors_path)
{
    static const uint8_t tga[] = {0, 0, 2, [12] = 1, 0, 1, 0, 24, 0, 30, 20, 10};
    scratch_write("model/Textures/grain.TGA", tga, sizeof tga);
    struct model model = expect_model(save_with_material("map_Kd C:\\Work\\grain.tga\n"));
    expect_texel(&model, SLOT_BASE_COLOR, (uint8_t[]){10, 20, 30, 255});
    model_destroy(&model);
}

TEST(missing_files_are_named_and_nothing_outside_the_folder_is_read)
{
    assert_int_equal(expect_broken(save_with_material("map_Kd gone.png\n"),
                                   "material \"oak\": cannot open \"gone.png\""),
                     ERROR_NOT_FOUND);
    assert_int_equal(expect_broken(save("model/y.obj", "mtllib gone.mtl\n" SQUARE FACE),
                                   "cannot open \"gone.mtl\""),
                     ERROR_NOT_FOUND);
    save_dot("private.png", 1, 2, 3);
    save("private.mtl", "newmtl a\n");
    assert_int_equal(expect_broken(save_with_material("map_Kd ../private.png\n"), "is outside"),
                     ERROR_FORBIDDEN);
    assert_int_equal(
        expect_broken(save("model/y.obj", "mtllib ../private.mtl\n" SQUARE FACE), "is outside"),
        ERROR_FORBIDDEN);
}

TEST(a_library_that_was_renamed_with_its_model_is_found)
{
    save("model/new.mtl", "newmtl a\nKd 1 0 0\n");
    struct model model =
        expect_model(save("model/new.obj", "mtllib old.mtl\nusemtl a\n" SQUARE FACE));
    expect_values(model.materials[0].values.base_color, 1, 0, 0);
    model_destroy(&model);
}

TEST(an_empty_library_and_lines_are_reported)
{
    save("model/empty.mtl", "");
    struct model model =
        expect_model(save("model/e.obj", "mtllib empty.mtl\n" SQUARE FACE "l 1 3\n"));
    expect_printed(model.ignored,
                   "['A library of materials is empty.', 'Points and lines are not drawn.']");
    model_destroy(&model);
}

// Two facets that meet along the y axis, each tilted by `slope`.
static struct model read_ridge(float slope)
{
    struct __attribute__((packed)) {
        char header[80];
        uint32_t count;
        struct __attribute__((packed)) {
            float normal[3], corners[9];
            uint16_t unused;
        } facets[2];
    } file = {"solid, as some binary files begin",
              2,
              {{.corners = {0, 0, 0, 0, 1, 0, -1, 0, -slope}},
               {.corners = {0, 0, 0, 1, 0, -slope, 0, 1, 0}}}};
    return expect_model(scratch_write("ridge.STL", &file, sizeof file));
}

TEST(an_stl_is_smooth_across_gentle_edges_and_sharp_at_creases)
{
    struct model model = read_ridge(0.2f);
    assert_int_equal(model.meshes[0].primitives[0].vertex_count, 4);
    expect_values(model.meshes[0].primitives[0].normals, 0, 0, 1);
    model_destroy(&model);
    model = read_ridge(0.75f);
    assert_int_equal(model.meshes[0].primitives[0].vertex_count, 6);
    expect_values(model.meshes[0].primitives[0].normals, -0.6f, 0, 0.8f);
    model_destroy(&model);
}

TEST(a_plys_colours_become_linear_and_are_not_dimmed)
{
    struct model model = expect_model(save("x.ply", PLY_HEADER("3") PLY_VERTICES "3 0 1 2\n"));
    expect_values(model.meshes[0].primitives[0].colors, 1, 0.5028865f, 0, 1);
    expect_values(model.materials[0].values.base_color, 1, 1, 1);
    model_destroy(&model);
}

TEST(a_plys_last_line_needs_no_end)
{
    struct model model = expect_model(save("x.ply", PLY_HEADER("3") PLY_VERTICES "3 0 1 2"));
    assert_int_equal(model.meshes[0].primitives[0].triangle_count, 1);
    assert_int_equal(model.meshes[0].primitives[0].vertex_count, 3);
    model_destroy(&model);
}

TEST(a_model_in_map_coordinates_keeps_its_shape)
{
    struct model model =
        expect_model(save("far.obj", "v 500000.125 0 6000000.01\nv 500000.126 0 6000000.01\nv "
                                     "500000.125 0 6000000.012\nf 1 2 3\n"));
    expect_values(model.meshes[0].primitives[0].positions, 0, 0, 0, 0.001f, 0, 0, 0, 0, 0.002f);
    expect_near(model.nodes[0].world_from_node[2][3], 6000000.01, 0);
    model_destroy(&model);
}

TEST(so_does_a_binary_ply_of_doubles)
{
    struct bytes file;
    FILE *out = open_memstream((char **)&file.data, &file.size);
    fputs("ply\nformat binary_little_endian 1.0\nelement vertex 3\nproperty double x\n"
          "property double y\nproperty double z\nproperty uchar quality\nelement face 1\n"
          "property list uchar uchar vertex_indices\nend_header\n",
          out);
    for (int i = 0; i < 3; i++) {
        fwrite((double[]){5e5 + 0.001 * (i == 1), 0, 6e6 + 0.002 * (i == 2)}, sizeof(double), 3,
               out);
        fputc(7, out);
    }
    fwrite("\3\0\1\2", 1, 4, out);
    fclose(out);
    struct model model = expect_model(scratch_write("far.ply", file.data, file.size));
    expect_values(model.meshes[0].primitives[0].positions, 0, 0, 0, 0.001f, 0, 0, 0, 0, 0.002f);
    expect_near(model.nodes[0].world_from_node[0][3], 5e5, 0);
    model_destroy(&model);
    free(file.data);
}

TEST(a_binary_plys_data_may_begin_with_a_line_feed)
{
    static const char file[] =
        "ply\nformat binary_little_endian 1.0\nelement vertex 3\nproperty uchar x\n"
        "property uchar y\nproperty uchar z\nelement face 1\n"
        "property list uchar uchar vertex_indices\nend_header\n"
        "\n\0\0\1\0\0\0\1\0\3\0\1\2";
    struct model model = expect_model(scratch_write("feed.ply", file, sizeof file - 1));
    expect_values(model.meshes[0].primitives[0].positions, 10, 0, 0, 1, 0, 0, 0, 1, 0);
    model_destroy(&model);
}

// In inches with +z up: a triangle, drawn by a parent and by its child.
static const char fbx[] =
    "; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7400\n}\n"
    "GlobalSettings: {\nProperties70: {\n"
    "P: \"UpAxis\", \"int\", \"\", \"\",2\nP: \"FrontAxis\", \"int\", \"\", \"\",1\n"
    "P: \"FrontAxisSign\", \"int\", \"\", \"\",-1\nP: \"UnitScaleFactor\", \"double\", \"\", "
    "\"\",2.54\n}\n}\n"
    "Objects: {\nGeometry: 1, \"Geometry::\", \"Mesh\" {\nVertices: *9 {\na: 0,0,0,1,0,0,0,0,1\n}\n"
    "PolygonVertexIndex: *3 {\na: 0,1,-3\n}\n}\n"
    "Model: 2, \"Model::frame\", \"Mesh\" {\nVersion: 232\n}\n"
    "Model: 3, \"Model::door\", \"Mesh\" {\nProperties70: {\n"
    "P: \"Lcl Translation\", \"Lcl Translation\", \"\", \"A\",0,100,200\n"
    "P: \"RotationPivot\", \"Vector3D\", \"Vector\", \"\",5,0,0\n}\n}\n}\n"
    "Connections: {\nC: \"OO\",2,0\nC: \"OO\",3,2\nC: \"OO\",1,2\nC: \"OO\",1,3\n}\n";

TEST(an_fbx_is_in_metres_with_y_up_and_keeps_its_tree)
{
    struct model model = expect_model(save("x.Fbx", fbx));
    assert_int_equal(model.node_count, 2);
    assert_int_equal(model.mesh_count, 1);
    const struct model_node *door = &model.nodes[1];
    assert_string_equal(door->name, "door");
    assert_int_equal(door->parent, 0);
    static const double wanted[3][4] = {{1, 0, 0, 0}, {0, 0, 1, 200}, {0, -1, 0, -100}};
    for (int i = 0; i < 12; i++)
        expect_near(door->world_from_node[i / 4][i % 4], 0.0254 * wanted[i / 4][i % 4], 1e-6);
    model_destroy(&model);
}

TEST(an_fbxs_texture_is_not_read_from_outside_the_folder)
{
    static const char objects[] =
        "Material: 4, \"Material::paint\", \"\" {\n}\n"
        "Texture: 5, \"Texture::map\", \"\" {\nRelativeFilename: \"../private.png\"\n}\n";
    static const char layer[] =
        "LayerElementMaterial: 0 {\nMappingInformationType: \"AllSame\"\n"
        "ReferenceInformationType: \"IndexToDirect\"\nMaterials: *1 {\na: 0\n}\n}\n"
        "Layer: 0 {\nLayerElement: {\nType: \"LayerElementMaterial\"\nTypedIndex: 0\n}\n}\n";
    const char *first = strstr(fbx, "Geometry: "), *second = strstr(fbx, "Vertices: ");
    char text[2048];
    snprintf(text, sizeof text,
             "%.*s%s%.*s%s%.*sC: \"OO\",4,2\nC: \"OP\",5,4,\"DiffuseColor\"\n}\n",
             (int)(first - fbx), fbx, objects, (int)(second - first), first, layer,
             (int)strlen(second) - 2, second);
    expect_broken(save("model/y.fbx", text), "is outside the model's folder");
}

TEST(broken_files_are_refused)
{
    expect_broken(save("x.obj", SQUARE "f 1 2 9\n"), "index");
    expect_broken(save("x.obj", SQUARE "l 1 2\n"), "has no triangles");
    expect_broken(save("x.obj", "v nan 0 0\n" SQUARE "f 1 2 3\n"), "a position is infinite");
    expect_broken(save("x.ply", PLY_HEADER("3") PLY_VERTICES), "cut short");
    expect_broken(save("x.ply", PLY_HEADER("2000000000") PLY_VERTICES "3 0 1 2\n"), "cut short");
    expect_broken(save("x.ply", PLY_HEADER("3") PLY_VERTICES "3 0 1 7\n"), "out of range");
    expect_broken(save("x.ply", PLY_HEADER("3") PLY_VERTICES "0\n"), "face 0 has no corners");
    expect_broken(save("x.stl", "This is a note."), "STL");
    expect_broken(save("x.fbx", "This is a note."), "FBX");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_obj_keeps_its_names_and_its_phong_material_becomes_gltfs),
        cmocka_unit_test(physically_based_keys_override_phongs),
        cmocka_unit_test(separate_maps_are_packed_and_a_blue_bump_map_is_a_normal_map),
        cmocka_unit_test(a_texture_may_be_a_tga_and_may_have_its_authors_path),
        cmocka_unit_test(missing_files_are_named_and_nothing_outside_the_folder_is_read),
        cmocka_unit_test(a_library_that_was_renamed_with_its_model_is_found),
        cmocka_unit_test(an_empty_library_and_lines_are_reported),
        cmocka_unit_test(an_stl_is_smooth_across_gentle_edges_and_sharp_at_creases),
        cmocka_unit_test(a_plys_colours_become_linear_and_are_not_dimmed),
        cmocka_unit_test(a_plys_last_line_needs_no_end),
        cmocka_unit_test(a_model_in_map_coordinates_keeps_its_shape),
        cmocka_unit_test(so_does_a_binary_ply_of_doubles),
        cmocka_unit_test(a_binary_plys_data_may_begin_with_a_line_feed),
        cmocka_unit_test(an_fbx_is_in_metres_with_y_up_and_keeps_its_tree),
        cmocka_unit_test(an_fbxs_texture_is_not_read_from_outside_the_folder),
        cmocka_unit_test(broken_files_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
