/* The text format: each finding reads like a compiler's, then tells its story in the order it happens. */
#include "reports/findings.h"
#include "reports/formats.h"
#include "reports/story.h"
#include "reports/summary.h"
#include "reports/terminal.h"

enum {
    TOLD_IN_A_GROUP = 5, /* the findings after these get one line each */
    GAPS_OF_A_KIND = 10,
};

static void put_headline(const Terminal *terminal, const Finding *finding)
{
    g_autofree char *level = g_strconcat(level_name(finding->level), ":", NULL);
    terminal_put_location(terminal, &finding->at);
    terminal_put(terminal, level_style(finding->level), level);
    g_string_append_c(terminal->out, ' ');
    terminal_put(terminal, STYLE_BOLD, finding->message);
    g_string_append(terminal->out, " [");
    terminal_put(terminal, STYLE_PLAIN, finding->rule);
    g_string_append(terminal->out, "]\n");
}

/* What `told`, the first of the finding's group, has said already is not said again. */
static void put_finding(const Terminal *terminal, const Finding *finding, const Finding *told)
{
    g_autoptr(GPtrArray) rows = story_rows(terminal->report, finding, told);
    g_autofree char *count = story_count(finding);
    put_headline(terminal, finding);
    terminal_put_excerpt(terminal, &finding->at);
    terminal_put_rows(terminal, rows);
    terminal_put_assumptions(terminal, finding);
    terminal_put_note(terminal, "count", count);
    if (!told || g_strcmp0(told->help, finding->help) != 0)
        terminal_put_note(terminal, "help", finding->help);
    g_string_append_c(terminal->out, '\n');
}

static void put_heading(const Terminal *terminal, const char *heading)
{
    terminal_put(terminal, STYLE_LABEL, heading);
    g_string_append_c(terminal->out, '\n');
}

static void put_group(const Terminal *terminal, const GPtrArray *group)
{
    const Finding *first = group->pdata[0];
    if (group->len > 1) {
        g_autofree char *cause = story_sentence(terminal->report, first->cause);
        g_autofree char *heading =
            g_strdup_printf("== %u %s findings with one cause: %s", group->len, first->rule, cause);
        put_heading(terminal, heading);
    }
    for (guint i = 0; i < MIN(group->len, TOLD_IN_A_GROUP); i++)
        put_finding(terminal, group->pdata[i], i ? first : NULL);
    if (group->len <= TOLD_IN_A_GROUP)
        return;
    g_autofree char *rest = g_strdup_printf("== %u more with this cause (--format html has every path):",
                                            group->len - TOLD_IN_A_GROUP);
    put_heading(terminal, rest);
    for (guint i = TOLD_IN_A_GROUP; i < group->len; i++)
        put_headline(terminal, group->pdata[i]);
    g_string_append_c(terminal->out, '\n');
}

static Style verdict_style(const Report *report)
{
    Tally tally = summary_tally(report);
    for (Level level = LEVEL_ERROR; level > LEVEL_OFF; level--)
        if (tally.by_level[level])
            return level_style(level);
    return tally.complete ? STYLE_GOOD : STYLE_WARNING;
}

static void put_summary(const Terminal *terminal)
{
    g_autofree char *verdict = summary_verdict(terminal->report);
    g_autofree char *coverage = summary_coverage(terminal->report);
    g_autoptr(GPtrArray) gaps = summary_gap_lines(terminal->report, GAPS_OF_A_KIND);
    g_autofree char *omissions = summary_omissions(terminal->report);
    terminal_put(terminal, verdict_style(terminal->report), verdict);
    g_string_append_printf(terminal->out, " %s\n", coverage);
    for (guint i = 0; i < gaps->len; i++)
        g_string_append_printf(terminal->out, "  %s\n", (const char *)gaps->pdata[i]);
    if (omissions)
        g_string_append_printf(terminal->out, "%s\n", omissions);
}

void write_text(GString *out, const Report *report, Sources *sources)
{
    const Terminal terminal = {out, report, sources};
    g_autoptr(GPtrArray) findings = summary_new_findings(report);
    g_autoptr(GPtrArray) groups = findings_by_cause(findings);
    for (guint i = 0; i < groups->len; i++)
        put_group(&terminal, groups->pdata[i]);
    put_summary(&terminal);
}
