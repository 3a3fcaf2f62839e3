#include "analyzer/confirm/confirm.h"

#include "analyzer/confirm/run.h"
#include "analyzer/confirm/stacks.h"

bool confirm_can_try(const Finding *finding)
{
    g_autoptr(Plan) plan = plan_new(finding);
    return plan != NULL;
}

static Reach reach_of(const Sighting *sighting, guint point)
{
    return g_array_index(sighting->points, Reach, point);
}

/* -1 if there is none. */
static int last_reached(const Sighting *sighting)
{
    int point = (int)sighting->points->len - 1;
    while (point >= 0 && reach_of(sighting, point) != PLACE_REACHED)
        point--;
    return point;
}

/* With no point reached, a run that took the lock is at the story's place only if that cannot be told. */
static bool choose_exit(const Plan *plan, const Sighting *first, Injection *injection)
{
    int point = last_reached(first);
    *injection = (Injection){point < 0 ? INJECT_AFTER_HOLD : INJECT_EXIT, (guint)point};
    bool has_test = plan->points->len && plan_point(plan, 0).kind == POINT_TRIGGER;
    bool is_missed = plan->points->len && reach_of(first, 0) == PLACE_MISSED &&
                     (has_test || first->trigger != PLACE_REACHED);
    return point >= 0 || (first->hold == PLACE_REACHED && !is_missed);
}

/* The test is turned from its own line. If it is in a function off the path, or has no code, the way from the
 * last point is forced. */
static bool choose_test(const Plan *plan, const Sighting *first, Injection *injection)
{
    int point = last_reached(first);
    for (int i = 0; i <= point; i++)
        if (plan_point(plan, i).kind == POINT_TRIGGER && reach_of(first, i) == PLACE_REACHED) {
            *injection = (Injection){INJECT_TEST, i};
            return true;
        }
    *injection = (Injection){INJECT_ANY_TEST, (guint)point};
    return point >= 0 && plan->finding->trigger.at.file && first->trigger != PLACE_MISSED;
}

static bool choose_second(const Plan *plan, const Sighting *first, Injection *injection)
{
    if (first->has_fault || first->end == END_BLOCKED || !plan->fault || !plan->path->len)
        return false;
    return plan_exits(plan) ? choose_exit(plan, first, injection) : choose_test(plan, first, injection);
}

static char *spell_end(const Experiment *experiment, const Sighting *sighting)
{
    const Step *top = sighting->stack ? stack_top(sighting->stack) : NULL;
    g_autofree char *where = top && top->function ? g_strconcat(" in ", top->function, NULL) : g_strdup("");
    const char *how = sighting->how ? sighting->how : "";
    if (sighting->end == END_TIMED_OUT)
        return g_strdup_printf("was still running%s after %g s%s%s", where, experiment->timeout,
                               g_str_has_prefix(how, "while") ? ", " : "",
                               g_str_has_prefix(how, "while") ? how : "");
    return g_strdup_printf("%s %s%s", sighting->end == END_EXITED ? "ended" : "died", how, where);
}

static char *spell_miss(const Plan *plan, const Sighting *sighting)
{
    const Step *first = plan->hold ? plan->hold : plan_step(plan, 0);
    if (!sighting->has_story)
        return g_strdup_printf("loaded no code of %s that has debug information", first->at.file);
    guint next = last_reached(sighting) + 1;
    if (next == plan->points->len || (!next && sighting->hold == PLACE_MISSED))
        return g_strdup_printf("never got to %s:%u", first->at.file, first->at.line);
    const Location *at = plan_point_location(plan, next);
    return g_strdup_printf("never got to %s:%u%s", at->file, at->line,
                           plan->hold ? " with the lock held" : "");
}

static Confirmation *conclude(ConfirmationOutcome outcome, char *text)
{
    Confirmation *confirmation = confirmation_new(outcome);
    confirmation->text = text;
    return confirmation;
}

static char *spell_consequence(const Plan *plan, const Sighting *sighting)
{
    const Step *wait = plan->wait;
    if (sighting->end == END_BLOCKED)
        return g_strdup_printf("the process blocked on '%s' in %s", wait->subject, wait->function);
    if (wait)
        return g_strdup_printf("locking '%s' in %s threw, and the process reached std::terminate",
                               wait->subject, wait->function);
    return g_strdup_printf("an exception under %s made the process reach std::terminate",
                           plan_step(plan, 0)->function);
}

/* `was_there` if the place was reached, so that a fault was due. */
static Confirmation *judge(const Experiment *experiment, const Plan *plan, const Sighting *sighting,
                           bool was_there)
{
    if (sighting->end == END_BLOCKED || sighting->end == END_TERMINATED)
        return conclude(CONFIRMATION_CONFIRMED, spell_consequence(plan, sighting));
    g_autofree char *end = spell_end(experiment, sighting);
    bool has_ended = sighting->end == END_EXITED;
    if (sighting->has_fault || sighting->injected)
        return conclude(
            has_ended ? CONFIRMATION_SURVIVED : CONFIRMATION_INCONCLUSIVE,
            g_strdup_printf("the process %s%s", end, has_ended ? "" : ", which is not what was predicted"));
    if (was_there)
        return conclude(
            CONFIRMATION_INCONCLUSIVE,
            g_strdup_printf("the command got to the place, but the fault could not be injected; it %s", end));
    g_autofree char *miss = spell_miss(plan, sighting);
    return conclude(CONFIRMATION_NOT_REACHED, g_strdup_printf("the command %s; it %s", miss, end));
}

static Confirmation *with_evidence(Confirmation *confirmation, Sighting *sighting)
{
    confirmation->injected = g_steal_pointer(&sighting->injected);
    confirmation->injected_at = sighting->injected_at;
    sighting->injected_at.file = NULL;
    if (sighting->stack) {
        g_ptr_array_unref(confirmation->stack);
        confirmation->stack = g_steal_pointer(&sighting->stack);
    }
    return confirmation;
}

static void admit_shortcut(const Plan *plan, Injection injection, Confirmation *confirmation)
{
    bool is_last = injection.kind == INJECT_EXIT && plan_point(plan, injection.point).kind == POINT_LINE &&
                   plan_point(plan, injection.point).step + 1 == plan->path->len;
    if (is_last)
        return;
    g_autofree char *text = confirmation->text;
    const Location *at = &plan_step(plan, plan->path->len - 1)->at;
    confirmation->text =
        g_strdup_printf("%s; the rest of the way to %s:%u was not run", text, at->file, at->line);
}

/* The first run injects the cause that the story names, and notes how far the command gets. If that brings no
 * fault, the second injects one at the last place that was reached. */
Confirmation *confirm_finding(const Experiment *experiment, const Finding *finding, GError **error)
{
    g_autoptr(Plan) plan = plan_new(finding);
    g_autoptr(Sighting) first = run_command(experiment, plan, (Injection){INJECT_CAUSE, G_MAXUINT}, error);
    if (!first)
        return NULL;
    Injection injection;
    if (!choose_second(plan, first, &injection))
        return with_evidence(judge(experiment, plan, first, false), first);
    g_autoptr(Sighting) second = run_command(experiment, plan, injection, error);
    if (!second)
        return NULL;
    Sighting *telling = second->injected || second->has_fault || !first->injected ? second : first;
    Confirmation *confirmation = judge(experiment, plan, telling, true);
    if (plan_exits(plan) && second->injected)
        admit_shortcut(plan, injection, confirmation);
    return with_evidence(confirmation, telling);
}
