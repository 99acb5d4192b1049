#include "support/check.h"

#include <string.h>

#include "image/lut.h"

#define CORNERS "0 0 0\n1 0 0\n0 1 0\n1 1 0\n0 0 1\n1 0 1\n0 1 1\n1 1 1\n"

// From a block of just that size, so that a sanitizer sees any read past it.
static bool decode(struct lut *lut, const char *text, size_t size, struct error *err)
{
    struct bytes file = {memory_allocate(size, 1, err), size};
    bool ok = lut_decode(lut, (struct bytes){memcpy(file.data, text, size), size}, err);
    free(file.data);
    return ok;
}

static struct lut lut_of(const char *text)
{
    struct lut lut;
    struct error err;
    expect_ok(decode(&lut, text, strlen(text), &err), &err);
    return lut;
}

TEST(a_cube_reads_alike_however_it_was_saved)
{
    static const char *const files[] = {
        "LUT_3D_SIZE 2\n" CORNERS,
        "#Created by: an editor\n#Copyright: \xa9\nTITLE \"caf\xc3\xa9 #2\"\n\n#LUT size\n"
        "LUT_3D_SIZE 2\n\n#data domain\nDOMAIN_MIN 0.0 0.0 0.0\nDOMAIN_MAX 1.0 1.0 1.0\n\n"
        "#LUT data points\n" CORNERS "\n#END data\n",
        "\xef\xbb\xbfLUT_3D_SIZE\t2\r\nLUT_3D_INPUT_RANGE 0.0 1.0\r\n\r\n 0 0 0 \r\n1.\t0\t-0\r\n"
        "0 1e0 0\r\n+1 1 .0\r\n0 0 1\r1 0 1\r0 1 1 # cyan\r1.000000 1.000000 1.000000",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        struct lut lut = lut_of(files[i]);
        assert_true(lut.cube.size == 2 && !lut.curves.size);
        for (int row = 0; row < 8; row++)
            for (int c = 0; c < 3; c++)
                assert_true(lut.rows[row][c] == (row >> c & 1) && lut.cube.low[c] == 0
                            && lut.cube.high[c] == 1);
        lut_destroy(&lut);
    }
}

TEST(each_stage_has_its_own_range)
{
    struct lut lut = lut_of("LUT_1D_SIZE 2\nLUT_1D_INPUT_RANGE -1 4\nLUT_3D_SIZE 2\n"
                            "LUT_3D_INPUT_RANGE 0.25 2\n7 7 7\n8 8 8\n" CORNERS);
    assert_true(lut.curves.low[1] == -1 && lut.curves.high[2] == 4);
    assert_true(lut.cube.low[0] == 0.25f && lut.cube.high[1] == 2);
    assert_true(lut.rows[1][0] == 8 && lut.rows[3][0] == 1 && lut_row_count(&lut) == 10);
    lut_destroy(&lut);
    lut = lut_of("DOMAIN_MAX 2 3 4\nDOMAIN_MIN 0 1 -2\nLUT_1D_SIZE 2\n0 0 0\n1 1 1\n");
    assert_true(lut.curves.low[1] == 1 && lut.curves.low[2] == -2 && lut.curves.high[0] == 2);
    lut_destroy(&lut);
}

TEST(video_levels_become_full_ones)
{
    struct lut lut = lut_of("LUT_1D_SIZE 2\nLUT_IN_VIDEO_RANGE\nLUT_OUT_VIDEO_RANGE\n0 0 0\n1 1 1");
    expect_near(lut.curves.low[0], -64 / 876.0, 1e-6);
    expect_near(lut.curves.high[0], 959 / 876.0, 1e-6);
    expect_near(lut.rows[0][0], -64 / 876.0, 1e-6);
    expect_near(lut.rows[1][2], 959 / 876.0, 1e-6);
    lut_destroy(&lut);
}

TEST(a_bad_file_is_refused_with_its_line_and_cause)
{
    static const char *const cases[][2] = {
        {"", "not a .cube file"},
        {"\x89PNG\r\n", "line 1: the byte 0x89"},
        {"\xff\xfeL", "UTF-16"},
        {"0 0 0\n", "line 1: LUT_1D_SIZE or LUT_3D_SIZE must come before"},
        {"LUT_3D_SIZE 257\n", "from 2 to 256"},
        {"LUT_1D_SIZE 1\n0 0 0", "from 2 to 65536"},
        {"LUT_3D_SIZE 2.5\n", "whole number"},
        {"LUT_3D_SIZE 256\n" CORNERS, "has 8 rows, where its size gives 16777216"},
        {"LUT_1D_SIZE 2\n" CORNERS, "line 4: the table has more than the 2 rows"},
        {"LUT_2D_SIZE 2\n", "unknown keyword \"LUT_2D_SIZE\""},
        {"LUT_1D_SIZE 2\nLUT_1D_SIZE 2\n", "line 2: LUT_1D_SIZE comes twice"},
        {"LUT_1D_SIZE 2\r\n0 0 0\r\nDOMAIN_MAX 2 2 2\r\n", "line 3: DOMAIN_MAX comes after"},
        {"LUT_1D_SIZE 2\n0 0\n", "line 2: there are 2 numbers, where 3"},
        {"LUT_1D_SIZE 2\n0 0 0 1\n", "there are 4 numbers"},
        {"LUT_1D_SIZE 2\n0,5 0 0\n", "\"0,5\" is not a number; decimals follow a point"},
        {"LUT_1D_SIZE 2\n0 nan 0\n", "\"nan\" is not a number"},
        {"LUT_1D_SIZE 2\n0 1e99 0\n", "\"1e99\" is not a number"},
        {"LUT_3D_SIZE 2\nDOMAIN_MIN 0 1 0\n" CORNERS, "the domain runs from 1 to 1"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct lut lut;
        struct error err;
        expect_error(decode(&lut, cases[i][0], strlen(cases[i][0]), &err), &err, cases[i][1]);
        assert_null(lut.rows);
    }
}

TEST(no_truncated_file_passes)
{
    static const char whole[] = "TITLE \"t\"\r\nLUT_3D_SIZE 2\r\nDOMAIN_MAX 1 1 1\r\n" CORNERS;
    for (size_t size = 0; size < strlen(whole) - 1; size++)
        assert_false(decode(&(struct lut){0}, whole, size, &(struct error){0}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cube_reads_alike_however_it_was_saved),
        cmocka_unit_test(each_stage_has_its_own_range),
        cmocka_unit_test(video_levels_become_full_ones),
        cmocka_unit_test(a_bad_file_is_refused_with_its_line_and_cause),
        cmocka_unit_test(no_truncated_file_passes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
