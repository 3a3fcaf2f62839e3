#include "analyzer/confirm/confirm.h"
#include "analyzer/cli/commands/commands.h"
#include "analyzer/cli/console/output.h"
#include "analyzer/cli/session/current.h"
#include "analyzer/cli/session/publish.h"
#include "analyzer/outcomes/choice.h"
#include "analyzer/outcomes/outcomes.h"
#include "db/base/error.h"
#include "reports/outcome.h"

/* A mistake here should cost no analysis. */
static bool check_usage(const Options *options, GError **error)
{
    const char *example = options->arguments->len ? options->arguments->pdata[0] : "build/my_test";
    if (!options->program || !options->program[0] || !*options->program[0])
        return FAIL(error, "no command to run; it goes after --, as in `exitlint confirm -- %s`", example);
    ReportFormat format = FORMAT_TEXT;
    return (!options->format || report_format_parse(options->format, &format, error)) &&
           output_probe(options->output, error);
}

/* The database is open only for this, since the command may take long, or run exitlint itself. */
static bool keep_outcome(const Workspace *workspace, const Defines *defines, const Finding *finding,
                         GError **error)
{
    g_autoptr(Store) store = store_open(workspace->store_path, STORE_UPDATE, error);
    Keeping keeping =
        store ? outcomes_keep(store, workspace->checkout, defines, finding, error) : OUTCOME_NOT_STORED;
    if (keeping == OUTCOME_OUTWEIGHED)
        output_message("an earlier run showed that %s can happen, and that outcome stays in the database",
                       finding->fingerprint);
    return keeping != OUTCOME_NOT_STORED;
}

static bool try_findings(const Workspace *workspace, const Defines *defines, const GPtrArray *findings,
                         GError **error)
{
    const Options *options = workspace->options;
    const Experiment experiment = {.root = workspace->checkout->root,
                                   .command = (const char *const *)options->program,
                                   .timeout = options->timeout};
    for (guint i = 0; i < findings->len; i++) {
        Finding *finding = findings->pdata[i];
        g_autofree char *name = choice_describe(finding);
        output_message("[%u/%u] trying %s", i + 1, findings->len, name);
        confirmation_free(finding->confirmation);
        finding->confirmation = confirm_finding(&experiment, finding, error);
        if (!finding->confirmation || !keep_outcome(workspace, defines, finding, error))
            return false;
        g_autofree char *outcome = outcome_text(finding->confirmation);
        output_message("[%u/%u] %s", i + 1, findings->len, outcome);
    }
    return true;
}

/* Leaves in the results the findings to try, and counts the others. */
static bool choose(const Current *current, Report *report, ReportedTrial *trial, GError **error)
{
    GPtrArray *findings = current->results->findings;
    if (current->options.findings->len)
        return choice_keep_named(findings, current->options.findings, &trial->unnamed_count, error);
    trial->unable_count = choice_keep_possible(findings, trial->unable_rules);
    publication_narrow(current->workspace, NULL, current->results, report, NULL);
    return true;
}

/* They may be why a finding is missing. */
static void mention_recalled_rules(const Current *current)
{
    const GPtrArray *rules = current->options.rules;
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; rules == current->recalled->rules && i < rules->len; i++)
        g_string_append_printf(list, "%s%s", i ? "," : "", (const char *)rules->pdata[i]);
    if (list->len)
        output_message("the findings are those of --rule %s, as in the last check", list->str);
}

static Status run_confirm(const Options *options, GError **error)
{
    g_autoptr(Current) current =
        check_usage(options, error) ? current_open(options, options->arguments, error) : NULL;
    Workspace *workspace = current ? current->workspace : NULL;
    g_autoptr(Publication) publication = workspace ? publication_new(workspace, error) : NULL;
    if (!publication)
        return STATUS_ERROR;
    /* This also reads the text that the outcomes are sealed with, before a run gives time for an edit. */
    g_autoptr(GPtrArray) files = store_read_files(workspace->store);
    g_autoptr(Defines) defines = defines_read(workspace->checkout, files);
    current_close_store(current);
    mention_recalled_rules(current);

    g_autoptr(GPtrArray) unable_rules = g_ptr_array_new_with_free_func(g_free);
    ReportedTrial trial = {.unable_rules = unable_rules};
    Report report = publication_begin(workspace, publication, current->results);
    report.trial = &trial;
    if (!choose(current, &report, &trial, error) ||
        !try_findings(workspace, defines, current->results->findings, error))
        return STATUS_ERROR;
    return publish_trial(workspace, publication, &report, error);
}

const Command confirm_command = {
    .name = "confirm",
    .arguments = "[FILE...] -- COMMAND...",
    .summary = "run a program under gdb, to show that a finding can happen",
    .details =
        "For each finding, COMMAND runs up to the finding's place, where the fault is injected. A hang or a\n"
        "std::terminate then shows the consequence, and not that the trigger occurs. It needs gdb, and a\n"
        "program built with -g. The findings are those that `exitlint check` shows, and those in the\n"
        "baseline. The outcomes appear in later reports. The status is 1 if a finding is confirmed.\n",
    .examples = "  exitlint confirm -- build/pool_test --quick\n"
                "  exitlint confirm --finding 3fa9c2d1 --timeout 10 -- build/pool_test\n"
                "  exitlint confirm -p build --format json --output outcomes.json src/runtime -- build/app\n",
    .option_groups = OPTIONS_CURRENT | OPTIONS_PROGRAM | OPTIONS_RULES | OPTIONS_OUTPUT | OPTIONS_COLOR |
                     OPTIONS_FORMAT | OPTIONS_CONFIRM,
    .run = run_confirm,
};
