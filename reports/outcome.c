#include "reports/outcome.h"

#include "reports/escape/printable.h"
#include "reports/findings.h"
#include "reports/story.h"
#include "reports/summary.h"

char *outcome_text(const Confirmation *confirmation)
{
    if (!confirmation)
        return NULL;
    GString *text = g_string_new(confirmation_outcome_name(confirmation->outcome));
    if (confirmation->text) {
        append_printable(g_string_append(text, " ("), confirmation->text);
        g_string_append_c(text, ')');
    }
    return g_string_free(text, FALSE);
}

char *outcome_injection(const Report *report, const Confirmation *confirmation)
{
    if (!confirmation)
        return NULL;
    if (!confirmation->injected)
        return confirmation->outcome == CONFIRMATION_CONFIRMED
                   ? g_strdup("nothing; the command met the trigger and its consequence by itself")
                   : NULL;
    GString *text = g_string_new(NULL);
    append_printable(text, confirmation->injected);
    if (confirmation->injected_at.file)
        append_place(g_string_append(text, ", at "), report, &confirmation->injected_at);
    return g_string_free(text, FALSE);
}

static guint count_outcome(const Report *report, ConfirmationOutcome outcome)
{
    const GPtrArray *findings = report->results->findings;
    guint count = report->unshown_outcomes[outcome];
    for (guint i = 0; i < findings->len; i++) {
        const Confirmation *confirmation = ((const Finding *)findings->pdata[i])->confirmation;
        count += confirmation && confirmation->outcome == outcome;
    }
    return count;
}

/* "1 confirmed, 2 not-reached", or NULL. */
static char *list_outcomes(const Report *report)
{
    GString *list = g_string_new(NULL);
    for (ConfirmationOutcome outcome = 0; outcome < CONFIRMATION_OUTCOMES; outcome++)
        summary_add_count(list, count_outcome(report, outcome), confirmation_outcome_name(outcome));
    return g_string_free(list, !list->len);
}

char *outcome_headline(const Report *report)
{
    g_autofree char *list = list_outcomes(report);
    guint tried = report->results->findings->len;
    return list ? g_strdup_printf("Tried %u finding%s: %s.", tried, plural(tried), list)
                : g_strdup("There is no finding to try, so the command was not run.");
}

static char *why_unable(const GPtrArray *rules)
{
    GString *text = g_string_new("that there is no experiment for (");
    for (guint i = 0; i < rules->len; i++)
        append_printable(g_string_append(text, i ? ", " : ""), rules->pdata[i]);
    return g_string_free(g_string_append_c(text, ')'), FALSE);
}

char *outcome_omissions(const Report *report)
{
    const ReportedTrial *trial = report->trial;
    g_autofree char *unable = why_unable(trial->unable_rules);
    GString *text = g_string_new(NULL);
    summary_add_count(text, trial->unnamed_count, "that --finding does not name");
    summary_add_count(text, trial->unable_count, unable);
    summary_add_count(text, report->suppressed_count, "suppressed");
    summary_add_count(text, report->results->turned_off_count, "turned off");
    summary_add_count(text, report->elsewhere_count, "elsewhere in the project");
    summary_add_count(text, report->below_level_count, "below --min-level");
    summary_add_count(text, report->unproven_count + report->known_unproven_count,
                      "unproven (--unproven tries them)");
    if (text->len)
        g_string_append_c(g_string_prepend(text, "Not tried: "), '.');
    return g_string_free(text, !text->len);
}

static char *accepted_line(const Report *report, const Finding *finding)
{
    GString *line = g_string_new("In the baseline, and confirmed: ");
    append_place(line, report, &finding->at);
    append_printable(g_string_append(line, ": "), finding->message);
    append_printable(g_string_append(line, " ["), finding->rule);
    return g_string_free(g_string_append_c(line, ']'), FALSE);
}

GPtrArray *outcome_summary_lines(const Report *report)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *list = report->trial ? NULL : list_outcomes(report);
    if (!list)
        return lines;
    g_ptr_array_add(lines, g_strdup_printf("Tried by running them: %s.", list));
    for (guint i = 0; i < report->results->findings->len; i++) {
        const Finding *finding = report->results->findings->pdata[i];
        if (finding_is_accepted(report, finding) && finding_is_confirmed(finding))
            g_ptr_array_add(lines, accepted_line(report, finding));
    }
    return lines;
}

static guint count_untried(const Report *report)
{
    return report->trial->unnamed_count + report->trial->unable_count + report->suppressed_count +
           report->results->turned_off_count + report->elsewhere_count + report->below_level_count +
           report->unproven_count + report->known_unproven_count;
}

json_t *outcome_summary_json(const Report *report)
{
    g_autofree char *list = list_outcomes(report);
    if (!list && !report->trial)
        return json_null();
    json_t *counts = json_object();
    for (ConfirmationOutcome outcome = 0; outcome < CONFIRMATION_OUTCOMES; outcome++)
        json_object_set_new(counts, confirmation_outcome_name(outcome),
                            json_integer(count_outcome(report, outcome)));
    if (report->trial)
        json_object_set_new(counts, "not-tried", json_integer(count_untried(report)));
    return counts;
}
