#include "analyzer/cli/commands/commands.h"
#include "analyzer/cli/session/analyse.h"
#include "analyzer/cli/session/publish.h"

static Status run_why(const Options *options, GError **error)
{
    if (options->backtrace)
        return why_backtrace(options, error);
    g_autoptr(Workspace) workspace = workspace_open_for_function(options, "why", error);
    if (!workspace)
        return STATUS_ERROR;
    g_autoptr(Results) results = analyse_function(workspace, options->arguments->pdata[0], error);
    return results ? publish_answer(workspace, results, report_why, error) : STATUS_ERROR;
}

const Command why_command = {
    .name = "why",
    .arguments = "FUNCTION [FILE... -- FLAGS...]",
    .summary = "show whether a function can exit or throw, the locks it takes, and by what paths",
    .details = "FUNCTION is a qualified name, or the end of one. Every function with that name is shown.\n",
    .examples = "  exitlint why pool_grow\n"
                "  exitlint why -p build 'Device::~Device'\n",
    .option_groups = OPTIONS_DATABASE | OPTIONS_PROJECT | OPTIONS_MODELS | OPTIONS_OUTPUT | OPTIONS_COLOR |
                     OPTIONS_FORMAT | OPTIONS_RULES | OPTIONS_BACKTRACE,
    .formats = (const char *const[]){"text", "json", NULL},
    .run = run_why,
};
