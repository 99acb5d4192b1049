#include "room/report.h"

#include <sodium.h>
#include <sys/param.h>
#include <time.h>

#include "room/records.h"

static const char head[] =
    "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\""
    " content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\n"
    "<style>\n"
    "body { font: 16px/1.5 system-ui, sans-serif; color: #1c2024; max-width: 60rem;"
    " margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }\n"
    "article { border-top: 1px solid #d9d9e0; margin-top: 1.5rem; break-inside: avoid }\n"
    "h2 { font-size: 1rem; margin-bottom: 0 }\n"
    "time, small, summary { color: #60646c; font-weight: normal; font-size: 0.875rem }\n"
    "article p, pre { white-space: pre-wrap; margin-top: 0.25rem }\n"
    "figure { position: relative; width: fit-content; margin: 0 }\n"
    "img { display: block; max-width: 100%; outline: 1px solid #d9d9e0 }\n"
    "figure b { position: absolute; width: 1.75rem; height: 1.75rem; translate: -50% -50%;"
    " border: 3px solid #d93d42; border-radius: 50%; box-shadow: 0 0 0 2px #fff }\n"
    "figure b.hidden { border-style: dashed }\n"
    "</style>\n";

static void write_text(FILE *file, const char *text)
{
    for (const char *c = text; c && *c; c++)
        if (*c == '&' || *c == '<' || *c == '>')
            fprintf(file, "&#%d;", *c);
        else
            fputc(*c, file);
}

static void write_element(FILE *file, const char *tag, const char *text)
{
    fprintf(file, "<%s dir=\"auto\">", tag);
    write_text(file, text);
    fprintf(file, "</%s>\n", tag);
}

static void write_time(FILE *file, uint64_t time_ms)
{
    struct tm utc = {0};
    char exact[32], legible[64];
    gmtime_r(&(time_t){(time_t)(time_ms / 1000)}, &utc);
    strftime(exact, sizeof exact, "%FT%TZ", &utc);
    strftime(legible, sizeof legible, "%F %R UTC", &utc);
    fprintf(file, "<time datetime=\"%s\">%s</time>", exact, legible);
}

static void write_base64(FILE *file, struct bytes data)
{
    enum { PIECE_BYTES = 3 * 1024 };
    char text[PIECE_BYTES / 3 * 4 + 1];
    for (size_t at = 0; at < data.size; at += PIECE_BYTES)
        fputs(sodium_bin2base64(text, sizeof text, data.data + at, MIN(PIECE_BYTES, data.size - at),
                                sodium_base64_VARIANT_ORIGINAL),
              file);
}

static void write_picture(FILE *file, struct report_picture picture)
{
    if (!picture.jpeg.size) {
        fputs("<small>There is no picture: ", file);
        write_text(file, picture.excuse);
        fputs("</small>\n", file);
        return;
    }
    fputs("<figure><img alt=\"The view that the note was written on\""
          " src=\"data:image/jpeg;base64,",
          file);
    write_base64(file, picture.jpeg);
    fputs("\">", file);
    double x = cJSON_GetNumberValue(json_member(picture.hotspot, "x"));
    double y = cJSON_GetNumberValue(json_member(picture.hotspot, "y"));
    if (x >= 0 && x <= 1 && y >= 0 && y <= 1)
        fprintf(file, "<b%s style=\"left: %.2f%%; top: %.2f%%\"></b>",
                flag_in(picture.hotspot, "visible") ? "" : " class=\"hidden\"", 100 * x, 100 * y);
    fputs("</figure>\n", file);
}

void report_begin(FILE *file, const cJSON *state)
{
    int count = cJSON_GetArraySize(json_member(state, "notes"));
    fputs(head, file);
    write_element(file, "title", json_text(state, "name"));
    write_element(file, "h1", json_text(state, "name"));
    fprintf(file, "<small>%d note%s, as of</small> ", count, count == 1 ? "" : "s");
    write_time(file, time_now_ms());
    fputc('\n', file);
}

void report_note(FILE *file, int number, const cJSON *note, struct report_picture picture)
{
    fprintf(file, "<article>\n<h2>%d. ", number);
    write_element(file, "bdi", json_text(note, "authorName"));
    write_time(file, whole_in(note, "time"));
    fputs(flag_in(note, "resolved") ? " <small>(resolved)</small></h2>\n" : "</h2>\n", file);
    write_element(file, "p", json_text(note, "text"));
    write_picture(file, picture);
    char *view = cJSON_PrintUnformatted(json_member(note, "view"));
    fputs("<details><summary>Its view</summary>", file);
    write_element(file, "pre", view);
    fputs("</details>\n</article>\n", file);
    free(view);
}

void report_end(FILE *file)
{
    fputs("</html>\n", file);
}
