/* The sites that take and release locks, for the view of them. No rule reads these. */
#include "rules/engine/graph/home_made.h"
#include "rules/engine/interpret/run.h"

static bool tells(const Run *run)
{
    return run->dialogue && function_is_project(run->function);
}

static void tell(const Run *run, guint32 site, const Hold *hold, LockAction action)
{
    if (hold->lock->kind == TERM_CONSTANT || run->instance->context.count)
        return;
    guint mode = hold->mode & (HOLD_SHARED | HOLD_UNPROVEN | HOLD_CHILD | HOLD_HOME_MADE);
    const Term *terms[] = {hold->lock, term_constant(run->terms, mode), term_constant(run->terms, action)};
    run_ask(run, (Question){TELL_LOCK, site, .leak = hold->leak, .terms = terms,
                            .term_count = G_N_ELEMENTS(terms)});
}

void tell_take(const Run *run, const Hold *hold)
{
    if (tells(run) && hold->taken->op)
        tell(run, function_op_number(run->function, hold->taken->op) - 1, hold, LOCK_TAKE);
}

static bool ends_in_attempt(const Trace *taken)
{
    const Trace *end = trace_end(taken);
    const MonitorStep *step = monitor_step(end->function, end->op);
    const Model *model = end->callee ? end->callee->model : NULL;
    for (guint i = 0; model && i < model->action_count; i++)
        if (model->actions[i].attempt)
            return true;
    return step && step->kind == MONITOR_TRY;
}

void tell_hold(const Run *run, const Hold *hold)
{
    if (!tells(run) || !hold->taken->op)
        return;
    bool is_try = (hold->mode & HOLD_UNPROVEN) || (!(hold->mode & HOLD_SPIN) && ends_in_attempt(hold->taken));
    tell(run, function_op_number(run->function, hold->taken->op) - 1, hold, is_try ? LOCK_TRY : LOCK_TAKE);
}

/* A state may take the release of one lock for that of a like one which it holds. */
void tell_release(const Run *run, const Term *lock, const Hold *held)
{
    if (!tells(run) || run->releasing == NO_SITE)
        return;
    if (held->lock == lock || (held->lock && !term_sym(lock)))
        tell(run, run->releasing, &(Hold){held->lock, .mode = held->mode & ~(guint)HOLD_UNPROVEN},
             LOCK_RELEASE);
    else
        tell(run, run->releasing, &(Hold){.lock = lock}, LOCK_HAND_BACK);
}

/* The callee has no name for the lock that it is given, so this is the site that says which one it is. */
void tell_given_take(const Run *run, const Call *call, const Effect *callees, const Term *lock)
{
    if (callees->kind == EFFECT_TAKE && tells(run) && !effect_rises(callees) &&
        callees->subject->kind == TERM_PARAMETER && term_sym(lock))
        tell(run, call->site,
             &(Hold){lock, .mode = (callees->mode & HOLD_SHARED) | take_home_made_mode(callees->path)},
             LOCK_TAKE);
}

/* Only the wait itself counts, and not each call that leads to it. */
void tell_retake(const Run *run, const Term *lock, const Trace *wait)
{
    if (!tells(run) || !wait->op || wait->next)
        return;
    guint32 site = function_op_number(run->function, wait->op) - 1;
    tell(run, site, &(Hold){.lock = lock}, LOCK_RELEASE);
    tell(run, site, &(Hold){.lock = lock}, LOCK_TAKE);
}
