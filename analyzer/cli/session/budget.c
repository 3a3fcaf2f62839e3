#include "analyzer/cli/session/budget.h"

#include "analyzer/cli/console/output.h"
#include "analyzer/cli/console/progress.h"

#define PARSING_SHARE 0.75

/* However little time is left, the rules get enough turns for a small project: some milliseconds. */
enum { FREE_TURNS = 300, REDRAW_MICROSECONDS = 100000 };

double budget_for_parsing(const Budget *budget, bool rules_follow)
{
    return budget->seconds * (rules_follow ? PARSING_SHARE : 1);
}

static bool may_go_on(const Pace *pace)
{
    Budget *budget = pace->data;
    gint64 now = g_get_monotonic_time();
    if (now - budget->drawn >= REDRAW_MICROSECONDS) {
        budget->drawn = now;
        progress_show(pace->done, pace->total, pace->doing);
    }
    return budget->seconds <= 0 || ++budget->turns <= FREE_TURNS ||
           (double)(now - budget->started) / G_USEC_PER_SEC < budget->seconds;
}

Pace budget_pace(Budget *budget)
{
    return (Pace){.may_go_on = may_go_on, .data = budget};
}

void budget_warn(const Results *results)
{
    guint unparsed = 0;
    bool rules_stopped = false;
    for (guint i = 0; i < results->problems->len; i++) {
        const UnitProblem *problem = results->problems->pdata[i];
        bool is_parsed = g_strcmp0(problem->cause, BUDGET_STOPPED_RULES) == 0;
        unparsed += problem->kind == UNIT_UNCHECKED && !is_parsed;
        rules_stopped |= is_parsed;
    }
    if (unparsed)
        output_message(
            "warning: the time budget ran out with %u of %u units unchecked; the progress is kept, and "
            "`exitlint index` finishes it",
            unparsed, results->unit_count);
    if (rules_stopped)
        output_message("warning: " BUDGET_STOPPED_RULES
                       ", so the analysis is incomplete; the progress is kept, and "
                       "`exitlint check` finishes it");
}
