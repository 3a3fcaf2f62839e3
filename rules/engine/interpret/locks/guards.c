/* Locks that a guard object will release. Such a hold is followed only as far as its guard is: once that goes
 * into a container or some other object on the heap, nothing says when it ends. */
#include "rules/engine/interpret/run.h"

static bool is_in_sight(const Term *address)
{
    TermKind kind = term_object(address)->kind;
    return kind == TERM_LOCAL || kind == TERM_PARAMETER;
}

static bool is_owned_in_sight(const State *state, const Term *object)
{
    for (guint i = 0; i < state->cell_count; i++)
        if (state->cells[i].value == object && is_in_sight(state->cells[i].address))
            return true;
    return false;
}

static bool guard_is_in_sight(const State *state, const Term *lock)
{
    for (guint i = 0; i < state->cell_count; i++) {
        const Cell *cell = &state->cells[i];
        if (term_is_within(lock, cell->value) &&
            (is_in_sight(cell->address) || is_owned_in_sight(state, term_object(cell->address))))
            return true;
    }
    return false;
}

static void forget_hold(Run *run, State *state, guint index)
{
    run_note_loss(run, LOSS_GUARD);
    state_remove_hold(state, index);
}

/* In a replay, the guard of a caller's hold is safe in that caller's frame. */
static void forget_lost(Run *run, State *state)
{
    for (guint i = state->hold_count; i-- > 0;)
        if (state->holds[i].has_guard && state->holds[i].taken->function == run->function &&
            !guard_is_in_sight(state, state->holds[i].lock))
            forget_hold(run, state, i);
}

/* A guard's own methods find the lock in the guard, where their caller put it. */
void guards_leave_function(Run *run, State *state)
{
    bool is_guard = model_action(run->function->model, ACTION_GUARD);
    bool is_constructor = function_has(run->function, SYMBOL_CONSTRUCTOR);
    for (guint i = 0; i < state->hold_count; i++) {
        Hold *hold = &state->holds[i];
        hold->has_guard |= is_guard || (is_constructor && guard_is_in_sight(state, hold->lock));
    }
    for (guint i = state->hold_count; i-- > 0 && !is_guard;) {
        const Term *lock = state->holds[i].lock;
        bool is_callers = lock->kind == TERM_INITIAL && term_is_entry(lock);
        if (state->holds[i].has_guard && !is_callers && !guard_is_in_sight(state, lock))
            forget_hold(run, state, i);
    }
}

void guards_before_call(Run *run, State *state, const Summary *summary)
{
    for (guint i = 0; i < summary->outcome_count && state->hold_count; i++)
        for (guint k = 0; k < summary->outcomes[i].released_count; k++)
            if (!term_sym(summary->outcomes[i].released[k]))
                forget_lost(run, state);
}

void guards_end_unseen(Run *run, State *state, const Term *guard)
{
    for (guint i = 0; i < state->cell_count; i++) {
        guint place = holds_find(state->holds, state->hold_count, state->cells[i].value);
        if (place < state->hold_count && term_is_within(state->cells[i].address, guard))
            forget_hold(run, state, place);
    }
}
