#include "analyzer/cli/session/budget.h"

#include "analyzer/cli/console/output.h"
#include "analyzer/cli/console/progress.h"

#define PARSING_SHARE 0.75

/* However little time is left, the rules get enough turns for a small project: some milliseconds. */
enum { FREE_TURNS = 300, REDRAW_MICROSECONDS = 100000 };

Budget budget_part(const Budget *whole, double share)
{
    return (Budget){.seconds = whole->seconds * share, .started = whole->started};
}

gint64 budget_start_time(const Budget *budget)
{
    return g_get_real_time() - (g_get_monotonic_time() - budget->started);
}

static double seconds_spent(const Budget *budget)
{
    return (double)(g_get_monotonic_time() - budget->started) / G_USEC_PER_SEC;
}

double budget_for_parsing(const Budget *budget, bool rules_follow)
{
    if (budget->seconds <= 0)
        return 0;
    return MAX(budget->seconds - seconds_spent(budget), G_MINDOUBLE / PARSING_SHARE) *
           (rules_follow ? PARSING_SHARE : 1);
}

static bool may_go_on(const Pace *pace)
{
    Budget *budget = pace->data;
    gint64 now = g_get_monotonic_time();
    if (now - budget->drawn >= REDRAW_MICROSECONDS) {
        budget->drawn = now;
        progress_show(pace->done, pace->total, pace->doing);
    }
    return budget->seconds <= 0 || ++budget->turns <= FREE_TURNS || seconds_spent(budget) < budget->seconds;
}

Pace budget_pace(Budget *budget)
{
    return (Pace){.may_go_on = may_go_on, .data = budget};
}

static guint count_unchecked(const Results *results, bool is_parsed)
{
    guint count = 0;
    for (guint i = 0; i < results->problems->len; i++) {
        const UnitProblem *problem = results->problems->pdata[i];
        count += problem->kind == UNIT_UNCHECKED &&
                 (g_strcmp0(problem->cause, BUDGET_STOPPED_RULES) == 0) == is_parsed;
    }
    return count;
}

guint budget_left_units(const Results *results)
{
    return count_unchecked(results, false) + count_unchecked(results, true);
}

bool budget_stopped_rules(const Results *results)
{
    return count_unchecked(results, true) > 0;
}

void budget_warn(const Results *results)
{
    guint unparsed = count_unchecked(results, false);
    if (unparsed)
        output_message(
            "warning: the time budget ran out with %u of %u units unchecked; the progress is kept, and "
            "`exitlint index` finishes it",
            unparsed, results->unit_count);
    if (budget_stopped_rules(results))
        output_message("warning: " BUDGET_STOPPED_RULES
                       ", so the analysis is incomplete; the progress is kept, and "
                       "`exitlint check` finishes it");
}
