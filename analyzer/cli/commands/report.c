#include "analyzer/cli/commands/commands.h"
#include "analyzer/cli/session/publish.h"

static Status run_report(const Options *options, GError **error)
{
    g_autoptr(Workspace) workspace = workspace_open_stored(options, error);
    g_autoptr(Publication) publication = workspace ? publication_new(workspace, error) : NULL;
    g_autoptr(Results) results = publication ? store_load_results(workspace->store, error) : NULL;
    if (!results)
        return STATUS_ERROR;
    g_clear_pointer(&workspace->store, store_close);
    return publish_findings(workspace, publication, results, error);
}

const Command report_command = {
    .name = "report",
    .arguments = "[FILE...]",
    .summary = "write the last check's findings again, in any format",
    .details = "Nothing is parsed or analysed. The filters and the status are those of `exitlint check`.\n",
    .examples = "  exitlint report --format html --output report.html\n"
                "  exitlint report --min-level note src/runtime\n"
                "  exitlint report --format sarif --output exitlint.sarif --fail-level off\n",
    .option_groups = OPTIONS_DATABASE | OPTIONS_STORED | OPTIONS_OUTPUT | OPTIONS_COLOR | OPTIONS_FORMAT |
                     OPTIONS_FILTER | OPTIONS_SINCE,
    .run = run_report,
};
