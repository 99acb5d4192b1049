// Rates and suspects, on a clock of the test's own.
#include "session/rate.h"
#include "session/suspects.h"
#include "support/check.h"

TEST(a_rate_allows_its_burst_and_then_its_pace_however_long_it_has_rested)
{
    struct rate rate = {0};
    for (int i = 0; i < 250 * RATE_BURST_S; i++)
        assert_true(rate_spend(&rate, 250, 1, 1e6));
    assert_false(rate_spend(&rate, 250, 1, 1e6));
    assert_false(rate_spend(&rate, 250, 126, 1e6 + 0.5));
    assert_true(rate_spend(&rate, 250, 125, 1e6 + 0.5));
    assert_false(rate_spend(&rate, 250, 1, 1e6 + 0.5));
}

TEST(only_a_loss_that_a_suspect_has_to_itself_bars_it_and_not_for_ever)
{
    static struct suspects suspects;
    for (int i = 0; i < 5; i++)
        suspects_blame(&suspects, 1, false, 2, 10);
    assert_false(suspects_find(&suspects, 1, 10)->is_barred);
    suspects_blame(&suspects, 2, true, 2, 10);
    assert_false(suspects_find(&suspects, 2, 10)->is_barred);
    suspects_blame(&suspects, 2, true, 2, 20);
    for (uint64_t key = 100; key < 100 + 2 * SUSPECT_LIMIT; key++)
        suspects_blame(&suspects, key, false, 2, 30);
    assert_null(suspects_find(&suspects, 1, 30));
    assert_true(suspects_find(&suspects, 2, 19 + SUSPECT_MEMORY_S)->is_barred);
    assert_null(suspects_find(&suspects, 2, 20 + SUSPECT_MEMORY_S));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rate_allows_its_burst_and_then_its_pace_however_long_it_has_rested),
        cmocka_unit_test(only_a_loss_that_a_suspect_has_to_itself_bars_it_and_not_for_ever),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
