#include "analyzer/cli/commands/commands.h"
#include "analyzer/cli/session/analyse.h"
#include "analyzer/cli/session/current.h"
#include "analyzer/cli/session/publish.h"
#include "db/base/error.h"

static void narrow(const Options *options, GPtrArray *handlers)
{
    for (guint i = handlers->len; (options->locks || options->waits) && i-- > 0;) {
        const Handler *handler = handlers->pdata[i];
        if (!(options->locks && handler->locks->len) && !(options->waits && handler->waits->len))
            g_ptr_array_remove_index(handlers, i);
    }
}

static Status run_handlers(const Options *options, GError **error)
{
    if (options->arguments->len && !options->flags) {
        (void)FAIL(error,
                   "handlers are listed for the whole project; to make files the project, put -- after them");
        return STATUS_ERROR;
    }
    g_autoptr(Current) stored = current_in_place_of_project(options);
    g_autoptr(Workspace) opened = stored ? NULL : workspace_open(options, options->arguments, error);
    Workspace *workspace = stored ? stored->workspace : opened;
    g_autoptr(Results) results = workspace ? analyse_handlers(workspace, error) : NULL;
    if (!results)
        return STATUS_ERROR;
    guint count = results->handlers->len;
    narrow(options, results->handlers);
    results->narrowed_count = count - results->handlers->len;
    bool is_json = g_str_equal(options->format, "json");
    return publish_answer(workspace, results, is_json ? report_handlers_json : report_handlers, error);
}

const Command handlers_command = {
    .name = "handlers",
    .arguments = "[FILE... -- FLAGS...]",
    .summary = "list all that runs at exit, in order, with the locks that each takes and its waits",
    .examples = "  exitlint handlers -p build\n"
                "  exitlint handlers --program server --locks --waits\n"
                "  exitlint handlers pool.c log.c --\n",
    .option_groups = OPTIONS_DATABASE | OPTIONS_PROJECT | OPTIONS_MODELS | OPTIONS_OUTPUT | OPTIONS_COLOR |
                     OPTIONS_FORMAT | OPTIONS_HANDLERS,
    .formats = (const char *const[]){"text", "json", NULL},
    .run = run_handlers,
};
