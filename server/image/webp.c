#include <webp/decode.h>
#include <webp/demux.h>

#include "image/codecs.h"

bool webp_measure(struct image *image, struct bytes file, struct error *err)
{
    WebPBitstreamFeatures features;
    if (WebPGetFeatures(file.data, file.size, &features) != VP8_STATUS_OK)
        return fail(err, "broken WebP: its header cannot be read");
    *image = (struct image){.width = (uint32_t)features.width, .height = (uint32_t)features.height};
    return !features.has_animation || fail(err, "the WebP is animated; save one frame of it");
}

bool webp_decode_into(const struct image *image, struct bytes file, struct error *err)
{
    size_t row_bytes = 4 * (size_t)image->width;
    return WebPDecodeRGBAInto(file.data, file.size, image->pixels, row_bytes * image->height,
                              (int)row_bytes)
           || fail(err, "broken WebP: it is cut short or damaged");
}

static struct bytes copy_chunk(const WebPDemuxer *webp, const char *name)
{
    WebPChunkIterator found;
    if (!WebPDemuxGetChunk(webp, name, 1, &found))
        return (struct bytes){0};
    struct bytes copy = memory_copy(found.chunk.bytes, found.chunk.size);
    WebPDemuxReleaseChunkIterator(&found);
    return copy;
}

void webp_read_notes(struct image_notes *notes, struct bytes file)
{
    WebPDemuxer *webp = WebPDemux(&(WebPData){file.data, file.size});
    if (webp)
        *notes = (struct image_notes){copy_chunk(webp, "EXIF"), copy_chunk(webp, "ICCP")};
    WebPDemuxDelete(webp);
}
