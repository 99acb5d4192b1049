// Values are rows of an SQLite database, and blobs are files beside it. A blob is in place before
// the row that names it is committed, and is unlinked only after the last such row's removal is.
// Both happen under the database's write lock, so that processes cannot undo each other's work.
#include "store/store.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/database.h"
#include "store/folder.h"

#define INDEX "index.sqlite"
#define BLOBS "blobs"
#define SCRATCH ".scratch" // hidden, in case the store is inside a folder that is served

enum {
    FOLDER_BYTES = PATH_MAX - 128,
    BUSY_TIMEOUT_MS = 10000,
    ROW_BYTES = 128, // what a row takes in the table and its indexes, besides its key and text
    SCRATCH_LIFETIME_S = 24 * STORE_HOUR_S,
};

// `used` is in hours, so that reading seldom writes. `loose` has the blobs that may have no row.
static const char format_1[] =
    "CREATE TABLE IF NOT EXISTS items (space TEXT NOT NULL, key TEXT NOT NULL, text TEXT,"
    "  blob TEXT, bytes INTEGER NOT NULL, used INTEGER NOT NULL, UNIQUE (space, key));"
    "CREATE INDEX IF NOT EXISTS by_use ON items (space, used);"
    "CREATE INDEX IF NOT EXISTS by_blob ON items (blob) WHERE blob IS NOT NULL;"
    "CREATE TABLE IF NOT EXISTS totals (space TEXT PRIMARY KEY, bytes INTEGER NOT NULL);"
    "CREATE TABLE IF NOT EXISTS loose (blob TEXT NOT NULL);"
    "CREATE TRIGGER IF NOT EXISTS added AFTER INSERT ON items BEGIN"
    "  INSERT INTO totals VALUES (new.space, new.bytes)"
    "    ON CONFLICT (space) DO UPDATE SET bytes = bytes + new.bytes; END;"
    "CREATE TRIGGER IF NOT EXISTS removed AFTER DELETE ON items BEGIN"
    "  UPDATE totals SET bytes = bytes - old.bytes WHERE space = old.space;"
    "  INSERT INTO loose SELECT old.blob WHERE old.blob IS NOT NULL; END;"
    "PRAGMA user_version = 1;";

static const char format_2[] =
    "ALTER TABLE items ADD COLUMN owner INTEGER NOT NULL DEFAULT 0;"
    "CREATE TABLE shares (space TEXT NOT NULL, owner INTEGER NOT NULL, bytes INTEGER NOT NULL,"
    "  PRIMARY KEY (space, owner));"
    "CREATE TRIGGER taken AFTER INSERT ON items WHEN new.owner BEGIN"
    "  INSERT INTO shares VALUES (new.space, new.owner, new.bytes)"
    "    ON CONFLICT (space, owner) DO UPDATE SET bytes = bytes + new.bytes; END;"
    "CREATE TRIGGER returned AFTER DELETE ON items WHEN old.owner BEGIN"
    "  UPDATE shares SET bytes = bytes - old.bytes WHERE space = old.space AND owner = old.owner;"
    "  DELETE FROM shares WHERE space = old.space AND owner = old.owner AND bytes = 0; END;"
    "PRAGMA user_version = 2;";

#define THIS_HOUR "(strftime('%s', 'now') / 3600)"
#define THIS_ITEM " WHERE space = ?1 AND key = ?2"

struct store {
    char folder[FOLDER_BYTES]; // empty for none
    struct store_limits limits;
    pthread_mutex_t lock;
    sqlite3 *db; // NULL until there is one
};

static bool fail_to_write(struct error *err)
{
    return fail_as(err, ERROR_INTERNAL, "cannot write in the data folder: %s", strerror(errno));
}

// An item is a statement's parameters: its space, key, text and blob, and then its size and
// owner.
static bool run(sqlite3 *db, const char *sql, struct statement item, struct error *err)
{
    item.sql = sql;
    return database_run(db, item, err);
}

