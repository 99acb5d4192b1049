// The glTF reader, the scene that is built from what it reads, and all that is done to an OBJ, STL
// or PLY before assimp sees it. The parsers run in this process, where the fuzzer can follow them.
#include <fcntl.h>
#include <unistd.h>

#include "fuzz/fuzz.h"
#include "fuzz/specimens.h"
#include "scene/foreign.h"

// An input is a model's file, and may go on with this and then the bytes of extra.bin.
#define SEPARATOR "\0EXTRA"

static struct path model_path;
static int model_file, extra_file;

static void seed_joined(const char *text, size_t text_size, struct bytes extra)
{
    uint8_t input[8192];
    uint8_t *end = mempcpy(mempcpy(input, text, text_size), SEPARATOR, sizeof SEPARATOR);
    fuzz_seed(
        (struct bytes){input, (size_t)((uint8_t *)mempcpy(end, extra.data, extra.size) - input)});
}

static void seed_glb(void)
{
    static const char text[] =
        "{\"asset\":{\"version\":\"2.0\"},\"nodes\":[{\"mesh\":0}],\"buffers\":[{\"byteLength\":36}"
        "],"
        "\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0}}]}],"
        "\"accessors\":[{\"bufferView\":0,\"componentType\":5126,\"count\":3,\"type\":\"VEC3\"}],"
        "\"bufferViews\":[{\"buffer\":0,\"byteLength\":36}]}";
    struct {
        uint32_t header[5];
        char text[(sizeof text + 3) / 4 * 4];
        uint32_t chunk[2];
        float corners[9];
    } glb = {{0x46546c67, 2, sizeof glb, sizeof glb.text, 0x4e4f534a},
             "",
             {36, 0x4e4942},
             {[3] = 1, [7] = 1}};
    memcpy(glb.text, text, sizeof text);
    fuzz_seed((struct bytes){(uint8_t *)&glb, sizeof glb});
}

static void start(void)
{
    for (size_t i = 0; i < SPECIMEN_COUNT; i++) {
        struct bytes extra;
        model_path = fixture_save(specimen_document(i, &extra));
        struct model model = expect_model(model_path);
        model_destroy(&model);
        struct bytes text = expect_file(model_path.text);
        seed_joined((const char *)text.data, text.size, extra);
        free(text.data);
    }
    seed_glb();
    fuzz_seed_text("mtllib a.mtl\nv 9000000 0 0\nv 9000001 0 0\nv 9000000 1 0\nf 1 2 3\n"
                   "vertex 9000000 0 0\nvertex 9000000 1 0\n");
#define PLY(format, type)                                                                          \
    "ply\nformat " format " 1.0\nelement vertex 2\nproperty " type " x\nproperty " type            \
    " y\nproperty " type " z\nproperty uchar red\nend_header\n"
    fuzz_seed_text(PLY("ascii", "float") "9000000 0 0 1\n9000001 0 0 2");
    fuzz_seed_text(PLY("binary_little_endian", "double") "\nAAAAAAABBBBBBBBCCCCCCCCr"
                                                         "aAAAAAAABBBBBBBBCCCCCCCCr");
    model_file = open(model_path.text, O_WRONLY | O_CLOEXEC);
    extra_file = open(scratch_path("model/extra.bin").text, O_WRONLY | O_CLOEXEC);
}

static void fill(int file, const uint8_t *from, const uint8_t *to)
{
    assert_true(pwrite(file, from, (size_t)(to - from), 0) == to - from
                && ftruncate(file, to - from) == 0);
}

static void run_gltf(struct bytes input)
{
    const uint8_t *end = input.data + input.size;
    const uint8_t *middle = memmem(input.data, input.size, SEPARATOR, sizeof SEPARATOR);
    fill(model_file, input.data, middle ? middle : end);
    fill(extra_file, middle ? middle + sizeof SEPARATOR : end, end);
    struct model model;
    if (model_read_here(&model, model_path.text, &(struct error){0}))
        exercise_model(&model);
}

static void run_foreign(struct bytes input)
{
    struct bytes file = {calloc(input.size + 1, 1), input.size};
    memcpy(file.data, input.data, input.size);
    for (enum foreign_format format = FOREIGN_OBJ; format <= FOREIGN_PLY; format++) {
        struct bytes replacement = {0};
        foreign_prepare(&(struct foreign){.format = format}, foreign_skip_mark(file), &replacement,
                        &(struct error){0});
        free(replacement.data);
    }
    free(file.data);
}

static void run(struct bytes input)
{
    run_gltf(input);
    run_foreign(input);
}

static const char *const words[] = {"null",
                                    "[]",
                                    "{}",
                                    "-1",
                                    "3e38",
                                    "1e-40",
                                    "4294967295",
                                    "5120",
                                    "5123",
                                    "5125",
                                    "\"SCALAR\"",
                                    "\"MAT2\"",
                                    "\"MAT3\"",
                                    "\"STEP\"",
                                    "\"scale\"",
                                    "\"INDICES\"",
                                    "\"OCTAHEDRAL\"",
                                    "\"QUATERNION\"",
                                    "\"byteStride\":4,",
                                    "\"byteOffset\":1,",
                                    "\"normalized\":true,",
                                    "\"children\":[0],",
                                    "\"mesh\":0,",
                                    "\"skin\":0,",
                                    "\"mode\":5,",
                                    "\"scale\":[0,1,1e30],",
                                    "\"translation\":[3e38,0,0],",
                                    "\"weights\":[3e38],",
                                    "\"extensionsRequired\":[\"X\"],",
                                    "\"KHR_texture_basisu\"",
                                    "../",
                                    "%00",
                                    NULL};

const struct fuzz_target fuzz_target = {start, run, words, 4000};
