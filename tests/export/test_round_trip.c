// Exports a view, reads the file back under its remaining view, and compares all that the renderer
// would be given. tests/cli/test_export.py has the validator and the pictures.
#include "export/export.h"

#include <stdio.h>
#include <string.h>

#include "scene/gltf_fixture.h"
#include "scene/pose_layout.h"
#include "scene/texels.h"
#include "view/fields.h"
#include "view/point.h"
#include "view/quoted.h"

static const uvec2 SIZE = {300, 200};

// The fixture's square, with coordinates that are stretched and skewed.
static const float EXTRA[] = {0, 0, 2, 0, 2.5f, 1, 0.5f, 1,     // coordinates
                              0, 0, 0, 3, 0,    0, 0,    3, 0,  // three copies: where
                              1, 1, 1, 2, 2,    2, 1,    1, 1}; // and how large
#define MAPPED                                                                                     \
    "'/accessors/2': {'bufferView': 2, 'componentType': 5126, 'count': 4, 'type': 'VEC2'},"        \
    "'/meshes/0/primitives/0/attributes/TEXCOORD_0': 2"

struct side {
    struct catalog *catalog;
    const struct scene *scene;
    struct view view;
    struct pose pose;
    struct view_materials materials;
    struct view_lamps lamps;
    struct view_camera camera;
};

// Takes over the document.
static void side_open(struct side *side, struct path model, cJSON *document)
{
    struct error err;
    struct pose_request request = {0};
    struct path image = scratch_path("model/dot.png");
    side->catalog = catalog_create((const char *[]){model.text, image.text}, 2, &err);
    expect_ok(side->catalog && view_create(&side->view, document, &err), &err);
    side->scene = catalog_scene(side->catalog, NULL, (struct stage_listener){0}, &err);
    expect_ok(side->scene && view_pose_request(&request, &side->view, &side->scene->model, &err)
                  && pose_create(&side->pose, side->scene, &request, &err)
                  && view_materials_resolve(&side->materials, &side->view, side->scene, &err)
                  && view_materials_fit(&side->materials, &side->pose, &err)
                  && view_lamps_resolve(&side->lamps, &side->view, &side->pose, &err)
                  && view_frame_camera(&side->camera, &side->view, &side->pose, SIZE, &err),
              &err);
    free(request.edits);
    cJSON_Delete(document);
}

static void side_close(struct side *side)
{
    free(side->lamps.lamps);
    view_materials_destroy(&side->materials);
    pose_destroy(&side->pose);
    view_destroy(&side->view);
    cache_release(side->scene);
    catalog_destroy(side->catalog);
}

static const struct material *material_of(const struct side *side, uint32_t part)
{
    return &side->materials.materials[side->materials.part_materials[part]];
}

static const struct model_texture *sampling_of(const struct side *side, uint32_t index)
{
    const struct model *model = &side->scene->model;
    return index < model->texture_count
               ? &model->textures[index]
               : &side->materials.textures[index - model->texture_count].sampling;
}

static struct transform transform_of(const struct side *side, uint32_t part)
{
    return draw_transform(&side->pose.layout->draws[side->pose.parts[part].draw], NULL);
}

// Infinite if only one is mirrored, which cannot be said of what is flattened.
static double distance_between(const struct side sides[2], const uint32_t parts[2])
{
    const struct transform transforms[] = {transform_of(&sides[0], parts[0]),
                                           transform_of(&sides[1], parts[1])};
    double farthest = transforms[0].determinant * transforms[1].determinant < -1e-20 ? INFINITY : 0;
    for (size_t corner = 0; corner < 6; corner++) {
        double places[2][3];
        for (int s = 0; s < 2; s++) {
            const struct model_primitive *square = sides[s].pose.parts[parts[s]].primitive;
            transform_point(&transforms[s], square->positions[square->indices[corner]], places[s]);
        }
        farthest = fmax(farthest, span(places[0], places[1]));
    }
    return farthest;
}

