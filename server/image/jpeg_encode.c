#include <turbojpeg.h>

#include "image/encoders.h"

enum { JPEG_QUALITY = 95 };

bool jpeg_encode_image(struct bytes *file, const struct image *image, struct pool *pool,
                       struct error *err)
{
    (void)pool;
    int width = (int)image->width, height = (int)image->height;
    unsigned long size = tjBufSize(width, height, TJSAMP_444);
    if (!allocate(file->data, size, err))
        return false;
    tjhandle jpeg = tjInitCompress();
    if (!jpeg)
        return fail_as(err, ERROR_INTERNAL, "out of memory for a JPEG encoder");
    bool ok = tjCompress2(jpeg, image->pixels, width, 0, height, TJPF_RGBA, &file->data, &size,
                          TJSAMP_444, JPEG_QUALITY, TJFLAG_NOREALLOC | TJFLAG_ACCURATEDCT)
                  == 0
              || fail_as(err, ERROR_INTERNAL, "cannot encode JPEG: %s", tjGetErrorStr2(jpeg));
    tjDestroy(jpeg);
    uint8_t *fitted = realloc(file->data, size); // the bound is many times the usual size
    *file = (struct bytes){fitted ? fitted : file->data, size};
    return ok;
}
