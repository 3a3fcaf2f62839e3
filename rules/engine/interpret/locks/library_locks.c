/* The actions of models for locks that a library allocates, and for guards whose bodies cannot be followed.
 */
#include "rules/engine/interpret/run.h"

/* What a guard remembers, as elements of it. */
enum { KEPT_LOCK, KEPT_MODE, KEPT_IS_HELD };

static void mark_recursive(Run *run, State *state, const Call *call, const Term *lock)
{
    Call marking = *call;
    marking.result = lock;
    run_mark_lock(run, state, &marking, &(Action){.kind = ACTION_RECURSIVE, .a.kind = OPERAND_RESULT});
}

/* The lock has no name until its address is stored, so the state remembers its kind till then. */
static void create_recursive(Run *run, State *state, const Call *call, const Action *action)
{
    const Term *lock = run_fresh(run, call->site, 1, 0);
    const Term *place = NULL;
    if (action->a.kind == OPERAND_RESULT) {
        state->returned = lock;
        place = call->op && call->op->target ? run_evaluate(run, state, call->op->target, call->site) : NULL;
    } else {
        place = run_operand(run, call, action->a);
        run_store(run, state, place, lock);
    }
    state_store(&run->memory, state, lock, run->solver->recursive);
    if (place)
        run_note_stored_mutex(run, state, call, place, lock);
}

static void return_lock_of(Run *run, State *state, const Call *call, const Action *action)
{
    const Term *owner = run_operand(run, call, action->a);
    const Term *all = term_global(run->terms, call->callee->sym);
    state->returned = owner->kind == TERM_CONSTANT ? term_element(run->terms, all, owner)
                                                   : term_field(run->terms, owner, call->callee->sym);
    if (action->recursive)
        mark_recursive(run, state, call, state->returned);
}

static const Term *kept(Run *run, const Call *call, guint what)
{
    return term_element(run->terms, call->arguments[0], term_constant(run->terms, what));
}

static void keep_number(Run *run, State *state, const Call *call, guint what, gint64 number)
{
    run_store(run, state, kept(run, call, what), term_constant(run->terms, number));
}

static void keep(Run *run, State *state, const Call *call, const Action *action)
{
    const Term *lock = run_operand(run, call, action->a);
    bool has_taken = false;
    for (guint i = 0; i < state->hold_count; i++)
        has_taken |= state->holds[i].lock == lock && state->holds[i].taken->op == call->op;
    run_store(run, state, kept(run, call, KEPT_LOCK), lock);
    keep_number(run, state, call, KEPT_MODE,
                (action->shared ? HOLD_SHARED : 0) | (action->recursive ? HOLD_RECURSIVE : 0));
    keep_number(run, state, call, KEPT_IS_HELD, has_taken);
}

static void release_kept(Run *run, State *state, const Call *call)
{
    const Term *lock = state_load(&run->memory, state, kept(run, call, KEPT_LOCK));
    if (!term_is_zero(lock) && !term_is_zero(state_load(&run->memory, state, kept(run, call, KEPT_IS_HELD))))
        run_release(run, state, lock);
    keep_number(run, state, call, KEPT_IS_HELD, 0);
}

static State *relock_kept(Run *run, State *state, const Call *call)
{
    const Term *is_held = state_load(&run->memory, state, kept(run, call, KEPT_IS_HELD));
    const Term *mode = state_load(&run->memory, state, kept(run, call, KEPT_MODE));
    Call locking = *call;
    locking.arguments[0] = state_load(&run->memory, state, kept(run, call, KEPT_LOCK));
    if (term_is_zero(locking.arguments[0]) || (is_held->kind == TERM_CONSTANT && is_held->number))
        return state;
    keep_number(run, state, call, KEPT_IS_HELD, 1);
    gint64 bits = mode->kind == TERM_CONSTANT ? mode->number : 0;
    Action lock = {.kind = ACTION_LOCK,
                   .a.kind = OPERAND_THIS,
                   .shared = bits & HOLD_SHARED,
                   .recursive = bits & HOLD_RECURSIVE};
    return run_lock_action(run, state, &locking, &lock);
}

State *run_library_lock_action(Run *run, State *state, const Call *call, const Action *action)
{
    if (action->kind == ACTION_NEW_LOCK)
        create_recursive(run, state, call, action);
    else if (action->kind == ACTION_LOCK_OF)
        return_lock_of(run, state, call, action);
    else if (call->count && action->kind == ACTION_KEEP)
        keep(run, state, call, action);
    else if (call->count && action->kind == ACTION_RELEASE_KEPT)
        release_kept(run, state, call);
    else if (call->count)
        return relock_kept(run, state, call);
    return state;
}
