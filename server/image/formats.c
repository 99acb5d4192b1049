// Chooses the decoder, by content.
#include "base/file.h"
#include "image/codecs.h"

static const struct texture_format {
    const char *magic, *media_type;
    bool (*measure)(struct image *image, struct bytes file, struct error *err);
    bool (*decode_into)(const struct image *image, struct bytes file, struct error *err);
    void (*read_notes)(struct image_notes *notes, struct bytes file); // or NULL
} texture_formats[] = {
    {"\x89PNG", "image/png", png_measure, png_decode_into, png_read_notes},
    {"\xff\xd8\xff", "image/jpeg", jpeg_measure, jpeg_decode_into, jpeg_read_notes},
    {"RIFF....WEBP", "image/webp", webp_measure, webp_decode_into, webp_read_notes},
    {"\xabKTX 20\xbb\r\n\x1a\n", "image/ktx2", ktx_measure, ktx_decode_into, NULL},
};

// A dot stands for any byte.
static bool starts_with(struct bytes file, const char *magic)
{
    for (size_t i = 0; magic[i]; i++)
        if (i == file.size || (magic[i] != '.' && (uint8_t)magic[i] != file.data[i]))
            return false;
    return true;
}

static const struct texture_format *find_texture_format(struct bytes file)
{
    for (size_t i = 0; i < COUNT_OF(texture_formats); i++)
        if (starts_with(file, texture_formats[i].magic))
            return &texture_formats[i];
    return NULL;
}

const char *image_media_type(struct bytes file)
{
    const struct texture_format *format = find_texture_format(file);
    return format ? format->media_type : NULL;
}

bool image_measure(struct image *image, struct bytes file, struct error *err)
{
    *image = (struct image){0};
    const struct texture_format *format = find_texture_format(file);
    if (!format)
        return fail(err, "not a PNG, JPEG, WebP or KTX2 image");
    return format->measure(image, file, err) && image_check_size(image->width, image->height, err);
}

bool image_decode(struct image *image, struct bytes file, struct error *err)
{
    bool ok = image_measure(image, file, err)
              && image_create(image, image->width, image->height, IMAGE_RGBA8, err)
              && find_texture_format(file)->decode_into(image, file, err);
    if (!ok)
        image_destroy(image);
    return ok;
}

bool image_has_notes(struct bytes file)
{
    const struct texture_format *format = find_texture_format(file);
    return format && format->read_notes;
}

struct image_notes image_read_notes(struct bytes file)
{
    struct image_notes notes = {0};
    if (image_has_notes(file))
        find_texture_format(file)->read_notes(&notes, file);
    return notes;
}

void image_notes_destroy(struct image_notes *notes)
{
    free(notes->exif.data);
    free(notes->icc.data);
    *notes = (struct image_notes){0};
}

static bool decode_radiance(struct image *image, struct bytes file, struct error *err)
{
    if (starts_with(file, "#?"))
        return hdr_decode(image, file, err);
    if (starts_with(file, "v/1\x01"))
        return exr_decode(image, file, err);
    return fail(err, "not a Radiance (.hdr) or OpenEXR (.exr) image");
}

bool image_decode_radiance(struct image *image, struct bytes file, struct error *err)
{
    *image = (struct image){0};
    bool ok = decode_radiance(image, file, err);
    if (!ok)
        image_destroy(image);
    return ok;
}

bool image_read_radiance(struct image *image, const char *path, struct error *err)
{
    *image = (struct image){0};
    struct bytes file;
    if (!file_read(&file, path, IMAGE_RADIANCE_LIMIT_BYTES, err))
        return false;
    bool ok = image_decode_radiance(image, file, err);
    free(file.data);
    return ok || fail_within(err, "%s", path);
}
