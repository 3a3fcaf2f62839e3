#include "reports/terminal.h"

#include "reports/escape/printable.h"
#include "reports/findings.h"
#include "reports/outcome.h"
#include "reports/story.h"

#include <string.h>

enum {
    GUTTER_DIGITS = 5,
    BLIND_PLACES = 4,
    LABEL_GAP = 2,
    PLACE_GAP = 3,
    WIDEST_ALIGNED_PLACE = 52, /* a longer one sticks out, so that it does not push every row to the right */
};

static const char *const style_codes[] = {
    [STYLE_BOLD] = "1",    [STYLE_DIM] = "2",        [STYLE_LABEL] = "1;36",
    [STYLE_GOOD] = "1;32", [STYLE_WARNING] = "1;35", [STYLE_ERROR] = "1;31",
};

Style level_style(Level level)
{
    if (level == LEVEL_ERROR)
        return STYLE_ERROR;
    return level == LEVEL_WARNING ? STYLE_WARNING : STYLE_LABEL;
}

void terminal_put(const Terminal *terminal, Style style, const char *text)
{
    bool coloured = terminal->report->colour && style != STYLE_PLAIN && text && *text;
    if (coloured)
        g_string_append_printf(terminal->out, "\033[%sm", style_codes[style]);
    append_printable(terminal->out, text);
    if (coloured)
        g_string_append(terminal->out, "\033[0m");
}

void terminal_put_location(const Terminal *terminal, const Location *at)
{
    g_autoptr(GString) place = g_string_new(at->file ? "" : "exitlint");
    append_place(place, terminal->report, at);
    if (at->file && at->line && at->column)
        g_string_append_printf(place, ":%u", sources_columns(terminal->sources, at).start);
    terminal_put(terminal, STYLE_BOLD, g_string_append_c(place, ':')->str);
    g_string_append_c(terminal->out, ' ');
}

void terminal_put_headline(const Terminal *terminal, const Finding *finding)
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

/* The source line with a caret under the location; nothing if the source is missing. */
static void put_excerpt(const Terminal *terminal, const Location *at)
{
    g_auto(Excerpt) excerpt = sources_excerpt(terminal->sources, at);
    if (!excerpt.text)
        return;
    g_autofree char *number = g_strdup_printf("%*u", GUTTER_DIGITS, at->line);
    g_string_append_printf(terminal->out, "%s | %s\n", number, excerpt.text);
    if (!at->column)
        return;
    guint indent = text_width(excerpt.text, excerpt.from);
    guint width = text_width(excerpt.text + excerpt.from, excerpt.to - excerpt.from);
    g_autofree char *underline = g_strnfill(MAX(width, 1), '~');
    underline[0] = '^';
    g_string_append_printf(terminal->out, "%*s | %*s", (int)strlen(number), "", (int)indent, "");
    terminal_put(terminal, STYLE_GOOD, underline);
    g_string_append_c(terminal->out, '\n');
}

static guint width_of(const char *text)
{
    return text_width(text, strlen(text));
}

static void put_cell(const Terminal *terminal, Style style, const char *text, guint width, guint gap)
{
    terminal_put(terminal, style, text);
    g_string_append_printf(terminal->out, "%*s", (int)(width - MIN(width_of(text), width) + gap), "");
}

void terminal_put_rows(const Terminal *terminal, const GPtrArray *rows)
{
    guint label_width = 0;
    guint place_width = 0;
    for (guint i = 0; i < rows->len; i++) {
        const StoryRow *row = rows->pdata[i];
        label_width = MAX(label_width, width_of(row->label));
        if (width_of(row->place) <= WIDEST_ALIGNED_PLACE)
            place_width = MAX(place_width, width_of(row->place));
    }
    for (guint i = 0; i < rows->len; i++) {
        const StoryRow *row = rows->pdata[i];
        Style style = row->minor ? STYLE_DIM : STYLE_PLAIN;
        g_string_append(terminal->out, "  ");
        put_cell(terminal, STYLE_LABEL, row->label, label_width, LABEL_GAP);
        put_cell(terminal, style, row->place, place_width, PLACE_GAP);
        terminal_put(terminal, style, row->text);
        g_string_append_c(terminal->out, '\n');
    }
}

