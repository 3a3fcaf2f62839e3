/* Statements whose first failure is remembered, so that callers check once, at the end. */
#include "db/base/error.h"
#include "db/store/store_private.h"

#include <stdarg.h>

void store_fail_damaged(Store *store, const char *what)
{
    if (store->failure)
        return;
    store->is_damaged = true;
    store->failure = g_error_new(EXITLINT_ERROR, 0, "%s is damaged (%s)", store->path, what);
}

void store_fail_sql(Store *store)
{
    int code = sqlite3_errcode(store->db);
    const char *message = sqlite3_errmsg(store->db);
    /* Our statements are constant, so a plain error means that the schema is not what its version says. */
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR || code == SQLITE_CONSTRAINT)
        store_fail_damaged(store, message);
    else if (!store->failure)
        store->failure = g_error_new(EXITLINT_ERROR, 0, "cannot use the database %s: %s; --db names another",
                                     store->path, message);
}

bool store_succeeded(const Store *store, GError **error)
{
    if (store->failure)
        g_propagate_error(error, g_error_copy(store->failure));
    return !store->failure;
}

static int bind_one(sqlite3_stmt *statement, int index, char type, va_list *values)
{
    if (type == 'i')
        return sqlite3_bind_int64(statement, index, va_arg(*values, gint64));
    if (type == 'u')
        return sqlite3_bind_int64(statement, index, va_arg(*values, guint));
    if (type == 's')
        return sqlite3_bind_text(statement, index, va_arg(*values, const char *), -1, SQLITE_STATIC);
    const void *data = va_arg(*values, const void *);
    return sqlite3_bind_blob64(statement, index, data, va_arg(*values, gsize), SQLITE_STATIC);
}

static sqlite3_stmt *prepare(Store *store, const char *text, const char *types, va_list *values)
{
    if (store->failure)
        return NULL;
    sqlite3_stmt *statement = g_hash_table_lookup(store->statements, text);
    if (!statement) {
        if (sqlite3_prepare_v2(store->db, text, -1, &statement, NULL) != SQLITE_OK) {
            store_fail_sql(store);
            return NULL;
        }
        g_hash_table_insert(store->statements, (void *)text, statement);
    }
    for (int i = 0; types[i]; i++)
        if (bind_one(statement, i + 1, types[i], values) != SQLITE_OK)
            store_fail_sql(store);
    return statement;
}

sqlite3_stmt *sql_query(Store *store, const char *text, const char *types, ...)
{
    va_list values;
    va_start(values, types);
    sqlite3_stmt *query = prepare(store, text, types, &values);
    va_end(values);
    return query;
}

bool sql_row(Store *store, sqlite3_stmt *query)
{
    int code = store->failure ? SQLITE_DONE : sqlite3_step(query);
    if (code == SQLITE_ROW)
        return true;
    if (code != SQLITE_DONE)
        store_fail_sql(store);
    sqlite3_reset(query);
    return false;
}

void sql_script(Store *store, const char *text)
{
    if (!store->failure && sqlite3_exec(store->db, text, NULL, NULL, NULL) != SQLITE_OK)
        store_fail_sql(store);
}

void sql_change(Store *store, const char *text, const char *types, ...)
{
    if (!store->failure && sqlite3_get_autocommit(store->db))
        sql_script(store, "BEGIN IMMEDIATE");
    va_list values;
    va_start(values, types);
    sql_row(store, prepare(store, text, types, &values));
    va_end(values);
}

bool store_commit(Store *store, GError **error)
{
    if (store->is_indexing && store->digest) {
        store->digest = 0;
        meta_set(store, "digest", 0);
    }
    if (store->db && !sqlite3_get_autocommit(store->db))
        sql_script(store, "COMMIT");
    return store_succeeded(store, error);
}

guint64 sql_number(sqlite3_stmt *query, int column)
{
    return (guint64)sqlite3_column_int64(query, column);
}

char *sql_string(sqlite3_stmt *query, int column)
{
    return g_strdup((const char *)sqlite3_column_text(query, column));
}

bool sql_has_table(Store *store, const char *name)
{
    bool is_there = false;
    sqlite3_stmt *query = sql_query(store, "SELECT 1 FROM sqlite_master WHERE name = ?", "s", name);
    while (sql_row(store, query))
        is_there = true;
    return is_there;
}

guint64 meta_get(Store *store, const char *name)
{
    guint64 value = 0;
    sqlite3_stmt *query = sql_query(store, "SELECT value FROM meta WHERE name = ?", "s", name);
    while (sql_row(store, query))
        value = sql_number(query, 0);
    return value;
}

void meta_set(Store *store, const char *name, guint64 value)
{
    if (meta_get(store, name) != value)
        sql_change(store, "REPLACE INTO meta VALUES (?, ?)", "si", name, value);
}
