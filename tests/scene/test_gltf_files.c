// Containers, URIs, and files that are broken.
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "scene/gltf_fixture.h"

#define PRIMITIVE "/meshes/0/primitives/0"
#define TEXTURED "'/materials/0/emissiveTexture/index': 0"

static void expect_square(struct path path)
{
    struct model model = expect_model(path);
    expect_values(model.meshes[0].primitives[0].positions, 0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0);
    assert_int_equal(model.meshes[0].primitives[0].indices[5], 3);
    model_destroy(&model);
}

static struct path save_with_uri(const char *uri)
{
    cJSON *document = fixture_document(NULL, NO_BYTES);
    cJSON_ReplaceItemInObject(cJSON_GetObjectItem(document, "buffers")->child, "uri",
                              cJSON_CreateString(uri));
    return fixture_save(document);
}

static struct path copy_square(const char *name)
{
    cJSON_Delete(fixture_document(NULL, NO_BYTES));
    struct bytes square = expect_file(scratch_path("model/square.bin").text);
    struct path path = scratch_write(name, square.data, square.size);
    free(square.data);
    return path;
}

TEST(uris_are_read_as_people_write_them)
{
    copy_square("model/my parts/100% é.bin");
    copy_square("model/a%20[b].bin");
    assert_int_equal(symlink("square.bin", scratch_path("model/inner link").text), 0);
    static const char *const uris[] = {
        "my%20parts/100%25%20%C3%a9.bin",
        "my parts/100% é.bin",
        ".\\my parts\\100% é.bin",
        "inner link",
        "MY PARTS/100% é.BIN",
        "a%20[b].bin",
        "A%2520[B].bin",
        "data:application/octet-stream;base64,"
        "AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAACAPwAAgD8AAAAAAAAAAAAAgD8AAAAAAAABAAIAAAACAAMA",
        "DATA:;BASE64,"
        "AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAACAPwAA\r\ngD8AAAAAAAAAAAAAgD8AAAAAAAABAAIAAAACAAMAAA%"
        "3D=",
    };
    for (size_t i = 0; i < COUNT_OF(uris); i++)
        expect_square(save_with_uri(uris[i]));
}

TEST(nothing_outside_the_folder_is_read)
{
    struct path outside = copy_square("model-private/square.bin");
    assert_int_equal(symlink(outside.text, scratch_path("model/link.bin").text), 0);
    assert_int_equal(symlink("../model-private", scratch_path("model/door").text), 0);
    char file_url[sizeof outside.text + 8];
    snprintf(file_url, sizeof file_url, "file://%s", outside.text);
    const char *const uris[] = {
        "../model-private/square.bin",
        "%2e%2e%2fmodel-private/square.bin",
        "..\\model-private\\square.bin",
        "../model-private/absent.bin",
        "link.bin",
        "door/square.bin",
        "DOOR/Square.bin",
        "C:\\square.bin",
        outside.text,
        file_url,
    };
    for (size_t i = 0; i < COUNT_OF(uris); i++)
        assert_int_equal(expect_broken(save_with_uri(uris[i]), "is outside the model's folder"),
                         ERROR_FORBIDDEN);
}

TEST(only_regular_files_in_plain_sight_are_read)
{
    copy_square("model/.private/square.bin");
    assert_int_equal(mkfifo(scratch_path("model/fifo").text, 0600), 0);
    expect_broken(save_with_uri("fifo"), "fifo is not a regular file");
    expect_broken(save_with_uri("."), "is outside the model's folder");
    expect_broken(save_with_uri("./%2eprivate\\square.bin"), "is in a hidden folder");
    expect_broken(scratch_path("model/fifo"), "is not a regular file");
}

TEST(a_missing_file_is_named)
{
    assert_int_equal(expect_broken(scratch_path("absent.glb"), "cannot open"), ERROR_NOT_FOUND);
    assert_int_equal(
        expect_broken(save_with_uri("gone.bin"), "buffers[0].uri: cannot open \"gone.bin\""),
        ERROR_NOT_FOUND);
}

