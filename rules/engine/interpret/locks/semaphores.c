/* Semaphores. Each is held from a wait to a post, like a lock. The engine keeps only the holds of one that
 * starts at one, which is marked as a recursive mutex would be, and that its taker gives back. */
#include "rules/engine/interpret/run.h"
#include "rules/engine/program/named.h"

static bool is_one(Run *run, const Call *call, Operand amount)
{
    bool is_given = amount.kind && operand_index(call->callee, amount) < call->count;
    return !is_given || run_operand(run, call, amount) == term_constant(run->terms, 1);
}

void semaphore_start(Run *run, const State *state, const Call *at, const Term *semaphore, const Term *count)
{
    const Term *start = term_field(run->terms, semaphore, named_made_up(run->codebase, STARTS_AT_ONE));
    Trace step = run_step(run, at, NULL);
    State *marked = run_copy(run, state);
    bool can_be_known = count->kind == TERM_CONSTANT || term_operand(count)->kind == TERM_PARAMETER;
    if (can_be_known && term_object(start)->kind != TERM_LOCAL &&
        run_assume(run, marked, count, range_between(run->terms, 1, 1)))
        run_emit_rising(run, marked, (Effect){.kind = EFFECT_RECURSIVE, .subject = start, .path = &step});
    run_drop(run, marked);
}

State *run_semaphore_action(Run *run, State *state, const Call *call, const Action *action)
{
    const Term *semaphore = run_operand(run, call, action->a);
    if (action->kind == ACTION_START_COUNT) {
        semaphore_start(run, state, call, semaphore, run_operand(run, call, action->b));
        return state;
    }
    if (!is_one(run, call, action->b) || semaphore_is_signal(semaphore))
        return state;
    if (action->kind == ACTION_GIVE_ONE) {
        run_release(run, state, semaphore);
        return state;
    }
    Hold hold = run_hold(run, call, semaphore, HOLD_SEMAPHORE);
    if (action->attempt)
        return run_attempt(run, state, call, hold, action->attempt);
    run_take(run, state, hold);
    return state;
}
