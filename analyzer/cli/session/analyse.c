#include "analyzer/cli/session/analyse.h"

#include "analyzer/binary/elf.h"
#include "analyzer/cli/config/levels.h"
#include "analyzer/cli/config/request.h"
#include "analyzer/cli/config/rule_table.h"
#include "analyzer/cli/config/unmatched_paths.h"
#include "analyzer/cli/console/output.h"
#include "analyzer/cli/console/progress.h"
#include "analyzer/cli/session/indexing.h"
#include "analyzer/cli/session/model_warnings.h"
#include "analyzer/cli/session/snapshots.h"
#include "analyzer/outcomes/outcomes.h"
#include "analyzer/triage/fingerprint.h"
#include "analyzer/triage/suppress.h"
#include "db/store/store_graph.h"
#include "rules/driver/analysis.h"

#include <xxhash.h>

typedef struct {
    Workspace *workspace;
    const char *function; /* for `dump`, else NULL */
    GPtrArray *dump;      /* likewise */
    const Pasted *pasted; /* for `why`, else NULL */
    Inquest *inquest;     /* for `why --backtrace`, else NULL */
    bool lists_handlers;
    bool keep;
    Levels *levels;
    const GPtrArray *libraries;
    guint64 engine_digest; /* of what summaries depend on, besides the facts */
    Pace *pace;
    ModelAudit *audit;
} Job;

static GPtrArray *read_libraries(const Workspace *workspace, bool warns, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_ptr_array_extend(paths, workspace->options->libraries, NULL, NULL);
    g_ptr_array_extend(paths, workspace->config->libraries, NULL, NULL);
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    GPtrArray *libraries = libraries_read(paths, workspace->checkout->root, warnings, error);
    if (warns)
        output_warnings(warnings);
    return libraries;
}

/* An executable that cannot be read gets a new digest each time, and so never reuses results. */
static guint64 executable_digest(void)
{
    g_autoptr(GMappedFile) self = g_mapped_file_new("/proc/self/exe", FALSE, NULL);
    if (!self)
        return (guint64)g_get_real_time();
    return XXH3_64bits(g_mapped_file_get_contents(self), g_mapped_file_get_length(self));
}

static guint64 engine_digest_of(const Job *job)
{
    const guint64 parts[] = {job->workspace->config->digest, libraries_digest(job->libraries),
                             executable_digest()};
    return XXH3_64bits(parts, sizeof parts);
}

static guint64 settings_digest_of(const Job *job)
{
    const guint64 parts[] = {job->engine_digest, levels_digest(job->levels)};
    return XXH3_64bits(parts, sizeof parts);
}

guint64 analyse_settings_digest(const Workspace *workspace)
{
    g_autoptr(Levels) levels = levels_new(workspace->config, workspace->options->rules, NULL);
    g_autoptr(GPtrArray) libraries = levels ? read_libraries(workspace, false, NULL) : NULL;
    if (!libraries)
        return 0;
    Job job = {.workspace = (Workspace *)workspace, .levels = levels, .libraries = libraries};
    job.engine_digest = engine_digest_of(&job);
    return settings_digest_of(&job);
}

/* Warnings name the configuration's file, and some depend on files that no unit reads. */
static guint64 digest_of(const Job *job, const GPtrArray *warnings)
{
    const char *name = job->workspace->config->name ? job->workspace->config->name : "";
    guint64 words = XXH3_64bits(name, strlen(name));
    for (guint i = 0; i < warnings->len; i++)
        words = XXH3_64bits_withSeed(warnings->pdata[i], strlen(warnings->pdata[i]), words);
    const guint64 parts[] = {store_digest(job->workspace->store), store_flags_digest(job->workspace->store),
                             settings_digest_of(job), words};
    return XXH3_64bits(parts, sizeof parts);
}

static bool wants_assertions(void)
{
    return EXITLINT_SANITIZED || g_strcmp0(g_getenv("EXITLINT_ASSERT"), "1") == 0;
}

static Results *ask_engine(const Job *job, const AnalysisInput *input, GError **error)
{
    if (job->dump)
        return analysis_dump(input, job->function, job->dump, error);
    if (job->lists_handlers)
        return analysis_handlers(input, job->workspace->options->target, error);
    return job->pasted ? analysis_why(input, job->pasted, error) : analysis_run(input, error);
}

static bool is_excluded(const char *file, void *data)
{
    return config_excludes(((const Workspace *)data)->config, file);
}

static GBytes *read_source(const char *path, void *checkout)
{
    return checkout_read(checkout, path);
}

static GPtrArray *marked_files(const Workspace *workspace, GError **error)
{
    return workspace->store ? store_marked_files(workspace->store, error) : g_ptr_array_new();
}

static bool is_off_in(const char *rule, const char *file, void *levels)
{
    return levels_at(levels, rule, file) == LEVEL_OFF;
}