static void expect_same_map(const struct side sides[2], const uint32_t parts[2], uint32_t slot)
{
    vec2 read[2][3];
    const struct model_texture *samplings[2];
    for (int s = 0; s < 2; s++) {
        const struct texture_slot *map = &material_of(&sides[s], parts[s])->slots[slot];
        struct pose_triangle triangle = pose_triangle(&sides[s].pose, parts[s], 0);
        samplings[s] = sampling_of(&sides[s], map->index);
        for (int i = 0; i < 3; i++)
            texture_slot_place(read[s][i], map, triangle.uvs[map->uv_set][i]);
    }
    for (int i = 0; i < 6; i++)
        expect_near(read[1][i / 2][i % 2], read[0][i / 2][i % 2], 1e-4);
    assert_memory_equal(samplings[0]->wrap, samplings[1]->wrap, sizeof samplings[0]->wrap);
}

static void expect_same_material(const struct side sides[2], const uint32_t parts[2])
{
    const struct material *a = material_of(&sides[0], parts[0]);
    const struct material *b = material_of(&sides[1], parts[1]);
    assert_int_equal(a->slot_mask, b->slot_mask);
    for (const struct field *field = view_field_member(&view_root, "materials")->members;
         field->key; field++) {
        if (field->offset == FIELD_UNSTORED)
            continue;
        const void *from = (const char *)a + field->offset, *to = (const char *)b + field->offset;
        int floats = field->type == FIELD_COLOR ? 3 : field->type == FIELD_FLOAT;
        for (int i = 0; i < floats; i++)
            expect_near_at(((const float *)to)[i], ((const float *)from)[i], 1e-6, field->key,
                           __FILE__, __LINE__);
        if (!floats)
            assert_memory_equal(from, to, sizeof(uint32_t));
        if (field->type == FIELD_TEXTURE && a->slot_mask >> field->slot & 1)
            expect_same_map(sides, parts, field->slot);
    }
}

static void expect_same_parts(const struct side sides[2])
{
    uint32_t shown = 0;
    for (uint32_t part = 0; part < sides[0].pose.part_count; part++) {
        if (sides[0].pose.parts[part].hidden)
            continue;
        shown++;
        uint32_t nearest[2] = {part, 0};
        for (uint32_t other = 0; other < sides[1].pose.part_count; other++)
            if (distance_between(sides, (uint32_t[]){part, other})
                < distance_between(sides, nearest))
                nearest[1] = other;
        expect_near(distance_between(sides, nearest), 0, 1e-5 * sides[0].pose.framing.radius);
        expect_same_material(sides, nearest);
    }
    assert_int_equal(sides[1].pose.part_count, shown);
}

static bool lamps_agree(const struct lamp *a, const struct lamp *b)
{
    bool flat = a->type == LAMP_RECTANGLE, spot = a->type == LAMP_SPOT, sun = a->type == LAMP_SUN;
    double gap = fabs(a->range - b->range) + (sun ? fabs(a->angle_deg - b->angle_deg) : 0)
                 + (flat ? fabs(a->size[0] - b->size[0]) + fabs(a->size[1] - b->size[1]) : 0)
                 + (!flat && !sun ? fabs(a->radius - b->radius) : 0)
                 + (spot ? fabs(a->outer_deg - b->outer_deg) : 0)
                 + (spot ? fabs(a->inner_deg / b->inner_deg - 1) / 10 : 0);
    for (int i = 0; i < 3; i++)
        gap += fabs(a->position[i] - b->position[i])
               + fabs(a->color[i] * a->intensity - b->color[i] * b->intensity)
               + (a->type == LAMP_POINT ? 0 : fabs(a->direction[i] - b->direction[i]));
    return a->type == b->type && gap < 1e-4;
}

