// What reaches standard error.
#include <cjson/cJSON.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/json.h"
#include "base/log.h"
#include "support/scratch.h"

static int real_stderr;

static void capture(void)
{
    int file = open(scratch_path("log").text, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    real_stderr = dup(STDERR_FILENO);
    dup2(file, STDERR_FILENO);
    close(file);
}

static char *captured(void)
{
    log_end_serving();
    dup2(real_stderr, STDERR_FILENO);
    close(real_stderr);
    return (char *)expect_file(scratch_path("log").text).data;
}

static cJSON *captured_events(void)
{
    cJSON *events = cJSON_CreateArray();
    char *text = captured(), *rest = text;
    for (const char *line; *(line = strsep(&rest, "\n"));) {
        struct error err;
        expect_ok(cJSON_AddItemToArray(events, json_parse(line, strlen(line), &err)), &err);
    }
    free(text);
    return events;
}

static const char *text_of(const cJSON *event, const char *name)
{
    return cJSON_GetStringValue(cJSON_GetObjectItem(event, name));
}

#define NAME "a\"b\\c\n{\"event\":\"x\"}\x1b[2J\xc2\x9b\xe2\x80\xae \xc3\xa9"
#define TOKEN "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJhIn0.c2ln-_w"

TEST(a_person_gets_one_plain_line)
{
    capture();
    log_warning_with("test.event", LOG_FIELDS(LOG_NUMBER("n", 1)), "%s\xff ?token=%s&", NAME,
                     TOKEN);
    char *text = captured();
    assert_string_equal(text, "pathcast: warning: a\"b\\c?{\"event\":\"x\"}?[2J?"
                              "? \xc3\xa9?"
                              " ?token=[token]&\n");
    free(text);
}

TEST(a_collector_gets_the_text_as_it_was_but_no_token)
{
    capture();
    log_begin_serving(LOG_FORMAT_AUTO);
    log_error_with("test.event",
                   LOG_FIELDS(LOG_TEXT("name", NAME), LOG_TEXT("header", "Bearer " TOKEN),
                              LOG_NUMBER("bytes", 1ull << 40), LOG_NUMBER("rate", NAN)),
                   "no %s", NAME);
    cJSON *events = captured_events(), *event = events->child;
    assert_int_equal(cJSON_GetArraySize(events), 1);
    assert_int_equal(strlen(text_of(event, "time")), strlen("2027-01-04T17:00:00.000Z"));
    assert_string_equal(text_of(event, "level"), "error");
    assert_string_equal(text_of(event, "event"), "test.event");
    assert_string_equal(text_of(event, "message"), "no " NAME);
    assert_string_equal(text_of(event, "name"), NAME);
    assert_string_equal(text_of(event, "header"), "Bearer [token]");
    assert_true(cJSON_GetObjectItem(event, "bytes")->valuedouble == 0x1p40);
    assert_true(cJSON_IsNull(cJSON_GetObjectItem(event, "rate")));
    cJSON_Delete(events);
}

TEST(text_of_any_length_leaves_the_line_whole)
{
    static char text[5000];
    struct log_field fields[20] = {0};
    for (size_t i = 0; i + 1 < COUNT_OF(fields); i++)
        fields[i] = LOG_TEXT(&"abcdefghijklmnopqrst"[i], text);
    uint64_t seed = 1;
    capture();
    log_begin_serving(LOG_FORMAT_JSON);
    for (int line = 0; line < LOG_BURST; line++) {
        for (size_t i = 0; i < 50 * (size_t)line; i++)
            text[i] = (char)(int)(1 + (line % 2 ? 30 : 255) * random_unit(&seed));
        log_info_with("test.event", fields, "%s", text);
    }
    cJSON *events = captured_events();
    assert_int_equal(cJSON_GetArraySize(events), LOG_BURST);
    cJSON_Delete(events);
}

TEST(a_flood_is_counted_and_hides_no_other_event)
{
    enum { FLOOD = 20000 };
    capture();
    log_begin_serving(LOG_FORMAT_JSON);
    for (int i = 0; i < FLOOD; i++) {
        if (i == FLOOD / 2)
            usleep(1100000);
        log_warning("test.flood", "refused");
    }
    log_error("test.rare", "once");
    cJSON *events = captured_events();
    int lines = 0, dropped = 0, rare = 0;
    for (const cJSON *event = events->child; event; event = event->next) {
        const cJSON *count = cJSON_GetObjectItem(event, "dropped");
        lines += strcmp(text_of(event, "message"), "refused") == 0;
        rare += strcmp(text_of(event, "event"), "test.rare") == 0;
        dropped += count ? count->valueint : 0;
    }
    assert_in_range(lines, LOG_BURST + 1, LOG_BURST + 30);
    assert_true(lines + dropped == FLOOD && rare == 1);
    cJSON_Delete(events);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_person_gets_one_plain_line),
        cmocka_unit_test(a_collector_gets_the_text_as_it_was_but_no_token),
        cmocka_unit_test(text_of_any_length_leaves_the_line_whole),
        cmocka_unit_test(a_flood_is_counted_and_hides_no_other_event),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
