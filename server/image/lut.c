// Adobe's Cube LUT Specification 1.0, and what DaVinci Resolve adds to it: input ranges, a 1D
// shaper before the cube, and video levels.
#include "image/lut.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/nearest.h"

enum { LINE_LIMIT = 250 }; // Adobe's; comments and titles may pass it here

// No colour is this large, and differences of such numbers still fit in a float.
#define NUMBER_LIMIT 1e37

// Black and white in 10-bit video.
#define VIDEO_BLACK (64.0f / 1023)
#define VIDEO_WHITE (940.0f / 1023)

enum keyword {
    TITLE,
    SIZE_1D,
    SIZE_3D,
    DOMAIN_MIN,
    DOMAIN_MAX,
    RANGE_1D,
    RANGE_3D,
    VIDEO_IN,
    VIDEO_OUT
};

static const char *const keywords[] = {"TITLE",
                                       "LUT_1D_SIZE",
                                       "LUT_3D_SIZE",
                                       "DOMAIN_MIN",
                                       "DOMAIN_MAX",
                                       "LUT_1D_INPUT_RANGE",
                                       "LUT_3D_INPUT_RANGE",
                                       "LUT_IN_VIDEO_RANGE",
                                       "LUT_OUT_VIDEO_RANGE",
                                       NULL};
static const int number_counts[] = {0, 1, 1, 3, 3, 2, 2, 0, 0};

struct reader {
    struct lut *lut;
    size_t file_size, row_count;
    bool has[VIDEO_OUT + 1];
    vec3 numbers[VIDEO_OUT + 1];
};

static bool read_numbers(float *numbers, int count, const char *text, struct error *err)
{
    int found = 0;
    for (char *end; *(text += strspn(text, " \t")); text = end, found++) {
        double number = strtod(text, &end);
        int length = (int)strcspn(text, " \t");
        if (end != text + length || !(fabs(number) <= NUMBER_LIMIT))
            return fail(err, "\"%.*s\" is not a number%s", length < 40 ? length : 40, text,
                        *end == ',' ? "; decimals follow a point, and spaces part the numbers"
                                    : "");
        if (found < count)
            numbers[found] = (float)number;
    }
    return found == count || fail(err, "there are %d numbers, where %d belong", found, count);
}

static bool read_size(struct lut_stage *stage, float size, int limit, struct error *err)
{
    if (size < 2 || size > (float)limit || size != floorf(size))
        return fail(err, "the size is %g; it must be a whole number from 2 to %d", size, limit);
    stage->size = (uint32_t)size;
    return true;
}

static bool read_keyword(struct reader *reader, char *line, struct error *err)
{
    char *rest = line + strcspn(line, " \t");
    if (*rest)
        *rest++ = 0;
    int key = 0;
    while (keywords[key] && strcasecmp(keywords[key], line) != 0)
        key++;
    if (!keywords[key]) {
        struct nearest nearest = {.wanted = line};
        nearest_offer_all(&nearest, keywords);
        return fail_unknown(err, ERROR_INVALID, "keyword", &nearest);
    }
    if (reader->row_count || reader->has[key])
        return fail(err, "%s comes %s", keywords[key],
                    reader->row_count ? "after the table" : "twice");
    reader->has[key] = true;
    float *numbers = reader->numbers[key];
    return (read_numbers(numbers, number_counts[key], rest, err)
            && (key != SIZE_1D || read_size(&reader->lut->curves, *numbers, LUT_CURVE_LIMIT, err))
            && (key != SIZE_3D || read_size(&reader->lut->cube, *numbers, LUT_CUBE_LIMIT, err)))
           || fail_within(err, "%s", keywords[key]);
}

// A row takes five bytes and a line's end, so a short file cannot ask for much memory.
static bool read_row(struct reader *reader, const char *line, struct error *err)
{
    struct lut *lut = reader->lut;
    size_t count = lut_row_count(lut), most = reader->file_size / 6 + 1;
    if (!count)
        return fail(err, "LUT_1D_SIZE or LUT_3D_SIZE must come before the table");
    if (reader->row_count == count)
        return fail(err, "the table has more than the %zu rows that its size gives", count);
    return (lut->rows || allocate(lut->rows, count < most ? count : most + 1, err))
           && read_numbers(lut->rows[reader->row_count++], 3, line, err);
}

