#include "analyzer/cli/session/indexing.h"

#include "analyzer/cli/console/output.h"
#include "analyzer/cli/console/progress.h"
#include "analyzer/cli/quoting/provenance.h"
#include "db/base/error.h"
#include "db/results/results_json.h"

/* A list that ends in NULL, of the char * in both. `more` may be NULL. */
static char **list_of(const GPtrArray *strings, const GPtrArray *more)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (guint i = 0; i < strings->len; i++)
        g_strv_builder_add(builder, strings->pdata[i]);
    for (guint i = 0; more && i < more->len; i++)
        g_strv_builder_add(builder, more->pdata[i]);
    return g_strv_builder_end(builder);
}

static bool is_excluded(const char *path, void *data)
{
    return config_excludes(((const Workspace *)data)->config, path);
}

static char **added_flags(const char *path, void *data)
{
    return config_added_flags(((const Workspace *)data)->config, path);
}

static bool removes_flag(const char *path, const char *flag, void *data)
{
    return config_removes_flag(((const Workspace *)data)->config, path, flag);
}

static void show_progress(guint done, guint total, const char *path, G_GNUC_UNUSED void *data)
{
    progress_show(done, total, path);
}

static bool update_store(Workspace *workspace, bool rules_follow, GError **error)
{
    const Options *options = workspace->options;
    g_auto(GStrv) changed_files =
        list_of(workspace->named, workspace->review ? workspace->review->change->paths : NULL);
    IndexOptions request = {
        .jobs = options->jobs,
        .no_pch = options->no_pch,
        .shard = options->shard,
        .shard_count = options->shard_count,
        .added_flags = added_flags,
        .removes_flag = removes_flag,
        .is_excluded = is_excluded,
        .budget_seconds = budget_for_parsing(&workspace->budget, rules_follow),
        .changed_files = (const char *const *)changed_files,
        .borrowers = workspace->borrowers,
        .overlay = workspace->checkout->overlay,
        .progress = show_progress,
        .data = workspace,
    };
    bool is_updated = index_update(workspace->store, workspace->project, &request, &workspace->index, error);
    progress_clear();
    return is_updated && config_check(workspace->config, error);
}

/* The number of units with a problem of this kind, and the first of them. */
static guint count_problems(const Results *results, ProblemKind kind, const UnitProblem **first)
{
    guint count = 0;
    for (guint i = 0; i < results->problems->len; i++) {
        const UnitProblem *problem = results->problems->pdata[i];
        if (problem->kind == kind && count++ == 0)
            *first = problem;
    }
    return count;
}

static bool require_facts(const Workspace *workspace, GError **error)
{
    if (workspace->index.usable ||
        ((workspace->options->shard_count || workspace->is_base) && !workspace->index.units))
        return true;
    g_autoptr(Results) units = results_new();
    if (!store_describe_units(workspace->store, units, error))
        return false;
    const UnitProblem *first = NULL;
    if (count_problems(units, UNIT_UNCHECKED, &first))
        return true;
    if (count_problems(units, UNIT_FAILED, &first))
        return FAIL(
            error,
            "no unit could be parsed; %s: %s\n"
            "Configure or build the project again, or correct its flags with `flags` in " CONFIG_FILE_NAME
            ".",
            first->file, first->cause);
    return workspace->options->shard_count ||
           FAIL(error,
                "the project has no C or C++ unit to analyse; check -p, and `exclude` in " CONFIG_FILE_NAME);
}

bool workspace_open_store(Workspace *workspace, GError **error)
{
    if (workspace->project && !workspace->store)
        workspace->store = store_open(workspace->store_path, STORE_UPDATE, error);
    return workspace->store || !workspace->project;
}

bool workspace_index(Workspace *workspace, bool rules_follow, GError **error)
{
    if (!workspace->project)
        return true;
    if (!workspace_open_store(workspace, error))
        return false;
    provenance_preserve(workspace->store);
    bool is_updated = update_store(workspace, rules_follow, error);
    if (!is_updated && store_recover(workspace->store)) {
        g_clear_error(error);
        is_updated = update_store(workspace, rules_follow, error);
    }
    timings_lap(&workspace->timings, TIMED_INDEX);
    return is_updated && require_facts(workspace, error);
}

static const ProblemKind gaps[] = {UNIT_FAILED, UNIT_INCOMPLETE, UNIT_UNCHECKED};

void workspace_warn_of_gaps(const Results *results)
{
    output_warnings(results->warnings);
    for (gsize i = 0; i < G_N_ELEMENTS(gaps); i++) {
        const UnitProblem *first = NULL;
        guint count = count_problems(results, gaps[i], &first);
        if (count && gaps[i] != UNIT_UNCHECKED)
            output_message("warning: %u of %u units %s; the first is %s: %s", count, results->unit_count,
                           problem_kind_name(gaps[i]), first->file, first->cause);
    }
    budget_warn(results);
}

bool workspace_check_strict(const Workspace *workspace, const Results *results, GError **error)
{
    guint count = 0;
    const UnitProblem *first = NULL;
    for (gsize i = G_N_ELEMENTS(gaps); i-- > 0;)
        count += count_problems(results, gaps[i], &first);
    if (!workspace->options->strict)
        return true;
    if (!first)
        return !workspace->is_uncompared ||
               FAIL(error, "--strict: the change could not be compared with all of its base");
    return FAIL(error, "--strict: %u of %u units not fully analysed; %s: %s", count, results->unit_count,
                first->file, first->cause);
}
