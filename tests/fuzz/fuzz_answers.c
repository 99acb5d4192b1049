// What a subverted parser might send back. An input's first byte chooses the job.
#include <stdio.h>

#include "fuzz/fuzz.h"
#include "fuzz/specimens.h"
#include "image/confined.h"
#include "scene/environment.h"
#include "scene/importers.h"

enum job { MODEL, TEXTURE, RADIANCE, LUT, PHOTO, JOB_COUNT };
enum { LIMIT_BYTES = 16 << 20 };

static const struct sandbox_job *const jobs[JOB_COUNT] = {&model_job, &texture_job, &radiance_job,
                                                          &lut_job, &photo_job};

static bool put(void *file, void *data, size_t size)
{
    return fwrite(data, 1, size, file) == size;
}

static bool take(void *context, void *data, size_t size)
{
    struct bytes *rest = context;
    if (size > rest->size)
        return false;
    memcpy(data, rest->data, size);
    *rest = (struct bytes){rest->data + size, rest->size - size};
    return true;
}

static void seed(enum job job, void *result)
{
    struct bytes example;
    FILE *file = open_memstream((char **)&example.data, &example.size);
    fputc(job, file);
    jobs[job]->walk(&(struct flat){.pipe = {put, file}}, result);
    fclose(file);
    fuzz_seed(example);
    free(example.data);
}

static void start(void)
{
    for (size_t i = 0; i < SPECIMEN_COUNT; i++) {
        struct model model = expect_model(fixture_save(specimen_document(i, &(struct bytes){0})));
        seed(MODEL, &model);
        model_destroy(&model);
    }
    static vec3 numbers[16] = {{1, 2, 3}, {4}};
    seed(TEXTURE, &(struct image){3, 2, IMAGE_RGBA8, numbers});
    seed(RADIANCE, &(struct image){4, 2, IMAGE_RGBA32F, numbers});
    seed(LUT, &(struct lut){{2, .high = {1, 1, 1}}, {2, .high = {1, 1, 1}}, numbers});
    seed(PHOTO, &(struct photo){{(uint8_t *)"\x89PNG", 4}, 1, 1});
}

// Touches its last byte.
static void use_block(void *block, size_t size)
{
    assert_true(block && size > 0);
    ((volatile uint8_t *)block)[size - 1] = 0;
    free(block);
}

static void run(struct bytes input)
{
    union {
        struct model model;
        struct image image;
        struct lut lut;
        struct photo photo;
    } result;
    struct error err;
    struct environment environment;
    uint8_t job;
    if (!take(&input, &job, 1) || job >= JOB_COUNT
        || !sandbox_receive(&result, jobs[job], (struct flat_pipe){take, &input}, LIMIT_BYTES,
                            &err))
        return;
    if (job == MODEL)
        exercise_model(&result.model);
    else if (job == TEXTURE)
        use_block(result.image.pixels, (size_t)4 * result.image.width * result.image.height);
    else if (job == LUT)
        use_block(result.lut.rows, lut_row_count(&result.lut) * sizeof(vec3));
    else if (job == PHOTO)
        use_block(result.photo.file.data, result.photo.file.size);
    else if (environment_build(&environment, &result.image, &err))
        environment_destroy(&environment);
}

const struct fuzz_target fuzz_target = {start, run, .rounds = 5000};