// SQLite gives NULL also when memory has run out.
static bool read_text(sqlite3_stmt *row, int column, const char **text, struct error *err)
{
    bool is_null = sqlite3_column_type(row, column) == SQLITE_NULL;
    *text = (const char *)sqlite3_column_text(row, column);
    return *text || is_null || fail_as(err, ERROR_INTERNAL, "out of memory");
}

static bool read_blob(sqlite3_stmt *row, int column, struct hash *blob, struct error *err)
{
    const char *text;
    *blob = (struct hash){0};
    bool ok = read_text(row, column, &text, err);
    if (text)
        hash_parse(blob, text);
    return ok;
}

// ---- Opening ----

static char *path_of(const struct store *store, const char *name, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/%.64s", store->folder, name);
    return path;
}

void store_file_path(const struct store *store, const char *name, char path[PATH_MAX])
{
    *path = 0;
    if (*store->folder)
        path_of(store, name, path);
}

// Another process may have done it since the format was read.
static bool upgrade(sqlite3 *db, struct error *err)
{
    static const char *const steps[STORE_FORMAT] = {format_1, format_2};
    int64_t format = 0;
    bool ok = database_begin(db, err) && database_format(db, STORE_FORMAT, &format, err);
    for (int step = 0; ok && step < STORE_FORMAT; step++)
        ok = step < format || database_script(db, steps[step], err);
    return database_end(db, ok, err);
}

static bool prepare_database(sqlite3 *db, struct error *err)
{
    int64_t format;
    sqlite3_busy_timeout(db, BUSY_TIMEOUT_MS);
    if (!database_format(db, STORE_FORMAT, &format, err))
        return false;
    // Under the default, FULL, a power cut can undo the last commit.
    // A store that cannot be written can still be read in its old format.
    return database_script(db, "PRAGMA synchronous = EXTRA", err)
           && (format == STORE_FORMAT || (format > 0 && sqlite3_db_readonly(db, "main") == 1)
               || upgrade(db, err));
}

bool store_make_folder(const struct store *store, struct error *err)
{
    char path[PATH_MAX];
    if (!*store->folder)
        return fail_as(err, ERROR_INTERNAL, "there is no folder to store in; give one with --data");
    return (folder_create(path_of(store, BLOBS, path))
            && folder_create(path_of(store, SCRATCH, path)))
           || fail_to_write(err);
}

// Takes the lock, also on failure. Without `create`, it succeeds with no database if there is none.
static bool enter(struct store *store, bool create, struct error *err)
{
    char path[PATH_MAX];
    pthread_mutex_lock(&store->lock);
    if (store->db
        || (!create && (!*store->folder || access(path_of(store, INDEX, path), F_OK) != 0)))
        return true;
    if (create && !store_make_folder(store, err))
        return false;
    bool ok = (sqlite3_open(path_of(store, INDEX, path), &store->db) == SQLITE_OK
               || database_fail(store->db, err))
              && prepare_database(store->db, err);
    if (!ok) {
        sqlite3_close(store->db);
        store->db = NULL;
    }
    return ok;
}

static bool leave(struct store *store, bool ok)
{
    // A ROLLBACK needs memory and may have failed. Closing needs none.
    if (store->db && !sqlite3_get_autocommit(store->db)) {
        sqlite3_close(store->db);
        store->db = NULL;
    }
    pthread_mutex_unlock(&store->lock);
    return ok;
}

struct store *store_open(const char *parent, struct error *err)
{
    struct store *store;
    if (!allocate(store, 1, err))
        return NULL;
    store->limits = STORE_DEFAULT_LIMITS;
    // SQLite would take a path that begins with "file:" for a URI.
    bool ok =
        !parent
        || snprintf(store->folder, FOLDER_BYTES, "%s%s/store", *parent == '/' ? "" : "./", parent)
               < FOLDER_BYTES
        || fail_as(err, ERROR_LIMIT, "the data folder's path is too long");
    if (!ok || !leave(store, enter(store, false, err))) {
        store_close(store);
        return NULL;
    }
    char path[PATH_MAX];
    if (parent) // what a process that was killed left behind
        folder_remove_older(path_of(store, SCRATCH, path), SCRATCH_LIFETIME_S);
    return store;
}

