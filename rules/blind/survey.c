#include "rules/blind/survey.h"

Groups groups_new(void)
{
    return (Groups){g_hash_table_new(NULL, NULL),
                    g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
}

void groups_clear(Groups *groups)
{
    g_hash_table_unref(groups->by_cause);
    g_ptr_array_unref(groups->lists);
}

void groups_add(const Survey *survey, Groups *groups, const void *cause, SpotPlace place)
{
    Exclusion exclusion = survey->exclusion;
    guint32 file = place.op ? place.op->place.file : place.function->body.place.file;
    if (exclusion.test && exclusion.test(function_file(place.function, file), exclusion.data))
        return;
    GArray *places = g_hash_table_lookup(groups->by_cause, cause);
    if (!places) {
        places = g_array_new(FALSE, FALSE, sizeof(SpotPlace));
        g_hash_table_insert(groups->by_cause, (void *)cause, places);
        g_ptr_array_add(groups->lists, places);
    }
    g_array_append_val(places, place);
}

guint32 operand_value(const Function *function, guint site, Operand operand)
{
    return op_argument(function, function_site(function, site),
                       operand_index(function->callees[site], operand));
}

guint32 registered_value(const Function *function, guint site)
{
    const Action *action = site_action(function, site, ACTION_REGISTER);
    return action ? operand_value(function, site, action->a) : 0;
}

void append_match(GString *rows, const char *name)
{
    g_autofree char *escaped = g_regex_escape_string(name, -1);
    g_autoptr(GString) pattern = g_string_new(escaped);
    g_string_replace(pattern, "'", "''", 0);
    g_string_append_printf(rows, "\n  - match: '%s'", pattern->str);
}

char *remedy_with_models(const char *sentence, const GString *rows)
{
    return g_strconcat(sentence, "\nmodels:", rows->str, NULL);
}
