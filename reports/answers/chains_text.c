#include "db/results/results_json.h"
#include "reports/answers/chains.h"
#include "reports/escape/defuse.h"
#include "reports/escape/printable.h"
#include "reports/story.h"
#include "reports/terminal.h"

enum { MOST_LISTED = 10 }; /* of what could hide a chain; docs/limits.md states it */

static const char *plural(gint64 count)
{
    return count == 1 ? "" : "s";
}

char *chains_name(const CallNode *node)
{
    return g_strconcat(node->name, node->has_namesakes ? node->signature : NULL, NULL);
}

static char *name_of_end(const GPtrArray *nodes)
{
    const CallNode *first = nodes->pdata[0];
    if (nodes->len == 1)
        return chains_name(first);
    if (g_str_equal(first->name, ((const CallNode *)nodes->pdata[nodes->len - 1])->name))
        return g_strdup_printf("%s (any of %u)", first->name, nodes->len);
    return g_strdup_printf("%s (or %u more of that name)", first->name, nodes->len - 1);
}

char *chains_headline(const Chains *chains)
{
    g_autofree char *from = name_of_end(chains->from);
    g_autofree char *to = chains->is_recursion  ? g_strdup("itself")
                          : chains->is_indirect ? g_strdup("a function that can call exit")
                                                : name_of_end(chains->to);
    if (!chains->length)
        return g_strdup_printf("no chain of known calls leads from %s to %s", from, to);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s reaches %s in %u call%s, by %s%" G_GINT64_FORMAT " chain%s", from, to,
                    chains->length, plural(chains->length), chains->count == G_MAXINT64 ? "at least " : "",
                    chains->count, plural(chains->count));
    if (chains->shown->len < chains->count)
        g_string_append_printf(text, "; %u shown (--limit N shows more)", chains->shown->len);
    return g_string_free(text, false);
}

GPtrArray *chains_gaps(const Report *report)
{
    GPtrArray *gaps = g_ptr_array_new();
    const GPtrArray *problems = report->results->problems;
    for (guint i = 0; i < problems->len; i++)
        if (((const UnitProblem *)problems->pdata[i])->kind != UNIT_SKIPPED)
            g_ptr_array_add(gaps, problems->pdata[i]);
    return gaps;
}

static char *place_of(const Report *report, const Location *at)
{
    GString *place = g_string_new(NULL);
    append_place(place, report, at);
    return g_string_free(place, false);
}

static void row_free(void *data)
{
    StoryRow *row = data;
    g_free(row->label);
    g_free(row->place);
    g_free(row->text);
    g_free(row);
}

static void add_row(GPtrArray *rows, const Report *report, const char *label, const Location *at,
                    const char *text)
{
    StoryRow row = {printable(label), place_of(report, at), printable(text), false};
    g_ptr_array_add(rows, g_memdup2(&row, sizeof row));
}

/* Where a namesake is shows in the next hop, if there is one. */
static char *describe_hop(const Report *report, const Hop *hop, bool is_last)
{
    g_autofree char *name = chains_name(hop->callee);
    g_autofree char *place = place_of(report, &hop->callee->at);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "calls %s", name);
    if (is_last && hop->callee->has_namesakes && hop->callee->is_project)
        g_string_append_printf(text, " of %s", place);
    if (hop->through)
        g_string_append_printf(text, ", through %s", hop->through);
    if (hop->is_guess)
        g_string_append_printf(text, " (a guess: one of %u targets)", hop->targets);
    if (hop->other_calls)
        g_string_append_printf(text, " (and %u more call%s)", hop->other_calls, plural(hop->other_calls));
    return g_string_free(text, false);
}

static void put_line(const Terminal *terminal, Style style, const char *text)
{
    terminal_put(terminal, style, text);
    g_string_append_c(terminal->out, '\n');
}

static void put_chain(const Terminal *terminal, const GPtrArray *hops, bool is_indirect)
{
    const CallNode *start = ((const Hop *)hops->pdata[0])->caller;
    g_autofree char *name = chains_name(start);
    g_string_append_c(terminal->out, '\n');
    terminal_put_location(terminal, &start->at);
    put_line(terminal, STYLE_PLAIN, name);
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(row_free);
    for (guint i = 0; i < hops->len; i++) {
        const Hop *hop = hops->pdata[i];
        g_autofree char *text = describe_hop(terminal->report, hop, i + 1 == hops->len);
        add_row(rows, terminal->report, hop->kind, &hop->at, text);
    }
    terminal_put_rows(terminal, rows);
    g_autofree char *assumption = g_strdup_printf("%s can call exit, as its model or its library says",
                                                  ((const Hop *)hops->pdata[hops->len - 1])->callee->name);
    terminal_put_note(terminal, "assumes", is_indirect ? assumption : NULL);
}

/* `rows` are the first of `count`. */
static void put_list(const Terminal *terminal, const char *title, GPtrArray *rows, guint count)
{
    if (!count)
        return;
    g_string_append_printf(terminal->out, "\n%s (%u):\n", title, count);
    terminal_put_rows(terminal, rows);
    if (count > rows->len)
        g_string_append_printf(terminal->out, "  and %u more, which --format json lists\n",
                               count - rows->len);
}

static void put_unknown_calls(const Terminal *terminal, const GPtrArray *hops)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(row_free);
    for (guint i = 0; i < MIN(hops->len, MOST_LISTED); i++) {
        const Hop *hop = hops->pdata[i];
        g_autofree char *text =
            g_strconcat("in ", hop->caller->name, hop->through ? ", through " : NULL, hop->through, NULL);
        add_row(rows, terminal->report, "unknown", &hop->at, text);
    }
    put_list(terminal, "It reaches calls whose targets are not known, which could hide one", rows, hops->len);
}

static void put_gaps(const Terminal *terminal)
{
    g_autoptr(GPtrArray) gaps = chains_gaps(terminal->report);
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(row_free);
    for (guint i = 0; i < MIN(gaps->len, MOST_LISTED); i++) {
        const UnitProblem *gap = gaps->pdata[i];
        add_row(rows, terminal->report, problem_kind_name(gap->kind), &(Location){.file = gap->file},
                gap->cause);
    }
    put_list(terminal, "Units that were not fully analysed could hide one", rows, gaps->len);
}

GString *chains_text(const Report *report, const Chains *chains)
{
    g_autoptr(Sources) sources = sources_new(report);
    Terminal terminal = {g_string_new(NULL), report, sources};
    g_autofree char *headline = chains_headline(chains);
    put_line(&terminal, STYLE_BOLD, headline);
    for (guint i = 0; i < chains->shown->len; i++)
        put_chain(&terminal, chains->shown->pdata[i], chains->is_indirect);
    if (!chains->length) {
        if (!((const CallNode *)chains->from->pdata[0])->at.file)
            put_line(&terminal, STYLE_PLAIN,
                     "Its body is not in the analysed code, so its calls are not known.");
        if (!((const CallNode *)chains->to->pdata[0])->id)
            put_line(&terminal, STYLE_PLAIN, "The call graph has no call of that function at all.");
        put_unknown_calls(&terminal, chains->unknown);
        put_gaps(&terminal);
    }
    defuse_text(terminal.out);
    return terminal.out;
}
