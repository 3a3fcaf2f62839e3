/* GitHub Actions workflow commands: an annotation for each of the worst findings, then the summary as plain
 * lines. */
#include "reports/escape/defuse.h"
#include "reports/escape/printable.h"
#include "reports/findings.h"
#include "reports/formats/formats.h"
#include "reports/story.h"
#include "reports/summary.h"

#include <string.h>

/* GitHub shows this many annotations of each kind from one step, and the runner cuts longer messages. */
enum { ANNOTATIONS_OF_A_LEVEL = 10, MESSAGE_CHARACTERS = 4000, GAPS_OF_A_KIND = 10 };

static const char *const commands[] = {
    [LEVEL_OFF] = "notice", [LEVEL_NOTE] = "notice", [LEVEL_WARNING] = "warning", [LEVEL_ERROR] = "error"};

static void append_escaped(GString *out, const char *text, const char *special)
{
    for (; *text; text++) {
        if (strchr(special, *text))
            g_string_append_printf(out, "%%%02X", (unsigned)*text);
        else
            g_string_append_c(out, *text);
    }
}

static char *without_commands(const char *text)
{
    GString *safe = g_string_new(text);
    defuse_text(safe);
    return g_string_free(safe, FALSE);
}

static void append_property(GString *out, const char *name, const char *value)
{
    g_autoptr(GString) escaped = g_string_new(NULL);
    append_escaped(escaped, value, "%\r\n:,");
    g_autofree char *shown = printable(escaped->str);
    g_autofree char *safe = without_commands(shown);
    g_string_append_printf(out, "%s=%s", name, safe);
}

static void append_message(GString *out, const char *text)
{
    g_autofree char *safe = without_commands(text);
    bool too_long = g_utf8_strlen(safe, -1) > MESSAGE_CHARACTERS;
    if (too_long)
        *g_utf8_offset_to_pointer(safe, MESSAGE_CHARACTERS) = '\0';
    append_escaped(g_string_append(out, "::"), safe, "%\r\n");
    g_string_append(out, too_long ? "... (the step summary has the rest)\n" : "\n");
}

static void append_position(GString *out, Sources *sources, const Location *at)
{
    append_property(out, "file", at->file);
    if (at->line)
        g_string_append_printf(out, ",line=%u,endLine=%u", at->line, at->line);
    if (at->line && at->column) {
        Columns columns = sources_columns(sources, at);
        g_string_append_printf(out, ",col=%u,endColumn=%u", columns.start, columns.end - 1);
    }
    g_string_append_c(out, ',');
}

static void annotate(GString *out, const Report *report, Sources *sources, const Finding *finding)
{
    Location at = finding_annotation(report, finding);
    g_autofree char *title = g_strconcat("exitlint: ", finding->rule, NULL);
    g_autofree char *story = story_plain(report, finding);
    g_string_append_printf(out, "::%s ", commands[finding->level]);
    if (at.file)
        append_position(out, sources, &at);
    append_property(out, "title", title);
    append_message(out, story);
}

/* The start of the line keeps it from being read as a command. */
static void append_log_line(GString *out, const char *text)
{
    if (!text)
        return;
    g_autofree char *safe = without_commands(text);
    g_string_append_printf(out, "exitlint: %s\n", safe);
}

static void annotate_gaps(GString *out, const char *coverage, const GPtrArray *gaps)
{
    g_autoptr(GString) text = g_string_new(coverage);
    for (guint i = 0; i < gaps->len; i++)
        g_string_append_printf(text, "\n%s", (const char *)gaps->pdata[i]);
    append_property(g_string_append(out, "::warning "), "title", "exitlint: the analysis is incomplete");
    append_message(out, text->str);
}

static void append_blind_spots(GString *out, const Report *report)
{
    g_autofree char *count = summary_blind_spots(report);
    append_log_line(out, count);
    for (guint i = 0; report->lists_blind_spots && i < report->results->blind_spots->len; i++) {
        const BlindSpot *spot = report->results->blind_spots->pdata[i];
        g_autoptr(GString) line = g_string_new(NULL);
        append_place(line, report, &((const Step *)spot->places->pdata[0])->at);
        append_printable(g_string_append(line, ": "), spot->text);
        append_log_line(out, line->str);
    }
}

static void append_summary(GString *out, const Report *report, guint left_out)
{
    g_autofree char *headline = summary_headline(report);
    g_autofree char *coverage = summary_coverage(report);
    g_autofree char *omissions = summary_omissions(report);
    g_autoptr(GPtrArray) gaps = summary_gap_lines(report, GAPS_OF_A_KIND);
    bool complete = summary_tally(report).complete;
    if (!complete)
        annotate_gaps(out, coverage, gaps);
    g_string_append_printf(out, "exitlint: %s %s\n", headline, coverage);
    for (guint i = 0; complete && i < gaps->len; i++)
        append_log_line(out, gaps->pdata[i]);
    append_blind_spots(out, report);
    append_log_line(out, omissions);
    g_autoptr(GPtrArray) closing = summary_closing_lines(report);
    for (guint i = 0; i < closing->len; i++)
        append_log_line(out, closing->pdata[i]);
    if (left_out)
        g_string_append_printf(
            out, "exitlint: %u finding%s past GitHub's limit on annotations; see the step summary.\n",
            left_out, left_out == 1 ? " is" : "s are");
}

static int confirmed_first(gconstpointer a, gconstpointer b)
{
    return finding_is_confirmed(*(Finding *const *)b) - finding_is_confirmed(*(Finding *const *)a);
}

void write_github(GString *out, const Report *report, Sources *sources)
{
    g_autoptr(GPtrArray) findings = summary_new_findings(report);
    g_ptr_array_sort(findings, confirmed_first);
    guint left_out = 0;
    for (Level level = LEVEL_ERROR; level > LEVEL_OFF; level--) {
        /* One warning is kept back to say that the analysis is incomplete. */
        guint room = ANNOTATIONS_OF_A_LEVEL - (level == LEVEL_WARNING && !summary_tally(report).complete);
        guint count = 0;
        for (guint i = 0; i < findings->len; i++)
            if (((const Finding *)findings->pdata[i])->level == level && count++ < room)
                annotate(out, report, sources, findings->pdata[i]);
        left_out += count - MIN(count, room);
    }
    append_summary(out, report, left_out);
}
