#include "db/store/asking/inquiry.h"

#include "db/base/error.h"
#include "db/store/asking/inquiry_hint.h"
#include "db/store/store_private.h"

#include <string.h>

/* For sorting and recursion, beside the copy. docs/limits.md states it. */
enum { MAX_WORK_GIB = 1 };

/* Where the file's header says whether it has a write-ahead log, which a copy in memory cannot. */
enum { HEADER_WRITE_VERSION = 18, HEADER_READ_VERSION = 19, VERSION_WITHOUT_LOG = 1 };

#define READS_ONLY "a query may only read"

struct Inquiry {
    sqlite3 *db;
    sqlite3_stmt *statement;
    char **columns;
    Datum *row;
    bool is_refused; /* by the authoriser */
};

static bool is_among(const char *word, const char *const *words)
{
    for (; *words; words++)
        if (g_ascii_strcasecmp(word, *words) == 0)
            return true;
    return false;
}

/* A value mostly sets something, and with none a pragma mostly tells its setting. */
static bool is_reading_pragma(const char *name, const char *value)
{
    static const char *const asking[] = {
        "table_info", "table_xinfo",      "table_list",        "index_info",      "index_xinfo",
        "index_list", "foreign_key_list", "foreign_key_check", "integrity_check", "quick_check",
        NULL};
    static const char *const acting[] = {"optimize", "incremental_vacuum", "wal_checkpoint", "shrink_memory",
                                         NULL};
    return value ? is_among(name, asking) : !is_among(name, acting);
}

static bool only_reads(int action, const char *first, const char *second)
{
    static const char *const loaders[] = {"load_extension", "fts3_tokenizer", NULL};
    switch (action) {
    case SQLITE_SELECT:
    case SQLITE_READ:
    case SQLITE_RECURSIVE:
        return true;
    case SQLITE_FUNCTION:
        return !is_among(second, loaders);
    case SQLITE_PRAGMA:
        return is_reading_pragma(first, second);
    case SQLITE_UPDATE:
        /* SQLite asks this when it sets up a function such as json_each. It refuses a real update itself. */
        return g_str_equal(first, "sqlite_master");
    default:
        return false;
    }
}

static int authorise(void *data, int action, const char *first, const char *second,
                     G_GNUC_UNUSED const char *database, G_GNUC_UNUSED const char *view)
{
    bool is_allowed = only_reads(action, first, second);
    ((Inquiry *)data)->is_refused |= !is_allowed;
    return is_allowed ? SQLITE_OK : SQLITE_DENY;
}

