/* The start and the end of an indexing, and what it leaves for the commands to ask about. */
#include "db/store/store_private.h"

#include <string.h>

static void drop_facts(Store *store)
{
    static const char *const deletions[] = {"DELETE FROM units",      "DELETE FROM headers",
                                            "DELETE FROM packs",      "DELETE FROM names",
                                            "DELETE FROM call_sites", "DELETE FROM definitions"};
    for (guint i = 0; i < G_N_ELEMENTS(deletions); i++)
        sql_change(store, deletions[i], "");
    meta_set(store, "catalogued", 0);
    g_ptr_array_set_size(store->units, 0);
    g_ptr_array_set_size(store->headers, 0);
    g_clear_pointer(&store->records, records_free);
}

void store_begin_index(Store *store, const Origin *origin)
{
    store->is_indexing = true;
    if (store->origin.extractor != origin->extractor)
        drop_facts(store);
    if (g_strcmp0(store->origin.root, origin->root) != 0)
        sql_change(store, "REPLACE INTO meta VALUES ('root', ?)", "s", origin->root);
    meta_set(store, "shard", origin->shard);
    meta_set(store, "shard_count", origin->shard_count);
    meta_set(store, "project_digest", origin->project_digest);
    meta_set(store, "extractor", origin->extractor);
    char *root = g_strdup(origin->root);
    g_free((char *)store->origin.root);
    store->origin = *origin;
    store->origin.root = root;
}

static guint64 digest_unit(const StoredUnit *unit)
{
    guint64 digest = unit->facts_digest + 2 * (guint64)unit->state + unit->is_unchecked;
    digest += unit->header ? unit->header->facts_digest : 0;
    digest = input_digest(unit->cause ? unit->cause : "", digest);
    return input_digest(unit->path, input_digest(unit->target ? unit->target : "", digest));
}

guint64 store_digest_rows(const Store *store)
{
    guint64 digest = store->origin.extractor;
    for (guint i = 0; i < store->units->len; i++)
        digest += digest_unit(store->units->pdata[i]);
    for (guint id = 0; id < store->files->len; id++) {
        const StoredFile *file = store->files->pdata[id];
        if (file && file->is_marked)
            digest += input_digest(file->path, file->hash);
    }
    return digest;
}

static guint64 digest_flags(const Store *store)
{
    guint64 digest = 0;
    for (guint i = 0; i < store->units->len; i++) {
        const StoredUnit *unit = store->units->pdata[i];
        digest += input_digest(unit->path, digest_unit(unit) ^ unit->flags_digest);
    }
    return digest;
}

void store_end_index(Store *store)
{
    if (meta_get(store, "is_untidy")) {
        store_collect_rows(store);
        catalogue_add_new(store);
        meta_set(store, "is_untidy", false);
    }
    catalogue_hide_stale(store);
    store->is_indexing = false;
    store->digest = store_digest_rows(store);
    meta_set(store, "digest", store->digest);
    meta_set(store, "flags_digest", digest_flags(store));
}

bool store_describe_unjudged(Store *store, Results *results, const char *cause, GError **error)
{
    if (!store_read_rows(store, error))
        return false;
    g_autoptr(GPtrArray) units = store_sorted_units(store);
    results->unit_count = units->len;
    g_ptr_array_set_size(results->problems, 0);
    for (guint i = 0; i < units->len; i++) {
        const StoredUnit *unit = units->pdata[i];
        if (unit->is_unchecked || unit->state == STATE_NEW)
            results_add_problem(results, UNIT_UNCHECKED, unit->path, "the run ended before it was parsed");
        else if (cause && unit_has_facts(unit))
            results_add_problem(results, UNIT_UNCHECKED, unit->path, cause);
        else if (unit->state == STATE_INCOMPLETE)
            results_add_problem(results, UNIT_INCOMPLETE, unit->path, unit->cause);
        else if (unit->state != STATE_COMPLETE)
            results_add_problem(results, unit->state == STATE_FAILED ? UNIT_FAILED : UNIT_SKIPPED, unit->path,
                                unit->cause);
    }
    return true;
}

bool store_describe_units(Store *store, Results *results, GError **error)
{
    return store_describe_unjudged(store, results, NULL, error);
}

GPtrArray *store_marked_files(Store *store, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    sqlite3_stmt *query =
        sql_query(store, "SELECT path FROM files WHERE is_marked AND path NOT NULL ORDER BY path", "");
    while (sql_row(store, query))
        g_ptr_array_add(paths, sql_string(query, 0));
    return store_succeeded(store, error) ? g_steal_pointer(&paths) : NULL;
}

GPtrArray *store_read_files(Store *store)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    sqlite3_stmt *query = sql_query(store, "SELECT path FROM files WHERE hash AND path NOT LIKE '//%'", "");
    while (sql_row(store, query))
        g_ptr_array_add(paths, sql_string(query, 0));
    return paths;
}
