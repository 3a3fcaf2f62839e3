#include "analyzer/gate/compare.h"

#include "analyzer/gate/touch.h"

static const char *find_new_exception(const Finding *before, const Finding *after)
{
    for (guint i = 0; before->exceptions->len && i < after->exceptions->len; i++)
        if (!names_have(before->exceptions, after->exceptions->pdata[i]))
            return after->exceptions->pdata[i];
    return NULL;
}

/* NULL if it is no worse. */
static char *how_worse(const Sides *sides, const Finding *before, const Finding *after)
{
    if (before->verdict == VERDICT_UNPROVEN && after->verdict != VERDICT_UNPROVEN)
        return g_strdup("it was unproven before the change");
    if (after->level > before->level)
        return g_strdup_printf("it was a %s before the change", level_name(before->level));
    const char *exception = find_new_exception(before, after);
    if (exception)
        return g_strdup_printf("the change adds the exception %s", exception);
    const Location *place = find_new_place(sides, before, after);
    if (place && place->file)
        return g_strdup_printf("the change adds the place %s:%u", place->file, place->line);
    if (after->count > before->count)
        return g_strdup_printf("it stood for %u before the change, and now for %u", before->count,
                               after->count);
    return before->in_baseline && !after->in_baseline ? g_strdup("the baseline accepted it before the change")
                                                      : NULL;
}

/* The set of the files of the units with a problem, or with that of being unchecked. */
static GHashTable *units_with_gaps(const Results *results, bool only_unchecked)
{
    GHashTable *files = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < results->problems->len; i++) {
        const UnitProblem *problem = results->problems->pdata[i];
        if (problem->file &&
            (only_unchecked ? problem->kind == UNIT_UNCHECKED : problem->kind != UNIT_SKIPPED))
            g_hash_table_add(files, problem->file);
    }
    return files;
}

const UnitProblem *results_see_less(const Results *results, const Results *other)
{
    g_autoptr(GHashTable) shared = units_with_gaps(other, false);
    for (guint i = 0; i < results->problems->len; i++) {
        const UnitProblem *problem = results->problems->pdata[i];
        if (problem->file && problem->kind != UNIT_SKIPPED && !g_hash_table_contains(shared, problem->file))
            return problem;
    }
    return NULL;
}

static bool passes_through(const Sides *sides, const Finding *finding, GHashTable *files)
{
    for (guint i = 0; i < finding->parts->len; i++) {
        const GPtrArray *steps = ((const StoryPart *)finding->parts->pdata[i])->steps;
        for (guint k = 0; k < steps->len; k++) {
            const char *file = diff_old_name(sides->diff, ((const Step *)steps->pdata[k])->at.file);
            if (file && g_hash_table_contains(files, file))
                return true;
        }
    }
    return false;
}

static bool can_blame_change(const Sides *sides, const Finding *finding, Basis basis, GHashTable *unseen)
{
    if (basis != BASIS_PARTIAL)
        return basis == BASIS_WHOLE;
    return touches_story(sides->diff, finding, sides->after_text) && !passes_through(sides, finding, unseen);
}

static void list_gone(const Sides *sides, const Finding *const *pairs, GPtrArray *gone)
{
    g_autoptr(GHashTable) paired = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < sides->after->findings->len; i++)
        g_hash_table_add(paired, (void *)pairs[i]);
    for (guint i = 0; i < sides->before->findings->len; i++) {
        Finding *finding = sides->before->findings->pdata[i];
        if (!g_hash_table_contains(paired, finding) &&
            !g_ptr_array_find_with_equal_func(sides->after->rules_off, finding->rule, g_str_equal, NULL))
            g_ptr_array_add(gone, finding);
    }
}

Comparison *compare_sides(const Sides *sides, Basis basis)
{
    Comparison *comparison = g_new(Comparison, 1);
    *comparison = (Comparison){g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL), g_ptr_array_new()};
    g_autofree const Finding **pairs = pair_findings(sides);
    g_autoptr(GHashTable) unseen = units_with_gaps(sides->before, true);
    for (guint i = 0; i < sides->after->findings->len; i++) {
        Finding *finding = sides->after->findings->pdata[i];
        finding->worsened = pairs[i] ? how_worse(sides, pairs[i], finding) : NULL;
        if (pairs[i] && !finding->worsened)
            g_hash_table_add(comparison->old, finding);
        else if (!can_blame_change(sides, finding, basis, unseen))
            g_hash_table_add(comparison->uncompared, finding);
    }
    if (basis == BASIS_WHOLE && !results_see_less(sides->after, sides->before))
        list_gone(sides, pairs, comparison->gone);
    return comparison;
}

void comparison_free(Comparison *comparison)
{
    if (!comparison)
        return;
    g_hash_table_unref(comparison->old);
    g_hash_table_unref(comparison->uncompared);
    g_ptr_array_unref(comparison->gone);
    g_free(comparison);
}
