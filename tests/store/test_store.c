#include "base/sandbox.h"

#include <fcntl.h>
#include <signal.h>
#include <sqlite3.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "store/folder.h"
#include "store/links.h"

static struct store *open_store(void)
{
    struct error err;
    struct store *store = store_open("data", &err);
    expect_ok(store, &err);
    return store;
}

// Under the key, a blob of 100 kB that is filled with the byte.
static bool put_blob(struct store *store, const char *key, int byte, struct error *err)
{
    static uint8_t contents[100000];
    struct bytes file = {memset(contents, byte, sizeof contents), sizeof contents};
    char folder[PATH_MAX], path[PATH_MAX + 8];
    if (!store_scratch(store, folder, err))
        return false;
    snprintf(path, sizeof path, "%s/blob", folder);
    bool ok = file_write(path, file, err)
              && store_put(store, "things", key, (struct store_value){.blob = hash_bytes(file)},
                           path, err);
    folder_remove(folder);
    return ok;
}

static bool is_intact(const struct store *store, struct hash blob)
{
    char path[PATH_MAX];
    struct hash found;
    store_blob_path(store, blob, path);
    return hash_file(&found, path) && hash_equal(found, blob);
}

// Zero for none.
static struct hash blob_of(struct store *store, const char *key)
{
    struct store_value value;
    struct error err;
    assert_true(store_get(store, "things", key, &value, &err) ? is_intact(store, value.blob)
                                                              : err.code == ERROR_NOT_FOUND);
    return value.blob;
}

