#include "analyzer/cli/commands/commands.h"
#include "analyzer/cli/config/levels.h"
#include "analyzer/cli/console/output.h"
#include "analyzer/cli/quoting/provenance.h"
#include "analyzer/cli/session/age.h"
#include "analyzer/cli/session/publish.h"
#include "analyzer/outcomes/outcomes.h"
#include "rules/driver/analysis.h"

/* Takes `text`. */
static void admit(Results *results, char *text)
{
    output_message("warning: %s", text);
    g_ptr_array_add(results->limitations, text);
}

/* Adds to `choices` the values of --rule that the stored results were found with. */
static void recall_rule_choices(const Config *config, const Results *results, GPtrArray *choices)
{
    g_autoptr(Levels) levels = levels_new(config, choices, NULL);
    for (guint i = 0; i < rule_count(); i++) {
        const char *id = rule_info(i)->id;
        bool was_off = g_ptr_array_find_with_equal_func(results->rules_off, id, g_str_equal, NULL);
        if (was_off != (levels_to_run(levels)[i] == LEVEL_OFF))
            g_ptr_array_add(choices, g_strconcat(was_off ? "-" : "", id, NULL));
    }
}

static void admit_filter(const GPtrArray *choices, Results *results)
{
    g_autoptr(GString) missing = g_string_new(NULL);
    for (guint i = 0; i < choices->len; i++) {
        const char *choice = choices->pdata[i];
        if (*choice == '-')
            g_string_append_printf(missing, "%s%s", missing->len ? ", " : "", choice + 1);
    }
    if (missing->len)
        admit(results,
              g_strdup_printf(
                  "these results are of a check that left rules out (%s); `exitlint check` runs them",
                  missing->str));
}

static void admit_age(const Workspace *workspace, Results *results)
{
    g_autofree char *changed = age_first_change(workspace->store, workspace->checkout->root);
    if (changed)
        admit(
            results,
            g_strdup_printf(
                "%s is not as it was when these results were found; `exitlint check` brings them up to date",
                changed));
}

/* Only an analysis can tell what a changed flag does to a story. */
static bool recall_outcomes(const Workspace *workspace, Results *results, GError **error)
{
    if (!outcomes_attach(workspace->store, workspace->checkout, results, error))
        return false;
    guint count = 0;
    for (guint i = 0; i < results->findings->len; i++)
        count += ((const Finding *)results->findings->pdata[i])->confirmation != NULL;
    if (!count || !age_has_other_commands(workspace->store, workspace->checkout->root))
        return true;
    output_message(
        "warning: the compile commands have changed, so the outcomes of earlier runs under gdb are "
        "left out; `exitlint check` brings back those that still hold");
    for (guint i = 0; i < results->findings->len; i++)
        g_clear_pointer(&((Finding *)results->findings->pdata[i])->confirmation, confirmation_free);
    return true;
}

static Status run_report(const Options *given, GError **error)
{
    g_autoptr(GPtrArray) choices = g_ptr_array_new_with_free_func(g_free);
    Options options = *given;
    options.rules = choices;
    g_autoptr(Workspace) workspace = workspace_open_stored(&options, error);
    g_autoptr(Publication) publication = workspace ? publication_new(workspace, error) : NULL;
    g_autoptr(Results) results = publication ? store_load_results(workspace->store, error) : NULL;
    if (!results || !recall_outcomes(workspace, results, error))
        return STATUS_ERROR;
    recall_rule_choices(workspace->config, results, choices);
    admit_filter(choices, results);
    admit_age(workspace, results);
    workspace->manifests = provenance_manifests(workspace->store, workspace->checkout->root);
    g_clear_pointer(&workspace->store, store_close);
    g_autoptr(Base) base = workspace->review ? judge_base(workspace, error) : NULL;
    g_clear_pointer(&workspace->store, store_close);
    return workspace->review && !base ? STATUS_ERROR
                                      : publish_findings(workspace, publication, results, base, error);
}

const Command report_command = {
    .name = "report",
    .arguments = "[FILE...]",
    .summary = "write the last check's findings again, in any format",
    .details =
        "Nothing is analysed, except the base of --changed-since. The filters and the status are those of\n"
        "`exitlint check`. It warns if a source has changed since, or the check left rules out.\n"
        "The lines of a changed source are not quoted.\n",
    .examples = "  exitlint report --format html --output report.html\n"
                "  exitlint report --min-level note src/runtime\n"
                "  exitlint report --format sarif --output exitlint.sarif --fail-level off\n",
    .option_groups = OPTIONS_DATABASE | OPTIONS_STORED | OPTIONS_OUTPUT | OPTIONS_COLOR | OPTIONS_FORMAT |
                     OPTIONS_FILTER | OPTIONS_SINCE,
    .run = run_report,
};
