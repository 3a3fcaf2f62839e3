#include "analyzer/cli/commands/commands.h"
#include "analyzer/cli/session/analyse.h"
#include "analyzer/cli/session/publish.h"

static Status run_check(const Options *options, GError **error)
{
    g_autoptr(Workspace) workspace = workspace_open(options, options->arguments, error);
    g_autoptr(Publication) publication = workspace ? publication_new(workspace, error) : NULL;
    if (!publication)
        return STATUS_ERROR;
    g_autoptr(Base) base = workspace->review ? judge_base(workspace, error) : NULL;
    if (workspace->review && !base)
        return STATUS_ERROR;
    g_autoptr(Results) results =
        base ? judge_changed_side(workspace, error) : analyse_project(workspace, true, error);
    return results ? publish_findings(workspace, publication, results, base, error) : STATUS_ERROR;
}

const Command check_command = {
    .name = "check",
    .arguments = "[FILE...] [-- FLAGS...]",
    .summary = "parse what changed, apply the rules and report",
    .details =
        "With a compile database the whole project is analysed, and FILE... narrows the report to the\n"
        "findings whose path passes through those files or folders. With -- FLAGS the named files are the\n"
        "whole project.\n",
    .examples = "  exitlint check -p build\n"
                "  exitlint check pool.c log.c -- -Iinclude -DNDEBUG\n"
                "  exitlint check --changed-since origin/main --format github\n"
                "  exitlint check --rule -all,exit-deadlock --format html --output report.html\n"
                "  exitlint check --library libfirst.so --library libsecond.so --\n",
    .option_groups = OPTIONS_DATABASE | OPTIONS_PROJECT | OPTIONS_MODELS | OPTIONS_RULES | OPTIONS_OUTPUT |
                     OPTIONS_COLOR | OPTIONS_FORMAT | OPTIONS_FILTER | OPTIONS_STAGED | OPTIONS_SINCE |
                     OPTIONS_BUDGET,
    .run = run_check,
};
