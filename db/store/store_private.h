/* What the files of the store share. */
#pragma once

#include "db/base/arena.h"
#include "db/store/store_index.h"

#include <sqlite3.h>

typedef struct Records Records;

struct Store {
    char *path, *cache_folder;
    StoreMode mode;
    int lock; /* a descriptor of the database file, or -1 */
    sqlite3 *db;
    GHashTable *statements; /* by the address of their text */
    GError *failure;        /* the first one */
    bool is_damaged;
    bool is_indexing; /* between store_begin_index and store_end_index */

    Origin origin;  /* owns its root */
    guint64 digest; /* of the rows, and so their checksum; 0 while an indexing is unfinished */
    guint64 results_digest;

    GPtrArray *files, *headers, *units; /* NULL until store_read_rows */
    GHashTable *files_by_path;
    Records *records; /* NULL until they are needed */

    Arena *facts_memory;
    Facts facts;
};

/* store_sql.c. `text` is a literal. Each letter of `types` binds one argument: i a gint64 or guint64, u a
 * guint, s a string or NULL, b a pointer and a gsize. A query must be read until sql_row returns false. */
sqlite3_stmt *sql_query(Store *store, const char *text, const char *types, ...);
bool sql_row(Store *store, sqlite3_stmt *query);
void sql_change(Store *store, const char *text, const char *types, ...); /* within the open transaction */
void sql_script(Store *store, const char *text);
guint64 sql_number(sqlite3_stmt *query, int column);
char *sql_string(sqlite3_stmt *query, int column);  /* a copy, or NULL */
bool sql_has_table(Store *store, const char *name); /* a reader does not migrate an older database */

/* A missing value is 0. */
guint64 meta_get(Store *store, const char *name);
void meta_set(Store *store, const char *name, guint64 value);

void store_fail_sql(Store *store);
void store_fail_damaged(Store *store, const char *what);
bool store_succeeded(const Store *store, GError **error);

/* store_lists.c. Sorted lists of guint32, and the checked bytes that hold them. */
void ids_sort(GArray *ids); /* and drop repeats */
GByteArray *ids_encode(const GArray *ids);
GArray *ids_read(Store *store, sqlite3_stmt *query, int column);

/* store_records.c. Every record of the database, in memory. */
Records *store_records(Store *store);
void records_free(Records *records);
guint32 records_end(const Records *records);                  /* one past the highest id */
const Record *records_at(const Records *records, guint32 id); /* NULL if there is none */
GArray *records_add(Store *store, const GArray *added);       /* the sorted ids of these Records */
void records_keep(Store *store, const guint8 *is_live);       /* indexed by id; deletes the others */

/* store_index.c */
guint64 store_digest_rows(const Store *store);

/* store_rows.c */
void store_free_rows(Store *store);
void store_collect_rows(Store *store);
GArray *store_unit_records(Store *store, const StoredUnit *unit);
GArray *store_header_records(Store *store, const StoredHeader *header);
GPtrArray *store_sorted_units(const Store *store);

/* store_catalogue.c. The tables behind the views `functions` and `calls`. */
void catalogue_add_new(Store *store);
void catalogue_hide_stale(Store *store); /* and show again what is no longer so */
void catalogue_remove(Store *store, guint32 record);
