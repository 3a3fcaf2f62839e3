/* What exists, for a user whose SQL names a table or a column that does not. */
#pragma once

#include <sqlite3.h>

/* What to add to SQLite's `message` about `sql`, which may be "". The caller frees it. */
char *inquiry_hint(sqlite3 *db, const char *sql, const char *message);
