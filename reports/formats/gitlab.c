/* GitLab's Code Quality report. It has no field for a path or for coverage, so the story goes into the
 * description and each gap becomes an entry of its own. */
#include "db/results/results_json.h"
#include "reports/escape/printable.h"
#include "reports/findings.h"
#include "reports/formats/formats.h"
#include "reports/story.h"
#include "reports/summary.h"

#define OUTDATED "\nThis file has changed since it was analysed, so the line may be wrong."

static const char *const severities[] = {
    [LEVEL_OFF] = "info", [LEVEL_NOTE] = "info", [LEVEL_WARNING] = "major", [LEVEL_ERROR] = "critical"};

static json_t *entry(const char *check, const char *severity, const char *description,
                     const char *fingerprint, const Location *at)
{
    g_autofree char *path = as_utf8(at->file ? at->file : ".");
    return json_pack("{ss so so ss s{ss s{sI}}}", "description", description, "check_name",
                     printable_json(check), "fingerprint", printable_json(fingerprint), "severity", severity,
                     "location", "path", path, "lines", "begin", (json_int_t)MAX(at->line, 1));
}

/* GitLab calls a finding fixed once a report lacks it, so an accepted one stays, at the lowest severity. */
static json_t *finding_entry(const Report *report, const Sources *sources, const Finding *finding)
{
    Location at = finding_annotation(report, finding);
    bool is_accepted = finding_is_accepted(report, finding);
    g_autofree char *story = story_plain(report, finding);
    g_autofree char *description =
        g_strconcat(story, sources_is_outdated(sources, &at) ? OUTDATED : "", NULL);
    g_autofree char *id = finding_id(finding);
    return entry(finding->rule, severities[is_accepted ? LEVEL_NOTE : finding->level], description, id, &at);
}

static const char *gap_severity(const Gap *gap)
{
    if (gap->first && gap->first->kind == UNIT_SKIPPED)
        return "info";
    return gap->first && gap->first->kind != UNIT_INCOMPLETE ? "major" : "minor";
}

static json_t *gap_entry(const Gap *gap)
{
    g_autofree char *check = g_strconcat("analysis-", gap->kind, NULL);
    g_autofree char *description = g_strdup_printf("Not analysed in full (%s): %s", gap->kind, gap->text);
    g_autofree char *id = g_compute_checksum_for_string(G_CHECKSUM_SHA1, description, -1);
    const Location at = {.file = gap->first ? gap->first->file : NULL};
    return entry(check, gap_severity(gap), description, id, &at);
}

void write_gitlab(GString *out, const Report *report, Sources *sources)
{
    g_autoptr(GPtrArray) findings = findings_new_then_accepted(report);
    g_autoptr(GPtrArray) gaps = summary_gaps(report);
    g_autoptr(json_t) entries = json_array();
    for (guint i = 0; i < findings->len; i++)
        json_array_append_new(entries, finding_entry(report, sources, findings->pdata[i]));
    for (guint i = 0; i < gaps->len; i++)
        json_array_append_new(entries, gap_entry(gaps->pdata[i]));
    append_json(out, entries, JSON_INDENT(2));
    g_string_append_c(out, '\n');
}
