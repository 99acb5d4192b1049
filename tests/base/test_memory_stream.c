// Text written to memory. tests/faults makes its allocations fail.
#include <string.h>

#include "base/memory.h"
#include "base/memory_stream.h"
#include "support/check.h"

TEST(it_holds_all_that_was_written_and_ends_with_a_zero)
{
    for (size_t count = 0; count < 30000; count = 3 * count + 1) {
        char *text;
        size_t size;
        FILE *stream = memory_stream_open(&text, &size);
        for (size_t i = 0; i < count; i++)
            fprintf(stream, "%9zu,", i);
        assert_int_equal(ftell(stream), 10 * count);
        assert_int_equal(fclose(stream), 0);
        assert_true(size == 10 * count && strlen(text) == size);
        for (size_t i = 0; i < count; i++)
            assert_int_equal(strtoul(text + 10 * i, NULL, 10), i);
        free(text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_holds_all_that_was_written_and_ends_with_a_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
