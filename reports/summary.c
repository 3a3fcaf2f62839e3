#include "reports/summary.h"

#include "db/results/results_json.h"
#include "reports/change_summary.h"
#include "reports/findings.h"
#include "reports/outcome.h"
#include "reports/story.h"

#include <string.h>

static const ProblemKind worst_first[] = {UNIT_FAILED, UNIT_UNCHECKED, UNIT_INCOMPLETE, UNIT_SKIPPED};

const char *plural(guint count)
{
    return count == 1 ? "" : "s";
}

static guint length_of(const GPtrArray *list)
{
    return list ? list->len : 0;
}

Tally summary_tally(const Report *report)
{
    const Results *results = report->results;
    Tally tally = {.unproven = report->unproven_count, .in_baseline = report->known_unproven_count};
    for (guint i = 0; i < results->findings->len; i++) {
        const Finding *finding = results->findings->pdata[i];
        if (finding_is_accepted(report, finding)) {
            tally.in_baseline++;
            continue;
        }
        tally.by_level[finding->level]++;
        tally.unproven += finding->verdict == VERDICT_UNPROVEN;
    }
    for (guint i = 0; i < results->problems->len; i++)
        tally.by_problem[((const UnitProblem *)results->problems->pdata[i])->kind]++;
    tally.analysed = results->unit_count - MIN(results->problems->len, results->unit_count);
    tally.complete = results->problems->len == tally.by_problem[UNIT_SKIPPED] && !results->limitations->len;
    return tally;
}

GPtrArray *summary_new_findings(const Report *report)
{
    GPtrArray *fresh = g_ptr_array_new();
    const GPtrArray *findings = report->results->findings;
    for (guint i = 0; i < findings->len; i++)
        if (report->trial || !finding_is_accepted(report, findings->pdata[i]))
            g_ptr_array_add(fresh, findings->pdata[i]);
    return fresh;
}

void summary_add_count(GString *list, guint count, const char *words)
{
    if (count)
        g_string_append_printf(list, "%s%u %s", list->len ? ", " : "", count, words);
}

static guint count_causes(const Report *report)
{
    g_autoptr(GPtrArray) findings = summary_new_findings(report);
    g_autoptr(GPtrArray) groups = findings_by_cause(findings);
    return groups->len;
}

static guint count_elsewhere(const Report *report)
{
    const ReportedChange *change = &report->change;
    return report->elsewhere_count + change->old_count + change->uncompared_count + change->minor_count;
}

static char *headline_of_nothing(const Report *report, const Tally *tally, const char *new)
{
    if (tally->unproven)
        return g_strdup_printf("Nothing to show but %u %sunproven finding%s%s.", tally->unproven, new,
                               plural(tally->unproven),
                               tally->complete ? "" : ", and the analysis is incomplete");
    bool some_removed = report->below_level_count || report->suppressed_count || count_elsewhere(report) ||
                        report->results->turned_off_count;
    return g_strdup_printf("No %sfindings%s%s.", new, some_removed ? " to show" : "",
                           tally->complete ? "" : ", but the analysis is incomplete");
}

char *summary_headline(const Report *report)
{
    if (report->trial)
        return outcome_headline(report);
    Tally tally = summary_tally(report);
    const char *new = report->has_baseline ? "new " : "";
    g_autoptr(GString) list = g_string_new(NULL);
    guint shown = 0;
    for (Level level = LEVEL_ERROR; level > LEVEL_OFF; level--) {
        g_autofree char *words = g_strconcat(new, level_name(level), plural(tally.by_level[level]), NULL);
        summary_add_count(list, tally.by_level[level], words);
        shown += tally.by_level[level];
    }
    if (!shown)
        return headline_of_nothing(report, &tally, new);
    if (shown == 1)
        return g_strconcat(list->str, ".", NULL);
    guint causes = count_causes(report);
    return g_strdup_printf("%s, from %u cause%s.", list->str, causes, plural(causes));
}

