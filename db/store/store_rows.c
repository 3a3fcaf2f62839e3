/* The rows of files, precompiled headers and units, in memory and in the database. */
#include "db/store/store_private.h"

#include <string.h>

#define MAX_FILE_ID (1U << 26)

static const char *const state_names[] = {"new", "complete", "incomplete", "failed", "skipped"};

static void file_free(void *data)
{
    StoredFile *file = data;
    if (file)
        g_free(file->path);
    g_free(file);
}

static void header_free(void *data)
{
    StoredHeader *header = data;
    g_free(header->name);
    g_bytes_unref(header->plan);
    g_array_unref(header->inputs.files);
    g_free(header);
}

static void unit_free(void *data)
{
    StoredUnit *unit = data;
    g_free(unit->path);
    g_free(unit->target);
    g_free(unit->cause);
    g_array_unref(unit->inputs.files);
    g_free(unit);
}

void store_free_rows(Store *store)
{
    g_clear_pointer(&store->units, g_ptr_array_unref);
    g_clear_pointer(&store->headers, g_ptr_array_unref);
    g_clear_pointer(&store->files_by_path, g_hash_table_unref);
    g_clear_pointer(&store->files, g_ptr_array_unref);
}

static StoredFile *remember_file(Store *store, guint32 id, const char *path)
{
    StoredFile *file = g_new0(StoredFile, 1);
    file->id = id;
    file->path = g_strdup(path);
    g_ptr_array_set_size(store->files, (int)id);
    g_ptr_array_add(store->files, file);
    g_hash_table_insert(store->files_by_path, file->path, file);
    return file;
}

static void read_files(Store *store)
{
    sqlite3_stmt *query =
        sql_query(store, "SELECT id, path, stamp, hash, is_marked FROM files ORDER BY id", "");
    while (sql_row(store, query)) {
        guint64 id = sql_number(query, 0);
        const char *path = (const char *)sqlite3_column_text(query, 1);
        if (!path || id < store->files->len || id > MAX_FILE_ID) {
            store_fail_damaged(store, "a file's row is wrong");
            continue;
        }
        StoredFile *file = remember_file(store, (guint32)id, path);
        file->stamp = sql_number(query, 2);
        file->hash = sql_number(query, 3);
        file->is_marked = sql_number(query, 4);
    }
}

/* Reads the digest at `column` and the list after it. */
static Inputs read_input_ids(Store *store, sqlite3_stmt *query, int column)
{
    Inputs inputs = {ids_read(store, query, column + 1), sql_number(query, column)};
    for (guint i = 0; i < inputs.files->len; i++) {
        guint32 id = g_array_index(inputs.files, guint32, i);
        if (id >= store->files->len || !store->files->pdata[id])
            store_fail_damaged(store, "a file's row is missing");
    }
    return inputs;
}

static StoredHeader *find_header(Store *store, guint64 id)
{
    for (guint i = 0; id && i < store->headers->len; i++)
        if (((StoredHeader *)store->headers->pdata[i])->id == (gint64)id)
            return store->headers->pdata[i];
    if (id)
        store_fail_damaged(store, "a precompiled header's row is missing");
    return NULL;
}

static void read_headers(Store *store)
{
    sqlite3_stmt *query = sql_query(
        store, "SELECT id, name, plan, facts_digest, inputs_digest, inputs FROM headers ORDER BY id", "");
    while (sql_row(store, query)) {
        StoredHeader *header = g_new0(StoredHeader, 1);
        header->id = sqlite3_column_int64(query, 0);
        header->name = sql_string(query, 1);
        const void *plan = sqlite3_column_blob(query, 2);
        header->plan = plan ? g_bytes_new(plan, (gsize)sqlite3_column_bytes(query, 2)) : NULL;
        header->facts_digest = sql_number(query, 3);
        header->inputs = read_input_ids(store, query, 4);
        g_ptr_array_add(store->headers, header);
        if (!header->name)
            store_fail_damaged(store, "a precompiled header's row is wrong");
    }
}

