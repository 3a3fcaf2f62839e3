#include "analyzer/cli/commands/commands.h"
#include "analyzer/cli/config/rule_table.h"
#include "analyzer/cli/console/output.h"
#include "db/base/error.h"
#include "rules/driver/analysis.h"

static void list_rules(GString *out)
{
    for (guint i = 0; i < rule_count(); i++) {
        const RuleInfo *rule = rule_info(i);
        g_string_append_printf(out, "%-19s %-8s %s%s\n", rule->id, level_name(rule->level), rule->summary,
                               rule->on_by_default ? "" : " Off by default.");
    }
}

static void describe_verdicts(GString *out)
{
    g_autofree char *table = analysis_verdict_table();
    g_string_append(out, table);
}

static bool describe(const GPtrArray *ids, GString *out, GError **error)
{
    guint index = 0;
    if (ids->len > 1)
        return FAIL(error, "name one rule, or none to list them all");
    if (!ids->len)
        list_rules(out);
    else if (g_str_equal(ids->pdata[0], "verdicts"))
        describe_verdicts(out);
    else if (rule_table_find(ids->pdata[0], &index, error))
        g_string_append(out, rule_info(index)->page);
    else
        return false;
    return true;
}

static Status run_explain(const Options *options, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    return describe(options->arguments, text, error) && output_write(NULL, text, error) ? STATUS_OK
                                                                                        : STATUS_ERROR;
}

const Command explain_command = {
    .name = "explain",
    .arguments = "[RULE|verdicts]",
    .summary = "show a rule's page or the table of verdicts, or list the rules",
    .details =
        "A page is Markdown. Its links start from docs/rules in the manual, under share/doc/exitlint.\n"
        "The table says which kinds of evidence make a finding supported, plausible or unproven.\n",
    .examples = "  exitlint explain\n"
                "  exitlint explain exit-deadlock\n"
                "  exitlint explain verdicts\n",
    .run = run_explain,
};
