#include "analyzer/cli/commands/commands.h"
#include "analyzer/cli/session/analyse.h"
#include "analyzer/cli/session/publish.h"

static Status run_dump(const Options *options, GError **error)
{
    g_autoptr(Workspace) workspace = workspace_open_for_function(options, "dump", error);
    if (!workspace)
        return STATUS_ERROR;
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(Results) results = analyse_for_dump(workspace, options->arguments->pdata[0], lines, error);
    return results ? publish_lines(workspace, results, lines, error) : STATUS_ERROR;
}

const Command dump_command = {
    .name = "dump",
    .arguments = "FUNCTION [FILE... -- FLAGS...]",
    .summary = "print a function's body, call targets and summaries as the engine has them",
    .details = "This is for people who work on exitlint. The format can change with any release.\n"
               "FUNCTION is a qualified name, or the end of one. Every function with that name is shown.\n",
    .examples = "  exitlint dump pool_grow\n"
                "  exitlint dump --rule all Pool::grow pool.cpp -- -std=c++20\n",
    .option_groups = OPTIONS_DATABASE | OPTIONS_PROJECT | OPTIONS_MODELS | OPTIONS_RULES | OPTIONS_OUTPUT,
    .run = run_dump,
};
