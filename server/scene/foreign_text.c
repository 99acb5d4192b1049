// What is done to a file before assimp reads it. Files end in a NUL that their size does not count.
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/memory_stream.h"
#include "scene/foreign.h"

// A model is far if the span of its first vertices takes up ten bits fewer than their distance.
enum { SAMPLED_VERTICES = 64, FAR_RATIO = 1024 };

static bool starts_with(struct bytes file, const char *text)
{
    return strncmp((const char *)file.data, text, strlen(text)) == 0;
}

struct bytes foreign_skip_mark(struct bytes file)
{
    return starts_with(file, "\xef\xbb\xbf") ? (struct bytes){file.data + 3, file.size - 3} : file;
}

// Walks the positions in a file.
struct cursor {
    const char *at;
    const char *keyword; // that begins their lines; may be empty
    size_t left;
    size_t stride; // in a binary file, whose records begin with three doubles; or 0
};

// Where the next position begins, or NULL. `end` receives where it ends.
static const char *next_vertex(struct cursor *cursor, double position[3], char **end)
{
    const char *at = cursor->at;
    if (cursor->left == 0)
        return NULL;
    cursor->left--;
    if (cursor->stride) {
        memcpy(position, at, 3 * sizeof(double));
        *end = (char *)at + 3 * sizeof(double);
        cursor->at += cursor->stride;
        return at;
    }
    size_t length = strlen(cursor->keyword);
    for (; *(at += strspn(at, " \t\r\n")); at += strcspn(at, "\r\n"))
        if (length == 0
            || (strncmp(at, cursor->keyword, length) == 0 && isblank((uint8_t)at[length]))) {
            *end = (char *)at + length;
            for (int i = 0; i < 3; i++)
                position[i] = strtod(*end, end);
            cursor->at = *end + strcspn(*end, "\r\n");
            return at + length;
        }
    return NULL;
}

static bool find_far_origin(struct cursor cursor, double origin[3])
{
    double first[3] = {0}, position[3], span = 0, distance = 0;
    char *end;
    next_vertex(&cursor, first, &end);
    for (int n = 0; n < SAMPLED_VERTICES && next_vertex(&cursor, position, &end); n++)
        for (int i = 0; i < 3; i++) {
            span = fmax(span, fabs(position[i] - first[i]));
            distance = fmax(distance, fabs(first[i]));
        }
    bool far = distance > FAR_RATIO * span;
    if (far)
        memcpy(origin, first, sizeof first);
    return far;
}

// assimp reads floats, which would round away the shape of a model in map coordinates.
static bool move_to_origin(struct bytes file, struct cursor cursor, double origin[3],
                           struct bytes *moved, struct error *err)
{
    if (!find_far_origin(cursor, origin))
        return true;
    FILE *out = memory_stream_open((char **)&moved->data, &moved->size);
    if (!out)
        return fail_as(err, ERROR_INTERNAL, "out of memory");
    char *from = (char *)file.data, *end;
    double p[3];
    for (const char *to; (to = next_vertex(&cursor, p, &end)); from = end) {
        fwrite(from, 1, (size_t)(to - from), out);
        for (int i = 0; i < 3; i++)
            p[i] -= origin[i];
        if (cursor.stride)
            fwrite(p, sizeof p, 1, out);
        else
            fprintf(out, "%s%.9g %.9g %.9g", *cursor.keyword ? " " : "", p[0], p[1], p[2]);
    }
    fwrite(from, 1, (size_t)((char *)file.data + file.size - from), out);
    bool ok = !ferror(out);
    return (fclose(out) == 0 && ok) || fail_as(err, ERROR_INTERNAL, "out of memory");
}

// 0 for a list, or a type that PLY lacks.
static size_t ply_type_size(const char *type)
{
    static const char *const names[] = {" char uchar int8 uint8 ", " short ushort int16 uint16 ",
                                        " int uint int32 uint32 float float32 ",
                                        " double float64 "};
    char word[24];
    snprintf(word, sizeof word, " %s ", type);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strstr(names[i], word))
            return (size_t)1 << i;
    return 0;
}