void store_close(struct store *store)
{
    if (store)
        sqlite3_close(store->db);
    free(store);
}

void store_set_limits(struct store *store, struct store_limits limits)
{
    store->limits = limits;
}

struct store_limits store_limits(const struct store *store)
{
    return store->limits;
}

// ---- Blobs ----

void store_blob_path(const struct store *store, struct hash blob, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/" BLOBS "/%s", store->folder, blob.text);
}

bool store_scratch(struct store *store, char folder[PATH_MAX], struct error *err)
{
    char path[PATH_MAX];
    return store_make_folder(store, err)
           && ((mkdtemp(path_of(store, SCRATCH "/XXXXXX", path)) && realpath(path, folder))
               || fail_to_write(err));
}

static bool sync_path(const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    bool ok = file >= 0 && fsync(file) == 0;
    if (file >= 0)
        close(file);
    return ok;
}

static bool unlink_blob(void *store, sqlite3_stmt *row, struct error *err)
{
    char path[PATH_MAX];
    struct hash blob;
    if (!read_blob(row, 0, &blob, err))
        return false;
    store_blob_path(store, blob, path);
    unlink(path);
    return true;
}

// After a failure the blobs stay loose, for the next time.
static void collect(struct store *store)
{
    static const char orphans[] = "SELECT blob FROM loose WHERE NOT EXISTS"
                                  " (SELECT 1 FROM items WHERE items.blob = loose.blob)";
    struct error err;
    sqlite3 *db = store->db;
    int64_t count;
    if (database_number(db, (struct statement){.sql = "SELECT count(*) FROM loose"}, &count, &err)
        && count > 0)
        database_end(db,
                     database_begin(db, &err)
                         && run(db, orphans,
                                (struct statement){.on_row = unlink_blob, .context = store}, &err)
                         && database_script(db, "DELETE FROM loose", &err),
                     &err);
}

static bool end_change(struct store *store, bool ok, struct error *err)
{
    ok = database_end(store->db, ok, err);
    if (ok)
        collect(store);
    return ok;
}

// ---- Values ----

static bool replace(struct store *store, struct statement item, struct hash blob, const char *file,
                    struct error *err)
{
    char path[PATH_MAX], folder[PATH_MAX];
    store_blob_path(store, blob, path);
    const char *key = item.texts[1], *text = item.texts[2];
    struct stat status = {0};
    if (*blob.text && stat(file ? file : path, &status) != 0)
        return fail_to_write(err);
    item.numbers[0] = ROW_BYTES + (int64_t)(2 * strlen(key) + (text ? strlen(text) : 0))
                      + (*blob.text ? status.st_size + status.st_blksize : 0);
    return run(store->db, "DELETE FROM items" THIS_ITEM, item, err)
           && run(store->db, "INSERT INTO items VALUES (?1, ?2, ?3, ?4, ?5, " THIS_HOUR ", ?6)",
                  item, err)
           && (!file || (rename(file, path) == 0 && sync_path(path_of(store, BLOBS, folder)))
               || fail_to_write(err));
}

bool store_put(struct store *store, const char *space, const char *key, struct store_value value,
               const char *file, struct error *err)
{
    struct statement item = {
        .texts = {space, key, value.text, *value.blob.text ? value.blob.text : NULL},
        .numbers = {0, value.owner}};
    if (file && !sync_path(file))
        return fail_to_write(err);
    return leave(store, enter(store, true, err) && database_begin(store->db, err)
                            && end_change(store, replace(store, item, value.blob, file, err), err));
}

struct finding {
    struct store_value *value;
    bool is_found, is_recent;
};

