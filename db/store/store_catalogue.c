/* Functions and calls as rows that a person can query. Only code outside system headers is listed. */
#include "db/facts/facts.h"
#include "db/store/store_private.h"

typedef struct {
    Store *store;
    Arena *scratch;
    GHashTable *symbols; /* Key * to Record * */
    GHashTable *names;   /* text to its id */
} Catalogue;

static bool find_symbol(const Catalogue *catalogue, Key key, Symbol *symbol)
{
    const Record *record = g_hash_table_lookup(catalogue->symbols, &key);
    return record && symbol_decode(record, symbol, catalogue->scratch);
}

static guint name_id(const Catalogue *catalogue, const char *text)
{
    guint id = GPOINTER_TO_UINT(g_hash_table_lookup(catalogue->names, text));
    if (id == 0) {
        sql_change(catalogue->store, "INSERT INTO names VALUES (NULL, ?)", "s", text);
        id = (guint)sqlite3_last_insert_rowid(catalogue->store->db);
        g_hash_table_insert(catalogue->names, g_strdup(text), GUINT_TO_POINTER(id));
    }
    return id;
}

static void add_call(const Catalogue *catalogue, guint32 id, const Body *body, const Op *op)
{
    const Value *target = &body->values[op->value];
    Symbol callee;
    if (op->kind == OP_CALL && target->kind == VALUE_FUNCTION &&
        find_symbol(catalogue, body->keys[target->symbol], &callee) && !(callee.flags & SYMBOL_INERT))
        sql_change(catalogue->store, "INSERT OR IGNORE INTO call_sites VALUES (?, ?, ?)", "uuu", id,
                   op->place.line, name_id(catalogue, callee.name));
}

static void add_function(const Catalogue *catalogue, guint32 id, const Record *record)
{
    Symbol symbol;
    Symbol file;
    Body body;
    if (!find_symbol(catalogue, record->key, &symbol) || symbol.flags & SYMBOL_SYSTEM ||
        !body_decode(record, &body, catalogue->scratch) ||
        !find_symbol(catalogue, body.keys[body.place.file], &file))
        return;
    guint name = name_id(catalogue, symbol.name);
    sql_change(catalogue->store, "REPLACE INTO definitions VALUES (?, ?, ?, ?, ?, ?)", "uuuuuu", id, name,
               name_id(catalogue, file.name), body.place.line, body.last_line,
               (symbol.flags & SYMBOL_NOEXCEPT) != 0);
    for (guint32 i = 0; i < body.op_count; i++)
        add_call(catalogue, id, &body, &body.ops[i]);
    for (guint32 i = 1; i < body.scope_count; i++)
        add_call(catalogue, id, &body, &body.scopes[i].op);
}

static void add_functions(Store *store, guint32 first)
{
    g_autoptr(Arena) scratch = arena_new();
    g_autoptr(GHashTable) symbols = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    sqlite3_stmt *query = sql_query(store, "SELECT text, id FROM names WHERE text NOT NULL", "");
    while (sql_row(store, query))
        g_hash_table_insert(names, sql_string(query, 0), GUINT_TO_POINTER(sql_number(query, 1)));

    const Records *records = store_records(store);
    for (guint32 id = 1; id < records_end(records); id++) {
        const Record *record = records_at(records, id);
        if (record && record->kind == RECORD_SYMBOL)
            g_hash_table_insert(symbols, (void *)&record->key, (void *)record);
    }
    Catalogue catalogue = {store, scratch, symbols, names};
    for (guint32 id = first; id < records_end(records); id++) {
        const Record *record = records_at(records, id);
        if (record && record->kind == RECORD_BODY)
            add_function(&catalogue, id, record);
        arena_clear(scratch);
    }
}

void catalogue_add_new(Store *store)
{
    guint32 first = (guint32)meta_get(store, "catalogued");
    guint32 end = records_end(store_records(store));
    if (first < end)
        add_functions(store, first);
    meta_set(store, "catalogued", end);
}

void catalogue_remove(Store *store, guint32 record)
{
    sql_change(store, "DELETE FROM definitions WHERE record = ?", "u", record);
    sql_change(store, "DELETE FROM call_sites WHERE record = ?", "u", record);
}