static bool read_line(struct reader *reader, const uint8_t *text, size_t length, struct error *err)
{
    for (; length && isblank(*text); length--)
        text++;
    const uint8_t *comment = memchr(text, '#', length);
    length = comment ? (size_t)(comment - text) : length;
    if (!length || (length >= 5 && strncasecmp((const char *)text, keywords[TITLE], 5) == 0))
        return true;
    for (size_t i = 0; i < length; i++)
        if (!isascii(text[i]) || !(isprint(text[i]) || isblank(text[i])))
            return fail(err, "the byte 0x%02x has no place in a .cube file, which is plain text",
                        text[i]);
    if (length > LINE_LIMIT)
        return fail(err, "it is longer than %d characters", LINE_LIMIT);
    char line[LINE_LIMIT + 1];
    memcpy(line, text, length);
    line[length] = 0;
    return isalpha(*text) ? read_keyword(reader, line, err) : read_row(reader, line, err);
}

static bool read_lines(struct reader *reader, struct bytes file, struct error *err)
{
    if (file.size >= 2 && (!memcmp(file.data, "\xff\xfe", 2) || !memcmp(file.data, "\xfe\xff", 2)))
        return fail(err, "the file is UTF-16; save it as UTF-8 or ASCII");
    size_t at = file.size >= 3 && !memcmp(file.data, "\xef\xbb\xbf", 3) ? 3 : 0;
    for (size_t number = 1, end; at < file.size; at = end + 1, number++) {
        for (end = at; end < file.size && file.data[end] != '\n' && file.data[end] != '\r';)
            end++;
        if (!read_line(reader, file.data + at, end - at, err))
            return fail_within(err, "line %zu", number);
        end += end + 1 < file.size && !memcmp(file.data + end, "\r\n", 2);
    }
    size_t count = lut_row_count(reader->lut);
    if (!count)
        return fail(err, "this is not a .cube file: it has neither LUT_1D_SIZE nor LUT_3D_SIZE");
    return reader->row_count == count
           || fail(err, "the table has %zu rows, where its size gives %zu", reader->row_count,
                   count);
}

// DOMAIN_MIN and DOMAIN_MAX, and video levels, speak of the first stage.
static bool find_domain(struct lut_stage *stage, const struct reader *reader, enum keyword range,
                        bool is_first, struct error *err)
{
    for (int c = 0; stage->size && c < 3; c++) {
        float ends[2];
        for (int i = 0; i < 2; i++) {
            ends[i] = is_first && reader->has[DOMAIN_MIN + i] ? reader->numbers[DOMAIN_MIN + i][c]
                      : reader->has[range]                    ? reader->numbers[range][i]
                                                              : (float)i;
            if (is_first && reader->has[VIDEO_IN])
                ends[i] = (ends[i] - VIDEO_BLACK) / (VIDEO_WHITE - VIDEO_BLACK);
        }
        if (!(ends[1] - ends[0] > 1 / NUMBER_LIMIT))
            return fail(err, "the domain runs from %g to %g; its end must be the greater", ends[0],
                        ends[1]);
        stage->low[c] = ends[0];
        stage->high[c] = ends[1];
    }
    return true;
}

static void expand_video_levels(const struct lut *lut)
{
    for (size_t i = lut->cube.size ? lut->curves.size : 0; i < lut_row_count(lut); i++)
        for (int c = 0; c < 3; c++)
            lut->rows[i][c] = (lut->rows[i][c] - VIDEO_BLACK) / (VIDEO_WHITE - VIDEO_BLACK);
}

bool lut_decode(struct lut *lut, struct bytes file, struct error *err)
{
    *lut = (struct lut){0};
    struct reader reader = {lut, .file_size = file.size};
    bool ok = read_lines(&reader, file, err)
              && find_domain(&lut->curves, &reader, RANGE_1D, true, err)
              && find_domain(&lut->cube, &reader, RANGE_3D, !lut->curves.size, err);
    if (!ok)
        lut_destroy(lut);
    else if (reader.has[VIDEO_OUT])
        expand_video_levels(lut);
    return ok;
}

void lut_destroy(struct lut *lut)
{
    free(lut->rows);
    *lut = (struct lut){0};
}
