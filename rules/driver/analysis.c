#include "rules/driver/analysis.h"

#include "db/base/error.h"
#include "db/base/memory.h"
#include "db/base/text.h"
#include "db/results/results_merge.h"
#include "rules/driver/overview.h"
#include "rules/dump/dump.h"
#include "rules/engine/configurations/configurations.h"
#include "rules/engine/solver/journal/journal.h"
#include "rules/hang/telling.h"
#include "rules/rules.h"
#include "rules/support/by_name.h"
#include "rules/support/overloads.h"
#include "rules/support/verdict.h"
#include "rules/views/views.h"

#include <pthread.h>
#include <string.h>

#include "rules/pages.inc"

static const struct {
    RuleInfo info;
    void (*run)(Reporter *reporter);
} rules[] = {
#define RULE(id, function, level, on_by_default, summary)                                                    \
    {{id, level, on_by_default, summary, function##_page}, function},
#include "rules/table.h"
#undef RULE
};

typedef struct {
    const AnalysisInput *input;
    const char *function_name; /* for `why` and `dump`, else NULL */
    GPtrArray *dump;           /* for `dump`, else NULL */
    guint configuration_count;
    Results *results;
    GError *absence; /* from the first configuration that lacks the function */
    GError **error;
} Job;

guint rule_count(void)
{
    return G_N_ELEMENTS(rules);
}

const RuleInfo *rule_info(guint index)
{
    return &rules[index].info;
}

/* The command line finds these, since it alone reads comments. */
void unused_suppression(Reporter *reporter)
{
    (void)reporter;
}

char *analysis_verdict_table(void)
{
    return verdict_table();
}

Level analysis_level(const Finding *finding, guint rule, Level level)
{
    Level wanted = finding->level < rules[rule].info.level ? MIN(finding->level, level) : level;
    return MIN(wanted, verdict_level(finding->verdict));
}

static void run_rule(Reporter *reporter, guint index, Level level, Results *results)
{
    rules[index].run(reporter);
    if (rules[index].run == exit_deadlock)
        reporter->unproven_deadlocks = reporter_unproven_causes(reporter);
    if (pace_has_stopped(reporter->engine->solver->options.pace))
        return;
    reporter_finish(reporter);
    for (guint i = 0; i < reporter->findings->len; i++) {
        Finding *finding = g_steal_pointer(&reporter->findings->pdata[i]);
        finding->level = analysis_level(finding, index, level);
        g_ptr_array_add(results->findings, finding);
    }
}

/* `candidates` may be NULL. */
static void run_each_rule(Engine *engine, const AnalysisInput *input, Results *results, GArray *candidates)
{
    const Level *levels = input->levels;
    Looker *looker = looker_new(engine, evidence_doubt, candidates);
    g_autoptr(GHashTable) unproven_deadlocks = NULL;
    for (guint i = 0; i < rule_count(); i++) {
        if (levels[i] == LEVEL_OFF || !pace_reach(input->pace, rules[i].info.id, i, rule_count()))
            continue;
        Reporter reporter = reporter_new(engine, looker, rules[i].info.id, rules[i].info.level);
        reporter.silence = input->silence;
        reporter.loudness = input->loudness;
        reporter.candidates = candidates;
        reporter.unproven_deadlocks = unproven_deadlocks;
        run_rule(&reporter, i, levels[i], results);
        unproven_deadlocks = reporter.unproven_deadlocks;
        reporter_clear(&reporter);
    }
    input->costs->looks += looker_costs(looker).microseconds;
    input->costs->replayed += looker_costs(looker).replayed;
    input->costs->reused += looker_costs(looker).reused;
    looker_free(looker);
}

/* Copies of one function share a line. */
static void add_limitations(const Codebase *codebase, GPtrArray *lines)
{
    for (guint i = 0; i < codebase->body_count; i++) {
        const Function *function = codebase->functions->pdata[i];
        for (Loss loss = 0; function->losses >> loss && function_is_project(function); loss++)
            if ((function->losses >> loss & 1) && loss_is_reported(loss))
                g_ptr_array_add(lines, g_strdup_printf("%s:%u: %s %s",
                                                       function_file(function, function->body.place.file),
                                                       function->body.place.line, function->sym->symbol.name,
                                                       loss_text(loss)));
    }
    strings_sort(lines);
    for (guint i = lines->len; i-- > 1;)
        if (strcmp(lines->pdata[i], lines->pdata[i - 1]) == 0)
            g_ptr_array_remove_index(lines, i);
}

static Results *run_rules(Engine *engine, const AnalysisInput *input, GArray *candidates)
{
    Results *results = results_new();
    run_each_rule(engine, input, results, candidates);
    overloads_list(engine->codebase, results->findings);
    if (pace_reach(input->pace, "blind spots", rule_count(), rule_count())) {
        overview_add_handlers(engine, results);
        add_limitations(engine->codebase, results->limitations);
        input->costs->survey -= g_get_monotonic_time() - engine->solver->microseconds;
        blind_survey(engine, input->exclusion, results);
        input->costs->survey += g_get_monotonic_time() - engine->solver->microseconds;
    }
    results_sort(results);
    return results;
}

static bool wants_orders(const AnalysisInput *input)
{
    for (guint i = 0; i < rule_count(); i++)
        if (rules[i].run == lock_order && input->levels[i] != LEVEL_OFF)
            return true;
    return false;
}

/* The rules run first, since they ask for summaries and mark them. */
static Results *dump_functions(Engine *engine, const Job *job, const GPtrArray *functions)
{
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
    Results *results = run_rules(engine, job->input, candidates);
    for (guint i = 0; i < functions->len; i++)
        dump_function(engine, functions->pdata[i], candidates, job->dump);
    for (guint i = 0; i < results->limitations->len; i++)
        g_ptr_array_add(job->dump, g_strconcat("limited: ", results->limitations->pdata[i], NULL));
    g_ptr_array_add(job->dump,
                    g_strdup(job->input->asserts ? "invariants: checked" : "invariants: not checked"));
    return results;
}

static Results *run_and_draw(Engine *engine, const AnalysisInput *input)
{
    Watermark before = views_watermark(engine);
    Results *results = run_rules(engine, input, NULL);
    input->costs->views -= g_get_monotonic_time() - engine->solver->microseconds;
    if (input->graph && !pace_has_stopped(input->pace))
        views_add(engine, before, results, input->graph);
    input->costs->views += g_get_monotonic_time() - engine->solver->microseconds;
    return results;
}

/* NULL if the function that is asked about is not there. */
static Results *answer(Engine *engine, Job *job)
{
    if (job->input->inquest) {
        inquest_answer(job->input->inquest, engine);
        return results_new();
    }
    if (!job->function_name)
        return run_and_draw(engine, job->input);
    g_autoptr(GPtrArray) functions =
        functions_by_name(engine->codebase, job->function_name, job->absence ? NULL : &job->absence);
    if (!functions)
        return NULL;
    if (job->dump && job->configuration_count > 1)
        g_ptr_array_add(job->dump,
                        g_strdup_printf("configuration %u of %u", engine->solver->options.configuration + 1,
                                        job->configuration_count));
    return job->dump ? dump_functions(engine, job, functions) : overview_why(engine, functions);
}

/* Either may be NULL. */
static GBytes *join_bytes(GBytes *first, GBytes *second)
{
    if (!first || !second)
        return first || second ? g_bytes_ref(first ? first : second) : NULL;
    GByteArray *both = g_byte_array_new();
    g_byte_array_append(both, g_bytes_get_data(first, NULL), (guint)g_bytes_get_size(first));
    g_byte_array_append(both, g_bytes_get_data(second, NULL), (guint)g_bytes_get_size(second));
    return g_byte_array_free_to_bytes(both);
}

static void finish_journal(Journal *journal, Summaries *all)
{
    Summaries own = {0};
    journal_finish(journal, &own);
    g_autoptr(GBytes) before = all->added;
    g_autoptr(GBytes) added = own.added;
    all->added = join_bytes(before, added);
    all->computed += own.computed;
    all->reused += own.reused;
}

/* Adds to the job's results. It takes the summaries of the configurations before it, where they hold. */
static bool analyse_configuration(Job *job, const Facts *facts, guint number)
{
    const AnalysisInput *input = job->input;
    g_autoptr(Imports) imports = imports_new(input->libraries, input->models);
    gint64 start = g_get_monotonic_time();
    Codebase *codebase = codebase_load(facts, input->models, imports, job->error);
    input->costs->link += g_get_monotonic_time() - start;
    if (!codebase)
        return false;
    g_autoptr(GBytes) earlier = join_bytes(input->summaries->earlier, input->summaries->added);
    SolverOptions options = {.earlier = earlier,
                             .configuration = number,
                             .tracks_orders = wants_orders(input),
                             .asserts = input->asserts,
                             .pace = input->pace};
    Engine *engine = engine_new(codebase, input->libraries, options);
    Results *results = answer(engine, job);
    if (results && job->results)
        results_merge(job->results, results);
    else if (results)
        job->results = results;
    input->costs->link += engine->graph_microseconds;
    input->costs->summaries += engine->solver->microseconds;
    finish_journal(engine->solver->journal, input->summaries);
    if (input->audit)
        model_audit_see(input->audit, codebase, input->libraries);
    engine_free(engine);
    codebase_free(codebase);
    return true;
}

static void keep_only_findings(Results *results)
{
    g_ptr_array_set_size(results->handlers, 0);
    g_ptr_array_set_size(results->limitations, 0);
    g_ptr_array_set_size(results->blind_spots, 0);
    results->lock_count = 0;
    results->has_survey = false;
}

static void *run_job(void *data)
{
    Job *job = data;
    g_autoptr(GPtrArray) configurations = configurations_find(job->input->facts);
    job->configuration_count = configurations->len;
    bool is_sound = true;
    Pace *pace = job->input->pace;
    for (guint i = 0;
         i < configurations->len && is_sound && pace_reach(pace, "linking", i, configurations->len); i++) {
        Arena *arena = arena_new();
        Facts facts = facts_of_units(job->input->facts, configurations->pdata[i], arena);
        is_sound = analyse_configuration(job, &facts, i);
        arena_free(arena);
    }
    if (is_sound && pace_has_stopped(pace)) {
        job->results = job->results ? job->results : results_new();
        keep_only_findings(job->results);
    }
    if (is_sound && !job->results)
        g_propagate_error(job->error, g_steal_pointer(&job->absence));
    else if (!is_sound || !models_check(job->input->models, job->error))
        g_clear_pointer(&job->results, results_free);
    g_clear_error(&job->absence);
    return NULL;
}

/* The engine recurses as deep as the analysed code's calls go. Only the pages that are touched cost memory.
 */
static Results *run_on_large_stack(Job job)
{
    AnalysisCosts unwanted = {0};
    AnalysisInput input = *job.input;
    input.costs = input.costs ? input.costs : &unwanted;
    job.input = &input;
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, large_stack_size());
    int status = pthread_create(&thread, &attributes, run_job, &job);
    pthread_attr_destroy(&attributes);
    if (status == 0) {
        pthread_join(thread, NULL);
        return job.results;
    }
    g_autofree char *cap = memory_cap_note();
    (void)FAIL(job.error, "cannot start the analysis thread: %s%s", g_strerror(status), cap);
    return NULL;
}

Results *analysis_run(const AnalysisInput *input, GError **error)
{
    return run_on_large_stack((Job){.input = input, .error = error});
}

Results *analysis_why(const AnalysisInput *input, const char *name, GError **error)
{
    return run_on_large_stack((Job){.input = input, .function_name = name, .error = error});
}

Results *analysis_dump(const AnalysisInput *input, const char *name, GPtrArray *lines, GError **error)
{
    g_ptr_array_set_size(lines, 0);
    return run_on_large_stack((Job){.input = input, .function_name = name, .dump = lines, .error = error});
}
