// cJSON checks the structure, but lets through tokens that RFC 8259 forbids and cuts strings at
// \u0000 or a malformed \u. So the tokens are checked first.
#include "base/json.h"

#include <ctype.h>
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/utf8.h"

struct scan {
    const char *at, *end;
};

// The byte `ahead` places on, or 0 past the end.
static uint8_t peek(const struct scan *scan, size_t ahead)
{
    return ahead < (size_t)(scan->end - scan->at) ? (uint8_t)scan->at[ahead] : 0;
}

static bool skip_one_of(struct scan *scan, const char *set)
{
    bool found = peek(scan, 0) && strchr(set, peek(scan, 0));
    scan->at += found;
    return found;
}

static bool skip_all_of(struct scan *scan, const char *set)
{
    const char *start = scan->at;
    while (skip_one_of(scan, set)) {
    }
    return scan->at > start;
}

#define DIGITS "0123456789"
#define SPACES " \t\r\n"
#define KEYWORD_LETTERS "truefalsenull"

static bool skip_number(struct scan *scan)
{
    skip_one_of(scan, "-");
    if (!skip_one_of(scan, "0") && !skip_all_of(scan, DIGITS))
        return false;
    if (skip_one_of(scan, ".") && !skip_all_of(scan, DIGITS))
        return false;
    if (!skip_one_of(scan, "eE"))
        return !isdigit(peek(scan, 0));
    skip_one_of(scan, "+-");
    return skip_all_of(scan, DIGITS);
}

static size_t character_length(const struct scan *scan)
{
    return utf8_length((const uint8_t *)scan->at, (size_t)(scan->end - scan->at));
}

// The length of the escape here, or 0 if it is malformed or stands for NUL.
static size_t escape_length(const struct scan *scan)
{
    uint8_t kind = peek(scan, 1);
    if (kind != 'u')
        return kind && strchr("\"\\/bfnrt", kind) ? 2 : 0;
    for (size_t i = 2; i < 6; i++)
        if (!isxdigit(peek(scan, i)))
            return 0;
    return memcmp(scan->at + 2, "0000", 4) == 0 ? 0 : 6;
}

// This and the next return the fault at scan->at, or NULL.
static const char *skip_string(struct scan *scan)
{
    for (scan->at++; !skip_one_of(scan, "\"");) {
        if (peek(scan, 0) < ' ')
            return scan->at == scan->end ? "unfinished string" : "control character in a string";
        bool escape = peek(scan, 0) == '\\';
        size_t length = escape ? escape_length(scan) : character_length(scan);
        if (length == 0)
            return escape ? "bad escape" : "not UTF-8";
        scan->at += length;
    }
    return NULL;
}

// Names the slips that people make when they write JSON by hand.
static const char *stray_character(const struct scan *scan)
{
    uint8_t c = peek(scan, 0);
    if (c == 0 || character_length(scan) == 0)
        return "not UTF-8";
    bool curly_quote = c == 0xe2 && peek(scan, 1) == 0x80 && (peek(scan, 2) & 0xf8) == 0x98;
    if (c == '\'' || curly_quote)
        return "strings need straight double quotes";
    return c == '/' || c == '#' ? "JSON has no comments" : "unexpected character";
}

static const char *skip_comma(struct scan *scan)
{
    scan->at++;
    skip_all_of(scan, SPACES);
    return peek(scan, 0) == ']' || peek(scan, 0) == '}' ? "a comma before a closing bracket" : NULL;
}

static const char *skip_tokens(struct scan *scan)
{
    const char *fault = NULL;
    for (ptrdiff_t depth = 0; !fault && scan->at < scan->end;) {
        uint8_t c = peek(scan, 0);
        depth += (c == '[' || c == '{') - (c == ']' || c == '}');
        if (depth > JSON_DEPTH_LIMIT)
            fault = "nested more than 64 deep";
        else if (c == '"')
            fault = skip_string(scan);
        else if (c == ',')
            fault = skip_comma(scan);
        else if (c == '-' || isdigit(c))
            fault = skip_number(scan) ? NULL : "bad number";
        else if (!skip_one_of(scan, SPACES "[]{}:" KEYWORD_LETTERS))
            fault = stray_character(scan);
    }
    return fault;
}

// Columns count characters, from 1.
static void report(const char *fault, const char *text, const char *at, struct error *err)
{
    size_t line = 1, column = 1;
    for (; text < at; text++) {
        line += *text == '\n';
        column = *text == '\n' ? 1 : column + ((*text & 0xc0) != 0x80);
    }
    error_set(err, ERROR_INVALID, "invalid JSON at line %zu, column %zu: %s", line, column, fault);
}

_Static_assert(JSON_DEPTH_LIMIT == 64, "an error states it");

cJSON *json_parse(const char *text, size_t size, struct error *err)
{
    if (size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0) {
        text += 3;
        size -= 3;
    }
    struct scan scan = {text, size ? text + size : text};
    const char *fault = size ? skip_tokens(&scan) : "empty text";
    if (!fault) {
        errno = 0;
        cJSON *value = cJSON_ParseWithLengthOpts(text, size, &scan.at, false);
        if (!value && errno == ENOMEM) {
            error_set(err, ERROR_INTERNAL, "out of memory for JSON");
            return NULL;
        }
        if (value)
            skip_all_of(&scan, SPACES);
        if (value && scan.at == scan.end)
            return value;
        fault = value ? "text after the value" : "syntax error";
        cJSON_Delete(value);
    }
    report(fault, text, scan.at, err);
    return NULL;
}

double json_shortened(double value)
{
    char text[32];
    strfromd(text, sizeof text, "%.7g", value);
    return strtod(text, NULL) + 0.0;
}
