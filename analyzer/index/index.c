#include "analyzer/index/index.h"

#include "analyzer/index/pch_cache.h"
#include "analyzer/index/relevance.h"
#include "analyzer/index/schedule.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_BUDGET_SECONDS 1e9

/* Gives each unit its row, and removes the rows that no unit has. */
static void match_rows(Store *store, const GPtrArray *units)
{
    const GPtrArray *rows = store_units(store);
    g_autofree guint64 *identities = g_new(guint64, rows->len);
    g_autoptr(GHashTable) by_identity = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < rows->len; i++) {
        StoredUnit *row = rows->pdata[i];
        identities[i] = unit_identity(row->path, row->target, row->flags_digest);
        g_hash_table_insert(by_identity, &identities[i], row);
    }
    g_autoptr(GHashTable) kept = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < units->len; i++) {
        Unit *unit = units->pdata[i];
        guint64 identity = unit_identity(unit->path, unit->target, unit->flags_digest);
        unit->row = g_hash_table_lookup(by_identity, &identity);
        if (!unit->row)
            unit->row = store_add_unit(store, unit->path, unit->target, unit->flags_digest);
        g_hash_table_add(kept, unit->row);
    }
    store_keep_units(store, kept);
}

/* Why a unit's source cannot be parsed at all, or NULL. */
static const char *obstacle(const Unit *unit, FileTree *tree)
{
    g_auto(Resolved) place = file_tree_find(tree, unit->source);
    if (!place.status.st_mode && place.error != EACCES)
        return "the file does not exist: the compile database is stale, or the build generates the file";
    if (!place.status.st_mode || (place.is_on_disk && access(place.real, R_OK) != 0))
        return "the file cannot be read";
    return S_ISREG(place.status.st_mode) ? NULL : "it is not a regular file";
}

/* Whether one of `outdated`, which are sorted by path, is the same parse and now stands for `unit` too. */
static bool join_twin(const GPtrArray *outdated, Unit *unit)
{
    for (guint i = outdated->len; i-- > 0 && g_str_equal(((Unit *)outdated->pdata[i])->path, unit->path);) {
        Unit *first = outdated->pdata[i];
        if (first->flags_digest == unit->flags_digest) {
            unit->twin = first->twin;
            first->twin = unit;
            return true;
        }
    }
    return false;
}

/* Settles every unit that needs no parse, and returns the others. Until they are parsed they count as
 * unchecked, whatever ends the run. */
static GPtrArray *find_outdated(const Indexing *indexing, const GPtrArray *units)
{
    GPtrArray *outdated = g_ptr_array_new();
    for (guint i = 0; i < units->len; i++) {
        Unit *unit = units->pdata[i];
        Language language = unit->flags->language;
        bool is_current =
            unit_has_facts(unit->row) && changes_is_current(indexing->changes, &unit->row->inputs);
        const char *cause = is_current ? NULL : obstacle(unit, indexing->tree);
        if (!language_is_analysed(language)) {
            store_set_problem(indexing->store, unit->row, STATE_SKIPPED, language_text(language));
        } else if (cause) {
            store_set_problem(indexing->store, unit->row, STATE_FAILED, cause);
        } else {
            store_set_unchecked(indexing->store, unit->row, !is_current);
            if (!is_current && !join_twin(outdated, unit))
                g_ptr_array_add(outdated, unit);
        }
    }
    return outdated;
}

static gint64 deadline_of(const IndexOptions *options, gint64 now)
{
    bool has_budget = options->budget_seconds > 0 && options->budget_seconds < MAX_BUDGET_SECONDS;
    return has_budget ? now + (gint64)(options->budget_seconds * G_USEC_PER_SEC) : G_MAXINT64;
}

bool index_update(Store *store, const Project *project, const IndexOptions *options, IndexReport *report,
                  GError **error)
{
    gint64 clock = g_get_monotonic_time();
    *report = (IndexReport){0};
    if (!store_read_rows(store, error))
        return false;
    Origin origin = {project_root(project), options->shard, options->shard_count, 0, worker_identity()};
    g_autoptr(FileTree) tree = file_tree_new(origin.root, options->overlay);
    g_autoptr(GPtrArray) units = units_list(project, tree, options, &origin.project_digest);
    store_begin_index(store, &origin);
    match_rows(store, units);

    g_autoptr(Changes) changes = changes_new(store, tree);
    changes_examine(changes);
    Indexing indexing = {store, changes, tree, origin.root, options, report, deadline_of(options, clock)};
    g_autoptr(GPtrArray) outdated = find_outdated(&indexing, units);
    sort_by_relevance(outdated, store, options->changed_files, options->budget_seconds <= 0);
    report->check_seconds = lap(&clock);
    if (outdated->len > 0 && !(store_commit(store, error) && schedule_run(&indexing, outdated, error)))
        return false;

    lap(&clock);
    changes_examine(changes);
    store_end_index(store);
    if (!store_commit(store, error))
        return false;
    pch_cache_sweep(store);
    report->units = units->len;
    for (guint i = 0; i < units->len; i++)
        report->usable += unit_is_usable(((const Unit *)units->pdata[i])->row);
    report->store_seconds += lap(&clock);
    return true;
}