static void expect_same_fixtures(const struct side sides[2])
{
    assert_int_equal(sides[0].lamps.count, sides[1].lamps.count);
    for (uint32_t i = 0; i < sides[0].lamps.count; i++) {
        uint32_t matches = 0;
        for (uint32_t j = 0; j < sides[1].lamps.count; j++)
            matches += lamps_agree(&sides[0].lamps.lamps[i], &sides[1].lamps.lamps[j]);
        assert_int_equal(matches, 1);
    }
    const struct view_camera *a = &sides[0].camera, *b = &sides[1].camera;
    struct direction ahead =
        direction_add(direction_from(a->target), direction_from(a->position), -1);
    expect_near(direction_angle(direction_cross(ahead, direction_from(a->up)),
                                direction_cross(ahead, direction_from(b->up))),
                0, 1e-3);
    for (int i = 0; i < 3; i++) {
        expect_near(b->position[i], a->position[i], 1e-9);
        expect_near(b->target[i], a->target[i], 1e-9);
    }
    assert_int_equal(a->projection, b->projection);
    bool parallel = a->projection == PROJECTION_ORTHOGRAPHIC;
    expect_near(parallel ? b->height : b->fov_deg, parallel ? a->height : a->fov_deg, 1e-5);
    expect_near(b->aperture, a->aperture, 0);
    if (a->aperture > 0)
        expect_near(b->focus_distance, a->focus_distance, 0);
}

// Takes over both. Returns the count of the export's meshes.
static uint32_t expect_round_trip(cJSON *model, cJSON *view)
{
    struct side sides[2] = {0};
    struct bytes file;
    struct error err;
    side_open(&sides[0], fixture_save(model), view);
    expect_ok(export_glb(&file, sides[0].catalog, &sides[0].view, SIZE, &err), &err);
    struct path path = scratch_write("taken.glb", file.data, file.size);
    cJSON *remaining = export_read_view(path.text, &err);
    expect_ok(remaining != NULL, &err);
    side_open(&sides[1], path, remaining);
    expect_same_parts(sides);
    expect_same_fixtures(sides);
    uint32_t mesh_count = sides[1].scene->model.mesh_count;
    side_close(&sides[0]);
    side_close(&sides[1]);
    free(file.data);
    return mesh_count;
}

static cJSON *mapped_square(const char *changes)
{
    char text[2048];
    snprintf(text, sizeof text, "{" MAPPED "%s%s}", *changes ? "," : "", changes);
    return fixture_document(text, BYTES_OF(EXTRA));
}

static cJSON *random_numbers(uint64_t *seed, int count, double low, double high)
{
    double values[4];
    for (int i = 0; i < count; i++)
        values[i] = low + (high - low) * random_unit(seed);
    return count == 1 ? cJSON_CreateNumber(*values) : cJSON_CreateDoubleArray(values, count);
}

static cJSON *random_value(const struct field *field, uint64_t *seed)
{
    double low = fmax(field->min, -3), high = fmin(field->max, low + 6);
    if (field->type == FIELD_FLOAT || field->type == FIELD_COLOR)
        return random_numbers(seed, field->type == FIELD_COLOR ? 3 : 1, low, high);
    if (field->type == FIELD_BOOLEAN)
        return cJSON_CreateTrue();
    if (field->type == FIELD_CHOICE)
        return cJSON_CreateString(field->choices[1]);
    assert_int_equal(field->type, FIELD_TEXTURE);
    cJSON *texture = quoted_json("{'image': 'dot', 'wrap': '%s', 'texCoord': %u}",
                                 field->slot % 2 ? "mirror" : "clamp", field->slot / 2 % 2);
    cJSON_AddItemToObject(texture, "scale", random_numbers(seed, 2, -3, 3));
    cJSON_AddItemToObject(texture, "offset", random_numbers(seed, 2, -3, 3));
    cJSON_AddItemToObject(texture, "rotation", random_numbers(seed, 1, -180, 180));
    return texture;
}

