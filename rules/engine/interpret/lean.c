/* What keeps the cost of a run in step with the size of its function.
 *
 * A long run turns **lean**: only locks keep its states apart, and they know little of the memory outside the
 * frame. If combinations of locks or the turns of its loops still multiply its steps, it is **spent**, and
 * keeps one state for each kind of lock. */
#include "rules/engine/interpret/run.h"

enum {
    FINE_STEPS = 300,
    LEAN_STEPS = 1000,
    LEAN_PASSES = 2, /* over the blocks that it has come to */
    LEAN_CELLS = 4,  /* that hold numbers or unknowns, and as many that hold other names for something */
};

bool run_is_lean(const Run *run)
{
    return !run->frame && run->steps + run->stored > FINE_STEPS;
}

bool run_is_spent(const Run *run)
{
    return !run->frame && run->steps > LEAN_STEPS && run->steps > run->passed * LEAN_PASSES;
}

static bool can_be_lost(const State *state, const Cell *cell)
{
    return term_object(cell->address)->kind != TERM_LOCAL && term_sym(cell->address) &&
           !(term_sym(cell->address)->symbol.flags & SYMBOL_SYSTEM) &&
           !(cell->value->flags & TERM_IS_LOOKUP) && cell->value->kind != TERM_CODE &&
           !state_holds(state, cell->address);
}

static bool is_alias(const Cell *cell)
{
    return term_is_entry(cell->value) && cell->value->kind != TERM_CONSTANT &&
           cell->value->kind != TERM_BINARY;
}

/* Such a test may choose which lock is taken, and later which is released. */
static bool is_tested(const State *state, const Cell *cell)
{
    for (guint i = 0; i < state->constraint_count; i++) {
        const Term *tested = term_operand(state->constraints[i].term);
        if (tested->left == cell->address || tested == term_operand(cell->value))
            return true;
    }
    return false;
}

void lean_trim(Run *run, State *state)
{
    run->handles_locks |= state->hold_count || state->released_count;
    guint kept[2] = {0};
    for (guint i = state->cell_count; i-- > 0;) {
        const Cell *cell = &state->cells[i];
        if (!can_be_lost(state, cell) || (run->handles_locks && is_tested(state, cell)))
            continue;
        if (++kept[is_alias(cell)] > LEAN_CELLS)
            state_lose_cell(&run->memory, state, i);
    }
}

void lean_note_lock(Run *run, const Term *lock)
{
    if (run_is_lean(run) && !term_is_entry(lock))
        run_note_loss(run, LOSS_VALUES);
}

bool lean_may_blur(const State *state, const Summary *summary)
{
    for (guint i = 0; i < state->hold_count; i++)
        if (state->holds[i].mode & HOLD_HOME_MADE)
            return false;
    guint cells = 0;
    for (guint i = 0; i < summary->outcome_count; i++) {
        const Snapshot *outcome = &summary->outcomes[i];
        if (outcome->hold_count || outcome->released_count || snapshot_has_lookup(outcome))
            return false;
        cells += outcome->cell_count;
    }
    return summary->outcome_count > 1 || cells > LEAN_CELLS;
}

static bool is_possible(Run *run, const State *state, const Call *call, const Snapshot *outcome)
{
    for (guint i = 0; i < outcome->constraint_count; i++) {
        const Constraint *constraint = &outcome->constraints[i];
        if (constraint_tests_argument(constraint) && term_is_entry(constraint->term) &&
            !range_overlaps(
                constraint->range,
                state_range(&run->memory, state, run_translate(run, state, call, constraint->term))))
            return false;
    }
    return true;
}

static const Term *result_of(const Snapshot *outcome)
{
    for (guint i = 0; i < outcome->cell_count; i++)
        if (outcome->cells[i].address->kind == TERM_LOCAL)
            return outcome->cells[i].value;
    return NULL;
}

static const Range *range_of_result(Terms *terms, const Snapshot *outcome)
{
    const Term *result = result_of(outcome);
    if (result && result->kind == TERM_CONSTANT)
        return range_between(terms, result->number, result->number);
    for (guint i = 0; i < outcome->constraint_count; i++)
        if (outcome->constraints[i].term == result)
            return outcome->constraints[i].range;
    return NULL;
}

State *lean_return(Run *run, State *state, const Call *call, const Summary *summary)
{
    const Snapshot *first = NULL;
    const Range *range = NULL;
    bool is_one_result = true;
    for (guint i = 0; i < summary->outcome_count; i++) {
        const Snapshot *outcome = &summary->outcomes[i];
        if (!is_possible(run, state, call, outcome))
            continue;
        const Range *own = range_of_result(run->terms, outcome);
        range = first ? range_join(run->terms, range, own) : own;
        first = first ? first : outcome;
        is_one_result &= result_of(outcome) == result_of(first);
    }
    if (!first) {
        run_drop(run, state);
        return NULL;
    }
    const Term *result = is_one_result && result_of(first) ? run_translate(run, state, call, result_of(first))
                                                           : run_fresh(run, call->site, 0, 0);
    run_invalidate(run, state, call);
    run_havoc(run, state, call);
    state->returned = result;
    if (call->result)
        state_store(&run->memory, state, call->result, run_fresh(run, call->site, 0, 0));
    if (range && result->kind == TERM_FRESH)
        state_constrain(state, result, range);
    run->is_blurred = true;
    return state;
}
