#include "fuzz/specimens.h"

#include <meshoptimizer.h>
#include <stdio.h>

#include "scene/pose.h"
#include "scene/tangle.h"

#define PRIMITIVE "/meshes/0/primitives/0"
#define FLOATS "'bufferView': 2, 'componentType': 5126"
#define OCTETS "'bufferView': 2, 'componentType': 5121, 'byteOffset': 128"

// Larger models run the same code, only for longer.
enum { EXERCISE_LIMIT = 2000 };

static const char materials[] =
    "{'/accessors/2': {" FLOATS ", 'count': 4, 'type': 'VEC2'},"
    " '/accessors/3': {" OCTETS ", 'count': 4, 'type': 'VEC3', 'normalized': true},"
    " '" PRIMITIVE "/attributes': {'POSITION': 0, 'NORMAL': 0, 'TEXCOORD_0': 2, 'TEXCOORD_1': 2,"
    "                              'COLOR_0': 3},"
    " '" PRIMITIVE
    "/extensions/KHR_materials_variants/mappings': [{'material': 1, 'variants': [0]}],"
    " '/extensions/KHR_materials_variants/variants': [{'name': 'a'}, {'name': 'b'}],"
    " '/extensionsUsed': ['KHR_materials_variants', 'X'], '/asset/copyright': 'c',"
    " '/samplers': [{'wrapS': 33071, 'magFilter': 9728}], '/textures/0/sampler': 0,"
    " '/textures/0/extensions/EXT_texture_webp/source': 0,"
    " '/materials': [{'name': 'm', 'alphaMode': 'MASK', 'occlusionTexture': {'index': 0},"
    "   'normalTexture': {'index': 0, 'scale': 2, 'extensions': {'KHR_texture_transform':"
    "     {'rotation': 1, 'scale': [2, 3], 'texCoord': 1}}}, 'emissiveFactor': [1, 2, 0],"
    "   'extensions': {'KHR_materials_ior': {'ior': 1.4},"
    "     'KHR_materials_anisotropy': {'anisotropyStrength': 1, 'anisotropyRotation': 2},"
    "     'KHR_materials_volume': {'thicknessFactor': 1, 'thicknessTexture': {'index': 0}}}},"
    "  {'extensions': {'KHR_materials_pbrSpecularGlossiness': {'diffuseTexture': {'index': 0}}}}]}";

static const char deformed[] =
    "{'/accessors/2': {" OCTETS ", 'count': 4, 'type': 'VEC4'},"
    " '/accessors/3': {" FLOATS ", 'count': 4, 'type': 'VEC4'},"
    " '/accessors/4': {" FLOATS ", 'count': 2, 'type': 'MAT4'},"
    " '/accessors/5': {" FLOATS ", 'count': 2, 'type': 'SCALAR'},"
    " '/accessors/6': {" FLOATS ", 'count': 6, 'type': 'VEC3'},"
    " '/accessors/7': {" FLOATS ", 'count': 2, 'type': 'VEC4'},"
    " '/accessors/8': {'componentType': 5122, 'normalized': true, 'count': 4, 'type': 'VEC3',"
    "   'sparse': {'count': 2, 'values': {'bufferView': 2}, 'indices': {" OCTETS "}}},"
    " '" PRIMITIVE "/attributes': {'POSITION': 0, 'NORMAL': 0, 'TANGENT': 3, 'JOINTS_0': 2,"
    "                              'WEIGHTS_0': 3},"
    " '" PRIMITIVE "/targets': [{'POSITION': 8, 'NORMAL': 8, 'TANGENT': 0}],"
    " '/nodes': [{'mesh': 0, 'skin': 0, 'weights': [1], 'children': [1]}, {'scale': [1, 2, 3]}],"
    " '/skins': [{'joints': [0, 1], 'inverseBindMatrices': 4}],"
    " '/animations': [{'name': 'a', 'samplers': [{'input': 5, 'output': 5},"
    "     {'input': 5, 'output': 6, 'interpolation': 'CUBICSPLINE'}, {'input': 5, 'output': 7}],"
    "   'channels': [{'sampler': 0, 'target': {'node': 0, 'path': 'weights'}},"
    "                {'sampler': 1, 'target': {'node': 1, 'path': 'translation'}},"
    "                {'sampler': 2, 'target': {'node': 0, 'path': 'rotation'}}]}]}";

static const char staged[] =
    "{'/accessors/2': {" FLOATS ", 'count': 4, 'type': 'VEC4'},"
    " '/cameras': [{'type': 'perspective', 'perspective': {'yfov': 1}},"
    "              {'type': 'orthographic', 'name': 'o', 'orthographic': {'ymag': 2}}],"
    " '/extensions/KHR_lights_punctual/lights': [{'type': 'point', 'range': 2},"
    "   {'type': 'spot', 'color': [1, 0, 1], 'spot': {'outerConeAngle': 1}}],"
    " '/scene': 1, '/scenes': [{'name': 's', 'nodes': [0]}, {'nodes': [1]}],"
    " '/nodes': [{'mesh': 0, 'camera': 1, 'extensions': {'KHR_node_visibility': {'visible': "
    "false}}},"
    "   {'name': 'n', 'children': [2], 'camera': 0, 'rotation': [0, 1, 0, 1],"
    "    'extensions': {'KHR_lights_punctual': {'light': 1}}},"
    "   {'mesh': 0, 'matrix': [1, 0, 0, 0, 5, 1, 0, 0, 0, 0, 1, 0, 1, 0, 0, 1], 'extensions':"
    "    {'EXT_mesh_gpu_instancing': {'attributes': {'TRANSLATION': 0, 'ROTATION': 2, 'SCALE': "
    "0}}}}]}";