// Walks nothing unless the file begins with its vertices, and they with x, y and z: as text, or as
// little-endian doubles.
static struct cursor ply_vertices(struct bytes file)
{
    const char *text = (const char *)file.data, *end = strstr(text, "end_header");
    const char *body = strchr(end, '\n'), *at = strstr(text, "\nelement ");
    if (!body || !at || strncmp(at, "\nelement vertex ", strlen("\nelement vertex ")) != 0)
        return (struct cursor){0};
    struct cursor cursor = {body + 1, "", strtoul(at + strlen("\nelement vertex "), NULL, 10), 0};
    bool is_text = memmem(text, (size_t)(end - text), "format ascii", strlen("format ascii"));
    bool usable = is_text || memmem(text, (size_t)(end - text), "little", strlen("little"));
    int count = 0;
    for (char type[16], name[16], line[64]; usable && (at = strchr(at + 1, '\n')) && at < end;
         count++) {
        snprintf(line, sizeof line, "%.60s", at);
        if (sscanf(line, " property %15s %15s", type, name) != 2)
            break;
        size_t size = ply_type_size(type);
        usable =
            count >= 3 ? size > 0 : name[0] == "xyz"[count] && (is_text || size == sizeof(double));
        cursor.stride += is_text ? 0 : size;
    }
    size_t room = (size_t)(text + file.size - cursor.at);
    usable = usable && count >= 3 && (is_text || cursor.left <= room / cursor.stride);
    return usable ? cursor : (struct cursor){0};
}

// assimp makes room for what the header claims, and invents what the file then lacks.
static bool check_ply(struct bytes file, struct error *err)
{
    const char *text = (const char *)file.data, *end = strstr(text, "end_header");
    if (!end)
        return fail(err, "this is not PLY: it has no end_header");
    double claimed = 0, present = (double)file.size - (double)(end - text);
    for (const char *at = text; (at = strstr(at, "\nelement ")) && at < end;) {
        at += strlen("\nelement ");
        at += strspn(at, " \t");
        claimed += fabs(strtod(at + strcspn(at, " \t"), NULL));
    }
    if (memmem(text, (size_t)(end - text), "format ascii", strlen("format ascii"))) {
        size_t lines = 0;
        for (const char *at = end; *at; at += strspn(at, "\r\n"), lines++)
            at += strcspn(at, "\r\n");
        present = (double)lines - 1;
    }
    return claimed <= present
           || fail(err, "the file is cut short: its header lists %.0f elements", claimed);
}

static bool insert_byte(struct bytes file, size_t place, uint8_t byte, struct bytes *copy,
                        struct error *err)
{
    if (!allocate(copy->data, file.size + 2, err))
        return false;
    memcpy(copy->data, file.data, place);
    copy->data[place] = byte;
    memcpy(copy->data + place + 1, file.data + place, file.size - place);
    copy->size = file.size + 1;
    return true;
}

// assimp misreads a last line of text that has no end. And it takes a second line feed for part of
// the header, though it is the first byte of binary data; after CR and LF, it takes no more.
static bool close_ply_lines(struct bytes file, struct bytes *copy, struct error *err)
{
    const char *text = (const char *)file.data, *end = strstr(text, "end_header");
    size_t length = (size_t)(end - text) + strlen("end_header");
    if (!memmem(text, length, "_endian", strlen("_endian")))
        return text[file.size - 1] == '\n' || insert_byte(file, file.size, '\n', copy, err);
    return strncmp(text + length, "\n\n", 2) != 0 || insert_byte(file, length, '\r', copy, err);
}

static bool prepare_ply(struct bytes file, double origin[3], struct bytes *replacement,
                        struct error *err)
{
    struct bytes closed = {0};
    if (!check_ply(file, err) || !close_ply_lines(file, &closed, err))
        return false;
    file = closed.data ? closed : file;
    bool ok = move_to_origin(file, ply_vertices(file), origin, replacement, err);
    if (replacement->data)
        free(closed.data);
    else
        *replacement = closed;
    return ok;
}

bool foreign_prepare(struct foreign *foreign, struct bytes file, struct bytes *replacement,
                     struct error *err)
{
    const char *text = (const char *)file.data;
    if (foreign->format == FOREIGN_PLY)
        return prepare_ply(file, foreign->origin, replacement, err);
    if (foreign->format == FOREIGN_OBJ
        && (starts_with(file, "\xff\xfe") || starts_with(file, "\xfe\xff")))
        return fail(err, "the file is in UTF-16; save it as UTF-8");
    struct cursor cursor = {text, foreign->format == FOREIGN_OBJ ? "v" : "vertex", SIZE_MAX, 0};
    return foreign->format == FOREIGN_FBX || strlen(text) != file.size
           || move_to_origin(file, cursor, foreign->origin, replacement, err);
}
