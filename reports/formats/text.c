/* The text format: the best finding of each cause reads like a compiler's, then tells its story in the order
 * in which it happens. The cause's other places get a line each. */
#include "reports/findings.h"
#include "reports/formats/formats.h"
#include "reports/story.h"
#include "reports/summary.h"
#include "reports/terminal.h"

enum { GAPS_OF_A_KIND = 10 };

/* Its row names the outcome, which is enough unless that is a confirmation or the news of this run. */
static void put_folded_outcome(const Terminal *terminal, const Finding *finding)
{
    if (!terminal->report->trial && !finding_is_confirmed(finding))
        return;
    terminal_put_headline(terminal, finding);
    terminal_put_outcome(terminal, finding);
    g_string_append_c(terminal->out, '\n');
}

static void put_cause(const Terminal *terminal, const GPtrArray *group)
{
    const Finding *best = group->pdata[0];
    if (group->len > 1) {
        g_autofree char *cause = story_sentence(terminal->report, best->cause);
        g_autofree char *heading =
            g_strdup_printf("== %u %s findings with one cause: %s", group->len, best->rule, cause);
        terminal_put(terminal, STYLE_LABEL, heading);
        g_string_append_c(terminal->out, '\n');
    }
    terminal_put_headline(terminal, best);
    terminal_put_story(terminal, (const Finding *const *)group->pdata, group->len);
    g_string_append_c(terminal->out, '\n');
    for (guint i = 1; i < group->len; i++)
        put_folded_outcome(terminal, group->pdata[i]);
}

static Style summary_style(const Report *report)
{
    Tally tally = summary_tally(report);
    for (Level level = LEVEL_ERROR; level > LEVEL_OFF; level--)
        if (tally.by_level[level])
            return level_style(level);
    if (!tally.complete)
        return STYLE_WARNING;
    return tally.unproven || report->results->blind_spots->len ? level_style(LEVEL_NOTE) : STYLE_GOOD;
}

static void put_summary(const Terminal *terminal)
{
    g_autofree char *headline = summary_headline(terminal->report);
    g_autofree char *coverage = summary_coverage(terminal->report);
    g_autoptr(GPtrArray) gaps = summary_gap_lines(terminal->report, GAPS_OF_A_KIND);
    g_autofree char *omissions = summary_omissions(terminal->report);
    g_autofree char *blind_spots = summary_blind_spots(terminal->report);
    terminal_put(terminal, summary_style(terminal->report), headline);
    g_string_append_printf(terminal->out, " %s\n", coverage);
    for (guint i = 0; i < gaps->len; i++)
        g_string_append_printf(terminal->out, "  %s\n", (const char *)gaps->pdata[i]);
    if (blind_spots)
        g_string_append_printf(terminal->out, "%s\n", blind_spots);
    if (omissions)
        g_string_append_printf(terminal->out, "%s\n", omissions);
    g_autoptr(GPtrArray) closing = summary_closing_lines(terminal->report);
    for (guint i = 0; i < closing->len; i++)
        g_string_append_printf(terminal->out, "%s\n", (const char *)closing->pdata[i]);
}

void write_text(GString *out, const Report *report, Sources *sources)
{
    const Terminal terminal = {out, report, sources};
    g_autoptr(GPtrArray) findings = summary_new_findings(report);
    g_autoptr(GPtrArray) groups = findings_by_cause(findings);
    for (guint i = 0; i < groups->len; i++)
        put_cause(&terminal, groups->pdata[i]);
    for (guint i = 0; report->lists_blind_spots && i < report->results->blind_spots->len; i++) {
        terminal_put_blind_spot(&terminal, report->results->blind_spots->pdata[i]);
        g_string_append_c(out, '\n');
    }
    put_summary(&terminal);
}
