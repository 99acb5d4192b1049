// EXIF data is a TIFF file. Only its first directory is read (TIFF 6.0, section 2).
#include "image/exif.h"

#include <string.h>

enum { ENTRY_BYTES = 12, ORIENTATION_TAG = 274, TYPE_SHORT = 3, TYPE_LONG = 4 };

// 0 past the end.
static uint32_t number_at(struct bytes tiff, size_t offset, size_t size)
{
    uint32_t number = 0;
    if (offset > tiff.size || size > tiff.size - offset)
        return 0;
    for (size_t i = 0; i < size; i++)
        number = number << 8 | tiff.data[offset + (tiff.data[0] == 'M' ? i : size - 1 - i)];
    return number;
}

unsigned exif_orientation(struct bytes exif)
{
    // A JPEG has this prefix, and some programs copy it into a PNG or WebP.
    if (exif.size >= 6 && memcmp(exif.data, "Exif\0", 5) == 0)
        exif = (struct bytes){exif.data + 6, exif.size - 6};
    if (number_at(exif, 2, 2) != 42)
        return 1;
    size_t directory = number_at(exif, 4, 4), count = number_at(exif, directory, 2);
    for (size_t i = 0, entry = directory + 2; i < count; i++, entry += ENTRY_BYTES) {
        uint32_t type = number_at(exif, entry + 2, 2);
        uint32_t value = number_at(exif, entry + 8, type == TYPE_LONG ? 4 : 2);
        if (number_at(exif, entry, 2) == ORIENTATION_TAG
            && (type == TYPE_SHORT || type == TYPE_LONG))
            return value >= 1 && value <= 8 ? value : 1;
    }
    return 1;
}
