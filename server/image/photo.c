#include "image/photo.h"

#include <lcms2.h>
#include <stb/stb_image_resize.h>
#include <string.h>
#include <sys/param.h>

#include "image/codecs.h"
#include "image/encode.h"
#include "image/exif.h"

// ---- Orientation ----

// For orientations 2 to 8: whether the stored rows become columns, and which stored axes run back.
static const struct turn {
    bool transposes, mirrors_x, mirrors_y;
} turns[] = {
    [2] = {false, true, false}, [3] = {false, true, true}, [4] = {false, false, true},
    [5] = {true, false, false}, [6] = {true, false, true}, [7] = {true, true, true},
    [8] = {true, true, false},
};

static bool turn_upright(struct image *image, struct bytes exif, struct error *err)
{
    unsigned orientation = exif_orientation(exif);
    if (orientation == 1)
        return true;
    struct turn turn = turns[orientation];
    struct image upright;
    if (!image_create(&upright, turn.transposes ? image->height : image->width,
                      turn.transposes ? image->width : image->height, IMAGE_RGBA8, err))
        return false;
    const uint32_t *from = image->pixels;
    uint32_t *to = upright.pixels;
    for (size_t y = 0; y < image->height; y++) {
        for (size_t x = 0; x < image->width; x++) {
            size_t u = turn.mirrors_x ? image->width - 1 - x : x;
            size_t v = turn.mirrors_y ? image->height - 1 - y : y;
            to[turn.transposes ? u * upright.width + v : v * upright.width + u] = *from++;
        }
    }
    image_destroy(image);
    *image = upright;
    return true;
}

bool photo_is_upright(struct bytes file)
{
    struct image_notes notes = image_read_notes(file);
    bool is_upright = exif_orientation(notes.exif) == 1;
    image_notes_destroy(&notes);
    return is_upright;
}

bool photo_decode_upright(struct image *image, struct bytes file, struct error *err)
{
    struct image_notes notes = image_read_notes(file);
    bool ok = image_decode(image, file, err) && turn_upright(image, notes.exif, err);
    image_notes_destroy(&notes);
    if (!ok)
        image_destroy(image);
    return ok;
}

// ---- Size ----

static bool is_jpeg(struct bytes file)
{
    return file.size > 0 && file.data[0] == 0xff;
}

static bool check_format(struct bytes file, struct error *err)
{
    if (file.size >= 8 && memcmp(file.data + 4, "ftyp", 4) == 0)
        return fail(err, "HEIC and AVIF pictures cannot be read; save it as JPEG, PNG or WebP");
    return image_has_notes(file) || fail(err, "not a JPEG, PNG or WebP picture");
}

// A JPEG is halved as it is decoded, for as long as that leaves three quarters of the limit. So a
// phone's 4032 pixels need no other scaling.
static bool decode_small(struct image *image, struct bytes file, struct error *err)
{
    if (!check_format(file, err) || !image_measure(image, file, err))
        return false;
    uint32_t width = image->width, height = image->height, divisor = 1;
    if (!is_jpeg(file))
        return (size_t)width * height <= PHOTO_PIXEL_LIMIT
                   ? image_decode(image, file, err)
                   : fail_as(err, ERROR_LIMIT, "the picture is %ux%u; the limit is %d pixels",
                             width, height, PHOTO_PIXEL_LIMIT);
    while (divisor < 8 && MAX(width, height) / (2 * divisor) >= PHOTO_SIDE_LIMIT * 3 / 4)
        divisor *= 2;
    return image_create(image, howmany(width, divisor), howmany(height, divisor), IMAGE_RGBA8, err)
           && jpeg_decode_divided(image, file, divisor, err);
}

// In linear light, and weighted by alpha.
static bool shrink(struct image *image, struct error *err)
{
    uint32_t side = MAX(image->width, image->height);
    if (side <= PHOTO_SIDE_LIMIT)
        return true;
    uint32_t width = MAX((image->width * PHOTO_SIDE_LIMIT + side / 2) / side, 1);
    uint32_t height = MAX((image->height * PHOTO_SIDE_LIMIT + side / 2) / side, 1);
    struct image small;
    if (!image_create(&small, width, height, IMAGE_RGBA8, err))
        return false;
    bool ok = stbir_resize_uint8_srgb(image->pixels, (int)image->width, (int)image->height, 0,
                                      small.pixels, (int)width, (int)height, 0, 4, 3, 0);
    image_destroy(image);
    *image = small;
    return ok || fail_as(err, ERROR_INTERNAL, "out of memory for scaling the picture");
}

// ---- Colour ----

// A profile that is damaged, or is not for RGB, is ignored, as browsers do.
static void convert_to_srgb(struct image *image, struct bytes icc)
{
    cmsHPROFILE own = icc.size ? cmsOpenProfileFromMem(icc.data, (uint32_t)icc.size) : NULL;
    if (!own)
        return;
    cmsHPROFILE srgb = cmsCreate_sRGBProfile();
    cmsHTRANSFORM transform =
        srgb && cmsGetColorSpace(own) == cmsSigRgbData
            ? cmsCreateTransform(own, TYPE_RGBA_8, srgb, TYPE_RGBA_8, INTENT_PERCEPTUAL, 0)
            : NULL;
    if (transform) {
        cmsDoTransform(transform, image->pixels, image->pixels, image->width * image->height);
        cmsDeleteTransform(transform);
    }
    cmsCloseProfile(srgb);
    cmsCloseProfile(own);
}

static const uint8_t *most_opaque_near(const struct image *image, size_t x, size_t y)
{
    static const uint8_t clear_white[4] = {UINT8_MAX, UINT8_MAX, UINT8_MAX, 0};
    const uint8_t *best = clear_white;
    for (size_t v = y ? y - 1 : 0; v <= y + 1 && v < image->height; v++) {
        for (size_t u = x ? x - 1 : 0; u <= x + 1 && u < image->width; u++) {
            const uint8_t *texel = (const uint8_t *)image->pixels + 4 * (v * image->width + u);
            best = texel[3] > best[3] ? texel : best;
        }
    }
    return best;
}

// Filtering mixes in the colour of clear texels, which is often black, or what was erased there.
// They take a neighbour's, or else white, as paper would be where a material ignores alpha.
static void fill_clear_texels(struct image *image)
{
    uint8_t *texel = image->pixels;
    for (size_t y = 0; y < image->height; y++)
        for (size_t x = 0; x < image->width; x++, texel += 4)
            if (texel[3] == 0)
                memcpy(texel, most_opaque_near(image, x, y), 3);
}

bool photo_clean(struct photo *photo, struct bytes file, struct error *err)
{
    *photo = (struct photo){0};
    struct image image = {0};
    struct image_notes notes = image_read_notes(file);
    bool ok = decode_small(&image, file, err) && shrink(&image, err)
              && turn_upright(&image, notes.exif, err);
    if (ok) {
        convert_to_srgb(&image, notes.icc);
        fill_clear_texels(&image);
        photo->width = image.width;
        photo->height = image.height;
        ok = image_encode(&photo->file, &image, is_jpeg(file) ? ".jpg" : ".png", NULL, err);
    }
    image_notes_destroy(&notes);
    image_destroy(&image);
    return ok;
}
