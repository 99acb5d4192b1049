// Gives a target to libFuzzer. The first argument is the corpus, a folder, which receives the
// seeds. The target's words go to the file of that name plus ".dict".
#include <stdio.h>

#include "base/file.h"
#include "fuzz/fuzz.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char *corpus;

// There is no folder when one input is replayed.
void fuzz_seed(struct bytes example)
{
    static unsigned count;
    struct path path;
    snprintf(path.text, sizeof path.text, "%s/seed-%u", corpus, count++);
    file_write(path.text, example, &(struct error){0});
}

static void write_words(void)
{
    struct path path;
    snprintf(path.text, sizeof path.text, "%s.dict", corpus);
    FILE *file = fopen(path.text, "we");
    assert_non_null(file);
    fputs("\"0\"\n", file); // an empty dictionary is refused
    for (const char *const *word = fuzz_target.words; word && *word; word++) {
        fputc('"', file);
        for (const char *c = *word; *c; c++)
            fprintf(file, "\\x%02x", (uint8_t)*c);
        fputs("\"\n", file);
    }
    fclose(file);
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    assert_true(*argc > 1 && (*argv)[1][0] != '-');
    setenv("CMOCKA_TEST_ABORT", "1", true);
    corpus = (*argv)[1];
    fuzz_target.start();
    write_words();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_target.run((struct bytes){(uint8_t *)data, size});
    return 0;
}
