#include "support/check.h"

#include "export/glb.h"

// No memory is behind the buffer, so nothing is written to it.
TEST(a_file_stops_short_of_4_gib)
{
    struct error err;
    uint8_t byte;
    struct glb glb = {&err, .buffer = {&byte}, .capacity = UINT32_MAX};
    expect_ok(glb_reserve(&glb, UINT32_MAX - 4), &err); // four more are for alignment
    expect_error(glb_reserve(&glb, UINT32_MAX - 3), &err, "would pass 4 GiB");
    assert_int_equal(err.code, ERROR_LIMIT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_file_stops_short_of_4_gib)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
