/* A method knows its lock as `Pool::mutex`, and a finding may know the object too, and say `pool.mutex`. The
 * sites of the first are then listed under the second as well. */
#include "rules/views/drawing.h"

#include <string.h>

enum { MAX_ALIASES = 50000 }; /* docs/limits.md states this */

typedef struct {
    Drawing *drawing;
    GHashTable *by_place; /* a hash of a file and a line to a List of GraphLock */
    GHashTable *by_name;  /* a lock's name to such a List */
    GHashTable *done;     /* a set of hashes of a row or a name, and an alias */
    guint count;
} Aliases;

static gpointer pair_key(const void *first, gsize second)
{
    return GSIZE_TO_POINTER(hash_mix(hash_mix(0, GPOINTER_TO_SIZE(first)), second));
}

static void add_alias(Aliases *aliases, GraphLock row, const char *name)
{
    row.lock = name;
    row.is_alias = true;
    graph_add_lock(aliases->drawing->graph, row);
    g_hash_table_add(aliases->drawing->alias_names, (void *)name);
    aliases->count++;
}

/* A lock with no variable, such as a wrapper's parameter, has its name in common with unrelated ones. */
static void add_aliases(Aliases *aliases, const GraphLock *row, const char *name)
{
    if (g_hash_table_contains(aliases->done, pair_key(row->lock, GPOINTER_TO_SIZE(name))) ||
        !g_hash_table_add(aliases->done, pair_key(row, GPOINTER_TO_SIZE(name))))
        return;
    if (!row->variable || aliases->count > MAX_ALIASES) {
        add_alias(aliases, *row, name);
        return;
    }
    g_hash_table_add(aliases->done, pair_key(row->lock, GPOINTER_TO_SIZE(name)));
    drawing_push(aliases->drawing, aliases->drawing->aliases, row->lock, name);
    FOR_EACH (const GraphLock, other, g_hash_table_lookup(aliases->by_name, row->lock))
        add_alias(aliases, *other, name);
}

/* The name ends in the variable, and perhaps in indices. */
static bool can_name(const char *name, const GraphLock *row)
{
    const char *member = row->variable ? g_strrstr(row->variable, "::") : NULL;
    return !row->variable || strstr(name, member ? member + 2 : row->variable);
}

static void add_step(Aliases *aliases, const Step *step)
{
    if ((step->kind != STEP_HOLD && step->kind != STEP_TAKE) || !step->subject || !step->at.file)
        return;
    const char *name = drawing_text(aliases->drawing, step->subject);
    const char *file = drawing_text(aliases->drawing, step->at.file);
    const List *here = g_hash_table_lookup(aliases->by_place, pair_key(file, step->at.line));
    FOR_EACH (const GraphLock, row, here)
        if (row->lock == name)
            return;
    FOR_EACH (GraphLock, row, here)
        if (can_name(name, row))
            add_aliases(aliases, row, name);
}

static void add_finding(Aliases *aliases, const Finding *finding)
{
    for (guint i = 0; i < finding->parts->len; i++) {
        const GPtrArray *steps = ((const StoryPart *)finding->parts->pdata[i])->steps;
        for (guint k = 0; k < steps->len; k++)
            add_step(aliases, steps->pdata[k]);
    }
}

void draw_lock_aliases(Drawing *drawing, guint first, const Results *results)
{
    g_autoptr(GHashTable) by_place = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) by_name = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    const GArray *rows = graph_rows(drawing->graph, GRAPH_LOCKS);
    for (guint i = first; i < rows->len; i++) {
        GraphLock *row =
            arena_copy(drawing->codebase->arena, &g_array_index(rows, GraphLock, i), sizeof *row);
        if (!g_str_equal(row->action, "release"))
            drawing_push(drawing, by_place, pair_key(row->file, row->line), row);
        drawing_push(drawing, by_name, row->lock, row);
    }
    Aliases aliases = {drawing, by_place, by_name, done, 0};
    for (guint i = 0; i < results->findings->len; i++)
        add_finding(&aliases, results->findings->pdata[i]);
}
