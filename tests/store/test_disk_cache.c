#include "base/sandbox.h"

#include <fcntl.h>
#include <glob.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "store/disk_cache.h"
#include "support/scratch.h"

struct note {
    char *text;
};

static void walk_note(struct flat *flat, void *object)
{
    struct note *note = object;
    flat_value(flat, *note);
    flat_string(flat, &note->text);
}

static struct disk_cache cache_of(uint64_t limit_bytes)
{
    struct disk_cache cache;
    struct error err;
    sandbox_write("source", "one");
    expect_ok(disk_cache_create(&cache, "data/deep", "notes", limit_bytes, &err), &err);
    return cache;
}

// The entry holds its key, and comes from the files "source" and "absent".
static bool put(const struct disk_cache *cache, const char *key, struct error *err)
{
    struct disk_entry entry = {key, .walk = walk_note, .object = &(struct note){(char *)key}};
    sources_add(&entry.sources, "source");
    sources_add(&entry.sources, "absent");
    bool ok = disk_cache_write(cache, &entry, err);
    sources_destroy(&entry.sources);
    return ok;
}

static void expect_put(const struct disk_cache *cache, const char *key)
{
    struct error err;
    expect_ok(put(cache, key, &err), &err);
}

static bool holds(const struct disk_cache *cache, const char *key)
{
    struct flat flat;
    if (!disk_cache_map(&flat, cache, key, NULL))
        return false;
    struct note note;
    walk_note(&flat, &note);
    assert_string_equal(note.text, key);
    disk_cache_unmap(flat.mapping);
    return true;
}

static struct path only_file(void)
{
    glob_t found;
    struct path path;
    assert_int_equal(glob("data/deep/notes/*", 0, NULL, &found), 0);
    assert_int_equal(found.gl_pathc, 1);
    snprintf(path.text, sizeof path.text, "%s", found.gl_pathv[0]);
    globfree(&found);
    return path;
}

static struct stat status_of(const char *path)
{
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    return status;
}

TEST(entries_are_private)
{
    struct disk_cache cache = cache_of(1 << 20);
    assert_false(holds(&cache, "a"));
    expect_put(&cache, "a");
    assert_int_equal(status_of("data").st_mode & 0777, 0700);
    assert_int_equal(status_of(only_file().text).st_mode & 0777, 0600);
    assert_int_equal(chmod(cache.folder, 0755), 0);
    assert_true(holds(&cache, "a") && !holds(&cache, "b"));
    assert_int_equal(status_of(cache.folder).st_mode & 0777, 0700);
    disk_cache_destroy(&cache);
}

TEST(a_change_to_a_source_or_the_program_misses)
{
    struct disk_cache cache = cache_of(1 << 20);
    expect_put(&cache, "a");
    struct stat before = status_of("source");
    int file = open("source", O_WRONLY | O_CLOEXEC);
    assert_int_equal(write(file, "two", 3), 3);
    assert_int_equal(futimens(file, (struct timespec[]){before.st_atim, before.st_mtim}), 0);
    close(file);
    assert_false(holds(&cache, "a"));
    expect_put(&cache, "a");
    sandbox_write("absent", "");
    assert_false(holds(&cache, "a"));
    expect_put(&cache, "a");
    assert_true(holds(&cache, "a"));
    cache.program++;
    assert_false(holds(&cache, "a"));
    disk_cache_destroy(&cache);
}

static bool holds_after_writing(const struct disk_cache *cache, const char *key, struct bytes file)
{
    struct error err;
    expect_ok(file_write(only_file().text, file, &err), &err);
    return holds(cache, key);
}

TEST(a_cut_damaged_or_foreign_entry_misses)
{
    struct disk_cache cache = cache_of(1 << 20);
    expect_put(&cache, "a");
    struct bytes file = expect_file(only_file().text);
    for (size_t i = 0; i < file.size; i++) {
        assert_false(holds_after_writing(&cache, "a", (struct bytes){file.data, i}));
        file.data[i] ^= 1 << i % 8;
        assert_false(holds_after_writing(&cache, "a", file));
        file.data[i] ^= 1 << i % 8;
    }
    assert_true(holds_after_writing(&cache, "a", file));
    assert_int_equal(unlink(only_file().text), 0);
    expect_put(&cache, "b");
    assert_false(holds_after_writing(&cache, "b", file));
    free(file.data);
    disk_cache_destroy(&cache);
}

TEST(the_least_recently_used_is_evicted)
{
    struct disk_cache cache = cache_of(1 << 20);
    expect_put(&cache, "a");
    uint64_t entry_bytes = (uint64_t)status_of(only_file().text).st_size;
    cache.limit_bytes = 2 * entry_bytes;
    sandbox_write("data/deep/notes/mine.txt", "kept");
    expect_put(&cache, "b");
    usleep(20000); // past the tick of the file system's clock
    assert_true(holds(&cache, "a"));
    expect_put(&cache, "c");
    assert_true(holds(&cache, "a") && !holds(&cache, "b") && holds(&cache, "c"));
    assert_int_equal(status_of("data/deep/notes/mine.txt").st_size, 4);
    cache.limit_bytes = entry_bytes - 1;
    struct error err;
    expect_error(put(&cache, "d", &err), &err, "the cache's limit");
    assert_true(holds(&cache, "a"));
    disk_cache_destroy(&cache);
}

TEST(a_folder_that_cannot_be_made_or_is_a_link_is_named)
{
    struct disk_cache cache = cache_of(1 << 20);
    struct error err;
    sandbox_write("data", "");
    expect_error(put(&cache, "a", &err), &err, "cannot write in data/deep/notes: Not a directory");
    assert_int_equal(unlink("data"), 0);
    sandbox_write("data/deep/other/file", "");
    assert_int_equal(symlink("other", cache.folder), 0);
    expect_error(put(&cache, "a", &err), &err, "cannot write in data/deep/notes");
    disk_cache_destroy(&cache);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandboxed_test(entries_are_private),
        sandboxed_test(a_change_to_a_source_or_the_program_misses),
        sandboxed_test(a_cut_damaged_or_foreign_entry_misses),
        sandboxed_test(the_least_recently_used_is_evicted),
        sandboxed_test(a_folder_that_cannot_be_made_or_is_a_link_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
