#include "analyzer/confirm/confirm.h"

#include "analyzer/confirm/outcome.h"

bool confirm_can_try(const Finding *finding)
{
    g_autoptr(Plan) plan = plan_new(finding);
    return plan != NULL;
}

/* With no point reached, a run that took the lock is at the story's place only if that cannot be told. */
static bool choose_exit(const Plan *plan, const Sighting *first, Injection *injection)
{
    int point = sighting_last_point(first);
    injection->kind = point < 0 ? INJECT_AFTER_HOLD : INJECT_EXIT;
    injection->point = (guint)point;
    bool has_test = plan->points->len && plan_point(plan, 0).kind == POINT_TRIGGER;
    bool is_missed = plan->points->len && sighting_reach(first, 0) == PLACE_MISSED &&
                     (has_test || first->trigger != PLACE_REACHED);
    return point >= 0 || (first->hold == PLACE_REACHED && !is_missed);
}

/* In optimised code a line's breakpoint can be off the way that the thread takes, so a test that was missed
 * is sought from the point before it. If the test is off the path, or has no code, no branch can be told for
 * it. */
static bool choose_test(const Plan *plan, const Sighting *first, Injection *injection)
{
    int point = sighting_last_point(first);
    *injection = (Injection){INJECT_TEST, (guint)point, false};
    for (int i = 0; i < (int)plan->points->len; i++)
        if (plan_point(plan, i).kind == POINT_TRIGGER &&
            (sighting_reach(first, i) != PLACE_HAS_NO_CODE || plan->culprit)) {
            injection->point = (guint)(sighting_reach(first, i) == PLACE_REACHED ? i : point);
            return point >= 0 && plan_point(plan, point).step >= plan_point(plan, i).step;
        }
    injection->kind = INJECT_ANY_TEST;
    return point >= 0 && plan->finding->trigger.at.file && first->trigger != PLACE_MISSED;
}

static bool choose_second(const Plan *plan, const Sighting *first, Injection *injection)
{
    if (!plan->fault || !plan->path->len || first->end == END_BLOCKED || first->end == END_TERMINATED)
        return false;
    if (first->has_fault) {
        injection->awaits_handler = true;
        return first->injected && first->handler == PLACE_MISSED;
    }
    injection->awaits_handler = first->has_late_handler;
    return plan_exits(plan) ? choose_exit(plan, first, injection) : choose_test(plan, first, injection);
}

/* The first run injects the cause that the story names, and notes how far the command gets. If that brings no
 * fault, the second injects one at the last place that was reached. If it came too early for the exit
 * handler, the second waits for that. */
Confirmation *confirm_finding(const Experiment *experiment, const Finding *finding, GError **error)
{
    g_autoptr(Plan) plan = plan_new(finding);
    Injection injection = {INJECT_CAUSE, G_MAXUINT, false};
    g_autoptr(Sighting) first = run_command(experiment, plan, injection, error);
    if (!first)
        return NULL;
    if (!choose_second(plan, first, &injection))
        return outcome_of(experiment, plan, first, false);
    g_autoptr(Sighting) second = run_command(experiment, plan, injection, error);
    if (!second)
        return NULL;
    if (second->injected || second->has_fault || second->missing ||
        (second->awaited_handler && !first->injected))
        return outcome_of(experiment, plan, second, true);
    return outcome_of(experiment, plan, first,
                      injection.kind != INJECT_TEST || first->trigger != PLACE_MISSED);
}