static char *units_analysed(const Report *report)
{
    Tally tally = summary_tally(report);
    guint total = report->results->unit_count;
    g_autoptr(GString) list = g_string_new(NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(worst_first); i++)
        summary_add_count(list, tally.by_problem[worst_first[i]], problem_kind_name(worst_first[i]));
    if (list->len)
        return g_strdup_printf("Analysed %u of %u unit%s in full: %s.", tally.analysed, total, plural(total),
                               list->str);
    if (!total)
        return g_strdup("No source files were analysed.");
    return g_strdup_printf("Analysed %u unit%s.", total, plural(total));
}

char *summary_coverage(const Report *report)
{
    const Results *results = report->results;
    g_autofree char *units = units_analysed(report);
    if (!results->has_survey)
        return g_steal_pointer(&units);
    return g_strdup_printf("%s Saw %u lock%s and %u exit handler%s.", units, results->lock_count,
                           plural(results->lock_count), results->handlers->len,
                           plural(results->handlers->len));
}

char *summary_blind_spots(const Report *report)
{
    guint count = report->results->blind_spots->len;
    if (!count || report->trial)
        return NULL;
    const char *option = count == 1 ? " (--blind-spots shows it)" : " (--blind-spots lists them)";
    return g_strdup_printf("%u blind spot%s could hide a finding%s.", count, plural(count),
                           report->lists_blind_spots ? "" : option);
}

char *summary_omissions(const Report *report)
{
    if (report->trial)
        return outcome_omissions(report);
    GString *text = g_string_new(NULL);
    summary_add_count(text, summary_tally(report).in_baseline, "in the baseline");
    summary_add_count(text, report->suppressed_count, "suppressed");
    summary_add_count(text, report->results->turned_off_count, "turned off by path");
    summary_add_count(text, report->elsewhere_count, "elsewhere in the project");
    summary_add_count(text, report->change.old_count, "that the base has too");
    summary_add_count(text, report->change.uncompared_count, "that could not be compared with the base");
    summary_add_count(text, report->below_level_count, "below --min-level");
    summary_add_count(text, report->unproven_count, "unproven (--unproven lists them)");
    if (text->len)
        g_string_append_c(g_string_prepend(text, "Not shown: "), '.');
    guint fixed = length_of(report->fixed);
    guint unjudged = length_of(report->unjudged);
    if (fixed)
        g_string_append_printf(text, "%s%u baseline %s fixed.", text->len ? " " : "", fixed,
                               fixed == 1 ? "entry is" : "entries are");
    if (unjudged)
        g_string_append_printf(text, "%s%u baseline %s could not be judged.", text->len ? " " : "", unjudged,
                               unjudged == 1 ? "entry" : "entries");
    return g_string_free(text, !text->len);
}

static void gap_free(gpointer data)
{
    Gap *gap = data;
    g_free(gap->text);
    g_free(gap);
}

static Gap *add_gap(GPtrArray *gaps, const char *kind, const UnitProblem *first)
{
    Gap *gap = g_new0(Gap, 1);
    *gap = (Gap){.first = first, .kind = kind, .count = 1};
    g_ptr_array_add(gaps, gap);
    return gap;
}

static void gather_problems(GPtrArray *gaps, const GPtrArray *problems, ProblemKind kind)
{
    g_autoptr(GHashTable) by_cause = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < problems->len; i++) {
        const UnitProblem *problem = problems->pdata[i];
        if (problem->kind != kind)
            continue;
        const char *cause = problem->cause ? problem->cause : "";
        Gap *gap = kind == UNIT_FAILED ? NULL : g_hash_table_lookup(by_cause, cause);
        if (gap)
            gap->count++;
        else
            g_hash_table_insert(by_cause, (gpointer)cause, add_gap(gaps, problem_kind_name(kind), problem));
    }
}