static bool take_value(void *context, sqlite3_stmt *row, struct error *err)
{
    struct finding *finding = context;
    const char *text;
    if (!read_text(row, 0, &text, err) || !read_blob(row, 1, &finding->value->blob, err))
        return false;
    finding->value->text = text ? strdup(text) : NULL;
    finding->is_found = true;
    finding->is_recent = sqlite3_column_int(row, 2);
    return !text || finding->value->text || fail_as(err, ERROR_INTERNAL, "out of memory");
}

bool store_get(struct store *store, const char *space, const char *key, struct store_value *value,
               struct error *err)
{
    static const char sql[] = "SELECT text, blob, used >= " THIS_HOUR " FROM items" THIS_ITEM;
    *value = (struct store_value){0};
    struct finding finding = {.value = value};
    struct statement item = {.texts = {space, key}, .on_row = take_value, .context = &finding};
    bool ok = enter(store, false, err) && (!store->db || run(store->db, sql, item, err))
              && (finding.is_found || fail_as(err, ERROR_NOT_FOUND, "it is not in the store"));
    struct error ignored; // a store that cannot be written can still be read
    if (ok && !finding.is_recent)
        run(store->db, "UPDATE items SET used = " THIS_HOUR THIS_ITEM, item, &ignored);
    return leave(store, ok);
}

bool store_remove(struct store *store, const char *space, const char *key, struct error *err)
{
    bool ok = enter(store, false, err);
    if (ok && store->db) {
        ok = run(store->db, "DELETE FROM items" THIS_ITEM,
                 (struct statement){.texts = {space, key}}, err);
        collect(store);
    }
    return leave(store, ok);
}

bool store_expire(struct store *store, const char *space, const char *const *keys, size_t count,
                  time_t used_before, struct error *err)
{
    bool ok = enter(store, false, err);
    if (ok && store->db && count > 0 && (ok = database_begin(store->db, err))) {
        for (size_t i = 0; ok && i < count; i++)
            ok = run(store->db, "DELETE FROM items" THIS_ITEM " AND used < ?5",
                     (struct statement){.texts = {space, keys[i]},
                                        .numbers = {used_before / STORE_HOUR_S}},
                     err);
        ok = end_change(store, ok, err);
    }
    return leave(store, ok);
}

// ---- Space ----

static bool measure(sqlite3 *db, const char *space, int64_t *bytes, struct error *err)
{
    struct statement total = {"SELECT bytes FROM totals WHERE space = ?1", .texts = {space}};
    return database_number(db, total, bytes, err);
}

bool store_usage(struct store *store, const char *space, uint64_t *bytes, struct error *err)
{
    int64_t total = 0;
    bool ok = enter(store, false, err) && (!store->db || measure(store->db, space, &total, err));
    *bytes = (uint64_t)total;
    return leave(store, ok);
}

struct trimming {
    const char *space;
    int64_t limit_bytes, spared_hours;
    uint16_t owner;             // whose share counts twice
    int64_t bytes, share_bytes; // that the space and the owner take in the end
};

static bool remove_oldest(sqlite3 *db, struct trimming *trimming, struct error *err)
{
    static const char remove[] = "DELETE FROM items WHERE rowid = (SELECT rowid FROM items"
                                 " WHERE space = ?1 AND used <= " THIS_HOUR " - ?5"
                                 " ORDER BY used, rowid LIMIT 1)";
    struct statement share = {"SELECT bytes FROM shares WHERE space = ?1 AND owner = ?5",
                              {trimming->space},
                              .numbers = {trimming->owner}};
    struct statement oldest = {remove, {trimming->space}, .numbers = {trimming->spared_hours}};
    do {
        if (!measure(db, trimming->space, &trimming->bytes, err)
            || !database_number(db, share, &trimming->share_bytes, err))
            return false;
        if (trimming->bytes + trimming->share_bytes <= trimming->limit_bytes)
            return true;
        if (!database_run(db, oldest, err))
            return false;
    } while (sqlite3_changes(db) > 0);
    return true;
}

