#include "analyzer/confirm/outcome.h"

#include "analyzer/confirm/trail/stacks.h"

static char *spell_end(const Experiment *experiment, const Sighting *sighting)
{
    static const char *const waits[] = {
        [BLOCK_HELD_BY_ANOTHER] = ", for a mutex that is not its own",
        [BLOCK_DOUBTFUL] = ", and another thread could still end the wait",
    };
    const Step *top = sighting->stack ? stack_top(sighting->stack) : NULL;
    g_autofree char *where = top && top->function ? g_strconcat(" in ", top->function, NULL) : g_strdup("");
    if (sighting->end == END_EXITED)
        return g_strdup_printf("ended with status %u", sighting->status);
    if (sighting->end == END_CRASHED)
        return g_strdup_printf("died of %s%s", sighting->signal ? sighting->signal : "a signal", where);
    if (sighting->block == BLOCK_ELSEWHERE)
        return g_strdup_printf("blocked%s on a mutex that it holds", where);
    const char *wait = sighting->block < G_N_ELEMENTS(waits) ? waits[sighting->block] : NULL;
    return g_strdup_printf("was still %s%s after %g s%s", wait ? "waiting" : "running", where,
                           experiment->timeout, wait ? wait : "");
}

static char *spell_miss(const Plan *plan, const Sighting *sighting)
{
    const Step *first = plan->hold ? plan->hold : plan_step(plan, 0);
    if (!sighting->has_story)
        return g_strdup_printf("loaded no code of %s, or none that was built with -g", first->at.file);
    guint next = sighting_last_point(sighting) + 1;
    bool is_first = !next && sighting->hold != PLACE_REACHED;
    while (next < plan->points->len && sighting_reach(sighting, next) != PLACE_MISSED)
        next++;
    if (next == plan->points->len && sighting->hold != PLACE_MISSED)
        return g_strdup_printf("was not seen at %s:%u, which the compiler may have dropped or optimised",
                               first->at.file, first->at.line);
    const Location *at = is_first ? &first->at : plan_point_location(plan, next);
    return g_strdup_printf("never got to %s:%u%s%s", at->file, at->line,
                           plan->hold && !is_first ? " with the lock held" : "",
                           sighting->awaited_handler ? " once the handler was registered" : "");
}

static char *spell_consequence(const Plan *plan, const Sighting *sighting)
{
    const Step *wait = plan->wait;
    if (plan->waits_for_thread)
        return g_strdup_printf(sighting->end == END_BLOCKED
                                   ? "the process blocked in %s, with every thread waiting"
                                   : "the wait in %s threw, and the process reached std::terminate",
                               wait->function);
    if (sighting->end == END_BLOCKED)
        return g_strdup_printf("the process blocked on '%s' in %s", wait->subject, wait->function);
    if (wait)
        return g_strdup_printf("locking '%s' in %s threw, and the process reached std::terminate",
                               wait->subject, wait->function);
    return g_strdup_printf("an exception under %s made the process reach std::terminate",
                           plan_step(plan, 0)->function);
}

static Confirmation *conclude(ConfirmationOutcome outcome, char *text)
{
    Confirmation *confirmation = confirmation_new(outcome);
    confirmation->text = text;
    return confirmation;
}

static Confirmation *judge(const Experiment *experiment, const Plan *plan, const Sighting *sighting,
                           bool was_there)
{
    if (sighting->end == END_BLOCKED || sighting->end == END_TERMINATED)
        return conclude(CONFIRMATION_CONFIRMED, spell_consequence(plan, sighting));
    g_autofree char *end = spell_end(experiment, sighting);
    if ((sighting->has_fault || sighting->injected) && sighting->end == END_EXITED)
        return conclude(
            CONFIRMATION_SURVIVED,
            g_strdup_printf("the process %s%s", end,
                            sighting->handler == PLACE_MISSED ? ", and had not registered the handler" : ""));
    if (sighting->has_fault || sighting->injected)
        return conclude(CONFIRMATION_INCONCLUSIVE,
                        g_strdup_printf("the process %s, which is not what was predicted", end));
    if (sighting->missing)
        return conclude(
            CONFIRMATION_NOT_REACHED,
            g_strdup_printf("the binary has no call of %s at %s:%u; it may be built with other flags",
                            sighting->missing->callee, sighting->missing->at.file,
                            sighting->missing->at.line));
    if (was_there && !sighting->awaited_handler)
        return conclude(
            CONFIRMATION_INCONCLUSIVE,
            g_strdup_printf("the command got to the place, but the fault could not be injected; it %s", end));
    g_autofree char *miss = spell_miss(plan, sighting);
    return conclude(CONFIRMATION_NOT_REACHED, g_strdup_printf("the command %s; it %s", miss, end));
}

static void admit_shortcut(const Plan *plan, Confirmation *confirmation)
{
    g_autofree char *text = confirmation->text;
    const Location *at = &plan_last_step(plan)->at;
    confirmation->text =
        g_strdup_printf("%s; the rest of the way to %s:%u was not run", text, at->file, at->line);
}

Confirmation *outcome_of(const Experiment *experiment, const Plan *plan, Sighting *sighting, bool was_there)
{
    Confirmation *confirmation = judge(experiment, plan, sighting, was_there);
    if (sighting->exited_early)
        admit_shortcut(plan, confirmation);
    confirmation->injected = g_steal_pointer(&sighting->injected);
    confirmation->injected_at = sighting->injected_at;
    sighting->injected_at.file = NULL;
    if (sighting->stack) {
        g_ptr_array_unref(confirmation->stack);
        confirmation->stack = g_steal_pointer(&sighting->stack);
    }
    return confirmation;
}
