// What every SQLite database here needs. One thread at a time for each.
#pragma once

#include <sqlite3.h>

#include "base/memory.h"

// `texts` are the parameters ?1 to ?4 and `numbers` ?5 and ?6, of which a statement uses any.
struct statement {
    const char *sql;
    const char *texts[4];
    int64_t numbers[2];
    bool (*on_row)(void *context, sqlite3_stmt *row, struct error *err); // or NULL
    void *context;
};

// Describes the database's last failure, by its file's name without the folder. False.
bool database_fail(sqlite3 *db, struct error *err);

bool database_run(sqlite3 *db, struct statement statement, struct error *err);
bool database_script(sqlite3 *db, const char *sql, struct error *err);

// The first column of the last row, or 0 if there is none.
bool database_number(sqlite3 *db, struct statement statement, int64_t *number, struct error *err);

bool database_begin(sqlite3 *db, struct error *err);

// Commits if `ok`, and otherwise rolls back.
bool database_end(sqlite3 *db, bool ok, struct error *err);

// Reads its `user_version`, which is 0 while it is empty, and fails if that is past `newest`.
bool database_format(sqlite3 *db, int newest, int64_t *format, struct error *err);