static SuppressInput comments_in(const Job *job, const GPtrArray *files, const char *const *ids)
{
    Checkout *checkout = job->workspace->checkout;
    return (SuppressInput){checkout->root, files,    ids,       levels_to_run(job->levels),
                           read_source,    checkout, is_off_in, job->levels};
}

static bool is_silenced(const char *rule, const Location *at, void *silences)
{
    return silences_cover(silences, rule, at);
}

static Results *apply_rules(const Job *job, const Facts *facts, GBytes *earlier, GError **error)
{
    Workspace *workspace = job->workspace;
    g_autoptr(GPtrArray) marked = marked_files(workspace, error);
    if (!marked)
        return NULL;
    g_autofree const char **ids = rule_table_ids();
    SuppressInput comments = comments_in(job, marked, ids);
    g_autoptr(Silences) silences = silences_read(&comments);
    Summaries summaries = {.earlier = earlier};
    g_autoptr(Graph) graph = earlier && job->keep && !workspace->is_base ? graph_new() : NULL;
    AnalysisInput input = {facts,
                           workspace->config->models,
                           job->libraries,
                           levels_to_run(job->levels),
                           &summaries,
                           wants_assertions(),
                           &workspace->timings.rules,
                           {is_excluded, workspace},
                           job->pace,
                           job->audit,
                           {is_silenced, silences},
                           levels_loudness(job->levels),
                           graph,
                           job->inquest};
    Results *results = ask_engine(job, &input, error);
    progress_clear();
    timings_lap(&workspace->timings, TIMED_RULES);
    workspace->timings.computed_summaries = summaries.computed;
    workspace->timings.reused_summaries = summaries.reused;
    g_autoptr(GBytes) added = summaries.added;
    if (results && earlier && job->keep)
        store_add_summaries(workspace->store, job->engine_digest, earlier, added, !job->pace->has_stopped);
    if (results && graph && !job->pace->has_stopped)
        store_put_graph(workspace->store, graph);
    return results;
}

static Results *run_engine(const Job *job, GError **error)
{
    static const Facts no_facts = {0};
    Store *store = job->workspace->store;
    if (!store)
        return apply_rules(job, &no_facts, NULL, error);
    const Facts *facts = store_load_facts(store, error);
    g_autoptr(GBytes) earlier = facts ? store_load_summaries(store, job->engine_digest, error) : NULL;
    if (!earlier)
        return NULL;
    timings_lap(&job->workspace->timings, TIMED_LOAD);
    g_autoptr(Results) results = apply_rules(job, facts, earlier, error);
    const char *unjudged = job->pace->has_stopped ? BUDGET_STOPPED_RULES : NULL;
    return results && store_describe_unjudged(store, results, unjudged, error) ? g_steal_pointer(&results)
                                                                               : NULL;
}

static Results *run_audited(Job job, GError **error)
{
    g_autoptr(ModelAudit) audit = job.audit = model_audit_new(job.workspace->config->models);
    Results *results = run_engine(&job, error);
    if (results)
        model_warnings_add(job.workspace, audit, results);
    return results;
}

static bool finish_results(const Job *job, Results *results, GError **error)
{
    const Workspace *workspace = job->workspace;
    g_autoptr(GPtrArray) marked = marked_files(workspace, error);
    if (!marked)
        return false;
    g_autofree const char **ids = rule_table_ids();
    const Level *levels = levels_to_run(job->levels);
    SuppressInput comments = comments_in(job, marked, ids);
    results->suppressed_count = suppress_apply(results, &comments);
    levels_apply(job->levels, results);
    fingerprints_assign(results->findings);
    for (guint i = 0; i < rule_count(); i++)
        if (levels[i] == LEVEL_OFF)
            g_ptr_array_add(results->rules_off, g_strdup(rule_info(i)->id));
    return config_check(workspace->config, error);
}

/* Of a base, and of rules that were stopped, only the summaries are kept. */
static bool keep_results(const Job *job, const Results *results, guint64 digest, GError **error)
{
    Store *store = job->workspace->store;
    if (job->pace->has_stopped || job->workspace->is_base)
        return store_save_summaries(store, error);
    store_note_configuration(store, job->workspace->options->config ? NULL : job->workspace->config->name);
    return store_save_results(store, results, digest, error);
}

/* Results that were reused may be of another request, so this follows every run. */
static bool keep_provenance(const Job *job, const Results *results, guint64 digest, GError **error)
{
    const Workspace *workspace = job->workspace;
    if (!workspace->is_base && store_has_results(workspace->store, digest)) {
        g_autofree char *request =
            request_write(workspace->options, workspace->project, workspace->checkout->root);
        if (!store_save_request(workspace->store, request, error))
            return false;
    }
    return snapshots_keep(workspace, settings_digest_of(job), results, digest, error);
}

