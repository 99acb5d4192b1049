#include <spng.h>

#include "image/codecs.h"

// Bounds what compressed text and profiles may inflate to.
enum { CHUNK_LIMIT_BYTES = 64 << 20 };

static int open_png(spng_ctx **png, struct bytes file)
{
    *png = spng_ctx_new(0);
    if (!*png)
        return SPNG_EMEM;
    int status = spng_set_chunk_limits(*png, CHUNK_LIMIT_BYTES, CHUNK_LIMIT_BYTES);
    return status ? status : spng_set_png_buffer(*png, file.data, file.size);
}

static bool close_png(spng_ctx *png, int status, struct error *err)
{
    spng_ctx_free(png);
    return status == 0 || fail(err, "broken PNG: %s", spng_strerror(status));
}

bool png_measure(struct image *image, struct bytes file, struct error *err)
{
    spng_ctx *png;
    struct spng_ihdr header = {0};
    int status = open_png(&png, file);
    if (status == 0)
        status = spng_get_ihdr(png, &header);
    *image = (struct image){.width = header.width, .height = header.height};
    return close_png(png, status, err);
}

bool png_decode_into(const struct image *image, struct bytes file, struct error *err)
{
    spng_ctx *png;
    int status = open_png(&png, file);
    if (status == 0)
        status = spng_decode_image(png, image->pixels, (size_t)image->width * image->height * 4,
                                   SPNG_FMT_RGBA8, SPNG_DECODE_TRNS);
    return close_png(png, status, err);
}

// As in browsers, an eXIf chunk after the pixels does not count.
void png_read_notes(struct image_notes *notes, struct bytes file)
{
    spng_ctx *png;
    struct spng_exif exif;
    struct spng_iccp icc;
    bool is_open = open_png(&png, file) == 0;
    if (is_open && spng_get_exif(png, &exif) == 0)
        notes->exif = memory_copy(exif.data, exif.length);
    if (is_open && spng_get_iccp(png, &icc) == 0)
        notes->icc = memory_copy(icc.profile, icc.profile_len);
    spng_ctx_free(png);
}
