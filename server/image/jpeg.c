// Decodes through libjpeg's own interface, because TurboJPEG reports only a file's first warning.
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include <jpeglib.h> // needs stdio.h

#include <jerror.h> // needs jpeglib.h

#include "image/codecs.h"

enum { SCAN_LIMIT = 500 }; // a scan of a few bytes can cost a pass over the whole picture

// A progressive JPEG holds all its coefficients, however small the result: 3 to 6 bytes a pixel.
enum { DIVIDED_LIMIT_BYTES = 512 << 20 };

struct decoder {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    jmp_buf failure;
    struct error *err;
    struct image_notes *notes; // or NULL
    uint32_t divisor;          // or 0
};

static void on_error(j_common_ptr jpeg)
{
    struct decoder *decoder = jpeg->client_data;
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    if (jpeg->err->msg_code == JERR_NO_BACKING_STORE)
        error_set(decoder->err, ERROR_LIMIT, "the JPEG is progressive and too large to decode");
    else
        error_set(decoder->err, ERROR_INVALID, "broken JPEG: %s", message);
    longjmp(decoder->failure, 1);
}

// Warnings about stray bytes or odd markers leave the picture whole. Where data ends early, libjpeg
// also only warns, and would paint the rest grey.
static void on_message(j_common_ptr jpeg, int level)
{
    int code = jpeg->err->msg_code;
    if (level < 0 && (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER))
        on_error(jpeg);
}

static void on_progress(j_common_ptr jpeg)
{
    struct decoder *decoder = jpeg->client_data;
    if (decoder->jpeg.input_scan_number <= SCAN_LIMIT)
        return;
    error_set(decoder->err, ERROR_LIMIT, "the JPEG has more than %d scans", SCAN_LIMIT);
    longjmp(decoder->failure, 1);
}

static void read_rows(j_decompress_ptr jpeg, uint8_t *pixels)
{
    jpeg->out_color_space = JCS_EXT_RGBA;
    jpeg_start_decompress(jpeg);
    while (jpeg->output_scanline < jpeg->output_height) {
        JSAMPROW row = pixels + 4 * (size_t)jpeg->output_width * jpeg->output_scanline;
        jpeg_read_scanlines(jpeg, &row, 1);
    }
}

// XMP is in an APP1 segment too.
static void take_notes(j_decompress_ptr jpeg, struct image_notes *notes)
{
    for (jpeg_saved_marker_ptr it = jpeg->marker_list; it && !notes->exif.data; it = it->next)
        if (it->marker == JPEG_APP0 + 1 && it->data_length >= 6 && !memcmp(it->data, "Exif", 5))
            notes->exif = memory_copy(it->data, it->data_length);
    unsigned size = 0;
    jpeg_read_icc_profile(jpeg, &notes->icc.data, &size);
    notes->icc.size = size;
}

static bool run_decoder(struct decoder *decoder, struct image *image, struct bytes file)
{
    j_decompress_ptr jpeg = &decoder->jpeg;
    if (setjmp(decoder->failure))
        return false;
    jpeg_create_decompress(jpeg);
    jpeg->progress = &decoder->progress;
    jpeg_mem_src(jpeg, file.data, file.size);
    for (int app = 1; decoder->notes && app <= 2; app++)
        jpeg_save_markers(jpeg, JPEG_APP0 + app, UINT16_MAX);
    jpeg_read_header(jpeg, TRUE);
    if (decoder->notes)
        take_notes(jpeg, decoder->notes);
    if (decoder->divisor) {
        jpeg->scale_num = 1;
        jpeg->scale_denom = decoder->divisor;
        jpeg->mem->max_memory_to_use = DIVIDED_LIMIT_BYTES;
    }
    if (jpeg->out_color_space == JCS_CMYK)
        return fail(decoder->err, "the JPEG is in CMYK; save it as RGB");
    image->width = jpeg->image_width;
    image->height = jpeg->image_height;
    if (image->pixels)
        read_rows(jpeg, image->pixels);
    return true;
}

// Reads the size, and the pixels if the image has room for them.
static bool read_jpeg(struct image *image, struct bytes file, struct decoder decoder)
{
    decoder.progress.progress_monitor = on_progress;
    decoder.jpeg.client_data = &decoder;
    decoder.jpeg.err = jpeg_std_error(&decoder.errors);
    decoder.errors.error_exit = on_error;
    decoder.errors.emit_message = on_message;
    bool ok = run_decoder(&decoder, image, file);
    jpeg_destroy_decompress(&decoder.jpeg);
    return ok;
}

bool jpeg_measure(struct image *image, struct bytes file, struct error *err)
{
    *image = (struct image){0};
    return read_jpeg(image, file, (struct decoder){.err = err});
}

bool jpeg_decode_into(const struct image *image, struct bytes file, struct error *err)
{
    return jpeg_decode_divided(image, file, 0, err);
}

bool jpeg_decode_divided(const struct image *image, struct bytes file, uint32_t divisor,
                         struct error *err)
{
    struct image target = *image;
    return read_jpeg(&target, file, (struct decoder){.err = err, .divisor = divisor});
}

void jpeg_read_notes(struct image_notes *notes, struct bytes file)
{
    struct error ignored;
    read_jpeg(&(struct image){0}, file, (struct decoder){.err = &ignored, .notes = notes});
}
