#include "analyzer/cli/chains/ends.h"

#include "db/base/error.h"
#include "rules/support/by_name.h"
#include "rules/support/plain_name.h"

#include <string.h>

/* Of a node; 0 rules it out, and more is better. */
typedef guint Score(const CallNode *node, const Pasted *pasted);

/* Keeps those with the best score, or all if it is 0. Returns whether it was more. */
static bool keep_best(GPtrArray *nodes, Score *score, const Pasted *pasted)
{
    guint best = 0, count = 0;
    for (guint i = 0; i < nodes->len; i++) {
        guint own = score(nodes->pdata[i], pasted);
        count = own > best ? 0 : count;
        best = MAX(best, own);
        if (own == best)
            nodes->pdata[count++] = nodes->pdata[i];
    }
    g_ptr_array_set_size(nodes, (gint)count);
    return best;
}

static guint fits_file(const CallNode *node, const Pasted *pasted)
{
    return pasted->file && node->at.file ? pasted_fit(pasted, node->at.file) : 0;
}

static guint has_line(const CallNode *node, const Pasted *pasted)
{
    return pasted->line && node->at.line <= pasted->line && pasted->line <= node->last_line;
}

/* The first and the last line of a lambda are its surroundings' too. */
static guint is_close_round(const CallNode *node, const Pasted *pasted)
{
    bool is_inside = node->at.line < pasted->line && pasted->line < node->last_line;
    return is_inside ? G_MAXUINT - (node->last_line - node->at.line) : 0;
}

static char *without_blanks(const char *text)
{
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    return g_strjoinv("", words);
}

/* Empty brackets often only say that a name is a function's. */
static guint fits_parameters(const CallNode *node, const Pasted *pasted)
{
    g_autofree char *signature = without_blanks(node->signature ? node->signature : "");
    g_autofree char *given = without_blanks(pasted->name);
    return strlen(signature) > strlen("()") && strstr(given, signature) ? strlen(signature) : 0;
}

static guint is_of_project(const CallNode *node, G_GNUC_UNUSED const Pasted *pasted)
{
    return node->is_project;
}

static void add_whole_outside(GPtrArray *found, const GPtrArray *nodes, const char *name)
{
    for (guint i = 0; i < nodes->len; i++) {
        const CallNode *node = nodes->pdata[i];
        if (!node->is_project && g_str_equal(node->name, name))
            g_ptr_array_add(found, nodes->pdata[i]);
    }
}

static void add_named(GPtrArray *found, const GPtrArray *nodes, const Pasted *pasted, bool is_goal)
{
    g_autoptr(GPtrArray) names = pasted_names(pasted);
    const char *plain = names->len ? names->pdata[0] : "";
    if (is_goal && !pasted->file)
        add_whole_outside(found, nodes, plain);
    for (guint attempt = 0; attempt < name_attempts(names) && !found->len; attempt++)
        for (guint i = 0; i < nodes->len; i++)
            if (name_fits((Named){((const CallNode *)nodes->pdata[i])->name, false}, pasted, names, attempt))
                g_ptr_array_add(found, nodes->pdata[i]);
    /* C++ only borrows the C library's functions. */
    if (!found->len && g_str_has_prefix(plain, "std::"))
        add_whole_outside(found, nodes, plain + strlen("std::"));
}

static bool fail_for_name(const GPtrArray *nodes, const Pasted *pasted, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < nodes->len; i++)
        g_ptr_array_add(names, ((const CallNode *)nodes->pdata[i])->name);
    g_autofree char *plain = plain_name(pasted->name);
    const char *name = *plain ? plain : pasted->name;
    g_autofree char *near = near_names_among(names, name);
    return FAIL(error, "the call graph has no function called '%s'%s", name, near);
}

/* A frame may be from another version of the source, so its place counts only where it fits. */
static bool choose_named(GPtrArray *found, const Pasted *pasted, GError **error)
{
    if (keep_best(found, fits_file, pasted))
        keep_best(found, has_line, pasted);
    else if (pasted->file && !pasted->line)
        return FAIL(error, "the call graph has no function called '%s' in %s", pasted->name, pasted->file);
    keep_best(found, is_of_project, pasted);
    keep_best(found, fits_parameters, pasted);
    return true;
}

static bool choose_by_place(GPtrArray *found, const Pasted *pasted)
{
    if (!keep_best(found, fits_file, pasted) || !keep_best(found, has_line, pasted))
        return false;
    keep_best(found, is_close_round, pasted);
    return true;
}

GPtrArray *ends_find(const GPtrArray *nodes, const Pasted *pasted, bool is_goal, GError **error)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    if (pasted->name)
        add_named(found, nodes, pasted, is_goal);
    if (found->len)
        return choose_named(found, pasted, error) ? g_steal_pointer(&found) : NULL;
    g_ptr_array_extend(found, (GPtrArray *)nodes, NULL, NULL);
    if (choose_by_place(found, pasted))
        return g_steal_pointer(&found);
    if (pasted->name)
        fail_for_name(nodes, pasted, error);
    else
        (void)FAIL(error, "no function in the call graph has line %u of %s", pasted->line, pasted->file);
    return NULL;
}
