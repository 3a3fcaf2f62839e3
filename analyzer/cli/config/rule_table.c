#include "analyzer/cli/config/rule_table.h"

#include "db/base/error.h"
#include "rules/driver/analysis.h"

bool rule_table_find(const char *id, guint *index, GError **error)
{
    for (*index = 0; *index < rule_count(); ++*index)
        if (g_str_equal(rule_info(*index)->id, id))
            return true;
    g_autofree const char **all = rule_table_ids();
    g_autofree char *ids = g_strjoinv(", ", (char **)all);
    return FAIL(error, "there is no rule '%s'; the rules are %s", id, ids);
}

static bool apply_choice(RuleChoice *all, const char *choice, GError **error)
{
    bool turns_off = choice[0] == '-';
    const char *id = choice + turns_off;
    bool is_all = g_str_equal(id, "all");
    guint chosen = 0;
    if (!is_all && !rule_table_find(id, &chosen, error))
        return false;
    for (guint i = 0; i < rule_count(); i++)
        if (is_all || i == chosen)
            all[i] = turns_off ? RULE_OFF : RULE_ON;
    return true;
}

RuleChoice *rule_table_choices(const GPtrArray *choices, GError **error)
{
    g_autofree RuleChoice *all = g_new0(RuleChoice, rule_count());
    for (guint i = 0; i < choices->len; i++)
        if (!apply_choice(all, choices->pdata[i], error))
            return NULL;
    return g_steal_pointer(&all);
}

GPtrArray *rule_table_list(void)
{
    GPtrArray *rules = g_ptr_array_new();
    for (guint i = 0; i < rule_count(); i++)
        g_ptr_array_add(rules, (gpointer)rule_info(i));
    return rules;
}

const char **rule_table_ids(void)
{
    const char **ids = g_new0(const char *, rule_count() + 1);
    for (guint i = 0; i < rule_count(); i++)
        ids[i] = rule_info(i)->id;
    return ids;
}
