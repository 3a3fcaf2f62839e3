#include "analyzer/cli/commands/commands.h"
#include "analyzer/cli/console/output.h"
#include "analyzer/cli/session/analyse.h"
#include "analyzer/cli/session/indexing.h"
#include "analyzer/cli/session/sight.h"
#include "analyzer/triage/baseline_write.h"
#include "db/base/error.h"
#include "reports/escape/defuse.h"

#define DEFAULT_BASELINE "exitlint.baseline"

/* The file to start from, which is also the one to write, unless that is standard output. */
static char *choose_path(const Workspace *workspace)
{
    const char *output = workspace->options->output;
    const char *path = output_is_stdout(output) ? workspace->config->baseline : output;
    return path ? g_strdup(path) : g_build_filename(workspace->checkout->root, DEFAULT_BASELINE, NULL);
}

static Baseline *read_to_rewrite(const char *path, GError **error)
{
    if (output_is_stream(path) || !g_file_test(path, G_FILE_TEST_EXISTS))
        return baseline_new();
    g_autofree char *text = NULL;
    gsize length = 0;
    if (!g_file_get_contents(path, &text, &length, error))
        return NULL;
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    Baseline *baseline = baseline_salvage(path, text, length, warnings, error);
    if (!baseline)
        g_prefix_error(error, "nothing was written: ");
    for (guint i = 0; baseline && i < warnings->len; i++)
        output_message("warning: %s", (const char *)warnings->pdata[i]);
    return baseline;
}

static bool write_text(const char *target, GString *text, GError **error)
{
    if (!output_is_stdout(target))
        return output_write(target, text, error);
    g_autofree char *valid = g_utf8_make_valid(text->str, -1);
    defuse_text(g_string_assign(text, valid));
    return output_write(target, text, error);
}

static const char *entries(guint count)
{
    return count == 1 ? "entry" : "entries";
}

static void say_outcome(const char *target, bool is_pruned, const Baseline *baseline, const BaselineRun *run)
{
    BaselineTally tally = baseline_tally(baseline, run->results, &run->scope);
    guint count = run->results->findings->len;
    if (!output_is_stdout(target) && !is_pruned)
        output_message("recorded %u finding%s in %s", count, count == 1 ? "" : "s", target);
    if (!output_is_stdout(target) && (is_pruned || tally.fixed))
        output_message("removed %u fixed %s from %s", tally.fixed, entries(tally.fixed), target);
    if (!tally.unjudged)
        return;
    BaselineScope bolder = run->scope;
    bolder.ignores_gaps = true;
    guint more = baseline_tally(baseline, run->results, &bolder).fixed - tally.fixed;
    g_autofree char *remedy = g_strdup_printf("; --ignore-gaps would remove %u", more);
    output_message("kept %u %s that this run could not judge, as a rule was off or code was not analysed%s",
                   tally.unjudged, entries(tally.unjudged), more ? remedy : "");
}

static bool rewrite(Workspace *workspace, GError **error)
{
    const Options *options = workspace->options;
    g_autofree char *path = choose_path(workspace);
    const char *target = options->output ? options->output : path;
    if (!output_probe(target, error))
        return false;
    g_autoptr(Baseline) baseline =
        options->prune ? baseline_read(path, workspace->checkout, error) : read_to_rewrite(path, error);
    g_autoptr(Results) results = baseline ? analyse_project(workspace, true, error) : NULL;
    if (!results || !workspace_check_strict(workspace, results, error))
        return false;
    workspace_warn_of_gaps(results);
    g_auto(BaselineScope) scope = sight_open(workspace);
    BaselineRun run = {results, workspace->checkout, scope};
    g_autoptr(GString) text =
        options->prune ? baseline_prune(baseline, &run) : baseline_record(baseline, &run, options->reason);
    bool is_unchanged =
        options->prune && !output_is_stdout(target) && !baseline_tally(baseline, results, &scope).fixed;
    if (!is_unchanged && !write_text(target, text, error))
        return false;
    say_outcome(target, options->prune, baseline, &run);
    return true;
}

static Status run_baseline(const Options *options, GError **error)
{
    if (options->arguments->len && !options->flags) {
        (void)FAIL(error, "a baseline covers the whole project; name its file with --output");
        return STATUS_ERROR;
    }
    g_autoptr(Workspace) workspace = workspace_open(options, options->arguments, error);
    return workspace && rewrite(workspace, error) ? STATUS_OK : STATUS_ERROR;
}

const Command baseline_command = {
    .name = "baseline",
    .arguments = "[FILE... -- FLAGS...]",
    .summary = "record today's findings, so that only new ones fail",
    .details =
        "It writes to --output, or else the configuration's `baseline`, or else " DEFAULT_BASELINE " in the\n"
        "project's root. Commit the file, and give it to `exitlint check` with --baseline or in the\n"
        "configuration. It has the findings of every level and verdict. Reasons and comments are kept, and\n"
        "so are the entries that this run cannot judge.\n",
    .examples = "  exitlint baseline -p build\n"
                "  exitlint baseline -p build --prune\n"
                "  exitlint check -p build --baseline " DEFAULT_BASELINE "\n",
    .option_groups = OPTIONS_DATABASE | OPTIONS_PROJECT | OPTIONS_MODELS | OPTIONS_RULES | OPTIONS_OUTPUT |
                     OPTIONS_BASELINE,
    .run = run_baseline,
};
