#include "cli/journal.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

#include "base/json.h"
#include "catalog/product_json.h"

static int compare_stamps(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

// A line that a killed run left torn is passed over.
static bool read_stamps(struct journal *journal, char *text, struct error *err)
{
    size_t line_count = 1;
    for (const char *c = text; *c; c++)
        line_count += *c == '\n';
    if (!allocate(journal->stamps, 2 * line_count, err))
        return false;
    for (const char *line; (line = strsep(&text, "\n"));) {
        cJSON *entry = json_parse(line, strlen(line), err);
        const char *stamp = json_text(entry, "stamp"), *name = json_text(entry, "file");
        if (stamp && name) {
            journal->stamps[journal->stamp_count++] = strtoull(stamp, NULL, 16);
            journal->stamps[journal->stamp_count++] = XXH3_64bits(name, strlen(name));
        }
        cJSON_Delete(entry);
    }
    qsort(journal->stamps, journal->stamp_count, sizeof *journal->stamps, compare_stamps);
    return true;
}

static bool fail_to_write(const struct journal *journal, struct error *err)
{
    return fail_as(err, ERROR_INTERNAL, "cannot write %s: %s", journal->path, strerror(errno));
}

bool journal_open(struct journal *journal, const char *pattern, struct error *err)
{
    const char *slash = memrchr(pattern, '/', strcspn(pattern, "{"));
    *journal = (struct journal){.folder_length = slash ? (size_t)(slash + 1 - pattern) : 0};
    snprintf(journal->path, sizeof journal->path, "%.*s" JOURNAL_NAME, (int)journal->folder_length,
             pattern);
    struct bytes text = {0};
    bool ok = ((journal->file = fopen(journal->path, "ae")) || fail_to_write(journal, err))
              && file_read(&text, journal->path, SIZE_MAX - 1, err);
    if (ok && text.size && text.data[text.size - 1] != '\n')
        fputc('\n', journal->file);
    ok = ok && read_stamps(journal, (char *)text.data, err);
    free(text.data);
    return ok;
}

void journal_close(struct journal *journal)
{
    if (journal->file)
        fclose(journal->file);
    free(journal->stamps);
    *journal = (struct journal){0};
}

// The name counts too, so that every file has its line.
static bool stamp_file(uint64_t *stamp, const struct journal *journal, const char *path,
                       uint64_t key, struct error *err)
{
    const char *name = path + journal->folder_length;
    struct bytes file;
    if (!file_read(&file, path, SIZE_MAX - 1, err))
        return false;
    *stamp =
        XXH3_64bits_withSeed(file.data, file.size, XXH3_64bits_withSeed(name, strlen(name), key));
    free(file.data);
    return true;
}

static bool holds(const struct journal *journal, uint64_t stamp)
{
    return bsearch(&stamp, journal->stamps, journal->stamp_count, sizeof stamp, compare_stamps);
}

bool journal_names(const struct journal *journal, const char *path)
{
    const char *name = path + journal->folder_length;
    return holds(journal, XXH3_64bits(name, strlen(name)));
}

bool journal_has(const struct journal *journal, const char *path, uint64_t key)
{
    uint64_t stamp;
    struct error err;
    return stamp_file(&stamp, journal, path, key, &err) && holds(journal, stamp);
}

bool journal_add(struct journal *journal, const char *path, uint64_t key, cJSON *entry,
                 struct error *err)
{
    uint64_t stamp = 0;
    bool ok = stamp_file(&stamp, journal, path, key, err);
    char digits[17];
    snprintf(digits, sizeof digits, "%016" PRIx64, stamp);
    ok = ok && json_put(entry, "file", cJSON_CreateString(path + journal->folder_length), err)
         && json_put(entry, "stamp", cJSON_CreateString(digits), err);
    char *line = ok ? cJSON_PrintUnformatted(entry) : NULL;
    ok = ok
         && ((line && fprintf(journal->file, "%s\n", line) > 0 && fflush(journal->file) == 0)
             || fail_to_write(journal, err));
    cJSON_free(line);
    cJSON_Delete(entry);
    return ok;
}