static const char stripped[] =
    "{'/meshes/0/primitives': [{'attributes': {'POSITION': 0}, 'mode': 5},"
    "   {'attributes': {'POSITION': 0}, 'mode': 6, 'indices': 2}, {'attributes': {}, 'mode': 1}],"
    " '/accessors/2': {" OCTETS ", 'count': 3, 'type': 'SCALAR'}, '/bufferViews/0/byteStride': 12,"
    " '/bufferViews/3': {'buffer': 2, 'byteLength': 12}, '/accessors/2/bufferView': 3,"
    " '/accessors/2/byteOffset': 0, '/buffers/0/uri': './SQUARE%2ebin',"
    " '/buffers/2': {'byteLength': 12, 'uri': 'data:;base64,AAECAAECAAECAAEC'}}";

static cJSON *packed_document(struct bytes *extra)
{
    static uint8_t data[512];
    const uint32_t corners[4][3] = {{0}, {1}, {1, 1}, {0, 1}}, indices[6] = {0, 1, 2, 0, 2, 3};
    meshopt_encodeVertexVersion(0);
    size_t first = meshopt_encodeVertexBuffer(data, sizeof data, corners, 4, sizeof *corners);
    size_t second = meshopt_encodeIndexBuffer(data + first, sizeof data - first, indices, 6);
    char changes[1024];
    snprintf(
        changes, sizeof changes,
        "{'/bufferViews/0/extensions/EXT_meshopt_compression': {'buffer': 1, 'byteLength': %zu,"
        "   'mode': 'ATTRIBUTES', 'filter': 'EXPONENTIAL', 'count': 4, 'byteStride': 12},"
        " '/bufferViews/1/extensions/EXT_meshopt_compression': {'buffer': 1, 'byteOffset': %zu,"
        "   'byteLength': %zu, 'mode': 'TRIANGLES', 'count': 6, 'byteStride': 2}}",
        first, first, second);
    *extra = (struct bytes){data, first + second};
    return fixture_document(changes, *extra);
}

cJSON *specimen_document(size_t index, struct bytes *extra)
{
    static const char *const changes[SPECIMEN_COUNT - 1] = {NULL, materials, deformed, staged,
                                                            stripped};
    static struct {
        float floats[32];
        uint8_t octets[16];
    } numbers = {
        {0, 1, 0.5f, 0, 1, 1, 0, 0, 0, 1, 1, 0, 2, 0, 0, 1, 1, [21] = 1, [26] = 1, [31] = 1},
        {0, 1, 1, 0, 1, 0, 0, 1}};
    *extra = (struct bytes){(uint8_t *)&numbers, sizeof numbers};
    return index < COUNT_OF(changes) ? fixture_document(changes[index], *extra)
                                     : packed_document(extra);
}

static bool is_small(const struct model *model)
{
    double size = 0;
    for (const struct model_node *node = model->nodes;
         node && node < model->nodes + model->node_count; node++) {
        const struct model_mesh *mesh = node->mesh == NO_INDEX ? NULL : &model->meshes[node->mesh];
        for (uint32_t i = 0; mesh && i < mesh->primitive_count; i++)
            size += (node->copies.count + 1.0) * (mesh->primitives[i].triangle_count + 1.0);
    }
    return size <= EXERCISE_LIMIT;
}

static void exercise_pose(const struct scene *scene, struct pose_request request)
{
    struct pose pose;
    if (!pose_create(&pose, scene, &request, &(struct error){0}))
        return;
    for (uint32_t i = 0; i < pose.part_count; i++)
        if (!pose.parts[i].hidden && pose.parts[i].primitive->triangle_count)
            pose_point(&pose, i, 0, (double[]){0.5, 0.25, 0.25});
    pose_destroy(&pose);
}

void exercise_model(struct model *model)
{
    struct scene scene;
    cJSON_Delete(model_describe(model));
    struct scene_options options = {.copied_triangle_budget = 4};
    if (is_small(model) && scene_build_with(&scene, model, options, &(struct error){0})) {
        scene_check_tangle(&scene, &(struct error){0});
        exercise_pose(&scene, (struct pose_request){NO_INDEX, .animation = NO_INDEX});
        exercise_pose(&scene, (struct pose_request){scene.model.stage_count ? 0 : NO_INDEX,
                                                    scene.model.animation_count ? 0 : NO_INDEX,
                                                    .time_s = 0.5});
        scene_destroy(&scene);
    }
    model_destroy(model);
}
