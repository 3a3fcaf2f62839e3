/* The text of `exitlint why`. */
#include "db/results/explanation.h"
#include "reports/formats/render.h"
#include "reports/story.h"
#include "reports/terminal.h"

/* Of each list. docs/limits.md states this. */
enum { ROWS_SHOWN = 40, REASONS_OF_A_KIND = 12 };

static void put_place(const Terminal *terminal, const Location *at)
{
    g_autoptr(GString) place = g_string_new(NULL);
    append_place(place, terminal->report, at);
    terminal_put(terminal, STYLE_PLAIN, g_string_append(place, at->file ? ": " : "")->str);
}

static void put_label(const Terminal *terminal, guint indent, Style style, const char *label)
{
    g_string_append_printf(terminal->out, "%*s", (int)indent, "");
    terminal_put(terminal, style, label);
    g_string_append(terminal->out, ": ");
}

static void put_rest(const Terminal *terminal, guint count, guint shown)
{
    if (count > shown)
        g_string_append_printf(terminal->out, "    and %u more, which --format json lists\n", count - shown);
}

static void put_remark(const Terminal *terminal, const Remark *remark)
{
    g_string_append(terminal->out, "    ");
    put_place(terminal, &remark->at);
    if (remark->kind != REMARK_LINE) {
        terminal_put(terminal, STYLE_BOLD, remark->function);
        g_string_append_c(terminal->out, ' ');
    }
    terminal_put(terminal, remark->marks & MARK_EXIT ? STYLE_WARNING : STYLE_PLAIN, remark->text);
    g_string_append_c(terminal->out, '\n');
}

static void put_remarks(const Terminal *terminal, const Explanation *explanation, RemarkKind kind)
{
    static const char *const labels[] = {
        [REMARK_LINE] = "this line", [REMARK_MODEL] = "model",     [REMARK_CALLER] = "called by",
        [REMARK_TAKER] = "taken by", [REMARK_HANDLER] = "at exit", [REMARK_UNDER] = "called under it"};
    guint count = 0;
    for (guint i = 0; i < explanation->remarks->len; i++) {
        const Remark *remark = explanation->remarks->pdata[i];
        if (remark->kind == kind && kind == REMARK_MODEL)
            terminal_put_note(terminal, labels[kind], remark->text);
        if (remark->kind != kind || kind == REMARK_MODEL || count++ >= ROWS_SHOWN)
            continue;
        if (count == 1) {
            g_string_append(terminal->out, "  ");
            terminal_put(terminal, STYLE_LABEL, labels[kind]);
            g_string_append(terminal->out, ":\n");
        }
        put_remark(terminal, remark);
    }
    put_rest(terminal, count, ROWS_SHOWN);
    if (!count && explanation->kind == EXPLAINED_LOCK && kind >= REMARK_HANDLER)
        terminal_put_note(terminal, labels[kind],
                          kind == REMARK_HANDLER ? "no exit handler is seen to take it" : "nothing");
}

static void put_rule(const Terminal *terminal, const char *rule)
{
    g_autofree char *text = rule ? g_strdup_printf(" [%s]", rule) : NULL;
    terminal_put(terminal, STYLE_PLAIN, text);
}

static void put_finding(const Terminal *terminal, const Finding *finding)
{
    put_label(terminal, 2, STYLE_LABEL, "finding");
    put_place(terminal, &finding->at);
    put_label(terminal, 0, level_style(finding->level), level_name(finding->level));
    terminal_put(terminal, STYLE_PLAIN, finding->message);
    put_rule(terminal, finding->rule);
    g_string_append_c(terminal->out, ' ');
    terminal_put(terminal, STYLE_DIM, finding->fingerprint);
    g_string_append_c(terminal->out, '\n');
}

static void put_reason(const Terminal *terminal, const Reason *reason)
{
    g_autofree char *label = g_strdelimit(g_strdup(reason_kind_name(reason->kind)), "-", ' ');
    put_label(terminal, 2, STYLE_LABEL, label);
    put_place(terminal, &reason->at);
    terminal_put(terminal, STYLE_PLAIN, reason->text);
    put_rule(terminal, reason->rule);
    g_string_append_c(terminal->out, '\n');
    if (reason->test.file) {
        g_auto(Excerpt) words = sources_excerpt(terminal->sources, &reason->test);
        put_label(terminal, 4, STYLE_LABEL, "by");
        put_place(terminal, &reason->test);
        terminal_put(terminal, STYLE_PLAIN, words.text ? g_strstrip(words.text) : NULL);
        g_string_append_c(terminal->out, '\n');
    }
}

/* A remedy is given once. */
static void put_reasons(const Terminal *terminal, const GPtrArray *reasons, ReasonKind kind)
{
    const char *remedy = NULL;
    guint count = 0;
    for (guint i = 0; i < reasons->len; i++) {
        const Reason *reason = reasons->pdata[i];
        if (reason->kind != kind || count++ >= REASONS_OF_A_KIND)
            continue;
        put_reason(terminal, reason);
        if (reason->remedy && g_strcmp0(reason->remedy, remedy) != 0) {
            g_string_append(terminal->out, "  ");
            terminal_put_remedy(terminal, remedy = reason->remedy);
        }
    }
    put_rest(terminal, count, REASONS_OF_A_KIND);
}

static void put_explanation(const Terminal *terminal, const Explanation *explanation)
{
    const Finding *note = explanation->note;
    g_autoptr(GPtrArray) rows = story_rows(terminal->report, note);
    g_autoptr(GPtrArray) findings = explanation_findings(explanation);
    if (note->at.file)
        terminal_put_location(terminal, &note->at);
    terminal_put(terminal, STYLE_BOLD, note->message);
    g_string_append_c(terminal->out, '\n');
    terminal_put_rows(terminal, rows);
    terminal_put_assumptions(terminal, note);
    for (RemarkKind kind = 0; kind < REMARK_KIND_COUNT; kind++)
        put_remarks(terminal, explanation, kind);
    for (guint i = 0; i < MIN(findings->len, ROWS_SHOWN); i++)
        put_finding(terminal, findings->pdata[i]);
    put_rest(terminal, findings->len, ROWS_SHOWN);
    for (ReasonKind kind = 0; kind <= REASON_NONE_SEEN; kind++)
        put_reasons(terminal, explanation->reasons, kind);
    if (explanation->untold)
        terminal_put_note(terminal, "limited",
                          "there are more reasons than these; ask about a callee, or about less");
}

GString *report_why(const Report *report)
{
    g_autoptr(Sources) sources = sources_new(report);
    const Terminal terminal = {g_string_new(NULL), report, sources};
    const GPtrArray *explanations = report->results->explanations;
    for (guint i = 0; i < explanations->len; i++) {
        if (i)
            g_string_append_c(terminal.out, '\n');
        put_explanation(&terminal, explanations->pdata[i]);
    }
    return terminal.out;
}
