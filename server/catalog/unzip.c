#include "catalog/unzip.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <zip.h>

#include "sandbox/sandbox.h"

// A question's first byte.
enum { ASK_ARCHIVE, ASK_NAME, ASK_PIECE };

// ---- In the sandbox ----

static bool ask(uint8_t *question, size_t size, struct sandbox_answer *answer, struct error *err)
{
    struct sandbox_desk desk = sandbox_callers_desk();
    return desk.answer(desk.context, (struct bytes){question, size}, answer, err);
}

static bool send_pieces(zip_t *zip, zip_uint64_t index, struct error *err)
{
    uint8_t question[SANDBOX_QUESTION_LIMIT_BYTES] = {ASK_PIECE};
    struct sandbox_answer answer;
    zip_file_t *file = zip_fopen_index(zip, index, 0);
    if (!file)
        return fail(err, "%s", zip_strerror(zip));
    for (zip_int64_t size; (size = zip_fread(file, question + 1, sizeof question - 1)) != 0;)
        if (size < 0)
            return fail(err, "%s", zip_file_strerror(file));
        else if (!ask(question, 1 + (size_t)size, &answer, err))
            return false;
    zip_fclose(file);
    return true;
}

static bool send_file(zip_t *zip, zip_uint64_t index, struct error *err)
{
    const char *name = zip_get_name(zip, index, 0);
    if (!name)
        return fail(err, "the name of the ZIP's file %llu cannot be read",
                    (unsigned long long)index);
    char question[2 + PATH_MAX];
    snprintf(question, sizeof question, "%c%s", ASK_NAME, name);
    struct sandbox_answer is_wanted;
    return ask((uint8_t *)question, strlen(question), &is_wanted, err)
           && (!is_wanted.number || send_pieces(zip, index, err)
               || fail_within(err, "%.200s", name));
}

static bool send_files(void *result __attribute__((unused)),
                       struct bytes input __attribute__((unused)), struct error *err)
{
    struct sandbox_answer file;
    if (!ask(&(uint8_t){ASK_ARCHIVE}, 1, &file, err))
        return false;
    void *data = mmap(NULL, file.size_bytes, PROT_READ, MAP_PRIVATE, file.descriptor, 0);
    if (data == MAP_FAILED)
        return fail_as(err, ERROR_INTERNAL, "cannot map the ZIP: %s", strerror(errno));
    zip_source_t *source = zip_source_buffer_create(data, file.size_bytes, false, NULL);
    zip_t *zip = source ? zip_open_from_source(source, ZIP_RDONLY, NULL) : NULL;
    bool ok = zip || fail(err, "broken ZIP: it is cut short or damaged");
    for (zip_int64_t i = 0; ok && i < zip_get_num_entries(zip, 0); i++)
        ok = send_file(zip, (zip_uint64_t)i, err);
    return ok;
}

// ---- Outside ----

struct unzipping {
    const char *path; // NULL once it has been given
    struct unzip_listener listener;
};

static bool give_archive(struct unzipping *unzipping, struct sandbox_answer *answer,
                         struct error *err)
{
    struct stat status;
    if (!unzipping->path)
        return fail(err, "the ZIP has been given already");
    if (stat(unzipping->path, &status) != 0
        || (answer->descriptor = open(unzipping->path, O_RDONLY | O_CLOEXEC)) < 0)
        return fail_as(err, ERROR_INTERNAL, "cannot open the ZIP: %s", strerror(errno));
    answer->size_bytes = (uint64_t)status.st_size;
    unzipping->path = NULL;
    return true;
}

static bool answer_question(void *context, struct bytes question, struct sandbox_answer *answer,
                            struct error *err)
{
    struct unzipping *unzipping = context;
    struct unzip_listener listener = unzipping->listener;
    if (question.data[0] == ASK_ARCHIVE) // as is the NUL after an empty question
        return give_archive(unzipping, answer, err);
    struct bytes rest = {question.data + 1, question.size - 1};
    if (question.data[0] != ASK_NAME)
        return listener.add_piece(listener.context, rest, err);
    bool is_wanted = false;
    bool ok = listener.begin_file(listener.context, (const char *)rest.data, &is_wanted, err);
    answer->number = is_wanted;
    return ok;
}

bool unzip(const char *path, struct unzip_listener listener, struct error *err)
{
    static const struct sandbox_job job = {send_files, 1,
                                           .memory_bytes = {256 << 20, 2, 1ull << 34},
                                           .processor_s = {60, 2.0 / (1 << 20), 1800}};
    struct unzipping unzipping = {path, listener};
    return sandbox_run(&(uint8_t){0}, &job, (struct bytes){0},
                       (struct sandbox_desk){answer_question, &unzipping}, err);
}
