#include "analyzer/cli/commands/commands.h"
#include "analyzer/cli/console/output.h"
#include "analyzer/cli/session/analyse.h"
#include "analyzer/cli/session/indexing.h"
#include "analyzer/triage/baseline_file.h"
#include "db/base/error.h"
#include "reports/escape/defuse.h"

#define DEFAULT_BASELINE "exitlint.baseline"

static char *choose_path(const Workspace *workspace)
{
    const char *path = workspace->options->output ? workspace->options->output : workspace->config->baseline;
    return path ? g_strdup(path) : g_build_filename(workspace->checkout->root, DEFAULT_BASELINE, NULL);
}

static bool record(Workspace *workspace, GError **error)
{
    g_autofree char *path = choose_path(workspace);
    g_autoptr(Results) results = output_probe(path, error) ? analyse_project(workspace, true, error) : NULL;
    if (!results || !workspace_check_strict(workspace, results, error))
        return false;
    workspace_warn_of_gaps(results);
    g_autoptr(GString) text = baseline_format(results->findings, workspace->checkout);
    defuse_text(text);
    if (!output_write(path, text, error))
        return false;
    guint count = results->findings->len;
    if (!output_is_stdout(path))
        output_message("recorded %u finding%s in %s", count, count == 1 ? "" : "s", path);
    return true;
}

static Status run_baseline(const Options *options, GError **error)
{
    if (options->arguments->len && !options->flags) {
        (void)FAIL(error, "a baseline covers the whole project; name its file with --output");
        return STATUS_ERROR;
    }
    g_autoptr(Workspace) workspace = workspace_open(options, options->arguments, error);
    return workspace && record(workspace, error) ? STATUS_OK : STATUS_ERROR;
}

const Command baseline_command = {
    .name = "baseline",
    .arguments = "[FILE... -- FLAGS...]",
    .summary = "record today's findings, so that only new ones fail",
    .details =
        "It writes to --output, or else the configuration's `baseline`, or else " DEFAULT_BASELINE " in the\n"
        "project's root. Commit the file, and give it to `exitlint check` with --baseline or in the\n"
        "configuration. It has the findings of every level and verdict.\n",
    .examples = "  exitlint baseline -p build\n"
                "  exitlint check -p build --baseline " DEFAULT_BASELINE "\n",
    .option_groups = OPTIONS_DATABASE | OPTIONS_PROJECT | OPTIONS_MODELS | OPTIONS_RULES | OPTIONS_OUTPUT,
    .run = run_baseline,
};