static UnitState read_state(Store *store, const char *name)
{
    for (guint i = 0; i < G_N_ELEMENTS(state_names); i++)
        if (g_strcmp0(name, state_names[i]) == 0)
            return (UnitState)i;
    store_fail_damaged(store, "a unit's state is wrong");
    return STATE_NEW;
}

static void read_units(Store *store)
{
    sqlite3_stmt *query =
        sql_query(store,
                  "SELECT id, path, target, flags_digest, state, cause, is_unchecked, header,"
                  " facts_digest, inputs_digest, inputs FROM units",
                  "");
    while (sql_row(store, query)) {
        StoredUnit *unit = g_new0(StoredUnit, 1);
        unit->id = sqlite3_column_int64(query, 0);
        unit->path = sql_string(query, 1);
        unit->target = sql_string(query, 2);
        unit->flags_digest = sql_number(query, 3);
        unit->state = read_state(store, (const char *)sqlite3_column_text(query, 4));
        unit->cause = sql_string(query, 5);
        unit->is_unchecked = sql_number(query, 6);
        unit->header = find_header(store, sql_number(query, 7));
        unit->facts_digest = sql_number(query, 8);
        unit->inputs = read_input_ids(store, query, 9);
        g_ptr_array_add(store->units, unit);
        if (!unit->path)
            store_fail_damaged(store, "a unit's row is wrong");
    }
}

bool store_read_rows(Store *store, GError **error)
{
    if (!store->files) {
        store->files = g_ptr_array_new_with_free_func(file_free);
        store->headers = g_ptr_array_new_with_free_func(header_free);
        store->units = g_ptr_array_new_with_free_func(unit_free);
        store->files_by_path = g_hash_table_new(g_str_hash, g_str_equal);
        read_files(store);
        read_headers(store);
        read_units(store);
        if (!store->failure && store->digest && store->digest != store_digest_rows(store))
            store_fail_damaged(store, "the units have a wrong checksum");
    }
    return store_succeeded(store, error);
}

const GPtrArray *store_files(const Store *store)
{
    return store->files;
}

const GPtrArray *store_headers(const Store *store)
{
    return store->headers;
}

const GPtrArray *store_units(const Store *store)
{
    return store->units;
}

StoredFile *store_find_file(const Store *store, const char *path)
{
    return g_hash_table_lookup(store->files_by_path, path);
}

void store_save_file(Store *store, const StoredFile *file)
{
    sql_change(store, "REPLACE INTO files VALUES (?, ?, ?, ?, ?)", "usiiu", file->id, file->path, file->stamp,
               file->hash, file->is_marked);
}

static Inputs add_inputs(Store *store, const GArray *seen)
{
    Inputs inputs = {g_array_sized_new(false, false, sizeof(guint32), seen->len), 0};
    for (guint i = 0; i < seen->len; i++) {
        const Input *input = &g_array_index(seen, Input, i);
        StoredFile *file = store_find_file(store, input->path);
        if (!file) {
            file = remember_file(store, store->files->len, input->path);
            store_save_file(store, file);
        }
        g_array_append_val(inputs.files, file->id);
        inputs.digest += input_digest(input->path, input->hash);
    }
    ids_sort(inputs.files);
    return inputs;
}

static guint64 digest_records(const GArray *records)
{
    guint64 digest = 0;
    for (guint i = 0; i < records->len; i++)
        digest += g_array_index(records, Record, i).hash;
    return digest;
}

static GByteArray *add_records(Store *store, const GArray *records)
{
    g_autoptr(GArray) ids = records_add(store, records);
    return ids_encode(ids);
}

/* The flag outlives a killed run, so that the next one collects what this one let go of. */
static void mark_untidy(Store *store)
{
    meta_set(store, "is_untidy", true);
}

