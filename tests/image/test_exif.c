#include "image/exif.h"
#include "support/check.h"

// Two entries: the width as a LONG, then the orientation as a SHORT.
static const char little[] = "II*\0\x08\0\0\0\x02\0"
                             "\x00\x01\x04\0\x01\0\0\0\x03\0\0\0"
                             "\x12\x01\x03\0\x01\0\0\0\x06\0";
static const char big[] = "Exif\0\0MM\0*\0\0\0\x08\0\x01"
                          "\x01\x12\0\x03\0\0\0\x01\0\x08";

// The copy ends where the data does, so that the sanitizer sees a read past it.
static unsigned orientation_of(const char *data, size_t size, size_t place, uint8_t byte)
{
    struct bytes exif = memory_copy(data, size);
    if (place < size)
        exif.data[place] = byte;
    unsigned orientation = exif_orientation(exif);
    free(exif.data);
    return orientation;
}

TEST(either_byte_order_is_read_and_data_that_is_cut_short_is_upright)
{
    for (size_t size = 0; size < sizeof little; size++)
        assert_int_equal(orientation_of(little, size, SIZE_MAX, 0),
                         size + 1 < sizeof little ? 1 : 6);
    for (size_t size = 0; size < sizeof big; size++)
        assert_int_equal(orientation_of(big, size, SIZE_MAX, 0), size + 1 < sizeof big ? 1 : 8);
}

TEST(any_damage_leaves_an_orientation)
{
    for (size_t place = 0; place + 1 < sizeof little; place++)
        for (int byte = 0; byte <= UINT8_MAX; byte++)
            assert_in_range(orientation_of(little, sizeof little - 1, place, (uint8_t)byte), 1, 8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(either_byte_order_is_read_and_data_that_is_cut_short_is_upright),
        cmocka_unit_test(any_damage_leaves_an_orientation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
