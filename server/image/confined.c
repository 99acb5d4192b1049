#include "image/confined.h"

#include <math.h>
#include <string.h>

#include "image/codecs.h"

#define MIB (1024.0 * 1024.0)
#define GIB (1024.0 * MIB)

// Makes a job's `parse` of a decoder.
#define PARSER(decode)                                                                             \
    static bool run_##decode(void *result, struct bytes file, struct error *err)                   \
    {                                                                                              \
        return decode(result, file, err);                                                          \
    }

PARSER(image_decode)
PARSER(photo_decode_upright)
PARSER(image_decode_radiance)
PARSER(lut_decode)
PARSER(photo_clean)

// ---- Pixels ----

static void walk_image(struct flat *flat, void *result)
{
    struct image *image = result;
    flat_value(flat, *image);
    flat_block(flat, (void *)&image->pixels, (size_t)image->width * image->height,
               image_pixel_bytes(image->format));
}

static bool check_image(const struct image *image, enum image_format format, struct error *err)
{
    return ((image->pixels && image->format == format) || fail(err, "its pixels"))
           && image_check_size(image->width, image->height, err);
}

static bool check_texture(const void *image, struct error *err)
{
    return check_image(image, IMAGE_RGBA8, err);
}

// Any float may be in a real file too, so environment_build clamps them.
static bool check_radiance(const void *image, struct error *err)
{
    return check_image(image, IMAGE_RGBA32F, err);
}

// The largest picture takes 1 GiB, or 4 as floats. Turning it, or a progressive JPEG, takes more.
#define TEXTURE_LIMITS                                                                             \
    {3 * GIB, 2, 5 * GIB},                                                                         \
    {                                                                                              \
        60, 1 / MIB, 600                                                                           \
    }

const struct sandbox_job texture_job = {run_image_decode, sizeof(struct image), walk_image,
                                        check_texture, TEXTURE_LIMITS};
static const struct sandbox_job upright_job = {run_photo_decode_upright, sizeof(struct image),
                                               walk_image, check_texture, TEXTURE_LIMITS};

// Any map of 16384x8192 fits. A larger one needs a file to match.
const struct sandbox_job radiance_job = {
    run_image_decode_radiance,  sizeof(struct image), walk_image, check_radiance,
    {2.5 * GIB, 256, 12 * GIB}, {60, 2 / MIB, 1800}};

bool confined_texture(struct image *image, struct bytes file, struct error *err)
{
    return sandbox_run(image, &texture_job, file, (struct sandbox_desk){0}, err);
}

bool confined_photo_upright(struct image *image, struct bytes file, struct error *err)
{
    return sandbox_run(image, &upright_job, file, (struct sandbox_desk){0}, err);
}

bool confined_radiance(struct image *image, struct bytes file, struct error *err)
{
    return sandbox_run(image, &radiance_job, file, (struct sandbox_desk){0}, err);
}

// ---- Look-up tables ----

// The count of rows may wrap around, but then the sizes fail the check.
static void walk_lut(struct flat *flat, void *result)
{
    struct lut *lut = result;
    flat_value(flat, *lut);
    flat_array(flat, lut->rows, lut_row_count(lut));
}

static bool is_stage(const struct lut_stage *stage, uint32_t size_limit)
{
    bool is = stage->size != 1 && stage->size <= size_limit;
    for (int c = 0; stage->size && c < 3; c++)
        is &= isnormal(stage->high[c] - stage->low[c]) && stage->high[c] > stage->low[c];
    return is;
}

static bool check_lut(const void *result, struct error *err)
{
    const struct lut *lut = result;
    bool ok = is_stage(&lut->curves, LUT_CURVE_LIMIT) && is_stage(&lut->cube, LUT_CUBE_LIMIT)
              && lut->rows && lut_row_count(lut) > 0;
    for (size_t i = 0; ok && i < 3 * lut_row_count(lut); i++)
        ok = isfinite(lut->rows[i / 3][i % 3]);
    return ok || fail(err, "its table");
}

const struct sandbox_job lut_job = {run_lut_decode, sizeof(struct lut),      walk_lut,
                                    check_lut,      {256 * MIB, 1, 2 * GIB}, {30, 1 / MIB, 600}};

bool confined_lut(struct lut *lut, struct bytes file, struct error *err)
{
    return sandbox_run(lut, &lut_job, file, (struct sandbox_desk){0}, err);
}

// ---- Photos ----

static void walk_photo(struct flat *flat, void *result)
{
    struct photo *photo = result;
    flat_value(flat, *photo);
    flat_array(flat, photo->file.data, photo->file.size);
}

// The file is never decoded outside the sandbox, but it is stored, and served as a picture.
static bool check_photo(const void *result, struct error *err)
{
    enum { FILE_LIMIT_BYTES = 5 * PHOTO_SIDE_LIMIT * PHOTO_SIDE_LIMIT };
    const struct photo *photo = result;
    const char *type = photo->file.data ? image_media_type(photo->file) : NULL;
    return (type && (strcmp(type, "image/png") == 0 || strcmp(type, "image/jpeg") == 0)
            && photo->file.size <= FILE_LIMIT_BYTES && photo->width - 1 < PHOTO_SIDE_LIMIT
            && photo->height - 1 < PHOTO_SIDE_LIMIT)
           || fail(err, "its picture");
}

// Anybody may send these, so they get the least.
const struct sandbox_job photo_job = {run_photo_clean, sizeof(struct photo), walk_photo,
                                      check_photo,     {768 * MIB, 2, GIB},  {20, 0, 20}};

bool confined_photo_clean(struct photo *photo, struct bytes file, struct error *err)
{
    return sandbox_run(photo, &photo_job, file, (struct sandbox_desk){0}, err);
}

static bool read_orientation(void *is_upright, struct bytes file,
                             struct error *err __attribute__((unused)))
{
    *(uint8_t *)is_upright = photo_is_upright(file);
    return true;
}

bool confined_is_upright(struct bytes file)
{
    static const struct sandbox_job job = {read_orientation, 1, NULL, NULL, TEXTURE_LIMITS};
    uint8_t is_upright;
    return sandbox_run(&is_upright, &job, file, (struct sandbox_desk){0}, &(struct error){0})
           && is_upright;
}