// The square, textured, as a GLB with a byte-order mark. Owned bytes.
static struct bytes make_glb(void)
{
    cJSON *document = fixture_document("{'/buffers/0/uri': null," TEXTURED "}", NO_BYTES);
    char *json = cJSON_PrintUnformatted(document), *data;
    struct bytes square = expect_file(scratch_path("model/square.bin").text), glb;
    uint32_t text_size = (uint32_t)(strlen(json) + 3 + 3) & ~3u, size = (uint32_t)square.size;
    FILE *file = open_memstream(&data, &glb.size);
    fwrite((uint32_t[]){0x46546c67, 2, 28 + text_size + size, text_size, 0x4e4f534a}, 4, 5, file);
    fprintf(file, "\xef\xbb\xbf%-*s", (int)text_size - 3, json);
    fwrite((uint32_t[]){size, 0x004e4942}, 4, 2, file);
    fwrite(square.data, 1, size, file);
    fclose(file);
    glb.data = (uint8_t *)data;
    free(square.data);
    free(json);
    cJSON_Delete(document);
    return glb;
}

TEST(a_glb_is_read_whole_and_refused_when_cut)
{
    struct bytes glb = make_glb();
    expect_square(scratch_write("model/x.glb", glb.data, glb.size));
    struct error err;
    for (size_t size = 0; size < glb.size; size++)
        expect_error(model_read_here(&(struct model){0},
                                     scratch_write("model/x.glb", glb.data, size).text, &err),
                     &err, size < 4 ? "neither GLB nor glTF" : "cut short");
    glb.data[15] = 0x7f;
    expect_broken(scratch_write("model/x.glb", glb.data, glb.size), "the JSON chunk claims");
    glb.data[4] = 1;
    expect_broken(scratch_write("model/x.glb", glb.data, glb.size), "version 1 of GLB");
    free(glb.data);
}

