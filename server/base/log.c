#include "base/log.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/utf8.h"

enum { MESSAGE_BYTES = 2048, FIELD_BYTES = 256, EVENT_NAME_LIMIT = 256 };

struct ration {
    const char *event;
    double credit, updated_s;
    unsigned long dropped;
};

static struct {
    pthread_mutex_t lock;
    bool is_serving, is_json;
    struct ration rations[EVENT_NAME_LIMIT];
} logger = {.lock = PTHREAD_MUTEX_INITIALIZER};

// A pipe takes this much in one piece, so other processes' lines do not cut into it.
struct line {
    char text[PIPE_BUF];
    size_t size;
    bool is_json;
};

static PRINTF_LIKE(2) void put(struct line *line, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(line->text + line->size, sizeof line->text - line->size, format, args);
    va_end(args);
    line->size += strlen(line->text + line->size);
}

// A JWT is three parts of base64url, and its first begins with `{"`.
static size_t token_length(const char *text)
{
    if (strncmp(text, "eyJ", 3) != 0)
        return 0;
    size_t length = 0, dots = 0;
    for (; isalnum((unsigned char)text[length]) || (text[length] && strchr("-_.", text[length]));
         length++)
        dots += text[length] == '.';
    return dots >= 2 ? length : 0;
}

static uint32_t code_point(const uint8_t *text, size_t length)
{
    uint32_t code = length == 1 ? text[0] : text[0] & (0x7fu >> length);
    for (size_t i = 1; i < length; i++)
        code = code << 6 | (text[i] & 0x3fu);
    return code;
}

// Control characters, line separators, and those that turn the direction of writing.
static bool is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e)
           || (code >= 0x2066 && code <= 0x2069);
}

// Stops within a few bytes past the limit.
static void put_text(struct line *line, const char *text, size_t limit_bytes)
{
    const char *end = text + strlen(text);
    for (size_t stop = line->size + limit_bytes, length; text < end && line->size < stop;
         text += length) {
        if ((length = token_length(text))) {
            put(line, "[token]");
            continue;
        }
        length = utf8_length((const uint8_t *)text, (size_t)(end - text));
        uint32_t code = length ? code_point((const uint8_t *)text, length) : 0;
        if (!length || (is_control(code) && !line->is_json))
            put(line, "?");
        else if (is_control(code))
            put(line, "\\u%04x", code);
        else
            put(line, "%s%.*s", line->is_json && (code == '"' || code == '\\') ? "\\" : "",
                (int)length, text);
        length += !length;
    }
}

static void put_member(struct line *line, struct log_field field, size_t limit_bytes)
{
    if (line->size + strlen(field.name) + limit_bytes + 64 > sizeof line->text)
        return;
    put(line, ",\"%s\":", field.name);
    if (field.text) {
        put(line, "\"");
        put_text(line, field.text, limit_bytes);
        put(line, "\"");
    } else if (isfinite(field.number)) {
        put(line, "%.15g", field.number);
    } else {
        put(line, "null");
    }
}

struct event {
    enum log_level level;
    const char *name, *message;
    const struct log_field *fields;
    unsigned long dropped;
};

static const char *const level_names[] = {"info", "warning", "error"};

static void put_json(struct line *line, struct event event)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    char date[32];
    strftime(date, sizeof date, "%FT%T", gmtime_r(&now.tv_sec, &(struct tm){0}));
    put(line, "{\"time\":\"%s.%03ldZ\",\"level\":\"%s\",\"event\":\"%s\"", date,
        now.tv_nsec / 1000000, level_names[event.level], event.name);
    put_member(line, LOG_TEXT("message", event.message), MESSAGE_BYTES);
    if (event.dropped)
        put_member(line, LOG_NUMBER("dropped", event.dropped), FIELD_BYTES);
    for (const struct log_field *field = event.fields; field && field->name; field++)
        put_member(line, *field, FIELD_BYTES);
    put(line, "}");
}

static void put_prose(struct line *line, struct event event)
{
    put(line, "pathcast: ");
    if (event.level != LOG_LEVEL_INFO)
        put(line, "%s: ", level_names[event.level]);
    put_text(line, event.message, MESSAGE_BYTES);
    if (event.dropped)
        put(line, " (%lu %s events dropped)", event.dropped, event.name);
}

static void write_event(struct event event, bool is_json)
{
    struct line line = {.is_json = is_json};
    (is_json ? put_json : put_prose)(&line, event);
    put(&line, "\n");
    fputs(line.text, stderr);
}

// Each name has its own ration, so that a flood of one event hides no other.
static bool take_ration(struct event *event)
{
    struct ration *ration = logger.rations;
    while (ration < logger.rations + EVENT_NAME_LIMIT - 1 && ration->event
           && strcmp(ration->event, event->name) != 0)
        ration++;
    double now_s = clock_now_s();
    ration->credit =
        ration->event ? fmin(LOG_BURST, ration->credit + now_s - ration->updated_s) : LOG_BURST;
    ration->event = event->name;
    ration->updated_s = now_s;
    if (ration->credit < 1) {
        ration->dropped++;
        return false;
    }
    ration->credit--;
    event->dropped = ration->dropped;
    ration->dropped = 0;
    return true;
}

void log_event(enum log_level level, const char *event, const struct log_field *fields,
               const char *format, ...)
{
    char message[MESSAGE_BYTES];
    struct event entry = {level, event, message, .fields = fields};
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    pthread_mutex_lock(&logger.lock);
    bool is_json = logger.is_json, is_due = !logger.is_serving || take_ration(&entry);
    pthread_mutex_unlock(&logger.lock);
    if (is_due)
        write_event(entry, is_json);
}

void log_begin_serving(enum log_format format)
{
    pthread_mutex_lock(&logger.lock);
    logger.is_serving = true;
    logger.is_json = format == LOG_FORMAT_AUTO ? !isatty(STDERR_FILENO) : format == LOG_FORMAT_JSON;
    pthread_mutex_unlock(&logger.lock);
}

void log_end_serving(void)
{
    pthread_mutex_lock(&logger.lock);
    for (struct ration *ration = logger.rations; ration < logger.rations + EVENT_NAME_LIMIT;
         ration++) {
        if (ration->dropped)
            write_event((struct event){LOG_LEVEL_WARNING, ration->event, "too many to log",
                                       .dropped = ration->dropped},
                        logger.is_json);
        *ration = (struct ration){0};
    }
    logger.is_serving = logger.is_json = false;
    pthread_mutex_unlock(&logger.lock);
}