/* What git holds, or a part of the findings, says nothing against an outcome of the work tree. */
static bool recall_outcomes(const Job *job, Results *results, GError **error)
{
    const Workspace *workspace = job->workspace;
    if (!workspace->store || workspace->is_base)
        return true;
    bool is_work_tree = !workspace->options->staged && !workspace->options->changed_until;
    bool is_last_word = job->keep && is_work_tree && !budget_left_units(results);
    return (!is_last_word || outcomes_prune(workspace->store, workspace->checkout, results, error)) &&
           outcomes_attach(workspace->store, workspace->checkout, results, error);
}

static Results *find_results(const Job *job, GError **error)
{
    Workspace *workspace = job->workspace;
    Store *store = workspace->store;
    g_autoptr(GPtrArray) warnings =
        unmatched_paths(workspace->config, workspace->checkout, workspace->project, store);
    guint64 digest = store ? digest_of(job, warnings) : 0;
    /* Stored results that cannot be read are computed again. */
    g_autoptr(Results) results =
        store && store_has_results(store, digest) ? store_load_results(store, NULL) : NULL;
    workspace->timings.reused_results = results != NULL;
    if (!results) {
        results = run_audited(*job, error);
        if (!results || !finish_results(job, results, error))
            return NULL;
        g_ptr_array_extend_and_steal(results->warnings, g_steal_pointer(&warnings));
        if (store && job->keep && !keep_results(job, results, digest, error))
            return NULL;
    }
    if (store && job->keep && !keep_provenance(job, results, digest, error))
        return NULL;
    bool is_recalled = recall_outcomes(job, results, error);
    timings_lap(&workspace->timings, TIMED_RESULTS);
    return is_recalled ? g_steal_pointer(&results) : NULL;
}

static Results *explain(const Job *job, GError **error)
{
    g_autoptr(Results) results = run_audited(*job, error);
    bool is_done = results && finish_results(job, results, error) && recall_outcomes(job, results, error);
    return is_done ? g_steal_pointer(&results) : NULL;
}

static Results *attempt(const Job *job, GError **error)
{
    Workspace *workspace = job->workspace;
    if (job->inquest)
        return run_engine(job, error);
    if (!workspace_open_store(workspace, error))
        return NULL;
    Results *kept =
        workspace->is_base && workspace->store ? snapshots_find(workspace, settings_digest_of(job)) : NULL;
    workspace->timings.reused_results = kept != NULL;
    if (kept)
        return kept;
    if (!workspace_index(workspace, true, error))
        return NULL;
    if (workspace->store)
        snapshots_note_text(workspace);
    if (job->pasted)
        return explain(job, error);
    return job->function || job->lists_handlers ? run_audited(*job, error) : find_results(job, error);
}

static Results *run_job(Job job, GError **error)
{
    Workspace *workspace = job.workspace;
    g_autoptr(Levels) levels = levels_new(workspace->config, workspace->options->rules, error);
    g_autoptr(GPtrArray) libraries = levels ? read_libraries(workspace, !workspace->is_base, error) : NULL;
    if (!libraries)
        return NULL;
    Pace pace = budget_pace(&workspace->budget);
    job.pace = &pace;
    job.levels = levels;
    job.libraries = libraries;
    job.engine_digest = engine_digest_of(&job);
    timings_lap(&workspace->timings, TIMED_SETUP);
    Results *results = attempt(&job, error);
    if (!results && !job.inquest && workspace->store && store_recover(workspace->store)) {
        g_clear_error(error);
        results = attempt(&job, error);
    }
    return results;
}

static Results *run_and_close(Job job, GError **error)
{
    Results *results = run_job(job, error);
    g_clear_pointer(&job.workspace->store, store_close);
    return results;
}

Results *analyse_project(Workspace *workspace, bool keep, GError **error)
{
    return run_and_close((Job){.workspace = workspace, .keep = keep}, error);
}

Results *analyse_side(Workspace *workspace, GError **error)
{
    return run_job((Job){.workspace = workspace, .keep = true}, error);
}

Results *analyse_pasted(Workspace *workspace, const Pasted *pasted, GError **error)
{
    return run_and_close((Job){.workspace = workspace, .pasted = pasted}, error);
}

Results *analyse_handlers(Workspace *workspace, GError **error)
{
    return run_and_close((Job){.workspace = workspace, .lists_handlers = true}, error);
}

Hang *analyse_backtrace(Workspace *workspace, const Backtrace *backtrace, const Results *known,
                        GError **error)
{
    Inquest inquest = {backtrace, known->findings, NULL};
    g_autoptr(Results) done = run_and_close((Job){.workspace = workspace, .inquest = &inquest}, error);
    if (!done)
        g_clear_pointer(&inquest.hang, hang_free);
    return inquest.hang;
}

Results *analyse_for_dump(Workspace *workspace, const char *name, GPtrArray *lines, GError **error)
{
    return run_and_close((Job){.workspace = workspace, .function = name, .dump = lines}, error);
}
