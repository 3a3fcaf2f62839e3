#include "rules/driver/analysis.h"

#include "db/base/error.h"
#include "db/base/memory.h"
#include "db/base/text.h"
#include "db/results/explanation.h"
#include "db/results/results_merge.h"
#include "rules/answers/answers.h"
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

typedef struct Job Job;
struct Job {
    const AnalysisInput *input;
    /* For one configuration. NULL if what is asked about is not there, and then it sets `absence`. */
    Results *(*answer)(Engine *engine, const Job *job, GError **absence);
    const char *name;     /* of the function for `dump`, and of the program for `handlers` */
    GPtrArray *dump;      /* for `dump` */
    const Pasted *pasted; /* for `why` */
    const Level *hidden;  /* for `why`: the rules that are off here run, but only to be mentioned */
    bool with_reasons;    /* for `why` */
    guint configuration_count;
    Results *results;
    GError *absence; /* from the first configuration that lacks what is asked about */
    GError **error;
};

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
static void run_each_rule(Engine *engine, const AnalysisInput *input, Results *results, GArray *candidates,
                          bool keeps_accounts)
{
    const Level *levels = input->levels;
    Looker *looker = looker_new(engine, evidence_doubt, keeps_accounts);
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
    run_each_rule(engine, input, results, candidates, candidates);
    overloads_list(engine->codebase, results->findings);
    if (pace_reach(input->pace, "blind spots", rule_count(), rule_count())) {
        answer_exit_map(engine, results);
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
static Results *dump_functions(Engine *engine, const Job *job, GError **absence)
{
    g_autoptr(GPtrArray) functions = functions_by_name(engine->codebase, job->name, absence);
    if (!functions)
        return NULL;
    if (job->configuration_count > 1)
        g_ptr_array_add(job->dump,
                        g_strdup_printf("configuration %u of %u", engine->solver->options.configuration + 1,
                                        job->configuration_count));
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

static Results *run_and_draw(Engine *engine, const Job *job, G_GNUC_UNUSED GError **absence)
{
    const AnalysisInput *input = job->input;
    Watermark before = views_watermark(engine);
    Results *results = run_rules(engine, input, NULL);
    input->costs->views -= g_get_monotonic_time() - engine->solver->microseconds;
    if (input->graph && !pace_has_stopped(input->pace))
        views_add(engine, before, results, input->graph);
    input->costs->views += g_get_monotonic_time() - engine->solver->microseconds;
    return results;
}

static Results *read_backtrace(Engine *engine, const Job *job, G_GNUC_UNUSED GError **absence)
{
    inquest_answer(job->input->inquest, engine);
    return results_new();
}

static Results *list_handlers(Engine *engine, const Job *job, GError **absence)
{
    g_autoptr(Results) results = results_new();
    if (!answer_handlers(engine, job->name, results, absence))
        return NULL;
    add_limitations(engine->codebase, results->limitations);
    return g_steal_pointer(&results);
}

static void drop_findings_of(Results *results, const char *rule)
{
    for (guint i = results->findings->len; i-- > 0;)
        if (g_str_equal(((const Finding *)results->findings->pdata[i])->rule, rule))
            g_ptr_array_remove_index(results->findings, i);
}

/* The findings of a configuration that lacks the subject would change nothing that is said of it. */
static Results *explain(Engine *engine, const Job *job, GError **absence)
{
    g_autoptr(Subjects) subjects = subjects_find(engine, job->pasted, absence);
    if (!subjects)
        return NULL;
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
    Results *results = results_new();
    run_each_rule(engine, job->input, results, candidates, false);
    overloads_list(engine->codebase, results->findings);
    results_sort(results);
    answer_why(subjects, candidates, job->with_reasons, results);
    for (guint i = 0; i < rule_count(); i++)
        if (job->hidden[i] == LEVEL_OFF)
            drop_findings_of(results, rules[i].info.id);
    return results;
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
    Results *results = job->answer(engine, job, job->absence ? NULL : &job->absence);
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
    return run_on_large_stack(
        (Job){.input = input, .answer = input->inquest ? read_backtrace : run_and_draw, .error = error});
}

static bool nests_locks(const Results *results)
{
    for (guint i = 0; i < results->explanations->len; i++)
        if (((const Explanation *)results->explanations->pdata[i])->nests_locks)
            return true;
    return false;
}

/* lock-order needs other summaries than a check without it has kept. So if it is off, it gets an analysis of
 * its own, and only where it can have something to say. */
Results *analysis_why(const AnalysisInput *input, const Pasted *pasted, GError **error)
{
    g_autofree Level *levels = g_new(Level, rule_count());
    AnalysisInput wider = *input;
    wider.levels = levels;
    Job job = {.input = &wider,
               .answer = explain,
               .pasted = pasted,
               .hidden = input->levels,
               .with_reasons = true,
               .error = error};
    for (guint i = 0; i < rule_count(); i++)
        levels[i] = input->levels[i] != LEVEL_OFF || rules[i].run == lock_order ? input->levels[i]
                                                                                : rules[i].info.level;
    g_autoptr(Results) results = run_on_large_stack(job);
    if (!results || wants_orders(input) || !nests_locks(results))
        return g_steal_pointer(&results);
    for (guint i = 0; i < rule_count(); i++)
        levels[i] = rules[i].run == lock_order ? rules[i].info.level : LEVEL_OFF;
    job.with_reasons = false;
    g_autoptr(Results) orders = run_on_large_stack(job);
    if (orders)
        explanations_merge(results->explanations, orders->explanations);
    return orders ? g_steal_pointer(&results) : NULL;
}

Results *analysis_handlers(const AnalysisInput *input, const char *program, GError **error)
{
    return run_on_large_stack(
        (Job){.input = input, .answer = list_handlers, .name = program, .error = error});
}

Results *analysis_dump(const AnalysisInput *input, const char *name, GPtrArray *lines, GError **error)
{
    g_ptr_array_set_size(lines, 0);
    return run_on_large_stack(
        (Job){.input = input, .answer = dump_functions, .name = name, .dump = lines, .error = error});
}
