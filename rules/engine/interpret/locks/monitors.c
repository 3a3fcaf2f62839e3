/* The stores that take and release a monitor; see home_made.h. */
#include "rules/engine/graph/home_made.h"
#include "rules/engine/interpret/run.h"

/* The monitor's own mutex is free while the taker waits, so it is in no order with the gate. */
static void wait_for_gate(Run *run, const State *state, Hold hold)
{
    State *waiting = run_copy(run, state);
    if (waiting->hold_count)
        state_remove_hold(waiting, waiting->hold_count - 1);
    run_take(run, waiting, hold);
    run_drop(run, waiting);
}

/* The taker comes here whatever it first found in the monitor's variables. */
static void forget_tests(State *state, const Sym *gate)
{
    for (guint i = state->constraint_count; i-- > 0;) {
        const Term *tested = term_operand(state->constraints[i].term);
        const Sym *sym = term_is_content(tested) ? tested->left->sym : NULL;
        if (sym && sym->owner == gate->owner && (sym == gate || !(sym->symbol.flags & SYMBOL_POINTER)))
            state_remove_constraint(state, i);
    }
}

void monitors_store(Run *run, State *state, const Op *op, const Term *address, const Term *value)
{
    const MonitorStep *step = monitor_step(run->function, op);
    if (!step)
        return;
    const Term *gate = address->kind == TERM_FIELD ? term_field(run->terms, address->left, step->gate)
                                                   : term_global(run->terms, step->gate);
    if (step->kind == MONITOR_START) {
        semaphore_start(run, state, &(Call){.op = op}, gate, value);
        return;
    }
    if (step->kind == MONITOR_RELEASE) {
        run_release(run, state, gate);
        return;
    }
    guint mode = step->is_semaphore ? HOLD_SEMAPHORE : HOLD_MONITOR;
    Hold hold = run_hold(run, &(Call){.op = op}, gate, mode | (step->is_shared ? HOLD_SHARED : 0));
    forget_tests(state, step->gate);
    if (step->kind == MONITOR_TAKE)
        wait_for_gate(run, state, hold);
    run_acquire(run, state, hold);
}
