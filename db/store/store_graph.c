/* The rows that start with one id are replaced together, when their digest has changed. */
#include "db/store/store_graph.h"

#include "db/store/store_private.h"

#include <stddef.h>
#include <string.h>
#include <xxhash.h>

/* A row is its numbers, and then its texts. `insert` has its parameters in that order. */
typedef struct {
    const char *clear, *remove, *insert;
    guint number_count, first_text, text_count;
} Table;

#define STATEMENTS(table, id, values)                                                                        \
    "DELETE FROM " table, "DELETE FROM " table " WHERE " id " = ?",                                          \
        "INSERT OR IGNORE INTO " table " VALUES (" values ")"
#define NUMBERS(Row, last) (offsetof(Row, last) / sizeof(guint32) + 1)
#define TEXTS(Row, first) offsetof(Row, first), (sizeof(Row) - offsetof(Row, first)) / sizeof(char *)

static const Table tables[GRAPH_PART_COUNT] = {
    {STATEMENTS("graph_nodes", "id", "?1, ?4, ?5, ?6, nullif(?2, 0), nullif(?3, 0), ?7, ?8"),
     NUMBERS(GraphNode, last_line), TEXTS(GraphNode, name)},
    {STATEMENTS("graph_calls", "caller", "?, ?, ?, ?, ?"), NUMBERS(GraphCall, kind), TEXTS(GraphCall, file)},
    {STATEMENTS("graph_targets", "list", "?, ?, ?, ?, ?"), NUMBERS(GraphTarget, choices), 0, 0},
    {STATEMENTS("graph_locks", "function", "?1, ?2, ?6, ?7, ?9, ?8, ?4, ?3, ?5"),
     NUMBERS(GraphLock, is_alias), TEXTS(GraphLock, action)},
    {STATEMENTS("graph_held_calls", "caller", "?1, ?2, ?3, ?4, ?6, ?8, ?7, ?5"),
     NUMBERS(GraphHeldCall, is_alias), TEXTS(GraphHeldCall, lock)},
    {STATEMENTS("graph_handlers", "position", "?1, ?2, ?5, ?6, ?7, ?3, ?4"), NUMBERS(GraphHandler, registrar),
     TEXTS(GraphHandler, phase)},
    {STATEMENTS("graph_effects", "function", "?1, ?5, ?2, ?3, ?4"), NUMBERS(GraphEffects, is_summarised),
     TEXTS(GraphEffects, kind)},
    {STATEMENTS("graph_pieces", "list", "?, ?"), NUMBERS(GraphPiece, piece), 0, 0},
    {STATEMENTS("graph_subjects", "piece", "?, ?"), NUMBERS(GraphSubject, piece),
     TEXTS(GraphSubject, subject)},
};

/* Neighbouring rows with one id. */
typedef struct {
    guint32 id;
    guint first, count;
} Stretch;

/* What is stored of all the rows with one id. */
typedef struct {
    guint64 id, digest;
} Mark;

typedef struct {
    Store *store;
    const Table *table;
    const GArray *rows;
    guint row_size;
} Part;

static const guint32 *row_numbers(const Part *part, guint row)
{
    return (const void *)(part->rows->data + (gsize)row * part->row_size);
}

static const char *const *row_texts(const Part *part, guint row)
{
    return (const void *)(part->rows->data + (gsize)row * part->row_size + part->table->first_text);
}

static guint64 digest_row(const Part *part, guint row)
{
    guint64 digest = XXH3_64bits(row_numbers(part, row), part->table->number_count * sizeof(guint32));
    const char *const *texts = row_texts(part, row);
    for (guint i = 0; i < part->table->text_count; i++)
        digest = (texts[i] ? XXH3_64bits(texts[i], strlen(texts[i])) : 0) + digest * 0x9e3779b97f4a7c15U;
    return XXH3_64bits(&digest, sizeof digest);
}

static void insert_row(const Part *part, guint row)
{
    const Table *table = part->table;
    sqlite3_stmt *insert = sql_query(part->store, table->insert, "");
    int code = insert ? SQLITE_OK : SQLITE_MISUSE;
    for (guint i = 0; code == SQLITE_OK && i < table->number_count; i++)
        code = sqlite3_bind_int64(insert, (int)i + 1, row_numbers(part, row)[i]);
    for (guint i = 0; code == SQLITE_OK && i < table->text_count; i++)
        code = sqlite3_bind_text(insert, (int)(table->number_count + i) + 1, row_texts(part, row)[i], -1,
                                 SQLITE_STATIC);
    if (code != SQLITE_OK)
        store_fail_sql(part->store);
    sql_row(part->store, insert);
}

