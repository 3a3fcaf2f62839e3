#include "analyzer/cli/commands/commands.h"
#include "analyzer/cli/session/analyse.h"
#include "analyzer/cli/session/publish.h"
#include "db/base/error.h"

static Status run_why(const Options *options, GError **error)
{
    const GPtrArray *arguments = options->arguments;
    if (!arguments->len || (arguments->len > 1 && !options->flags)) {
        (void)FAIL(error, "name one function, as in `exitlint why Pool::grow`");
        return STATUS_ERROR;
    }
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    for (guint i = 1; i < arguments->len; i++)
        g_ptr_array_add(files, arguments->pdata[i]);
    g_autoptr(Workspace) workspace = workspace_open(options, files, error);
    g_autoptr(Results) results = workspace ? analyse_function(workspace, arguments->pdata[0], error) : NULL;
    return results ? publish_answer(workspace, results, report_why, error) : STATUS_ERROR;
}

const Command why_command = {
    .name = "why",
    .arguments = "FUNCTION [FILE... -- FLAGS...]",
    .summary = "show whether a function can exit or throw, the locks it takes, and by what paths",
    .details = "FUNCTION is a qualified name, or the end of one. Every function with that name is shown.\n",
    .examples = "  exitlint why pool_grow\n"
                "  exitlint why -p build 'Device::~Device'\n",
    .option_groups = OPTIONS_DATABASE | OPTIONS_PROJECT | OPTIONS_MODELS | OPTIONS_OUTPUT | OPTIONS_COLOR,
    .run = run_why,
};
