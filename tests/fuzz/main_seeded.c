// Runs a target on its seeds and on fixed mutations of them; or on the files that are named.
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>

#include "fuzz/fuzz.h"

enum { SEED_LIMIT = 1024, GROWTH_BYTES = 1024, PIECE_BYTES = 64 };

static struct bytes seeds[SEED_LIMIT];
static size_t seed_count, word_count;
static uint64_t random_state = 1;
static char **named_files;

void fuzz_seed(struct bytes example)
{
    assert_true(seed_count < SEED_LIMIT && example.size > 0);
    seeds[seed_count++] = memory_copy(example.data, example.size);
}

static size_t below(size_t count)
{
    return (size_t)((double)random_unit(&random_state) * (double)count);
}

static struct bytes text_piece(const char *text)
{
    return (struct bytes){(uint8_t *)text, strlen(text)};
}

static struct bytes pick_piece(void)
{
    static const uint32_t edges[] = {0,          1,          0x7f,       0x80,       0xff,
                                     0x7fff,     0xffff,     0x10000,    0x7fffffff, 0x80000000,
                                     0xffffffff, 0x7f800000, 0x7fc00000, 0x7f7fffff};
    static const char *const numbers[] = {"0",     "1",    "2",     "3",     "-1",        "255",
                                          "65536", "1e38", "1e-45", "1e999", "4294967295"};
    struct bytes seed = seeds[below(seed_count)];
    size_t start = below(seed.size), size = 1 + below(PIECE_BYTES);
    switch (below(word_count ? 4 : 3)) {
    case 0:
        return (struct bytes){(uint8_t *)&edges[below(COUNT_OF(edges))], (size_t)1 << below(3)};
    case 1:
        return text_piece(numbers[below(COUNT_OF(numbers))]);
    case 2:
        return (struct bytes){seed.data + start, MIN(size, seed.size - start)};
    default:
        return text_piece(fuzz_target.words[below(word_count)]);
    }
}

static void splice_in(struct bytes *input, size_t capacity, size_t at, size_t cut,
                      struct bytes piece)
{
    cut = MIN(cut, input->size - at);
    if (input->size - cut + piece.size > capacity)
        return;
    memmove(input->data + at + piece.size, input->data + at + cut, input->size - at - cut);
    memcpy(input->data + at, piece.data, piece.size);
    input->size = input->size - cut + piece.size;
}

// Changing a number leaves a text well formed, so it reaches further than the other changes do.
static void change_digit(struct bytes *input, size_t capacity, size_t at)
{
    static const char *const digits[] = {"0", "1", "2", "3", "4", "7", "9", "99", "65536", "9e9"};
    while (at < input->size && (input->data[at] < '0' || input->data[at] > '9'))
        at++;
    splice_in(input, capacity, at, 1, text_piece(digits[below(COUNT_OF(digits))]));
}

static void mutate(struct bytes *input, size_t capacity)
{
    size_t at = below(input->size), choice = below(16);
    struct bytes piece = pick_piece();
    if (choice < 4 && input->size)
        input->data[at] ^= 1 << below(8);
    else if (choice < 8)
        splice_in(input, capacity, at, piece.size, piece);
    else if (choice < 12)
        change_digit(input, capacity, at);
    else if (choice < 14)
        splice_in(input, capacity, at, 0, piece);
    else
        splice_in(input, capacity, at, choice == 14 ? 1 + below(8) : SIZE_MAX, text_piece(""));
}

// The copy is exact, so that a read past its end is caught. `last` outlives a crash.
static void run_copy(struct bytes input, int last)
{
    assert_true(pwrite(last, input.data, input.size, 0) == (ssize_t)input.size
                && ftruncate(last, (off_t)input.size) == 0);
    uint8_t *copy = malloc(MAX(input.size, 1));
    fuzz_target.run((struct bytes){memcpy(copy, input.data, input.size), input.size});
    free(copy);
}

static void run_mutation(struct bytes seed, int last)
{
    size_t capacity = seed.size + GROWTH_BYTES;
    struct bytes input = {memcpy(malloc(capacity), seed.data, seed.size), seed.size};
    do
        mutate(&input, capacity);
    while (below(2));
    run_copy(input, last);
    free(input.data);
}

TEST(changed_examples_break_nothing)
{
    fuzz_target.start();
    assert_true(seed_count > 0);
    while (fuzz_target.words && fuzz_target.words[word_count])
        word_count++;
    struct path path;
    snprintf(path.text, sizeof path.text, "%s.input", program_invocation_name);
    print_message("an input that fails is left in %s\n", path.text);
    int last = open(path.text, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    for (size_t i = 0; i < seed_count; i++)
        run_copy(seeds[i], last);
    for (size_t i = 0; seed_count && i < fuzz_target.rounds; i++)
        run_mutation(seeds[i % seed_count], last);
    close(last);
    unlink(path.text);
}

TEST(the_named_files_break_nothing)
{
    fuzz_target.start();
    for (char **name = named_files; *name; name++) {
        struct bytes input = expect_file(*name);
        fuzz_target.run(input);
        free(input.data);
    }
}

int main(int argc, char **argv)
{
    named_files = argv + 1;
    const struct CMUnitTest seeded[] = {cmocka_unit_test(changed_examples_break_nothing)};
    const struct CMUnitTest named[] = {cmocka_unit_test(the_named_files_break_nothing)};
    return argc > 1 ? cmocka_run_group_tests(named, NULL, NULL)
                    : cmocka_run_group_tests(seeded, NULL, NULL);
}