StoredHeader *store_add_header(Store *store, const char *name, GBytes *plan, const Parsed *parsed)
{
    StoredHeader *header = g_new0(StoredHeader, 1);
    *header = (StoredHeader){.name = g_strdup(name),
                             .plan = plan ? g_bytes_ref(plan) : NULL,
                             .inputs = add_inputs(store, parsed->inputs),
                             .facts_digest = digest_records(parsed->records)};
    g_autoptr(GByteArray) inputs = ids_encode(header->inputs.files);
    g_autoptr(GByteArray) records = add_records(store, parsed->records);
    gsize plan_size = 0;
    const void *plan_data = plan ? g_bytes_get_data(plan, &plan_size) : NULL;
    sql_change(store, "INSERT INTO headers VALUES (NULL, ?, ?, ?, ?, ?, ?)", "siibbb", name,
               header->inputs.digest, header->facts_digest, plan_data, plan_size, inputs->data,
               (gsize)inputs->len, records->data, (gsize)records->len);
    header->id = sqlite3_last_insert_rowid(store->db);
    g_ptr_array_add(store->headers, header);
    mark_untidy(store);
    return header;
}

void store_retire_header(Store *store, StoredHeader *header)
{
    g_clear_pointer(&header->plan, g_bytes_unref);
    g_array_set_size(header->inputs.files, 0);
    sql_change(store, "UPDATE headers SET plan = NULL, inputs = NULL WHERE id = ?", "i", header->id);
    mark_untidy(store);
}

StoredUnit *store_add_unit(Store *store, const char *path, const char *target, guint64 flags_digest)
{
    StoredUnit *unit = g_new0(StoredUnit, 1);
    *unit = (StoredUnit){.path = g_strdup(path),
                         .target = g_strdup(target),
                         .flags_digest = flags_digest,
                         .inputs.files = g_array_new(false, false, sizeof(guint32))};
    sql_change(store, "INSERT INTO units VALUES (NULL, ?, ?, ?, 'new', NULL, 0, 0, 0, 0, NULL, NULL)", "ssi",
               path, target, flags_digest);
    unit->id = sqlite3_last_insert_rowid(store->db);
    g_ptr_array_add(store->units, unit);
    return unit;
}

void store_keep_units(Store *store, GHashTable *kept)
{
    for (guint i = store->units->len; i-- > 0;) {
        const StoredUnit *unit = store->units->pdata[i];
        if (g_hash_table_contains(kept, unit))
            continue;
        sql_change(store, "DELETE FROM units WHERE id = ?", "i", unit->id);
        g_ptr_array_remove_index_fast(store->units, i);
        mark_untidy(store);
    }
}

static void save_unit(Store *store, StoredUnit *unit, const char *cause, const GByteArray *records)
{
    g_free(unit->cause);
    unit->cause = g_strdup(cause);
    unit->is_unchecked = false;
    g_autoptr(GByteArray) inputs = ids_encode(unit->inputs.files);
    sql_change(store,
               "UPDATE units SET state = ?, cause = ?, is_unchecked = 0, header = ?, inputs_digest = ?,"
               " facts_digest = ?, inputs = ?, records = ? WHERE id = ?",
               "ssiiibbi", state_names[unit->state], unit->cause, unit->header ? unit->header->id : 0,
               unit->inputs.digest, unit->facts_digest, inputs->data, (gsize)inputs->len,
               records ? records->data : NULL, (gsize)(records ? records->len : 0), unit->id);
}

void store_set_facts(Store *store, StoredUnit *unit, StoredHeader *header, const Parsed *parsed,
                     const char *cause)
{
    g_array_unref(unit->inputs.files);
    unit->inputs = add_inputs(store, parsed->inputs);
    unit->state = cause ? STATE_INCOMPLETE : STATE_COMPLETE;
    unit->header = header;
    unit->facts_digest = digest_records(parsed->records);
    g_autoptr(GByteArray) records = add_records(store, parsed->records);
    save_unit(store, unit, cause, records);
    mark_untidy(store);
}

void store_set_problem(Store *store, StoredUnit *unit, UnitState state, const char *cause)
{
    if (unit->state == state && g_strcmp0(unit->cause, cause) == 0 && !unit->is_unchecked)
        return;
    if (unit_has_facts(unit))
        mark_untidy(store);
    g_array_set_size(unit->inputs.files, 0);
    unit->inputs.digest = unit->facts_digest = 0;
    unit->state = state;
    unit->header = NULL;
    save_unit(store, unit, cause, NULL);
}

