/* GitHub's step summary: Markdown with every finding's whole path. */
#include "reports/escape/printable.h"
#include "reports/formats/render.h"
#include "reports/story.h"
#include "reports/summary.h"
#include "reports/terminal.h"

#include <string.h>

/* GitHub drops a summary of over 1 MiB. */
enum { MOST_BYTES = 1000 * 1000, GAPS_OF_A_KIND = 20, GAP_CHARACTERS = 1000, OPEN_FINDINGS = 5 };

/* Text inside an HTML element, where Markdown has no effect. */
static void append_element(GString *out, const char *tag, const char *text)
{
    g_autofree char *safe = printable(text);
    g_autofree char *escaped = g_markup_escape_text(safe, -1);
    g_string_append_printf(out, "<%s>%s</%s>", tag, escaped, tag);
}

/* Every line of the body starts with blanks and a gutter or a label, so none can close the fence. */
static void append_body(const Terminal *terminal, const Finding *finding)
{
    g_string_append(terminal->out, "```text\n");
    terminal_put_story(terminal, &finding, 1);
    g_string_append(terminal->out, "```\n");
}

static void append_finding(const Terminal *terminal, const Finding *finding, bool open)
{
    GString *out = terminal->out;
    g_autoptr(GString) place = g_string_new(NULL);
    append_place(place, terminal->report, &finding->at);
    g_string_append_printf(out, "\n<details%s><summary><b>%s</b> ", open ? " open" : "",
                           level_name(finding->level));
    append_element(out, "code", place->str);
    append_element(g_string_append_c(out, ' '), "span", finding->message);
    append_element(g_string_append_c(out, ' '), "code", finding->rule);
    if (finding_verdict_name(finding))
        append_element(g_string_append_c(out, ' '), "i", finding_verdict_name(finding));
    if (finding->confirmation)
        append_element(g_string_append_c(out, ' '), "b",
                       confirmation_outcome_name(finding->confirmation->outcome));
    g_string_append(out, "</summary>\n\n");
    append_body(terminal, finding);
    g_string_append(out, "\n</details>\n");
}

static void append_overview(GString *out, const Report *report)
{
    g_autofree char *headline = summary_headline(report);
    g_autofree char *coverage = summary_coverage(report);
    g_autofree char *omissions = summary_omissions(report);
    g_autoptr(GPtrArray) gaps = summary_gap_lines(report, GAPS_OF_A_KIND);
    g_string_append_printf(out, "## exitlint\n\n**%s** %s\n", headline, coverage);
    g_ptr_array_extend_and_steal(gaps, summary_closing_lines(report));
    g_autofree char *blind_spots = summary_blind_spots(report);
    if (blind_spots)
        g_string_append_printf(out, "%s\n", blind_spots);
    if (omissions)
        g_string_append_printf(out, "%s\n", omissions);
    if (!gaps->len)
        return;
    g_string_append(out, "\n```text\n");
    for (guint i = 0; i < gaps->len; i++) {
        const char *line = gaps->pdata[i];
        g_autofree char *start = g_utf8_substring(line, 0, MIN(g_utf8_strlen(line, -1), GAP_CHARACTERS));
        g_string_append_printf(out, "%s\n", start);
    }
    g_string_append(out, "```\n");
}

/* They come last, and only if all of them fit. A path could close a fence, so this is an element. */
static void append_blind_spots(const Terminal *terminal)
{
    const GPtrArray *spots = terminal->report->results->blind_spots;
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < spots->len; i++)
        terminal_put_blind_spot(&(Terminal){text, terminal->report, terminal->sources}, spots->pdata[i]);
    g_autofree char *escaped = g_markup_escape_text(text->str, -1);
    if (spots->len && terminal->out->len + strlen(escaped) <= MOST_BYTES)
        g_string_append_printf(
            terminal->out, "\n<details><summary>Blind spots</summary><pre>\n%s</pre></details>\n", escaped);
}

GString *report_step_summary(const Report *report)
{
    Report view = *report;
    view.cwd = NULL;
    view.colour = false;
    view.lists_blind_spots = true;
    g_autoptr(Sources) sources = sources_new(&view);
    g_autoptr(GPtrArray) findings = summary_new_findings(&view);
    const Terminal terminal = {g_string_new(NULL), &view, sources};
    append_overview(terminal.out, &view);
    for (guint i = 0; i < findings->len; i++) {
        gsize length = terminal.out->len;
        append_finding(&terminal, findings->pdata[i], i < OPEN_FINDINGS);
        if (terminal.out->len > MOST_BYTES) {
            g_string_append_printf(
                g_string_truncate(terminal.out, length),
                "\nThe last %u of %u findings do not fit here. The HTML report has them all.\n",
                findings->len - i, findings->len);
            break;
        }
    }
    append_blind_spots(&terminal);
    return terminal.out;
}