// A field that is added to the view's table fails here until the export knows it. The
// specular-glossiness map goes out as two others, which tests/cli/test_export.py checks.
TEST(every_field_of_a_material_comes_back)
{
    for (uint64_t seed = 1; seed < 5; seed++) {
        uint64_t stream = seed;
        cJSON *view = quoted_json("{'materials': {'#0': {}}}");
        for (const struct field *field = view_field_member(&view_root, "materials")->members;
             field->key; field++)
            if (field->offset != FIELD_UNSTORED && field->slot != SLOT_SPECULAR_GLOSSINESS)
                cJSON_AddItemToObject(view->child->child, field->key, random_value(field, &stream));
        expect_round_trip(mapped_square(""), view);
    }
}

TEST(a_turned_texture_of_an_oblong_size_lies_as_it_did)
{
    static const char SIZED[] = "{'image': 'dot', 'size': [0.5, 0.2], 'rotation': 30}";
    expect_round_trip(mapped_square("'/nodes/0/scale': [3, 1, 1]"),
                      quoted_json("{'materials': {'#0': {'baseColorTexture': %s, 'normalTexture': "
                                  "%s, 'emissiveTexture': {'image': 'dot', 'scale': [2, 3]}}}}",
                                  SIZED, SIZED));
}

TEST(copies_stay_copies_and_share_a_mesh_for_each_density)
{
    static const char COPIES[] =
        "'/accessors/3': {'bufferView': 2, 'byteOffset': 32, 'componentType': 5126, 'count': 3,"
        "'type': 'VEC3'}, '/accessors/4': {'bufferView': 2, 'byteOffset': 68, 'componentType': "
        "5126, 'count': 3, 'type': 'VEC3'}, '/nodes/0/extensions': {'EXT_mesh_gpu_instancing': "
        "{'attributes': {'TRANSLATION': 3, 'SCALE': 4}}}";
    assert_int_equal(expect_round_trip(mapped_square(COPIES),
                                       quoted_json("{'nodes': {'#0': {'rotation': [9, 0, 0]}}}")),
                     1);
    assert_int_equal(expect_round_trip(mapped_square(COPIES),
                                       quoted_json("{'materials': {'#0': {'baseColorTexture': "
                                                   "{'image': 'dot', 'size': 0.3}}}}")),
                     2);
}

enum { TREE_NODES = 12 };

static void add_random_motion(cJSON *owner, uint64_t *seed, int rotation_count, double turn)
{
    cJSON *scale = random_numbers(seed, 3, 0.5, 1.5);
    float kind = random_unit(seed);
    if (kind < 0.3)
        cJSON_SetNumberValue(cJSON_GetArrayItem(scale, (int)(kind * 100) % 3), kind < 0.1 ? 0 : -1);
    cJSON_AddItemToObject(owner, "scale", scale);
    cJSON_AddItemToObject(owner, "translation", random_numbers(seed, 3, -2, 2));
    cJSON_AddItemToObject(owner, "rotation", random_numbers(seed, rotation_count, -turn, turn));
}

// Its last node is its root, so that children come before their parents.
static cJSON *random_tree(uint64_t *seed)
{
    cJSON *model = mapped_square("'/nodes': [], '/scenes/0/nodes': [11]");
    cJSON *nodes = cJSON_GetObjectItem(model, "nodes");
    for (int i = 0; i < TREE_NODES; i++) {
        cJSON *node = quoted_json("{'mesh': 0, 'children': []}");
        add_random_motion(node, seed, 4, 1);
        cJSON_AddItemToArray(nodes, node);
    }
    for (int i = 0; i + 1 < TREE_NODES; i++) {
        int parent = i + 1 + (int)(random_unit(seed) * (float)(TREE_NODES - 1 - i));
        cJSON_AddItemToArray(cJSON_GetObjectItem(cJSON_GetArrayItem(nodes, parent), "children"),
                             cJSON_CreateNumber(i));
    }
    return model;
}

static cJSON *random_node_edits(uint64_t *seed)
{
    cJSON *view = quoted_json("{'nodes': {}}");
    for (int i = 0; i < TREE_NODES; i++) {
        char key[16];
        snprintf(key, sizeof key, "#%d", i);
        cJSON *entry = cJSON_AddObjectToObject(view->child, key);
        if (random_unit(seed) < 0.5)
            add_random_motion(entry, seed, 3, 180);
        if (random_unit(seed) < 0.3 && i + 1 < TREE_NODES)
            cJSON_AddBoolToObject(entry, "visible", random_unit(seed) < 0.5);
    }
    return view;
}

