// OpenEXR. This file is C++ because neither C interface will do: OpenEXRCore 3.1 cannot read DWA
// compression, and ImfCRgbaFile.h has only half floats, which a sun overflows.
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputFile.h>
#include <ImfOutputFile.h>
#include <ImfRgbaFile.h>
#include <ImfStdIO.h>
#include <cstring>
#include <mutex>
#include <stdexcept>
#include <stdlib.h>
#include <vector>

extern "C" {
#include "base/pool.h"
#include "image/codecs.h"
}

static const char *const channel_names[] = {
    "R",        "G",        "B",        "A",       "raw.R",    "raw.G",    "raw.B",    "raw.A",
    "albedo.R", "albedo.G", "albedo.B", "depth.Z", "normal.X", "normal.Y", "normal.Z", "samples.Y"};

static int channel_count(const struct image *image)
{
    return static_cast<int>(image_pixel_bytes(image->format) / sizeof(float));
}

static Imf::Slice slice_of(const struct image *image, int channel, const Imath::Box2i &window)
{
    size_t pixel_bytes = image_pixel_bytes(image->format);
    double where_absent = channel == 3 ? 1 : 0;
    return Imf::Slice::Make(Imf::FLOAT, static_cast<float *>(image->pixels) + channel, window,
                            pixel_bytes, pixel_bytes * image->width, 1, 1, where_absent);
}

static Imf::FrameBuffer frame_of(const struct image *image, const Imath::Box2i &window, bool grey)
{
    Imf::FrameBuffer frame;
    for (int i = 0; i < channel_count(image); i++)
        frame.insert(grey && i == 0 ? "Y" : channel_names[i], slice_of(image, i, window));
    return frame;
}

static void spread_grey(const struct image *image)
{
    float *pixel = static_cast<float *>(image->pixels);
    for (size_t i = 0; i < size_t{image->width} * image->height; i++, pixel += 4)
        pixel[1] = pixel[2] = pixel[0];
}

// Only the library's half-float interface rebuilds colour from subsampled chroma, and only it
// writes such files.
static void read_luminance_chroma(const struct image *image, Imf::IStream &stream)
{
    stream.seekg(0);
    Imf::RgbaInputFile input(stream);
    Imath::Box2i window = input.dataWindow();
    std::vector<Imf::Rgba> row(image->width);
    input.setFrameBuffer(row.data() - window.min.x, 1, 0);
    float *out = static_cast<float *>(image->pixels);
    for (int y = window.min.y; y <= window.max.y; y++) {
        input.readPixels(y);
        for (const Imf::Rgba &pixel : row)
            for (float value : {pixel.r, pixel.g, pixel.b, pixel.a})
                *out++ = value;
    }
}

static bool read_pixels(struct image *image, Imf::IStream &stream, error *err)
{
    Imf::InputFile input(stream);
    const Imf::ChannelList &channels = input.header().channels();
    bool grey = !channels.findChannel("R");
    if (grey && !channels.findChannel("Y"))
        return fail(err, "the OpenEXR image needs channels R, G and B, or Y");
    Imath::Box2i window = input.header().dataWindow();
    if (!image_create(image, window.size().x + 1, window.size().y + 1, IMAGE_RGBA32F, err))
        return false;
    if (grey && channels.findChannel("RY")) {
        read_luminance_chroma(image, stream);
        return true;
    }
    input.setFrameBuffer(frame_of(image, window, grey));
    input.readPixels(window.min.y, window.max.y);
    if (grey)
        spread_grey(image);
    return true;
}

// The library sizes its tables from the header as it opens a file, so it must know the limit.
static void configure_library()
{
    static std::once_flag configured;
    std::call_once(configured, [] {
        Imf::Header::setMaxImageSize(IMAGE_SIDE_LIMIT, IMAGE_SIDE_LIMIT);
        Imf::Header::setMaxTileSize(IMAGE_SIDE_LIMIT, IMAGE_SIDE_LIMIT);
        Imf::setGlobalThreadCount(static_cast<int>(pool_core_count()));
    });
}

bool exr_decode(struct image *image, bytes file, error *err)
{
    try {
        configure_library();
        Imf::StdISStream stream;
        stream.str(std::string(reinterpret_cast<char *>(file.data), file.size));
        return read_pixels(image, stream, err);
    } catch (const std::exception &exception) {
        // The library's first sentence only names the stream, as "(string)".
        static const char stream_name[] = "\"(string)\". ";
        const char *named = strstr(exception.what(), stream_name);
        return fail(err, "broken OpenEXR image: %s",
                    named ? named + strlen(stream_name) : exception.what());
    }
}

static void write_pixels(Imf::OStream &stream, const struct image *image)
{
    Imf::Header header(static_cast<int>(image->width), static_cast<int>(image->height));
    for (int i = 0; i < channel_count(image); i++)
        header.channels().insert(channel_names[i], Imf::Channel(Imf::FLOAT));
    Imf::OutputFile output(stream, header);
    output.setFrameBuffer(frame_of(image, header.dataWindow(), false));
    output.writePixels(static_cast<int>(image->height));
}

bool exr_encode(bytes *file, const struct image *image, error *err)
{
    try {
        configure_library();
        Imf::StdOSStream stream;
        write_pixels(stream, image);
        std::string encoded = stream.str();
        *file = {static_cast<uint8_t *>(memory_allocate(encoded.size(), 1, err)), encoded.size()};
        return file->data && memcpy(file->data, encoded.data(), file->size);
    } catch (const std::exception &exception) {
        return fail_as(err, ERROR_INTERNAL, "cannot encode OpenEXR: %s", exception.what());
    }
}
