/* The last results: whole as JSON, and again as the table `findings`. */
#include "db/base/error.h"
#include "db/results/results_json.h"
#include "db/store/store_private.h"

#include <string.h>
#include <xxhash.h>

static void insert_finding(Store *store, guint id, const Finding *finding)
{
    const Trigger *trigger = &finding->trigger;
    sql_change(store, "INSERT INTO findings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", "usssusssssss", id,
               finding->rule, level_name(finding->level), finding->at.file, finding->at.line,
               finding->function, finding->subject, finding->message, finding->fingerprint,
               finding_verdict_name(finding), trigger->text,
               trigger->text ? trigger_kind_name(trigger->kind) : NULL);
}

bool store_save_results(Store *store, const Results *results, guint64 digest, GError **error)
{
    g_autofree char *json = results_to_json(results);
    sql_change(store, "DELETE FROM results", "");
    sql_change(store, "DELETE FROM findings", "");
    sql_change(store, "INSERT INTO results VALUES (?, ?)", "is", XXH3_64bits(json, strlen(json)), json);
    for (guint i = 0; i < results->findings->len; i++)
        insert_finding(store, i + 1, results->findings->pdata[i]);
    meta_set(store, "results_digest", digest);
    if (!store_commit(store, error))
        return false;
    store->results_digest = digest;
    return true;
}

void store_note_configuration(Store *store, const char *path)
{
    sql_change(store, "REPLACE INTO meta VALUES ('configuration', ?)", "s", path);
}

static char *meta_text(Store *store, const char *name)
{
    char *text = NULL;
    sqlite3_stmt *query = sql_query(store, "SELECT value FROM meta WHERE name = ?", "s", name);
    while (sql_row(store, query))
        text = text ? text : sql_string(query, 0);
    return text;
}

char *store_configuration(Store *store)
{
    return meta_text(store, "configuration");
}

char *store_request(Store *store)
{
    return meta_text(store, "request");
}

bool store_save_request(Store *store, const char *request, GError **error)
{
    g_autofree char *last = store_request(store);
    if (g_strcmp0(last, request) != 0)
        sql_change(store, "REPLACE INTO meta VALUES ('request', ?)", "s", request);
    meta_set(store, "analysed_digest", store->digest);
    return store_commit(store, error);
}

bool store_is_reindexed(Store *store)
{
    return meta_get(store, "analysed_digest") != store->digest;
}

bool store_has_facts_of_results(Store *store)
{
    g_autofree char *request = store_request(store);
    return store->results_digest && (!request || !store_is_reindexed(store));
}

bool store_has_results(const Store *store, guint64 digest)
{
    return digest != 0 && store->results_digest == digest;
}

Results *store_load_results(Store *store, GError **error)
{
    g_autofree char *json = NULL;
    sqlite3_stmt *query = sql_query(store, "SELECT checksum, json FROM results LIMIT 1", "");
    while (sql_row(store, query)) {
        json = json ? json : sql_string(query, 1);
        if (!json || XXH3_64bits(json, strlen(json)) != sql_number(query, 0))
            store_fail_damaged(store, "the results have a wrong checksum");
    }
    if (!json && store->results_digest)
        store_fail_damaged(store, "the results are missing");
    if (!store_succeeded(store, error))
        return NULL;
    if (!json) {
        g_set_error(error, EXITLINT_ERROR, 0, "%s holds no results yet; run `exitlint check` first",
                    store->path);
        return NULL;
    }
    return results_from_json(json, strlen(json), error);
}
