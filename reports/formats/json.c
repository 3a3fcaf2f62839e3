/* The json format: the stored form of the results, plus a summary and what needs the sources. */
#include "db/results/results_json.h"
#include "reports/formats/formats.h"
#include "reports/summary.h"

static guint character_at(const Location *at, void *sources)
{
    return at->column ? sources_columns(sources, at).start : 0;
}

void write_json(GString *out, const Report *report, Sources *sources)
{
    g_autoptr(json_t) head =
        json_pack("{si s{ss ss} so}", "version", RESULTS_JSON_VERSION, "tool", "name", "exitlint", "version",
                  EXITLINT_VERSION, "summary", summary_json(report));
    results_append_json(out, head, report->results, &(JsonStyle){true, character_at, sources});
    g_string_append_c(out, '\n');
}
