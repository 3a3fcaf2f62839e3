/* The listed chains as one graph for Graphviz. */
#include "reports/answers/chains.h"
#include "reports/escape/defuse.h"
#include "reports/escape/printable.h"

enum { LONGEST_STRING = 2000 }; /* Graphviz reads no long one, but joins short ones */

/* Graphviz expands backslashes and HTML's entities in a label. */
static void put_escaped(GString *out, const char *text)
{
    g_autofree char *safe = printable(text);
    guint count = 0;
    for (const char *at = safe; *at; at = g_utf8_next_char(at)) {
        if (++count % LONGEST_STRING == 0)
            g_string_append(out, "\" + \"");
        if (*at == '"' || *at == '\\')
            g_string_append_c(out, '\\');
        g_string_append_unichar(out, g_utf8_get_char(at));
        if (*at == '&')
            g_string_append(out, "amp;");
    }
}

static void put_label(GString *out, const char *text, const Location *at)
{
    g_string_append(out, "label=\"");
    put_escaped(out, text);
    if (at && at->file) {
        put_escaped(g_string_append(out, "\\n"), at->file);
        g_string_append_printf(out, ":%u", at->line);
    }
    g_string_append_c(out, '"');
}

static void put_node(GString *out, GHashTable *drawn, const CallNode *node, bool is_end)
{
    if (!g_hash_table_add(drawn, (void *)node))
        return;
    g_autofree char *name = chains_name(node);
    g_string_append_printf(out, "  n%u [", node->id);
    put_label(out, name, &node->at);
    g_string_append(out, is_end ? ", style=bold];\n" : "];\n");
}

static void put_hop(GString *out, GHashTable *drawn, const Hop *hop)
{
    if (!g_hash_table_add(drawn, (void *)hop))
        return;
    g_autofree char *text = g_strconcat(hop->kind ? hop->kind : "", hop->is_guess ? " (a guess)" : "",
                                        hop->through ? ", through " : NULL, hop->through, NULL);
    g_string_append_printf(out, "  n%u -> n%u [", hop->caller->id, hop->callee->id);
    put_label(out, text, &hop->at);
    g_string_append(out, hop->is_guess ? ", style=dashed];\n" : "];\n");
}

static char *title_of(const Report *report, const Chains *chains)
{
    g_autofree char *headline = chains_headline(chains);
    g_autoptr(GPtrArray) gaps = chains_gaps(report);
    if (chains->length || !(chains->unknown->len || gaps->len))
        return g_steal_pointer(&headline);
    return g_strdup_printf(
        "%s; calls with unknown targets (%u) or units that were not fully analysed (%u) could hide one",
        headline, chains->unknown->len, gaps->len);
}

GString *chains_dot(const Report *report, const Chains *chains)
{
    g_autoptr(GHashTable) drawn = g_hash_table_new(NULL, NULL);
    g_autofree char *title = title_of(report, chains);
    GString *out = g_string_new("digraph path {\n  ");
    put_label(out, title, NULL);
    g_string_append(out, ";\n  node [shape=box];\n");
    for (guint i = 0; i < chains->shown->len; i++) {
        const GPtrArray *hops = chains->shown->pdata[i];
        for (guint k = 0; k < hops->len; k++) {
            const Hop *hop = hops->pdata[k];
            put_node(out, drawn, hop->caller, k == 0);
            put_node(out, drawn, hop->callee, k + 1 == hops->len);
            put_hop(out, drawn, hop);
        }
    }
    for (guint i = 0; !chains->length && i < chains->from->len; i++)
        put_node(out, drawn, chains->from->pdata[i], true);
    for (guint i = 0; !chains->length && i < chains->to->len; i++)
        put_node(out, drawn, chains->to->pdata[i], true);
    g_string_append(out, "}\n");
    defuse_text(out);
    return out;
}