static void run_sql(const char *sql)
{
    sqlite3 *db;
    assert_int_equal(sqlite3_open("data/store/index.sqlite", &db), SQLITE_OK);
    assert_int_equal(sqlite3_exec(db, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(db);
}

TEST(a_link_has_one_id_and_outlasts_a_restart)
{
    struct store *store = open_store();
    struct error err;
    expect_error(link_load(store, "absent", &err), &err, "unknown link \"absent\"");
    assert_int_equal(access("data", F_OK), -1);
    char id[LINK_ID_BYTES], again[LINK_ID_BYTES], other[LINK_ID_BYTES];
    expect_ok(link_save(store, "{\"scene\":\"é\"}", 0, id, &err)
                  && link_save(store, "{}", 0, other, &err)
                  && link_save(store, "{\"scene\":\"é\"}", 0, again, &err),
              &err);
    assert_true(strlen(id) == 12 && strcmp(id, again) == 0 && strcmp(id, other) != 0);
    static char huge[LINK_TEXT_BYTES + 2];
    expect_error(link_save(store, memset(huge, ' ', sizeof huge - 1), 0, again, &err), &err,
                 "the limit for a link");
    store_close(store);

    store = open_store();
    char *text = link_load(store, id, &err);
    expect_ok(text, &err);
    assert_string_equal(text, "{\"scene\":\"é\"}");
    free(text);
    store_close(store);
}

TEST(trimming_drops_what_was_used_longest_ago_and_blobs_that_nothing_has)
{
    struct store *store = open_store();
    struct error err;
    char id[LINK_ID_BYTES];
    expect_ok(link_save(store, "{}", 0, id, &err) && put_blob(store, "a", 1, &err)
                  && put_blob(store, "b", 2, &err) && put_blob(store, "c", 3, &err)
                  && put_blob(store, "d", 3, &err),
              &err);
    struct hash b = blob_of(store, "b");
    run_sql("UPDATE items SET used = used - 2");
    blob_of(store, "a");
    expect_ok(store_trim(store, "things", 250000, &err), &err);
    assert_true(*blob_of(store, "a").text && *blob_of(store, "d").text);
    assert_false(*blob_of(store, "b").text || *blob_of(store, "c").text || is_intact(store, b));
    char *text = link_load(store, id, &err);
    expect_ok(text, &err);
    free(text);
    store_close(store);
}

TEST(a_flood_of_links_is_refused_and_only_those_long_unopened_make_room)
{
    struct store *store = open_store();
    struct error err;
    char id[LINK_ID_BYTES], other[LINK_ID_BYTES];
    expect_ok(link_save(store, "{}", 0, id, &err), &err);
    run_sql("UPDATE items SET used = used - 89 * 24;"
            "INSERT INTO items SELECT space, 'flood', '', NULL, 1 << 30, used, 0 FROM items");
    expect_error(link_save(store, "{ }", 0, other, &err), &err, "no room for more links");
    expect_ok(link_save(store, "{}", 0, id, &err), &err);
    run_sql("UPDATE items SET used = used - 2 * 24");
    expect_ok(link_save(store, "{ }", 0, other, &err), &err);
    char *text = link_load(store, id, &err);
    expect_ok(text, &err);
    free(text);
    expect_error(link_load(store, "flood", &err), &err, "unknown link");
    store_close(store);
}

// How many links of 8 kB the owner gets in.
static int flood(struct store *store, uint16_t owner, struct error *err)
{
    char text[8000], id[LINK_ID_BYTES];
    int count = 0;
    do
        snprintf(text, sizeof text, "%3999d%3999d", owner, count);
    while (link_save(store, text, owner, id, err) && ++count < 1000);
    return count;
}

TEST(each_flooder_gets_half_of_what_is_free_and_regains_what_is_removed)
{
    struct store *store = open_store();
    store_set_limits(store, (struct store_limits){.links_mib = 1});
    struct error err;
    const int fitting = (1 << 20) / 8150;
    for (uint16_t owner = 1; owner <= 3; owner++) {
        expect_near(flood(store, owner, &err), fitting >> owner, 1);
        expect_error(false, &err,
                     "this address has used its share of the server's 1 MiB for links");
        assert_int_equal(err.code, ERROR_LIMIT);
    }
    run_sql("DELETE FROM items");
    expect_near(flood(store, 1, &err), fitting >> 1, 1);
    store_close(store);
}

TEST(a_store_of_format_1_opens_whole_and_takes_more)
{
    sandbox_write("data/store/index.sqlite", "");
    run_sql("CREATE TABLE items (space TEXT NOT NULL, key TEXT NOT NULL, text TEXT, blob TEXT,"
            "  bytes INTEGER NOT NULL, used INTEGER NOT NULL, UNIQUE (space, key));"
            "CREATE TABLE totals (space TEXT PRIMARY KEY, bytes INTEGER NOT NULL);"
            "CREATE TABLE loose (blob TEXT NOT NULL);"
            "INSERT INTO items VALUES ('links', 'old', '[]', NULL, 136, 490000);"
            "INSERT INTO totals VALUES ('links', 136);"
            "PRAGMA user_version = 1");
    for (int start = 0; start < 2; start++) {
        struct store *store = open_store();
        struct error err;
        expect_ok(link_save(store, "{}", 7, (char[LINK_ID_BYTES]){0}, &err), &err);
        char *text = link_load(store, "old", &err);
        expect_ok(text, &err);
        assert_string_equal(text, "[]");
        free(text);
        store_close(store);
    }
}

TEST(a_writer_that_is_killed_leaves_a_whole_version)
{
    struct store *store = open_store();
    struct error err;
    expect_ok(put_blob(store, "a", 0, &err), &err);
    store_close(store);
    uint64_t seed = 1;
    for (int round = 0; round < 20; round++) {
        pid_t writer = fork();
        if (writer == 0) {
            store = store_open("data", &err);
            for (int byte = 0; store && put_blob(store, "a", byte, &err);)
                byte++;
            _exit(1);
        }
        usleep((unsigned)(30000 * random_unit(&seed)));
        int status = 0;
        assert_true(kill(writer, SIGKILL) == 0 && waitpid(writer, &status, 0) == writer);
        assert_true(WIFSIGNALED(status));
        store = open_store();
        assert_true(*blob_of(store, "a").text);
        store_close(store);
    }
}

TEST(scratch_folders_that_were_left_are_removed_after_a_day)
{
    sandbox_write("data/store/.scratch/old/upload", "");
    sandbox_write("data/store/.scratch/new/upload", "");
    struct timespec times[2] = {{.tv_sec = 1000}, {.tv_sec = 1000}};
    assert_int_equal(utimensat(AT_FDCWD, "data/store/.scratch/old", times, 0), 0);
    store_close(open_store());
    assert_int_equal(access("data/store/.scratch/old", F_OK), -1);
    assert_int_equal(access("data/store/.scratch/new/upload", F_OK), 0);
}

TEST(a_store_that_cannot_be_used_says_why)
{
    struct store *store = open_store();
    struct error err;
    expect_ok(put_blob(store, "a", 0, &err), &err);
    store_close(store);
    run_sql("PRAGMA user_version = 3");
    expect_error(store_open("data", &err), &err, "format 3, from a later Pathcast");
    sandbox_write("data/store/index.sqlite", "Not what it was.");
    expect_error(store_open("data", &err), &err, "not a database");

    const char *parents[] = {"data/store/index.sqlite", NULL};
    for (size_t i = 0; i < COUNT_OF(parents); i++) {
        store = store_open(parents[i], &err);
        expect_error(link_save(store, "{}", 0, (char[LINK_ID_BYTES]){0}, &err), &err,
                     parents[i] ? "cannot write in the data folder: Not a directory" : "--data");
        store_close(store);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandboxed_test(a_link_has_one_id_and_outlasts_a_restart),
        sandboxed_test(trimming_drops_what_was_used_longest_ago_and_blobs_that_nothing_has),
        sandboxed_test(a_flood_of_links_is_refused_and_only_those_long_unopened_make_room),
        sandboxed_test(each_flooder_gets_half_of_what_is_free_and_regains_what_is_removed),
        sandboxed_test(a_store_of_format_1_opens_whole_and_takes_more),
        sandboxed_test(a_writer_that_is_killed_leaves_a_whole_version),
        sandboxed_test(scratch_folders_that_were_left_are_removed_after_a_day),
        sandboxed_test(a_store_that_cannot_be_used_says_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
