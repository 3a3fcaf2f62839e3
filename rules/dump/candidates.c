/* What the rules would report in a function, and what the second look made of each. */
#include "rules/dump/page.h"
#include "rules/support/rule.h"
#include "rules/support/verdict.h"

static const char *spell_spark(Page *page, const Spark *spark)
{
    if (!spark->function)
        return spark->text ? spark->text : "";
    return page_text(page, "%s  %s", spell_place(page, spark->function, &(Op){.place = spark->place}),
                     spark->text);
}

static const char *spell_evidence(Page *page, Evidence evidence)
{
    GString *list = page_list(page);
    for (Evidence kind = 1; kind; kind <<= 1)
        page_add(list, evidence & kind ? evidence_name(kind) : "");
    return list->str;
}

static void dump_candidate(Page *page, const Candidate *candidate)
{
    const Look *look = &candidate->look;
    page_line(page, 1, "candidate of %s  %s  %s", candidate->rule,
              spell_place(page, candidate->function, candidate->op),
              look->is_refuted ? "refuted" : verdict_name(evidence_verdict(look->evidence)));
    page_item(page, 2, look->is_refuted ? "proof" : "trigger", spell_spark(page, &look->trigger));
    page_item(page, 2, "evidence", look->is_refuted ? "" : spell_evidence(page, look->evidence));
    g_auto(GStrv) lines = g_strsplit(look->account ? look->account : "", "\n", -1);
    for (guint i = 0; lines[i] && *lines[i]; i++)
        page_line(page, 2, "%s", lines[i]);
}

void dump_candidates(Page *page, const GArray *candidates)
{
    for (guint i = 0; i < candidates->len; i++)
        if (g_array_index(candidates, Candidate, i).function == page->function)
            dump_candidate(page, &g_array_index(candidates, Candidate, i));
}