static char *describe_units(const Report *report, const Gap *gap)
{
    GString *text = g_string_new(NULL);
    append_path(text, report, gap->first->file);
    if (gap->count > 1)
        g_string_append_printf(text, " and %u more", gap->count - 1);
    g_autofree char *cause = story_sentence(report, gap->first->cause);
    if (*cause)
        g_string_append_printf(text, ": %s", cause);
    return g_string_free(text, FALSE);
}

GPtrArray *summary_gaps(const Report *report)
{
    const Results *results = report->results;
    GPtrArray *gaps = g_ptr_array_new_with_free_func(gap_free);
    for (gsize i = 0; i < G_N_ELEMENTS(worst_first); i++)
        gather_problems(gaps, results->problems, worst_first[i]);
    for (guint i = 0; i < gaps->len; i++)
        ((Gap *)gaps->pdata[i])->text = describe_units(report, gaps->pdata[i]);
    for (guint i = 0; i < results->limitations->len; i++)
        add_gap(gaps, "limited", NULL)->text = story_sentence(report, results->limitations->pdata[i]);
    return gaps;
}

GPtrArray *summary_gap_lines(const Report *report, guint limit)
{
    g_autoptr(GPtrArray) gaps = summary_gaps(report);
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    guint of_kind = 0;
    guint left_out = 0;
    for (guint i = 0; i < gaps->len; i++) {
        const Gap *gap = gaps->pdata[i];
        if (of_kind++ < limit)
            g_ptr_array_add(lines, g_strdup_printf("%s: %s", gap->kind, gap->text));
        else
            left_out += gap->count;
        if (i + 1 < gaps->len && strcmp(gap->kind, ((const Gap *)gaps->pdata[i + 1])->kind) == 0)
            continue;
        if (left_out)
            g_ptr_array_add(lines,
                            g_strdup_printf("%s: %u more, which --format json lists", gap->kind, left_out));
        of_kind = left_out = 0;
    }
    return lines;
}

static void set_count(json_t *object, const char *key, guint count)
{
    json_object_set_new(object, key, json_integer(count));
}

json_t *summary_json(const Report *report)
{
    Tally tally = summary_tally(report);
    json_t *units = json_object();
    set_count(units, "total", report->results->unit_count);
    set_count(units, "analysed", tally.analysed);
    for (gsize i = 0; i < G_N_ELEMENTS(worst_first); i++)
        set_count(units, problem_kind_name(worst_first[i]), tally.by_problem[worst_first[i]]);

    json_t *summary = json_pack("{sb so sb}", "complete", tally.complete, "units", units, "has_baseline",
                                report->has_baseline);
    set_count(summary, "errors", tally.by_level[LEVEL_ERROR]);
    set_count(summary, "warnings", tally.by_level[LEVEL_WARNING]);
    set_count(summary, "notes", tally.by_level[LEVEL_NOTE]);
    set_count(summary, "causes", count_causes(report));
    set_count(summary, "unproven", tally.unproven);
    set_count(summary, "in_baseline", tally.in_baseline);
    set_count(summary, "fixed", length_of(report->has_baseline ? report->fixed : report->change.fixed));
    set_count(summary, "unjudged", length_of(report->unjudged));
    set_count(summary, "suppressed", report->suppressed_count);
    set_count(summary, "turned_off", report->results->turned_off_count);
    set_count(summary, "elsewhere", count_elsewhere(report));
    set_count(summary, "below_level", report->below_level_count);
    const Results *results = report->results;
    json_object_set_new(summary, "locks",
                        results->has_survey ? json_integer(results->lock_count) : json_null());
    set_count(summary, "exit_handlers", results->handlers->len);
    json_object_set_new(summary, "blind_spots",
                        results->has_survey ? json_integer(results->blind_spots->len) : json_null());
    json_object_set_new(summary, "change", change_summary_json(report));
    json_object_set_new(summary, "confirmations", outcome_summary_json(report));
    return summary;
}

GPtrArray *summary_closing_lines(const Report *report)
{
    GPtrArray *lines = outcome_summary_lines(report);
    g_ptr_array_extend_and_steal(lines, change_summary_lines(report));
    return lines;
}