static int compare_stretches(const void *left, const void *right)
{
    const Stretch *a = left;
    const Stretch *b = right;
    return (a->id > b->id) - (a->id < b->id);
}

/* By id, which is also the order in which a table takes rows fastest. */
static GArray *list_stretches(const Part *part)
{
    GArray *stretches = g_array_new(FALSE, FALSE, sizeof(Stretch));
    for (guint row = 0; row < part->rows->len;) {
        Stretch stretch = {*row_numbers(part, row), row, 0};
        for (; row < part->rows->len && *row_numbers(part, row) == stretch.id; row++)
            stretch.count++;
        g_array_append_val(stretches, stretch);
    }
    g_array_sort(stretches, compare_stretches);
    return stretches;
}

static GArray *list_marks(const Part *part, const GArray *stretches)
{
    GArray *marks = g_array_sized_new(FALSE, FALSE, sizeof(Mark), stretches->len + 1);
    Mark *last = NULL;
    for (guint i = 0; i < stretches->len; i++) {
        const Stretch *stretch = &g_array_index(stretches, Stretch, i);
        if (!last || last->id != stretch->id) {
            g_array_append_vals(marks, &(Mark){stretch->id, 0}, 1);
            last = &g_array_index(marks, Mark, marks->len - 1);
        }
        for (guint row = stretch->first; row < stretch->first + stretch->count; row++)
            last->digest += digest_row(part, row);
    }
    return marks;
}

/* With none that are sound, the table starts again. */
static GArray *read_marks(const Part *part, GraphPart number)
{
    GArray *marks = g_array_new(FALSE, FALSE, sizeof(Mark));
    sqlite3_stmt *query =
        sql_query(part->store, "SELECT checksum, data FROM graph_digests WHERE part = ?", "u", number);
    while (sql_row(part->store, query)) {
        const void *data = sqlite3_column_blob(query, 1);
        gsize size = (gsize)sqlite3_column_bytes(query, 1);
        if (data && XXH3_64bits(data, size) == sql_number(query, 0))
            g_array_append_vals(marks, data, (guint)(size / sizeof(Mark)));
    }
    if (!marks->len)
        sql_change(part->store, part->table->clear, "");
    return marks;
}

/* Those of `marks` that `others` lacks, or has with another digest. */
static GArray *marks_without(const GArray *marks, const GArray *others)
{
    GArray *ids = g_array_new(FALSE, FALSE, sizeof(guint32));
    for (guint i = 0, k = 0; i < marks->len; i++) {
        const Mark *mark = &g_array_index(marks, Mark, i);
        while (k < others->len && g_array_index(others, Mark, k).id < mark->id)
            k++;
        if (k == others->len || memcmp(&g_array_index(others, Mark, k), mark, sizeof *mark) != 0)
            g_array_append_vals(ids, &(guint32){(guint32)mark->id}, 1);
    }
    return ids;
}

static void insert_rows(const Part *part, const GArray *stretches, const GArray *ids)
{
    for (guint i = 0, k = 0; i < stretches->len; i++) {
        const Stretch *stretch = &g_array_index(stretches, Stretch, i);
        while (k < ids->len && g_array_index(ids, guint32, k) < stretch->id)
            k++;
        bool is_wanted = k < ids->len && g_array_index(ids, guint32, k) == stretch->id;
        for (guint row = 0; is_wanted && row < stretch->count; row++)
            insert_row(part, stretch->first + row);
    }
}

static void put_part(Store *store, const GArray *rows, GraphPart number)
{
    Part part = {store, &tables[number], rows, g_array_get_element_size((GArray *)rows)};
    g_autoptr(GArray) stretches = list_stretches(&part);
    g_autoptr(GArray) marks = list_marks(&part, stretches);
    g_autoptr(GArray) stored = read_marks(&part, number);
    g_autoptr(GArray) gone = marks_without(stored, marks);
    g_autoptr(GArray) added = marks_without(marks, stored);
    if (!gone->len && !added->len)
        return;
    gsize size = marks->len * sizeof(Mark);
    sql_change(store, "REPLACE INTO graph_digests VALUES (?, ?, ?)", "uib", number,
               XXH3_64bits(marks->data, size), marks->data, size);
    for (guint i = 0; i < gone->len; i++)
        sql_change(store, part.table->remove, "u", g_array_index(gone, guint32, i));
    insert_rows(&part, stretches, added);
}

void store_put_graph(Store *store, const Graph *graph)
{
    for (GraphPart part = 0; part < GRAPH_PART_COUNT; part++)
        put_part(store, graph_rows(graph, part), part);
    sql_change(store,
               "REPLACE INTO meta SELECT 'graph_' || name, value FROM meta"
               " WHERE name IN ('digest', 'flags_digest')",
               "");
}