void store_set_unchecked(Store *store, StoredUnit *unit, bool is_unchecked)
{
    if (unit->is_unchecked != is_unchecked)
        sql_change(store, "UPDATE units SET is_unchecked = ? WHERE id = ?", "ui", is_unchecked, unit->id);
    unit->is_unchecked = is_unchecked;
}

static GArray *read_record_ids(Store *store, sqlite3_stmt *query)
{
    GArray *ids = NULL;
    while (sql_row(store, query))
        ids = ids ? ids : ids_read(store, query, 0);
    if (!ids)
        store_fail_damaged(store, "a row is missing");
    for (guint i = 0; ids && i < ids->len; i++)
        if (!records_at(store_records(store), g_array_index(ids, guint32, i)))
            store_fail_damaged(store, "a record is missing");
    ids = ids ? ids : g_array_new(false, false, sizeof(guint32));
    return store->failure ? g_array_set_size(ids, 0) : ids;
}

GArray *store_unit_records(Store *store, const StoredUnit *unit)
{
    return read_record_ids(store, sql_query(store, "SELECT records FROM units WHERE id = ?", "i", unit->id));
}

GArray *store_header_records(Store *store, const StoredHeader *header)
{
    return read_record_ids(store,
                           sql_query(store, "SELECT records FROM headers WHERE id = ?", "i", header->id));
}

static int compare_units(const void *a, const void *b)
{
    const StoredUnit *left = *(StoredUnit *const *)a;
    const StoredUnit *right = *(StoredUnit *const *)b;
    int order = strcmp(left->path, right->path);
    order = order ? order : g_strcmp0(left->target, right->target);
    return order ? order
                 : (left->flags_digest > right->flags_digest) - (left->flags_digest < right->flags_digest);
}

GPtrArray *store_sorted_units(const Store *store)
{
    GPtrArray *sorted = g_ptr_array_sized_new(store->units->len);
    g_ptr_array_extend(sorted, store->units, NULL, NULL);
    g_ptr_array_sort(sorted, compare_units);
    return sorted;
}

static void collect_headers(Store *store)
{
    g_autoptr(GHashTable) needed = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < store->units->len; i++)
        g_hash_table_add(needed, ((StoredUnit *)store->units->pdata[i])->header);
    for (guint i = store->headers->len; i-- > 0;) {
        const StoredHeader *header = store->headers->pdata[i];
        if (g_hash_table_contains(needed, header))
            continue;
        sql_change(store, "DELETE FROM headers WHERE id = ?", "i", header->id);
        g_ptr_array_remove_index(store->headers, i);
    }
}

static void mark_ids(guint8 *marks, const GArray *ids)
{
    for (guint i = 0; i < ids->len; i++)
        marks[g_array_index(ids, guint32, i)] = true;
}

static void collect_files(Store *store)
{
    g_autofree guint8 *is_live = g_new0(guint8, store->files->len + 1);
    for (guint i = 0; i < store->units->len; i++)
        mark_ids(is_live, ((StoredUnit *)store->units->pdata[i])->inputs.files);
    for (guint i = 0; i < store->headers->len; i++)
        mark_ids(is_live, ((StoredHeader *)store->headers->pdata[i])->inputs.files);
    for (guint id = 0; id < store->files->len; id++) {
        const StoredFile *file = store->files->pdata[id];
        if (!file || is_live[id])
            continue;
        sql_change(store, "DELETE FROM files WHERE id = ?", "u", id);
        g_hash_table_remove(store->files_by_path, file->path);
        g_clear_pointer(&store->files->pdata[id], file_free);
    }
}

static void collect_records(Store *store)
{
    g_autofree guint8 *is_live = g_new0(guint8, records_end(store_records(store)));
    for (guint i = 0; i < store->units->len; i++) {
        g_autoptr(GArray) ids = store_unit_records(store, store->units->pdata[i]);
        mark_ids(is_live, ids);
    }
    for (guint i = 0; i < store->headers->len; i++) {
        g_autoptr(GArray) ids = store_header_records(store, store->headers->pdata[i]);
        mark_ids(is_live, ids);
    }
    records_keep(store, is_live);
}

void store_collect_rows(Store *store)
{
    collect_headers(store);
    collect_files(store);
    collect_records(store);
}