void terminal_put_note(const Terminal *terminal, const char *label, const char *text)
{
    if (!text)
        return;
    g_string_append(terminal->out, "  ");
    terminal_put(terminal, STYLE_LABEL, label);
    g_string_append(terminal->out, ": ");
    terminal_put(terminal, STYLE_PLAIN, text);
    g_string_append_c(terminal->out, '\n');
}

void terminal_put_assumptions(const Terminal *terminal, const Finding *finding)
{
    for (guint i = 0; i < finding->assumptions->len; i++)
        terminal_put_note(terminal, "assumes", finding->assumptions->pdata[i]);
}

static void put_blind_places(const Terminal *terminal, const GPtrArray *places)
{
    for (guint i = 1; i < MIN(places->len, BLIND_PLACES); i++) {
        const Step *step = places->pdata[i];
        g_autoptr(GString) text = g_string_new(NULL);
        append_place(text, terminal->report, &step->at);
        g_string_append_printf(text, " in %s", step->function ? step->function : "no function");
        terminal_put_note(terminal, "also at", text->str);
    }
    if (places->len <= BLIND_PLACES)
        return;
    g_autofree char *rest = g_strdup_printf("%u more, which --format json lists", places->len - BLIND_PLACES);
    terminal_put_note(terminal, "also at", rest);
}

void terminal_put_remedy(const Terminal *terminal, const char *text)
{
    g_auto(GStrv) remedy = g_strsplit(text, "\n", -1);
    terminal_put_note(terminal, "remedy", remedy[0]);
    for (guint i = 1; remedy[0] && remedy[i]; i++) {
        terminal_put(terminal, STYLE_PLAIN, remedy[i]);
        g_string_append_c(terminal->out, '\n');
    }
}

void terminal_put_blind_spot(const Terminal *terminal, const BlindSpot *spot)
{
    const Location *at = &((const Step *)spot->places->pdata[0])->at;
    terminal_put_location(terminal, at);
    terminal_put(terminal, STYLE_LABEL, "blind spot:");
    g_string_append_c(terminal->out, ' ');
    terminal_put(terminal, STYLE_BOLD, spot->text);
    g_string_append(terminal->out, " [");
    terminal_put(terminal, STYLE_PLAIN, spot->kind);
    g_string_append(terminal->out, "]\n");
    put_excerpt(terminal, at);
    put_blind_places(terminal, spot->places);
    terminal_put_remedy(terminal, spot->remedy);
}

void terminal_put_outcome(const Terminal *terminal, const Finding *finding)
{
    const Report *report = terminal->report;
    g_autofree char *outcome = outcome_text(finding->confirmation);
    g_autofree char *injection = outcome_injection(report, finding->confirmation);
    g_autoptr(GPtrArray) stack = story_stack(report, finding);
    terminal_put_note(terminal, "baseline", finding_is_accepted(report, finding) ? "accepted" : NULL);
    terminal_put_note(terminal, "fingerprint", finding_shown_fingerprint(report, finding));
    terminal_put_note(terminal, "confirmation", outcome);
    terminal_put_note(terminal, "injected", injection);
    terminal_put_note(terminal, "caveat", confirmation_caveat(finding->confirmation));
    terminal_put_rows(terminal, stack);
}

void terminal_put_story(const Terminal *terminal, const Finding *const *group, guint count)
{
    const Finding *told = group[0];
    g_autoptr(GPtrArray) rows = story_rows(terminal->report, told);
    g_autoptr(GPtrArray) places = story_places(terminal->report, group, count);
    g_autofree char *verdict = told->verdict == VERDICT_SUPPORTED ? NULL : story_verdict(told);
    g_autofree char *stands_for = story_count(told);
    g_autofree char *others = story_other_exceptions(told);
    put_excerpt(terminal, &told->at);
    terminal_put_rows(terminal, rows);
    terminal_put_note(terminal, "verdict", verdict);
    terminal_put_assumptions(terminal, told);
    terminal_put_note(terminal, "also throws", others);
    terminal_put_note(terminal, "baseline", told->beyond_baseline);
    terminal_put_note(terminal, "worse", told->worsened);
    terminal_put_note(terminal, "count", stands_for);
    terminal_put_note(terminal, "help", told->help);
    terminal_put_outcome(terminal, told);
    terminal_put_rows(terminal, places);
}
