#include "analyzer/cli/config/override.h"

#include "rules/driver/analysis.h"

Override *override_new(void)
{
    Override *override = g_new0(Override, 1);
    override->paths = g_ptr_array_new_with_free_func((GDestroyNotify)pattern_free);
    override->rules = g_new0(RuleChange, rule_count());
    override->add_flags = g_ptr_array_new_with_free_func(g_free);
    override->remove_flags = g_ptr_array_new_with_free_func((GDestroyNotify)pattern_free);
    return override;
}

void override_free(Override *override)
{
    g_ptr_array_unref(override->paths);
    g_free(override->rules);
    g_ptr_array_unref(override->add_flags);
    g_ptr_array_unref(override->remove_flags);
    g_free(override);
}

bool override_changes_rule(const Override *override, guint rule)
{
    return override->all.is_set || override->rules[rule].is_set;
}

static RuleState changed(RuleState state, RuleChange change, Level usual)
{
    if (!change.is_set)
        return state;
    if (!change.is_on)
        return (RuleState){false, state.level};
    return (RuleState){true, change.level == LEVEL_OFF ? usual : change.level};
}

RuleState override_rule(const Override *override, guint rule, RuleState state, Level usual)
{
    if (override->all.level == LEVEL_OFF)
        state = changed(state, override->all, usual);
    else
        state.level = MIN(state.level, override->all.level);
    return changed(state, override->rules[rule], usual);
}

/* A word that is no option is the value of the one before it, and goes with that. */
void override_edit_added(const Override *override, GPtrArray *flags)
{
    for (guint i = flags->len; i-- > 0;) {
        if (!patterns_match(override->remove_flags, flags->pdata[i]))
            continue;
        bool has_value = i + 1 < flags->len && !strchr("-@", *(const char *)flags->pdata[i + 1]);
        g_ptr_array_remove_range(flags, i, 1 + has_value);
    }
    for (guint i = 0; i < override->add_flags->len; i++)
        g_ptr_array_add(flags, g_strdup(override->add_flags->pdata[i]));
}
