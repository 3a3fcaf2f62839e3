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

/* Those from the id `first` on, and if `is_wanted` is not NULL only those that it has, by id. */
static void add_functions(Store *store, guint32 first, const guint8 *is_wanted)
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
        if (record && record->kind == RECORD_BODY && (!is_wanted || is_wanted[id]))
            add_function(&catalogue, id, record);
        arena_clear(scratch);
    }
}

void catalogue_add_new(Store *store)
{
    guint32 first = (guint32)meta_get(store, "catalogued");
    guint32 end = records_end(store_records(store));
    if (first < end)
        add_functions(store, first, NULL);
    meta_set(store, "catalogued", end);
}

void catalogue_remove(Store *store, guint32 record)
{
    sql_change(store, "DELETE FROM definitions WHERE record = ?", "u", record);
    sql_change(store, "DELETE FROM call_sites WHERE record = ?", "u", record);
}

/* Takes `ids`. */
static void mark_records(guint8 *marks, GArray *ids)
{
    for (guint i = 0; i < ids->len; i++)
        marks[g_array_index(ids, guint32, i)] = true;
    g_array_unref(ids);
}

/* By record id. */
static guint8 *find_usable_records(Store *store)
{
    guint8 *is_usable = g_new0(guint8, records_end(store_records(store)));
    g_autoptr(GHashTable) headers = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < store->units->len; i++) {
        const StoredUnit *unit = store->units->pdata[i];
        if (!unit_is_usable(unit))
            continue;
        mark_records(is_usable, store_unit_records(store, unit));
        if (unit->header && g_hash_table_add(headers, unit->header))
            mark_records(is_usable, store_header_records(store, unit->header));
    }
    return is_usable;
}

static bool has_stale_facts(const Store *store)
{
    for (guint i = 0; i < store->units->len; i++) {
        const StoredUnit *unit = store->units->pdata[i];
        if (unit_has_facts(unit) && !unit_is_usable(unit))
            return true;
    }
    return false;
}

void catalogue_hide_stale(Store *store)
{
    bool is_stale = has_stale_facts(store);
    if (!is_stale && !meta_get(store, "hides_records"))
        return;
    guint32 end = records_end(store_records(store));
    g_autofree guint8 *is_wanted = find_usable_records(store);
    g_autoptr(GArray) unwanted = g_array_new(false, false, sizeof(guint32));
    sqlite3_stmt *query = sql_query(store, "SELECT record FROM definitions", "");
    while (sql_row(store, query)) {
        guint32 id = (guint32)sql_number(query, 0);
        if (id < end && is_wanted[id])
            is_wanted[id] = false;
        else
            g_array_append_val(unwanted, id);
    }
    for (guint i = 0; i < unwanted->len; i++)
        catalogue_remove(store, g_array_index(unwanted, guint32, i));
    add_functions(store, 1, is_wanted);
    meta_set(store, "hides_records", is_stale);
}
