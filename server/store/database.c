#include "store/database.h"

#include <string.h>

static const char *name_of(sqlite3 *db)
{
    const char *path = db ? sqlite3_db_filename(db, "main") : NULL;
    return path && *path ? basename(path) : "the store";
}

// SQLite's words for these do not name their usual causes.
static const char *hint_for(int code)
{
    return code == SQLITE_CANTOPEN  ? "; is the disk full, or are there too few file descriptors?"
           : code == SQLITE_IOERR   ? "; is the disk full, or failing?"
           : code == SQLITE_CORRUPT ? "; is the disk failing?"
                                    : "";
}

bool database_fail(sqlite3 *db, struct error *err)
{
    return fail_as(err, sqlite3_errcode(db) == SQLITE_BUSY ? ERROR_BUSY : ERROR_INTERNAL,
                   "%s: %s%s", name_of(db), sqlite3_errmsg(db), hint_for(sqlite3_errcode(db)));
}

bool database_run(sqlite3 *db, struct statement statement, struct error *err)
{
    sqlite3_stmt *prepared;
    if (sqlite3_prepare_v2(db, statement.sql, -1, &prepared, NULL) != SQLITE_OK)
        return database_fail(db, err);
    int parameter = 1;
    for (size_t i = 0; i < COUNT_OF(statement.texts); i++)
        sqlite3_bind_text(prepared, parameter++, statement.texts[i], -1, SQLITE_STATIC);
    for (size_t i = 0; i < COUNT_OF(statement.numbers); i++)
        sqlite3_bind_int64(prepared, parameter++, statement.numbers[i]);
    int status = SQLITE_ROW;
    bool ok = true;
    while (ok && (status = sqlite3_step(prepared)) == SQLITE_ROW)
        ok = !statement.on_row || statement.on_row(statement.context, prepared, err);
    ok = ok && (status == SQLITE_DONE || database_fail(db, err));
    sqlite3_finalize(prepared);
    return ok;
}

bool database_script(sqlite3 *db, const char *sql, struct error *err)
{
    return sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK || database_fail(db, err);
}

static bool take_number(void *number, sqlite3_stmt *row, struct error *err __attribute__((unused)))
{
    *(int64_t *)number = sqlite3_column_int64(row, 0);
    return true;
}

bool database_number(sqlite3 *db, struct statement statement, int64_t *number, struct error *err)
{
    *number = 0;
    statement.on_row = take_number;
    statement.context = number;
    return database_run(db, statement, err);
}

bool database_begin(sqlite3 *db, struct error *err)
{
    return database_script(db, "BEGIN IMMEDIATE", err);
}

bool database_end(sqlite3 *db, bool ok, struct error *err)
{
    ok = ok && database_script(db, "COMMIT", err);
    if (!ok)
        sqlite3_exec(db, "ROLLBACK", NULL, NULL, NULL);
    return ok;
}

bool database_format(sqlite3 *db, int newest, int64_t *format, struct error *err)
{
    return database_number(db, (struct statement){.sql = "PRAGMA user_version"}, format, err)
           && (*format <= newest
               || fail_as(err, ERROR_INTERNAL,
                          "%s has format %lld, from a later Pathcast; this one reads format %d",
                          name_of(db), (long long)*format, newest));
}
