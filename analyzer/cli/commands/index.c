#include "analyzer/cli/commands/commands.h"
#include "analyzer/cli/console/output.h"
#include "analyzer/cli/session/indexing.h"

static Status run_index(const Options *options, GError **error)
{
    g_autoptr(Workspace) workspace = workspace_open(options, options->arguments, error);
    g_autoptr(Results) units = results_new();
    if (!workspace || !workspace_index(workspace, false, error) ||
        (workspace->store && !store_describe_units(workspace->store, units, error)))
        return STATUS_ERROR;
    workspace_warn_of_gaps(units);
    output_message("parsed %u of %u units", workspace->index.parsed, workspace->index.units);
    return workspace_check_strict(workspace, units, error) ? STATUS_OK : STATUS_ERROR;
}

const Command index_command = {
    .name = "index",
    .arguments = "[FILE...] [-- FLAGS...]",
    .summary = "parse what changed, and apply no rules",
    .details =
        "Warms the database for the hook, or indexes one shard of a project for `exitlint merge`. With a\n"
        "compile database, FILE... and their includers are parsed first.\n",
    .examples = "  exitlint index -p build\n"
                "  exitlint index --shard 2/4 --db shard-2.db\n",
    .option_groups = OPTIONS_DATABASE | OPTIONS_PROJECT | OPTIONS_SHARD | OPTIONS_BUDGET,
    .run = run_index,
};
