#include "db/store/store_outcomes.h"

#include "db/results/results_json.h"
#include "db/store/store_private.h"

#include <string.h>
#include <xxhash.h>

static void outcome_free(void *data)
{
    StoredOutcome *outcome = data;
    g_free(outcome->fingerprint);
    confirmation_free(outcome->confirmation);
    g_bytes_unref(outcome->seal);
    g_free(outcome);
}

static guint64 checksum_of(const char *json, GBytes *seal)
{
    return XXH3_64bits_withSeed(g_bytes_get_data(seal, NULL), g_bytes_get_size(seal),
                                XXH3_64bits(json, strlen(json)));
}

static void read_outcome(Store *store, sqlite3_stmt *query, GHashTable *outcomes)
{
    g_autofree char *json = sql_string(query, 2);
    const void *seal = sqlite3_column_blob(query, 3);
    StoredOutcome *outcome = g_new0(StoredOutcome, 1);
    outcome->seal = g_bytes_new(seal, (gsize)sqlite3_column_bytes(query, 3));
    outcome->fingerprint = sql_string(query, 0);
    if (outcome->fingerprint && json && checksum_of(json, outcome->seal) == sql_number(query, 1))
        outcome->confirmation = confirmation_from_json(json);
    if (outcome->confirmation) {
        g_hash_table_replace(outcomes, outcome->fingerprint, outcome);
        return;
    }
    store_fail_damaged(store, "an outcome has a wrong checksum");
    outcome_free(outcome);
}

GHashTable *store_outcomes(Store *store, GError **error)
{
    g_autoptr(GHashTable) outcomes = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, outcome_free);
    if (sql_has_table(store, "outcomes")) {
        sqlite3_stmt *query = sql_query(store, "SELECT fingerprint, checksum, json, seal FROM outcomes", "");
        while (sql_row(store, query))
            read_outcome(store, query, outcomes);
    }
    return store_succeeded(store, error) ? g_steal_pointer(&outcomes) : NULL;
}

bool store_keep_outcome(Store *store, const StoredOutcome *outcome, GError **error)
{
    g_autofree char *json = confirmation_to_json(outcome->confirmation);
    sql_change(store, "REPLACE INTO outcomes VALUES (?, ?, ?, ?)", "sisb", outcome->fingerprint,
               checksum_of(json, outcome->seal), json, g_bytes_get_data(outcome->seal, NULL),
               g_bytes_get_size(outcome->seal));
    return store_commit(store, error);
}

bool store_drop_outcome(Store *store, const char *fingerprint, GError **error)
{
    sql_change(store, "DELETE FROM outcomes WHERE fingerprint = ?", "s", fingerprint);
    return store_commit(store, error);
}

bool store_function_at(Store *store, const Location *at, guint *first, guint *last)
{
    bool is_found = false;
    sqlite3_stmt *query = sql_query(store,
                                    "SELECT line, last_line FROM functions WHERE file = ? AND ? BETWEEN line "
                                    "AND last_line ORDER BY line, last_line DESC LIMIT 1",
                                    "su", at->file, at->line);
    while (sql_row(store, query)) {
        *first = (guint)sql_number(query, 0);
        *last = (guint)sql_number(query, 1);
        is_found = true;
    }
    return is_found;
}
