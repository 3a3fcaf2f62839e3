#include "analyzer/cli/session/model_warnings.h"

static char *excuse_for(const Workspace *workspace, const Results *results)
{
    guint count = 0;
    for (guint i = 0; i < results->problems->len; i++)
        count += ((const UnitProblem *)results->problems->pdata[i])->kind != UNIT_SKIPPED;
    if (count)
        return g_strdup_printf("; %u of %u units not fully analysed, which may be why", count,
                               results->unit_count);
    return g_strdup(workspace->options->flags ? "; only the named files were analysed, which may be why"
                                              : "");
}

void model_warnings_add(const Workspace *workspace, const ModelAudit *audit, Results *results)
{
    g_autofree char *excuse = excuse_for(workspace, results);
    model_audit_warn(audit, workspace->config->name, excuse, results->warnings);
}
