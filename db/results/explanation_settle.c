/* What an explanation comes to, once comments, the configuration and the baseline have had their say. */
#include "db/results/explanation.h"

static const Finding *find_final(const Results *results, const Mention *mention)
{
    const Finding *found = NULL;
    for (guint i = 0; i < results->findings->len; i++) {
        const Finding *finding = results->findings->pdata[i];
        bool is_better = !found || g_strcmp0(finding->subject, mention->subject) == 0;
        if (is_better && g_str_equal(finding->rule, mention->rule) &&
            finding_stands_for(finding, &mention->at))
            found = finding;
    }
    return found;
}

static bool is_listed(const Finding *finding)
{
    return finding && finding->verdict != VERDICT_UNPROVEN && !finding->in_baseline;
}

static Level highest_level(const Explanation *explanation)
{
    Level level = LEVEL_OFF;
    for (guint i = 0; i < explanation->mentions->len; i++) {
        const Finding *finding = ((const Mention *)explanation->mentions->pdata[i])->finding;
        level = is_listed(finding) ? MAX(level, finding->level) : level;
    }
    return level;
}

bool explanation_is_quiet(const Explanation *explanation)
{
    return highest_level(explanation) < LEVEL_WARNING;
}

static char *unproven_remedy(const Finding *finding)
{
    GString *text = g_string_new("`exitlint check --unproven` tells its story");
    for (guint i = 0; i < finding->evidence->len; i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "; it rests on ",
                               (const char *)finding->evidence->pdata[i]);
    return g_string_free(g_string_append_c(text, '.'), FALSE);
}

static Reason reason_for(const Mention *mention)
{
    const Finding *finding = mention->finding;
    Reason reason = {.rule = g_strdup(mention->rule),
                     .text = g_strdup(mention->message),
                     .at = location_copy(&mention->at)};
    if (finding && finding->verdict == VERDICT_UNPROVEN) {
        reason.kind = REASON_UNPROVEN;
        reason.remedy = unproven_remedy(finding);
    } else if (finding || mention->is_silenced) {
        reason.kind = finding ? REASON_BASELINE : REASON_SUPPRESSED;
    } else {
        reason.kind = REASON_RULE_OFF;
        reason.remedy = g_strdup_printf("`exitlint check --rule %s` reports it, unless its file is excluded.",
                                        mention->rule);
    }
    return reason;
}

static bool has_rule(const Explanation *explanation, const char *rule, bool must_be_listed)
{
    for (guint i = 0; i < explanation->mentions->len; i++) {
        const Mention *mention = explanation->mentions->pdata[i];
        if (g_strcmp0(mention->rule, rule) == 0 && (!must_be_listed || is_listed(mention->finding)))
            return true;
    }
    return false;
}

/* A reason that is about no one rule is the last resort, and a blind spot does not replace it. */
static bool has_better(const Explanation *explanation)
{
    for (guint i = 0; i < explanation->reasons->len; i++) {
        const Reason *reason = explanation->reasons->pdata[i];
        if (reason->rule && reason->kind != REASON_BLIND_SPOT)
            return true;
    }
    return !explanation_is_quiet(explanation);
}

/* Whether another refutation of the same place names its test. */
static bool is_vaguer(const Explanation *explanation, const Reason *reason)
{
    for (guint i = 0; reason->kind == REASON_REFUTED && !reason->test.file && i < explanation->reasons->len;
         i++) {
        const Reason *other = explanation->reasons->pdata[i];
        if (other->test.file && location_compare(&other->at, &reason->at) == 0)
            return true;
    }
    return false;
}

static bool is_idle(const Explanation *explanation, const Reason *reason)
{
    if (reason->kind < REASON_REFUTED)
        return false;
    if (highest_level(explanation) == LEVEL_ERROR || is_vaguer(explanation, reason) ||
        has_rule(explanation, reason->rule, reason->kind == REASON_REFUTED))
        return true;
    return reason->kind >= REASON_NO_PATH && !reason->rule && has_better(explanation);
}

/* Any unit can have a caller, a callee or a handler. One that was skipped is no C or C++, or is excluded. */
static void admit_problems(Explanation *explanation, const GPtrArray *problems)
{
    const UnitProblem *first = NULL;
    guint count = 0;
    for (guint i = problems->len; i-- > 0;) {
        const UnitProblem *problem = problems->pdata[i];
        bool is_gap = problem->kind != UNIT_SKIPPED;
        first =
            is_gap && (!first || g_strcmp0(first->file, explanation->note->at.file) != 0) ? problem : first;
        count += is_gap;
    }
    if (!first || !explanation->reasons->len)
        return;
    char *text = count == 1 ? g_strdup("this unit was not fully analysed")
                            : g_strdup_printf("this unit and %u more were not fully analysed", count - 1);
    explanation_add_reason(explanation,
                           (Reason){REASON_BLIND_SPOT,
                                    NULL,
                                    text,
                                    {.file = g_strdup(first->file)},
                                    .remedy = g_strdup("Correct what `exitlint check` says of it.")});
}

static void doubt_paths(Explanation *explanation)
{
    bool is_blind = explanation->untold;
    for (guint i = 0; i < explanation->reasons->len; i++)
        is_blind |= ((const Reason *)explanation->reasons->pdata[i])->kind == REASON_BLIND_SPOT;
    for (guint i = 0; is_blind && i < explanation->reasons->len; i++) {
        Reason *reason = explanation->reasons->pdata[i];
        reason->kind = reason->kind == REASON_NO_PATH ? REASON_NONE_SEEN : reason->kind;
    }
}

static void settle(Explanation *explanation, const Results *results, GHashTable *mentioned)
{
    for (guint i = 0; i < explanation->mentions->len; i++) {
        Mention *mention = explanation->mentions->pdata[i];
        mention->finding = mention->is_silenced ? NULL : find_final(results, mention);
        g_hash_table_add(mentioned, (void *)mention->finding);
        if (!is_listed(mention->finding))
            explanation_add_reason(explanation, reason_for(mention));
    }
    admit_problems(explanation, results->problems);
    doubt_paths(explanation);
    for (guint i = explanation->reasons->len; i-- > 0;)
        if (is_idle(explanation, explanation->reasons->pdata[i]))
            g_ptr_array_remove_index(explanation->reasons, i);
    explanation->untold = highest_level(explanation) == LEVEL_ERROR ? 0 : explanation->untold;
    explanation_sort(explanation);
}

void explanations_settle(Results *results)
{
    g_autoptr(GHashTable) mentioned = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < results->explanations->len; i++)
        settle(results->explanations->pdata[i], results, mentioned);
    for (guint i = results->findings->len; i-- > 0;)
        if (!g_hash_table_contains(mentioned, results->findings->pdata[i]))
            g_ptr_array_remove_index(results->findings, i);
}

GPtrArray *explanation_findings(const Explanation *explanation)
{
    GPtrArray *findings = g_ptr_array_new();
    for (guint i = 0; i < explanation->mentions->len; i++) {
        const Finding *finding = ((const Mention *)explanation->mentions->pdata[i])->finding;
        if (is_listed(finding) && !g_ptr_array_find(findings, finding, NULL))
            g_ptr_array_add(findings, (void *)finding);
    }
    return findings;
}
