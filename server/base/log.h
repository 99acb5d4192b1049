// One line an event on standard error, from any thread, without allocating. Users' text cannot
// forge a line or drive a terminal, and whatever looks like a token is left out.
#pragma once

#include <stddef.h>

#include "base/error.h"

enum log_level { LOG_LEVEL_INFO, LOG_LEVEL_WARNING, LOG_LEVEL_ERROR };
enum log_format { LOG_FORMAT_AUTO, LOG_FORMAT_TEXT, LOG_FORMAT_JSON };

// A server writes this many events of one name at once, and then one a second.
enum { LOG_BURST = 100 };

// From now on events are rationed, and are JSON lines unless a terminal shows them.
void log_begin_serving(enum log_format format);
// Tells of those that rationing has held back since the last of their name.
void log_end_serving(void);

struct log_field {
    const char *name;
    const char *text; // if NULL, the field is the number
    double number;
};

// LOG_FIELDS(LOG_TEXT("scene", name), LOG_NUMBER("bytes", size))
#define LOG_FIELDS(...) ((const struct log_field[]){__VA_ARGS__, {0}})
#define LOG_TEXT(key, value) ((struct log_field){key, .text = (value)})
#define LOG_NUMBER(key, value) ((struct log_field){key, .number = (double)(value)})

// `event` is a stable literal such as "asset.changed". The message is for people, and makes sense
// without the fields, which only JSON shows. `fields` may be NULL.
void log_event(enum log_level level, const char *event, const struct log_field *fields,
               const char *format, ...) PRINTF_LIKE(4);

#define log_info(event, ...) log_event(LOG_LEVEL_INFO, "" event, NULL, __VA_ARGS__)
#define log_warning(event, ...) log_event(LOG_LEVEL_WARNING, "" event, NULL, __VA_ARGS__)
#define log_error(event, ...) log_event(LOG_LEVEL_ERROR, "" event, NULL, __VA_ARGS__)

// The same, with LOG_FIELDS before the message.
#define log_info_with(event, ...) log_event(LOG_LEVEL_INFO, "" event, __VA_ARGS__)
#define log_warning_with(event, ...) log_event(LOG_LEVEL_WARNING, "" event, __VA_ARGS__)
#define log_error_with(event, ...) log_event(LOG_LEVEL_ERROR, "" event, __VA_ARGS__)