static bool copy_database(Inquiry *inquiry, Store *store, GError **error)
{
    if (sqlite3_open_v2(":memory:", &inquiry->db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) !=
        SQLITE_OK)
        return FAIL(error, "%s", sqlite3_errmsg(inquiry->db));
    sqlite3_int64 size = 0;
    guint8 *image = sqlite3_serialize(store->db, "main", &size, 0);
    if (!image)
        return FAIL(error, "cannot read %s into memory; the sqlite3 program can query it in place",
                    store->path);
    image[HEADER_WRITE_VERSION] = image[HEADER_READ_VERSION] = VERSION_WITHOUT_LOG;
    if (sqlite3_deserialize(inquiry->db, "main", image, size, size,
                            SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_READONLY) != SQLITE_OK ||
        sqlite3_exec(inquiry->db, "PRAGMA temp_store = MEMORY; PRAGMA query_only = ON", NULL, NULL, NULL) !=
            SQLITE_OK)
        return FAIL(error, "cannot read %s: %s", store->path, sqlite3_errmsg(inquiry->db));
    sqlite3_hard_heap_limit64(size + ((sqlite3_int64)MAX_WORK_GIB << 30));
    sqlite3_limit(inquiry->db, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_set_authorizer(inquiry->db, authorise, inquiry);
    return true;
}

static bool fail(const Inquiry *inquiry, const char *sql, GError **error)
{
    g_autofree char *message = g_strdup(sqlite3_errmsg(inquiry->db));
    if (inquiry->is_refused || g_str_has_prefix(message, "cannot modify "))
        return FAIL(error, READS_ONLY ": %s", message);
    if (sqlite3_errcode(inquiry->db) == SQLITE_NOMEM)
        return FAIL(error, "%s: a query may use %d GiB; does a recursion lack an end?", message,
                    MAX_WORK_GIB);
    g_autofree char *hint = inquiry_hint(inquiry->db, sql, message);
    return FAIL(error, "%s%s", message, hint);
}

/* Semicolons and comments give no statement. `*sql` moves past what was read. */
static int prepare_next(const Inquiry *inquiry, const char **sql, sqlite3_stmt **statement)
{
    int status = SQLITE_OK;
    while (status == SQLITE_OK && !*statement && **sql)
        status = sqlite3_prepare_v2(inquiry->db, *sql, -1, statement, sql);
    return status;
}

static bool prepare(Inquiry *inquiry, const char *sql, GError **error)
{
    const char *rest = sql;
    if (prepare_next(inquiry, &rest, &inquiry->statement) != SQLITE_OK)
        return fail(inquiry, sql, error);
    if (!inquiry->statement)
        return FAIL(error, "the query is empty");
    if (!sqlite3_stmt_readonly(inquiry->statement))
        return FAIL(error, READS_ONLY ", and this statement writes");
    sqlite3_stmt *second = NULL;
    bool has_more = prepare_next(inquiry, &rest, &second) != SQLITE_OK || second;
    sqlite3_finalize(second);
    if (has_more)
        return FAIL(error,
                    "a query is one statement, and more follows this one's semicolon; nothing was run");
    if (!sqlite3_column_count(inquiry->statement))
        return FAIL(error, READS_ONLY ", and this statement reads nothing");
    if (sqlite3_bind_parameter_count(inquiry->statement))
        return FAIL(error, "the query has a parameter, such as ? or :name; write its value in its place");
    return true;
}

Inquiry *inquiry_new(Store *store, const char *sql, GError **error)
{
    g_autoptr(Inquiry) inquiry = g_new0(Inquiry, 1);
    if (!copy_database(inquiry, store, error) || !prepare(inquiry, sql, error))
        return NULL;
    int count = sqlite3_column_count(inquiry->statement);
    inquiry->row = g_new0(Datum, count);
    inquiry->columns = g_new0(char *, count + 1);
    for (int i = 0; i < count; i++)
        inquiry->columns[i] = g_strdup(sqlite3_column_name(inquiry->statement, i));
    return g_steal_pointer(&inquiry);
}

void inquiry_free(Inquiry *inquiry)
{
    if (!inquiry)
        return;
    sqlite3_finalize(inquiry->statement);
    sqlite3_close(inquiry->db);
    sqlite3_hard_heap_limit64(0);
    g_strfreev(inquiry->columns);
    g_free(inquiry->row);
    g_free(inquiry);
}

const char *const *inquiry_columns(const Inquiry *inquiry)
{
    return (const char *const *)inquiry->columns;
}

static Datum datum_at(sqlite3_stmt *statement, int column)
{
    static const DatumType types[] = {[SQLITE_INTEGER] = DATUM_INTEGER,
                                      [SQLITE_FLOAT] = DATUM_REAL,
                                      [SQLITE_TEXT] = DATUM_TEXT,
                                      [SQLITE_BLOB] = DATUM_BLOB,
                                      [SQLITE_NULL] = DATUM_NULL};
    Datum datum = {.type = types[sqlite3_column_type(statement, column)]};
    datum.real = datum.type == DATUM_REAL ? sqlite3_column_double(statement, column) : 0;
    const char *bytes = sqlite3_column_blob(statement, column);
    datum.bytes = bytes ? bytes : "";
    datum.size = bytes ? (gsize)sqlite3_column_bytes(statement, column) : 0;
    return datum;
}

const Datum *inquiry_next(Inquiry *inquiry, GError **error)
{
    int status = sqlite3_step(inquiry->statement);
    for (int i = 0; status == SQLITE_ROW && inquiry->columns[i]; i++) {
        inquiry->row[i] = datum_at(inquiry->statement, i);
        status = sqlite3_errcode(inquiry->db) == SQLITE_NOMEM ? SQLITE_NOMEM : status;
    }
    if (status != SQLITE_ROW && status != SQLITE_DONE)
        (void)fail(inquiry, "", error);
    return status == SQLITE_ROW ? inquiry->row : NULL;
}
