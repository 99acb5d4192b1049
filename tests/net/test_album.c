#include <unistd.h>

#include "net/album.h"
#include "support/check.h"

enum { FILE_BYTES = 100000, LIMIT_BYTES = 350000 };

static const struct bytes *add(struct album *album, uint64_t key)
{
    struct error err;
    struct bytes file = {.size = FILE_BYTES};
    expect_ok(allocate(file.data, file.size, &err), &err);
    file.data[0] = (uint8_t)key;
    const struct bytes *added = album_add(album, key, file, &err);
    expect_ok(added, &err);
    return added;
}

static bool has(struct album *album, uint64_t key)
{
    const struct bytes *file = album_find(album, key);
    bool found = file && file->data[0] == key;
    cache_release(file);
    return found;
}

TEST(the_files_asked_for_longest_ago_go_unless_they_are_being_sent)
{
    struct album *album = album_create(LIMIT_BYTES, &(struct error){0});
    const struct bytes *sending = add(album, 1);
    cache_release(add(album, 2));
    cache_release(add(album, 3));
    cache_release(add(album, 3));
    assert_true(has(album, 2));
    cache_release(add(album, 4));
    for (int i = 0; i < 10000 && album_usage(album).held_bytes > LIMIT_BYTES; i++)
        usleep(1000);
    assert_true(has(album, 1) && has(album, 2) && !has(album, 3) && has(album, 4));
    cache_release(sending);
    album_destroy(album);
}

TEST(a_note_is_never_taken_for_that_of_another_request)
{
    struct album *album = album_create(LIMIT_BYTES, &(struct error){0});
    const uint64_t twin = 7 + ((uint64_t)1 << 40);
    assert_null(album_recall(album, 0));
    album_note(album, (struct album_note){.request = 7, .key = 70});
    assert_int_equal(album_recall(album, 7)->key, 70);
    assert_null(album_recall(album, twin));
    album_destroy(album);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_files_asked_for_longest_ago_go_unless_they_are_being_sent),
        cmocka_unit_test(a_note_is_never_taken_for_that_of_another_request),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