TEST(nodes_come_back_however_they_are_sheared_mirrored_flattened_or_hidden)
{
    for (uint64_t seed = 1; seed <= 40; seed++) {
        uint64_t stream = seed;
        cJSON *model = random_tree(&stream);
        assert_int_equal(expect_round_trip(model, random_node_edits(&stream)), 1);
    }
}

TEST(a_nodes_own_materials_stay_its_own)
{
    cJSON *model = mapped_square(
        "'/nodes': [{'mesh': 0}, {'mesh': 0, 'translation': [2, 0, 0]}, {'mesh': 0, 'translation':"
        "[4, 0, 0]}], '/scenes/0/nodes': [0, 1, 2]");
    cJSON *view = quoted_json("{'nodes': {'#1': {'materials': {'#0': {'roughness': 0.25}}}}}");
    assert_int_equal(expect_round_trip(model, view), 2);
}

TEST(lights_come_back_with_their_shapes)
{
    cJSON *model = mapped_square(
        "'/extensions': {'KHR_lights_punctual': {'lights': [{'type': 'point', 'color': [4, 2, 1]},"
        "{'type': 'spot', 'range': 9, 'spot': {'innerConeAngle': 0.5, 'outerConeAngle': 0.5}}]}},"
        "'/nodes': [{'mesh': 0, 'children': [1, 2, 3, 4], 'scale': [1, 2, 3]},"
        "{'name': 'moved', 'extensions': {'KHR_lights_punctual': {'light': 0}}},"
        "{'name': 'off', 'extensions': {'KHR_lights_punctual': {'light': 0}}},"
        "{'name': 'grown', 'translation': [0, 1, 1], 'extensions': {'KHR_lights_punctual':"
        "{'light': 1}}}, {'name': 'hidden', 'extensions': {'KHR_lights_punctual': {'light': 1}}}]");
    expect_round_trip(
        model,
        quoted_json("{'nodes': {'hidden': {'visible': false}}, 'lights': {'moved': {'position': "
                    "[1, 2, 3], 'radius': 0.25}, 'off': {'intensity': 0}, 'grown': {'radius': 0.5},"
                    "'key': {'size': [1, 2], 'range': 20}, 'top': {'type': 'disc', 'position': "
                    "[0, 5, 0], 'target': [0, 0, 0]}, 'ball': {'type': 'sphere'}, 'beam': {'type': "
                    "'spot', 'color': '#ff8040'}, 'sun': {'type': 'sun', 'angle': 3}}}"));
}

TEST(the_camera_comes_back)
{
    static const char *const cameras[] = {
        "{'position': [1, 2, 3], 'up': [1, 1, 0], 'fov': 70, 'aperture': 0.1}",
        "{'projection': 'orthographic'}", "{'name': 'own'}"};
    for (size_t i = 0; i < COUNT_OF(cameras); i++)
        expect_round_trip(
            mapped_square("'/cameras': [{'type': 'perspective', 'perspective': {'yfov': 1}}],"
                          "'/nodes/1': {'name': 'own', 'camera': 0, 'translation': [0, 0, 4],"
                          "'rotation': [0, 0, 0.6, 0.8]}, '/scenes/0/nodes': [0, 1]"),
            quoted_json("{'camera': %s}", cameras[i]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_field_of_a_material_comes_back),
        cmocka_unit_test(a_turned_texture_of_an_oblong_size_lies_as_it_did),
        cmocka_unit_test(copies_stay_copies_and_share_a_mesh_for_each_density),
        cmocka_unit_test(nodes_come_back_however_they_are_sheared_mirrored_flattened_or_hidden),
        cmocka_unit_test(a_nodes_own_materials_stay_its_own),
        cmocka_unit_test(lights_come_back_with_their_shapes),
        cmocka_unit_test(the_camera_comes_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