TEST(an_error_names_the_field)
{
    static const char *const cases[][2] = {
        {"{'/asset': null}", "x.gltf: asset.version: is missing"},
        {"{'/asset/version': '1.0'}", "asset.version: is 1.0; only glTF 2"},
        {"{'/extensionsRequired': ['ACME_x']}", "extensionsRequired[0]: the model needs ACME_x"},
        {"{'/nodes': {}}", "nodes: must be an array"},
        {"{'/nodes/0': 3}", "nodes[0]: must be an object"},
        {"{'/scene': 1}", "scene: there is no scenes[1]; the file has 1"},
        {"{'/scenes/0/nodes': [0, -1]}", "scenes[0].nodes[1]: must be a whole number"},
        {"{'/nodes/0/mesh': 0.5}", "nodes[0].mesh: must be a whole number"},
        {"{'/nodes/0/camera': 0}", "nodes[0].camera: there is no cameras[0]"},
        {"{'/nodes/0/scale': [1, 1]}", "nodes[0].scale: must have 3 numbers"},
        {"{'/nodes/0/scale': [1, 1e39, 1]}", "nodes[0].scale[1]: must be a number"},
        {"{'/nodes/0/children': [0]}", "nodes[0]: is its own ancestor"},
        {"{'/nodes': [{}, {'children': [2, 0]}, {'children': [1]}]}", "nodes[1]: is its own"},
        {"{'/nodes': [{}, {'children': [0]}, {'children': [0]}]}",
         "nodes[2].children[0]: nodes[0] is already a child of nodes[1]"},
        {"{'/nodes': [{'scale': [1e30, 1, 1]}, {'scale': [1e30, 1, 1], 'children': [0]}]}",
         "nodes[0]: its world transform overflows"},
        {"{'" PRIMITIVE "/mode': 7}", "meshes[0].primitives[0].mode: 7 is not"},
        {"{'" PRIMITIVE "/material': 1}", "primitives[0].material: there is no materials[1]"},
        {"{'" PRIMITIVE "/indices': 0}", "primitives[0].indices: its accessor must be a SCALAR"},
        {"{'" PRIMITIVE "/attributes/TANGENT': 0}", "TANGENT: its accessor must be a VEC4"},
        {"{'" PRIMITIVE "/attributes/NORMAL': 2,"
         " '/accessors/2': {'componentType': 5126, 'count': 3, 'type': 'VEC3'}}",
         "attributes.NORMAL: has 3 elements, but POSITION has 4"},
        {"{'" PRIMITIVE "/extensions/KHR_materials_variants/mappings':"
         " [{'material': 0, 'variants': [0]}]}",
         "KHR_materials_variants.mappings[0].variants[0]: there is no variants[0]"},
        {"{'/accessors/0/count': 3}", "primitives[0].indices: index 3, at place 5, is past the 3"},
        {"{'/accessors/0/count': 5}", "accessors[0]: its 5 elements end at byte 60"},
        {"{'/accessors/0/byteOffset': 4294967295}", "accessors[0]: its 4 elements end at"},
        {"{'/accessors/0/componentType': 5124}", "accessors[0].componentType: 5124 is not"},
        {"{'/accessors/0/type': 'MAT3'}", "accessors[0].type: \"MAT3\" is not one of SCALAR, VEC2"},
        {"{'/accessors/0/sparse': {'count': 1, 'values': {'bufferView': 0},"
         " 'indices': {'bufferView': 0, 'byteOffset': 15, 'componentType': 5121}}}",
         "POSITION: sparse index 63 is past"},
        {"{'/bufferViews/0/byteStride': 8}", "accessors[0]: its 12-byte elements do not fit"},
        {"{'/bufferViews/1/byteOffset': 49}", "bufferViews[1]: ends at byte 61 of buffers[0]"},
        {"{'/buffers/0/byteLength': 61}", "buffers[0].byteLength: is 61, but there are only 60"},
        {"{'/buffers/0/uri': null}", "buffers[0].uri: is missing"},
        {"{'/buffers/0/uri': 'square.bin%00'}", "is not a file name"},
        {"{'/buffers/0/uri': 'data:;base64,AA*A'}", "buffers[0].uri: the data has a character"},
        {"{'/materials/0/alphaMode': 'mask'}", "materials[0].alphaMode: \"mask\" is not one of"},
        {"{'/materials/0/extensions/KHR_materials_ior/ior': '1.5'}",
         "materials[0].extensions.KHR_materials_ior.ior: must be a number"},
        {"{'/samplers': [{'wrapT': 1}]}", "samplers[0].wrapT: 1 is not a wrap mode"},
        {"{" TEXTURED ", '/textures/0/source': 4}", "textures[0].source: there is no images[4]"},
        {"{" TEXTURED ", '/images/0': {'bufferView': 0}}",
         "images[0]: not a PNG, JPEG, WebP or KTX2"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_broken(fixture_save(fixture_document(cases[i][0], NO_BYTES)), cases[i][1]);
}

TEST(a_small_file_cannot_claim_much_memory)
{
    // The headers of a JPEG of 16,384 pixels a side.
    static const uint8_t jpeg[] = {0xff, 0xd8, 0xff, 0xc0, 0, 11, 8, 0x40, 0, 0x40, 0,  1, 1,
                                   0x11, 0,    0xff, 0xda, 0, 8,  1, 1,    0, 0,    63, 0};
    static const char *const cases[] = {
        "{" TEXTURED ", '/images/0': {'bufferView': 2}}",
        "{'/accessors/1/bufferView': null, '/accessors/1/count': 3000000000}",
        "{'/accessors/0/bufferView': null, '/accessors/0/count': 90000000,"
        " '" PRIMITIVE "/indices': null}",
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(expect_broken(fixture_save(fixture_document(cases[i], BYTES_OF(jpeg))),
                                       "bytes is 512 MiB"),
                         ERROR_LIMIT);
}

// Under the sanitizers, describing the model follows each of its indices.
static bool reads_safely(const char *path)
{
    struct error err;
    struct model model;
    if (!model_read_here(&model, path, &err)) {
        expect_error(false, &err, path);
        return false;
    }
    cJSON *description = model_describe(&model);
    assert_non_null(description);
    cJSON_Delete(description);
    model_destroy(&model);
    return true;
}

// Puts each wrong value in place of each value within `parent`, and counts the refusals.
static int spoil_each_value(const cJSON *document, cJSON *parent)
{
    static const char *const wrong[] = {"null",  "0",    "1",  "3",  "-1",   "4294967295",
                                        "1e999", "\"\"", "[]", "{}", "[[]]", "[null]"};
    int refusals = 0;
    for (cJSON *item = parent->child; item; item = item->next) {
        const cJSON saved = *item;
        for (size_t i = 0; i < COUNT_OF(wrong); i++) {
            *item = (cJSON){saved.next, saved.prev, .type = cJSON_Raw,
                            .valuestring = (char *)wrong[i], .string = saved.string};
            refusals += !reads_safely(fixture_save(cJSON_Duplicate(document, true)).text);
        }
        *item = saved;
        refusals += spoil_each_value(document, item);
    }
    return refusals;
}

TEST(no_wrong_value_anywhere_does_harm)
{
    cJSON *document = fixture_document(
        "{'/extensionsUsed': ['A'], '/scene': 0, '/samplers': [{'wrapS': 33071}],"
        " '/extensions/KHR_materials_variants/variants': [{'name': 'a'}], '/textures/0/sampler': 0,"
        " '" PRIMITIVE "/extensions/KHR_materials_variants/mappings':"
        "   [{'material': 0, 'variants': [0]}],"
        " '" PRIMITIVE "/attributes/COLOR_0': 0, '" PRIMITIVE "/mode': 5," TEXTURED ","
        " '/materials/0/emissiveFactor': [1, 1, 1], '/nodes/0/children': [1],"
        " '/nodes/1': {'camera': 0, 'rotation': [0, 0, 0, 1]}, '/bufferViews/0/byteStride': 12,"
        " '/cameras': [{'type': 'perspective', 'perspective': {'yfov': 1}}],"
        " '/accessors/0/sparse': {'count': 2, 'values': {'bufferView': 0},"
        "   'indices': {'bufferView': 1, 'byteOffset': 0, 'componentType': 5123}}}",
        NO_BYTES);
    assert_true(reads_safely(fixture_save(cJSON_Duplicate(document, true)).text));
    assert_true(spoil_each_value(document, document) > 500);
    cJSON_Delete(document);
}

TEST(no_flipped_bit_in_a_glb_does_harm)
{
    struct bytes glb = make_glb();
    uint64_t seed = 1;
    size_t refusals = 0;
    for (size_t i = 0; i < glb.size; i++) {
        uint8_t bit = 1 << (int)(8 * random_unit(&seed));
        glb.data[i] ^= bit;
        refusals += !reads_safely(scratch_write("model/x.glb", glb.data, glb.size).text);
        glb.data[i] ^= bit;
    }
    assert_true(refusals > glb.size / 2);
    free(glb.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(uris_are_read_as_people_write_them),
        cmocka_unit_test(nothing_outside_the_folder_is_read),
        cmocka_unit_test(only_regular_files_in_plain_sight_are_read),
        cmocka_unit_test(a_missing_file_is_named),
        cmocka_unit_test(a_glb_is_read_whole_and_refused_when_cut),
        cmocka_unit_test(an_error_names_the_field),
        cmocka_unit_test(a_small_file_cannot_claim_much_memory),
        cmocka_unit_test(no_wrong_value_anywhere_does_harm),
        cmocka_unit_test(no_flipped_bit_in_a_glb_does_harm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
