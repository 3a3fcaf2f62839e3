#include "analyzer/backtrace/reader.h"
#include "analyzer/cli/commands/commands.h"
#include "analyzer/cli/console/output.h"
#include "analyzer/cli/session/analyse.h"
#include "analyzer/cli/session/current.h"
#include "analyzer/cli/session/publish.h"
#include "db/base/error.h"

Status why_backtrace(const Options *options, GError **error)
{
    if (options->arguments->len && !options->flags) {
        (void)FAIL(error, "give either --backtrace or a function, not also '%s'",
                   (char *)options->arguments->pdata[0]);
        return STATUS_ERROR;
    }
    g_autoptr(Backtrace) backtrace =
        output_probe(options->output, error) ? backtrace_read(options->backtrace, error) : NULL;
    g_autoptr(Current) current = backtrace ? current_open(options, options->arguments, error) : NULL;
    if (!current)
        return STATUS_ERROR;
    g_autoptr(Hang) hang = analyse_backtrace(current->workspace, backtrace, current->results, error);
    return hang ? publish_hang(current->workspace, current->results, hang, error) : STATUS_ERROR;
}