static bool trim(struct store *store, struct trimming *trimming, struct error *err)
{
    bool ok = enter(store, false, err);
    if (ok && store->db)
        ok = database_begin(store->db, err)
             && end_change(store, remove_oldest(store->db, trimming, err), err);
    return leave(store, ok);
}

bool store_trim(struct store *store, const char *space, uint64_t limit_bytes, struct error *err)
{
    return trim(store, &(struct trimming){space, .limit_bytes = (int64_t)limit_bytes}, err);
}

bool store_make_room(struct store *store, const char *space, uint64_t limit_bytes, uint16_t owner,
                     struct error *err)
{
    struct trimming trimming = {space, (int64_t)limit_bytes,
                                .spared_hours = (int64_t)24 * STORE_SPARED_DAYS, owner};
    double limit_mib = (double)limit_bytes / (1 << 20);
    if (!trim(store, &trimming, err))
        return false;
    if (trimming.bytes > trimming.limit_bytes)
        return fail_as(err, ERROR_LIMIT,
                       "the server has no room for more %s: those in use fill its %g MiB", space,
                       limit_mib);
    return trimming.bytes + trimming.share_bytes <= trimming.limit_bytes
           || fail_as(err, ERROR_LIMIT,
                      "this address has used its share of the server's %g MiB for %s", limit_mib,
                      space);
}

// ---- Listing ----

struct visitor {
    bool (*visit)(void *context, const char *key, struct hash blob, struct error *err);
    void *context;
};

static bool visit_row(void *context, sqlite3_stmt *row, struct error *err)
{
    const struct visitor *visitor = context;
    const char *key;
    struct hash blob;
    return read_text(row, 0, &key, err) && read_blob(row, 1, &blob, err)
           && visitor->visit(visitor->context, key, blob, err);
}

bool store_list(struct store *store, const char *space,
                bool (*visit)(void *context, const char *key, struct hash blob, struct error *err),
                void *context, struct error *err)
{
    static const char sql[] = "SELECT key, blob FROM items WHERE space = ?1 ORDER BY key";
    struct statement query = {
        .texts = {space}, .on_row = visit_row, .context = &(struct visitor){visit, context}};
    return leave(store,
                 enter(store, false, err) && (!store->db || run(store->db, sql, query, err)));
}

struct page_visitor {
    bool (*visit)(void *context, const struct store_item *item, struct error *err);
    void *context;
};

static bool visit_item(void *context, sqlite3_stmt *row, struct error *err)
{
    const struct page_visitor *visitor = context;
    struct store_item item = {.value.owner = (uint16_t)sqlite3_column_int(row, 3),
                              .bytes = (uint64_t)sqlite3_column_int64(row, 4),
                              .used = (time_t)sqlite3_column_int64(row, 5) * STORE_HOUR_S};
    return read_text(row, 0, &item.key, err)
           && read_text(row, 1, (const char **)&item.value.text, err)
           && read_blob(row, 2, &item.value.blob, err)
           && visitor->visit(visitor->context, &item, err);
}

bool store_list_page(struct store *store, const char *space, const char *after, unsigned count,
                     bool (*visit)(void *context, const struct store_item *item, struct error *err),
                     void *context, struct error *err)
{
    static const char sql[] = "SELECT key, text, blob, owner, bytes, used FROM items"
                              " WHERE space = ?1 AND key > ?2 ORDER BY key LIMIT ?5";
    struct statement query = {
        sql, {space, after}, {count}, visit_item, &(struct page_visitor){visit, context}};
    return leave(store,
                 enter(store, false, err) && (!store->db || database_run(store->db, query, err)));
}

uint64_t store_revision(struct store *store)
{
    struct error err;
    int64_t version;
    bool ok = leave(store, enter(store, false, &err) && store->db
                               && database_number(store->db,
                                                  (struct statement){.sql = "PRAGMA data_version"},
                                                  &version, &err));
    return ok ? (uint64_t)version + 1 : 0;
}
