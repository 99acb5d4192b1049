// Textures, photos, environments and look-up tables.
#include <math.h>
#include <stdio.h>
#include <zstd.h>

#include "fuzz/fuzz.h"
#include "image/encode.h"
#include "image/exif.h"
#include "image/lut.h"
#include "image/photo.h"

// Larger pictures run the same code, only for longer.
enum { PIXEL_LIMIT = 1 << 16 };

// The places of words in a KTX2 header.
enum { FORMAT = 3, WIDTH = 5, HEIGHT = 6, SCHEME = 11, METADATA = 14, LEVEL = 20, LEVEL_SIZE = 22 };

#define LITERAL(text) ((struct bytes){(uint8_t *)(text), sizeof(text) - 1})
#define EXIF "Exif\0\0MM\0*\0\0\0\10\0\1\1\22\0\3\0\0\0\1\0\6\0\0\0\0\0\0"

static void seed_joined(struct bytes first, struct bytes second, struct bytes third)
{
    uint8_t *all = malloc(first.size + second.size + third.size);
    uint8_t *end = mempcpy(mempcpy(all, first.data, first.size), second.data, second.size);
    memcpy(end, third.data, third.size);
    fuzz_seed((struct bytes){all, (size_t)(end - all) + third.size});
    free(all);
}

// The file as it is, then with Zstandard and metadata, then as plain pixels.
static void seed_uastc(struct bytes file)
{
    struct bytes pairs = LITERAL("\20\0\0\0KTXswizzle\0bgr1\0\22\0\0\0KTXorientation\0lu\0\0\0");
    uint32_t *words = (uint32_t *)file.data;
    uint8_t packed[4096];
    size_t size =
        ZSTD_compress(packed, sizeof packed, file.data + words[LEVEL], words[LEVEL_SIZE], 1);
    words[METADATA] = (uint32_t)file.size;
    words[METADATA + 1] = (uint32_t)pairs.size;
    words[LEVEL] = (uint32_t)(file.size + pairs.size);
    words[LEVEL_SIZE] = (uint32_t)size;
    words[SCHEME] = 2;
    seed_joined(file, pairs, (struct bytes){packed, size});
    words[FORMAT] = 23;
    words[WIDTH] = words[HEIGHT] = 2;
    words[LEVEL_SIZE] = 12;
    words[SCHEME] = 0;
    seed_joined(file, pairs, LITERAL("rgbrgbrgbrgb"));
}

static void seed_ktx(void)
{
    static const char *const names[] = {"uastc", "etc1s", "etc1s_grey"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct path path;
        snprintf(path.text, sizeof path.text, SOURCE_DIR "/tests/image/vectors/%s.ktx2", names[i]);
        struct bytes file = expect_file(path.text);
        fuzz_seed(file);
        if (i == 0)
            seed_uastc(file);
        free(file.data);
    }
}

static void seed_encoded(const char *name, enum image_format format)
{
    struct error err;
    struct image image;
    struct bytes file;
    expect_ok(image_create(&image, 9, 5, format, &err), &err);
    for (size_t i = 0; i < (size_t)9 * 5 * image_pixel_bytes(format); i++)
        ((uint8_t *)image.pixels)[i] = (uint8_t)(i * 7 % 61);
    expect_ok(image_encode(&file, &image, name, NULL, &err), &err);
    fuzz_seed(file);
    if (strcmp(name, ".jpg") == 0)
        seed_joined(LITERAL("\xff\xd8\xff\xe1\0\42"), LITERAL(EXIF),
                    (struct bytes){file.data + 2, file.size - 2});
    free(file.data);
    image_destroy(&image);
}

static void start(void)
{
    seed_ktx();
    seed_encoded(".png", IMAGE_RGBA8);
    seed_encoded(".jpg", IMAGE_RGBA8);
    seed_encoded(".webp", IMAGE_RGBA8);
    seed_encoded(".exr", IMAGE_RGBA32F);
    fuzz_seed(LITERAL(EXIF));
    fuzz_seed_text("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\nabc\200def\201");
    fuzz_seed(LITERAL("#?RGBE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 8\n\2\2\0\10"
                      "\210a\10abcdefgh\204b\204c\210\200"));
    fuzz_seed_text(
        "TITLE \"a\"\nLUT_1D_SIZE 2\nDOMAIN_MIN 0 0 0\nDOMAIN_MAX 1 2 1\n0 0 0\n1 1 1\n");
    fuzz_seed_text("# b\r\nLUT_1D_SIZE 2\nLUT_1D_INPUT_RANGE 0 4\nLUT_3D_SIZE 2\n"
                   "LUT_3D_INPUT_RANGE 0 1\n0 0 0\n1 1 1\n0 0 0\n1 0 0\n0 1 0\n1 1 0\n0 0 1\n"
                   "1 0 1\n0 1 1\n1e0 .5 -1\n");
}

static void run_texture(struct bytes input)
{
    struct error err;
    struct image size, image;
    if (!image_measure(&size, input, &err) || (size_t)size.width * size.height > PIXEL_LIMIT)
        return;
    if (photo_decode_upright(&image, input, &err))
        assert_int_equal(image.width * image.height, size.width * size.height);
    image_destroy(&image);
    struct photo photo;
    if (photo_clean(&photo, input, &err))
        assert_true(photo_is_upright(photo.file));
    free(photo.file.data);
}

static void run(struct bytes input)
{
    run_texture(input);
    assert_in_range(exif_orientation(input), 1, 8);
    struct error err;
    struct image image;
    if (image_decode_radiance(&image, input, &err))
        assert_true(image.pixels && image.width > 0 && image.height > 0);
    image_destroy(&image);
    struct lut lut;
    if (lut_decode(&lut, input, &err))
        for (size_t i = 0; i < 3 * lut_row_count(&lut); i++)
            assert_true(isfinite(lut.rows[i / 3][i % 3]));
    lut_destroy(&lut);
}

const struct fuzz_target fuzz_target = {start, run, .rounds = 4000};
