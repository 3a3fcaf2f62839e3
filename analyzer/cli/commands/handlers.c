#include "analyzer/cli/commands/commands.h"
#include "analyzer/cli/session/analyse.h"
#include "analyzer/cli/session/publish.h"
#include "db/base/error.h"

static Status run_handlers(const Options *options, GError **error)
{
    if (options->arguments->len && !options->flags) {
        (void)FAIL(error,
                   "handlers are listed for the whole project; to make files the project, put -- after them");
        return STATUS_ERROR;
    }
    g_autoptr(Workspace) workspace = workspace_open(options, options->arguments, error);
    g_autoptr(Results) results = workspace ? analyse_project(workspace, false, error) : NULL;
    return results ? publish_answer(workspace, results, report_handlers, error) : STATUS_ERROR;
}

const Command handlers_command = {
    .name = "handlers",
    .arguments = "[FILE... -- FLAGS...]",
    .summary = "list all that runs at exit, in order, with the locks that each takes",
    .examples = "  exitlint handlers -p build\n"
                "  exitlint handlers pool.c log.c --\n",
    .option_groups = OPTIONS_DATABASE | OPTIONS_PROJECT | OPTIONS_MODELS | OPTIONS_OUTPUT | OPTIONS_COLOR,
    .run = run_handlers,
};
