// Lossy colour, with exact alpha.
#include <stdio.h>
#include <webp/encode.h>

#include "base/memory_stream.h"
#include "image/encoders.h"

enum { WEBP_QUALITY = 90 };
// libwebp's effort. Past 2, colour takes over twice the time to save 3% of its bytes. Past 0, alpha
// alone takes longer than rendering does.
enum { USUAL_METHOD = 2, HURRIED_METHOD = 0 };
// Method 0 does nothing to keep the blocks' headers within the 512 KiB that the format has for
// them.
enum { HURRIED_PIXEL_LIMIT = 1 << 22 };

static bool compress(WebPPicture *picture, const struct image *image)
{
    WebPConfig config;
    if (!WebPConfigPreset(&config, WEBP_PRESET_DEFAULT, WEBP_QUALITY)
        || !WebPPictureImportRGBA(picture, image->pixels, 4 * (int)image->width))
        return false;
    bool hurries =
        WebPPictureHasTransparency(picture) && image->width * image->height <= HURRIED_PIXEL_LIMIT;
    config.method = hurries ? HURRIED_METHOD : USUAL_METHOD;
    config.alpha_filtering = 0;
    config.thread_level = 1; // alpha beside colour
    return WebPEncode(&config, picture);
}

static int append(const uint8_t *data, size_t size, const WebPPicture *picture)
{
    return fwrite(data, 1, size, picture->custom_ptr) == size;
}

bool webp_encode(struct bytes *file, const struct image *image, struct pool *pool,
                 struct error *err)
{
    (void)pool;
    FILE *stream = memory_stream_open((char **)&file->data, &file->size);
    WebPPicture picture = {.width = (int)image->width,
                           .height = (int)image->height,
                           .writer = append,
                           .custom_ptr = stream};
    bool ok = stream && compress(&picture, image);
    WebPPictureFree(&picture);
    if (stream && fclose(stream) != 0)
        ok = false;
    if (picture.error_code == VP8_ENC_ERROR_BAD_DIMENSION)
        return fail_as(err, ERROR_LIMIT, "WebP holds at most %d pixels a side", WEBP_MAX_DIMENSION);
    return ok || fail_as(err, ERROR_INTERNAL, "cannot encode WebP: error %d", picture.error_code);
}
