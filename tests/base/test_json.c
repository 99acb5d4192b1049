#include "support/check.h"

#include <string.h>

#include "base/json.h"
#include "base/memory.h"

// From a block of exactly `size` bytes, so that the sanitizer sees any read past the end.
static cJSON *parse_exactly(const char *text, size_t size, struct error *err)
{
    char *copy = memory_allocate(size, 1, err);
    memcpy(copy, text, size);
    cJSON *value = json_parse(copy, size, err);
    free(copy);
    return value;
}

static bool parses(const char *text, size_t size, struct error *err)
{
    cJSON *value = parse_exactly(text, size, err);
    bool ok = value != NULL;
    cJSON_Delete(value);
    return ok;
}

TEST(every_legal_spelling_gives_its_value)
{
    static const char *const cases[][2] = {
        {"\xef\xbb\xbf{\"a\" :\t1}\r\n", "{\"a\":1}"},
        {" [0, -0.5, 1E2, 25e-2, 1e+1] ", "[0,-0.5,100,0.25,10]"},
        {"[true,false,null,{},[]]", "[true,false,null,{},[]]"},
        {"\"\\u00e9\\/\\ud83d\\ude00\"", "\"é/😀\""},
        {"\"é € 😀 \\\\u0000\"", "\"é € 😀 \\\\u0000\""},
        {"7", "7"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error err;
        cJSON *value = parse_exactly(cases[i][0], strlen(cases[i][0]), &err);
        expect_ok(value, &err);
        char *printed = cJSON_PrintUnformatted(value);
        assert_string_equal(printed, cases[i][1]);
        cJSON_free(printed);
        cJSON_Delete(value);
    }
}

TEST(what_the_standard_forbids_is_refused_with_its_place)
{
    static const char *const cases[][2] = {
        {"", "empty text"},
        {" \n", "syntax error"},
        {"{\"a\": 1,}", "line 1, column 9: a comma before"},
        {"[1,\n]", "line 2, column 1: a comma before"},
        {"{\n  \"é\": 01}", "line 2, column 9: bad number"},
        {"[1.]", "bad number"},
        {"[-]", "bad number"},
        {"[1e]", "bad number"},
        {"[.5]", "unexpected character"},
        {"[NaN]", "unexpected character"},
        {"{'a': 1}", "column 2: strings need straight double quotes"},
        {"{“a”: 1}", "column 2: strings need straight double quotes"},
        {"{} // note", "column 4: JSON has no comments"},
        {"{} {}", "column 4: text after the value"},
        {"[tru]", "syntax error"},
        {"\"open", "unfinished string"},
        {"\"a\tb\"", "control character"},
        {"\"a\\u0000b\"", "column 3: bad escape"},
        {"\"\\u12g4\"", "bad escape"},
        {"\"C:\\models\"", "bad escape"},
        {"\"\\ud83d\"", "syntax error"},
        {"\"\\ude00\"", "syntax error"},
        {"\"caf\xe9\"", "column 5: not UTF-8"},
        {"\xff\xfe{", "column 1: not UTF-8"},
        {"\"\xc0\xaf\"", "not UTF-8"},
        {"\"\xe0\x80\xaf\"", "not UTF-8"},
        {"\"\xed\xa0\x80\"", "not UTF-8"},
        {"\"\xf4\x90\x80\x80\"", "not UTF-8"},
    };
    struct error err;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_error(parses(cases[i][0], strlen(cases[i][0]), &err), &err, cases[i][1]);
    expect_error(parses("{\0}\0", 4, &err), &err, "column 2: not UTF-8");
}

TEST(every_truncation_is_refused)
{
    const char text[] = "{\"é\\u20ac\\n😀\": [-1.5e+3, true, null, {\"b\": false}]}";
    struct error err;
    expect_ok(parses(text, strlen(text), &err), &err);
    for (size_t size = 0; size < strlen(text); size++)
        expect_error(parses(text, size, &err), &err, "invalid JSON at line 1");
}

static bool nesting_parses(size_t depth, struct error *err)
{
    char text[2 * JSON_DEPTH_LIMIT + 2];
    memset(text, '[', depth);
    memset(text + depth, ']', depth);
    return parses(text, 2 * depth, err);
}

TEST(nesting_stops_at_its_limit)
{
    struct error err;
    expect_ok(nesting_parses(JSON_DEPTH_LIMIT, &err), &err);
    expect_error(nesting_parses(JSON_DEPTH_LIMIT + 1, &err), &err, "nested more than 64 deep");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_legal_spelling_gives_its_value),
        cmocka_unit_test(what_the_standard_forbids_is_refused_with_its_place),
        cmocka_unit_test(every_truncation_is_refused),
        cmocka_unit_test(nesting_stops_at_its_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
