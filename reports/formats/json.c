/* The json format: the stored form of the results, plus a summary and what needs the sources. */
#include "db/results/results_json.h"
#include "reports/formats/formats.h"
#include "reports/summary.h"

static guint character_at(const Location *at, void *sources)
{
    return at->column ? sources_columns(sources, at).start : 0;
}

void write_json_with(GString *out, const Report *report, Sources *sources, const char *key, json_t *value,
                     guint lacks)
{
    g_autoptr(json_t) head = json_pack("{si s{ss ss} so}", "version", RESULTS_JSON_VERSION, "tool", "name",
                                       "exitlint", "version", EXITLINT_VERSION, key, value);
    results_append_json(out, head, report->results, &(JsonStyle){true, character_at, sources, lacks});
    g_string_append_c(out, '\n');
}

void write_json(GString *out, const Report *report, Sources *sources)
{
    write_json_with(out, report, sources, "summary", summary_json(report), 0);
}
