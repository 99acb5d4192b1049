#include "support/check.h"

#include "access/quota.h"
#include "base/memory.h"

static struct address address_of(const char *text)
{
    struct proxies proxies = {0};
    struct error err;
    expect_ok(proxies_add(&proxies, text, &err), &err);
    return proxies.networks[0].address;
}

static struct quotas *create_quotas(void)
{
    struct quota_limits limits = quota_defaults();
    struct error err;
    struct quotas *quotas = quotas_create(&limits, &err);
    expect_ok(quotas, &err);
    return quotas;
}

TEST(the_client_is_the_last_entry_that_is_not_a_proxy)
{
    static const struct {
        const char *peer, *forwarded, *client;
    } cases[] = {
        {"192.0.2.1", "198.51.100.7", "192.0.2.1"},
        {"10.16.0.1", "198.51.100.7", "10.16.0.1"},
        {"10.15.0.1", "198.51.100.7", "198.51.100.7"},
        {"::ffff:10.0.0.1", "203.0.113.9, 198.51.100.7", "198.51.100.7"},
        {"10.0.0.1", "203.0.113.9,198.51.100.7:4711 ,\t10.0.0.2", "198.51.100.7"},
        {"fd00::1", "[2001:db8::1]:4711", "2001:db8::1"},
        {"fd00::1", "2001:db8::1", "2001:db8::1"},
        {"10.0.0.1", "198.51.100.7, unknown", "10.0.0.1"},
        {"10.0.0.1", "198.51.100.7,", "10.0.0.1"},
        {"10.0.0.1", "", "10.0.0.1"},
        {"10.0.0.1", "[", "10.0.0.1"},
        {"10.0.0.1", "10.0.0.2", "10.0.0.2"},
    };
    struct proxies proxies = {0};
    struct error err;
    expect_ok(proxies_add(&proxies, "10.1.2.3/12", &err) && proxies_add(&proxies, "fd00::/8", &err),
              &err);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct address address = address_of(cases[i].peer);
        proxies_follow(&proxies, &address, cases[i].forwarded);
        char text[ADDRESS_TEXT_BYTES];
        address_print(text, address);
        assert_string_equal(text, cases[i].client);
    }
}

TEST(a_proxy_must_be_an_address_or_a_network)
{
    static const char *const bad[] = {"",       "proxy.example", "10.0.0.0/33", "10.0.0.0/",
                                      "::/129", "10.0.0.0/-1",   "10.0.0.1:80", "10.0.0"};
    struct proxies proxies = {0};
    struct error err;
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        expect_error(proxies_add(&proxies, bad[i], &err), &err, "is not an address or a network");
    for (int i = 0; i < PROXY_LIMIT; i++)
        expect_ok(proxies_add(&proxies, "::1", &err), &err);
    expect_error(proxies_add(&proxies, "::1", &err), &err, "may be 64 proxies");
}

TEST(each_default_holds_at_its_edge_and_for_that_address_alone)
{
    struct quota_client one = {create_quotas(), .address = address_of("2001:db8:1::1")};
    struct quota_client same = {one.quotas, .address = address_of("2001:db8:1:ffff::2")};
    struct quota_client other = {one.quotas, .address = address_of("2001:db8:2::1")};
    struct error err;
    for (int kind = 0; kind < QUOTA_KIND_COUNT; kind++) {
        uint32_t limit = quota_defaults().per_address[kind];
        expect_ok(quota_take(&one, kind, limit, &err) && quota_take(&other, kind, 1, &err), &err);
        expect_error(quota_take(&same, kind, 1, &err), &err, "one address may have");
        assert_int_equal(err.code, ERROR_BUSY);
        quota_return(&one, kind, limit);
        quota_return(&other, kind, 1);
    }
    assert_int_equal(quotas_count(one.quotas), 0);
    assert_true(quota_owner(&one) == quota_owner(&same)
                && quota_owner(&one) != quota_owner(&other));
    quotas_destroy(one.quotas);
}

TEST(a_token_is_counted_across_addresses_and_a_refusal_costs_nothing)
{
    struct quotas *quotas = create_quotas();
    struct quota_client clients[] = {{quotas, address_of("192.0.2.1"), 7},
                                     {quotas, address_of("192.0.2.2"), 7},
                                     {quotas, address_of("192.0.2.3"), 7}};
    struct error err;
    for (int i = 0; i < 2; i++)
        expect_ok(quota_take(&clients[i], QUOTA_SESSIONS, 1024, &err), &err);
    expect_error(quota_take(&clients[2], QUOTA_SESSIONS, 1, &err), &err,
                 "one token may have 2048 sessions at once (--sessions-per-token)");
    clients[2].token = 8;
    expect_ok(quota_take(&clients[2], QUOTA_SESSIONS, 1024, &err), &err);
    quotas_destroy(quotas);
}

TEST(what_was_spent_comes_back_over_a_day_and_is_then_forgotten)
{
    struct quota_client client = {create_quotas(), .address = address_of("192.0.2.1")};
    struct error err;
    expect_ok(quota_take_at(&client, QUOTA_ROOMS, 64, 0, &err), &err);
    expect_error(quota_take_at(&client, QUOTA_ROOMS, 17, 6 * 3600, &err), &err,
                 "64 new rooms a day");
    expect_ok(quota_take_at(&client, QUOTA_ROOMS, 16, 6 * 3600, &err), &err);
    expect_ok(quota_take_at(&client, QUOTA_STILLS, 0, 30 * 3600, &err), &err);
    assert_int_equal(quotas_count(client.quotas), 0);
    quotas_destroy(client.quotas);
}

TEST(a_great_many_addresses_neither_fill_memory_nor_keep_newcomers_out)
{
    struct quota_client client = {.quotas = create_quotas()};
    struct error err;
    for (uint32_t i = 0; i < (1 << 17) + 100; i++) {
        client.address =
            (struct address){{0x20, (uint8_t)(i >> 16), (uint8_t)(i >> 8), (uint8_t)i}};
        expect_ok(quota_take_at(&client, QUOTA_ROOMS, 1, 0, &err), &err);
    }
    assert_int_equal(quotas_count(client.quotas), 1 << 17);
    quotas_destroy(client.quotas);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_client_is_the_last_entry_that_is_not_a_proxy),
        cmocka_unit_test(a_proxy_must_be_an_address_or_a_network),
        cmocka_unit_test(each_default_holds_at_its_edge_and_for_that_address_alone),
        cmocka_unit_test(a_token_is_counted_across_addresses_and_a_refusal_costs_nothing),
        cmocka_unit_test(what_was_spent_comes_back_over_a_day_and_is_then_forgotten),
        cmocka_unit_test(a_great_many_addresses_neither_fill_memory_nor_keep_newcomers_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
