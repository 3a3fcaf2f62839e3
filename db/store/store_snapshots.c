#include "db/store/store_snapshots.h"

#include "db/results/results_json.h"
#include "db/store/store_private.h"

#include <string.h>
#include <xxhash.h>

/* Of the sides of changes, and as many of other checks, so that those do not push a base out. docs/limits.md
 * states it. */
enum { KEPT_OF_A_KIND = 3 };

static void snapshot_free(void *data)
{
    g_bytes_unref(((StoredSnapshot *)data)->manifest);
    g_free(data);
}

GPtrArray *store_snapshots(Store *store)
{
    GPtrArray *snapshots = g_ptr_array_new_with_free_func(snapshot_free);
    if (!sql_has_table(store, "snapshots"))
        return snapshots;
    sqlite3_stmt *query = sql_query(store,
                                    "SELECT id, settings, commands, borrowers, build, results, taken, "
                                    "manifest FROM snapshots ORDER BY id DESC",
                                    "");
    while (sql_row(store, query)) {
        const void *manifest = sqlite3_column_blob(query, 7);
        StoredSnapshot snapshot = {
            (gint64)sql_number(query, 0), sql_number(query, 1),
            sql_number(query, 2),         sql_number(query, 3),
            sql_number(query, 4),         sql_number(query, 5),
            (gint64)sql_number(query, 6), g_bytes_new(manifest, (gsize)sqlite3_column_bytes(query, 7))};
        g_ptr_array_add(snapshots, g_memdup2(&snapshot, sizeof snapshot));
    }
    return snapshots;
}

GPtrArray *store_results_manifests(Store *store)
{
    GPtrArray *manifests = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_autoptr(GPtrArray) snapshots = store_snapshots(store);
    for (guint i = 0; i < snapshots->len; i++) {
        const StoredSnapshot *snapshot = snapshots->pdata[i];
        if (store_has_results(store, snapshot->results))
            g_ptr_array_add(manifests, g_bytes_ref(snapshot->manifest));
    }
    return manifests;
}

void store_keep_results_manifest(Store *store, GBytes *manifest)
{
    sql_change(store, "DELETE FROM snapshots WHERE settings = 0", "");
    sql_change(store, "INSERT INTO snapshots VALUES (NULL, 0, 0, 0, 0, ?, 0, ?, 0, NULL)", "ib",
               store->results_digest, g_bytes_get_data(manifest, NULL), g_bytes_get_size(manifest));
}

Results *store_snapshot_results(Store *store, const StoredSnapshot *snapshot)
{
    Results *results = NULL;
    sqlite3_stmt *query =
        sql_query(store, "SELECT checksum, findings FROM snapshots WHERE id = ?", "i", snapshot->id);
    while (sql_row(store, query)) {
        g_autofree char *json = sql_string(query, 1);
        if (!results && json && XXH3_64bits(json, strlen(json)) == sql_number(query, 0))
            results = results_from_json(json, strlen(json), NULL);
    }
    return results;
}

bool store_use_snapshot(Store *store, const StoredSnapshot *snapshot, GError **error)
{
    sql_change(store,
               "UPDATE snapshots SET id = (SELECT max(id) + 1 FROM snapshots) WHERE id = ?1 AND id < (SELECT "
               "max(id) FROM snapshots)",
               "i", snapshot->id);
    return store_commit(store, error);
}

static gboolean is_same(gconstpointer left, gconstpointer right)
{
    const StoredSnapshot *a = left;
    const StoredSnapshot *b = right;
    return a->settings == b->settings && a->commands == b->commands && a->borrowers == b->borrowers &&
           a->results == b->results && (a->build == b->build || !a->build || !b->build) &&
           g_bytes_equal(a->manifest, b->manifest);
}

bool store_keep_snapshot(Store *store, const StoredSnapshot *snapshot, const Results *results, GError **error)
{
    g_autoptr(GPtrArray) known = store_snapshots(store);
    guint index = 0;
    const StoredSnapshot *same =
        g_ptr_array_find_with_equal_func(known, snapshot, is_same, &index) ? known->pdata[index] : NULL;
    if (same && (same->build || !snapshot->build))
        return store_use_snapshot(store, same, error);
    if (same)
        sql_change(store, "DELETE FROM snapshots WHERE id = ?", "i", same->id);
    g_autofree char *json = results_to_brief_json(results);
    sql_change(
        store,
        "DELETE FROM snapshots WHERE id IN (SELECT id FROM snapshots WHERE settings != 0 AND (build = 0) = "
        "(? = 0) ORDER "
        "BY id DESC LIMIT -1 OFFSET ?) AND id IS NOT (SELECT max(id) FROM snapshots WHERE results = ?)",
        "iui", snapshot->build, KEPT_OF_A_KIND - 1, store->results_digest);
    sql_change(store, "INSERT INTO snapshots VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", "iiiiiibis",
               snapshot->settings, snapshot->commands, snapshot->borrowers, snapshot->build,
               snapshot->results, snapshot->taken, g_bytes_get_data(snapshot->manifest, NULL),
               g_bytes_get_size(snapshot->manifest), XXH3_64bits(json, strlen(json)), json);
    return store_commit(store, error);
}
