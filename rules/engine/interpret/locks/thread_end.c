/* A thread that ends itself: its stack unwinds, so guards and clean-up routines release their locks, and
 * other locks stay held for good. */
#include "rules/engine/interpret/run.h"
#include "rules/engine/program/control_flow.h"

#include <string.h>

enum { DEFERRED_ROUTINE, DEFERRED_ARGUMENT, DEFERRED_SWITCH };

static const Term *deferred_part(Run *run, const Call *call, guint part)
{
    return term_element(run->terms, call->arguments[0], term_constant(run->terms, part));
}

void run_defer(Run *run, State *state, const Call *call, const Action *action)
{
    if (!call->count)
        return;
    Function *routine =
        run_resolve_code(run, state, run_operand(run, call, action->a), call_operand_value(call, action->a));
    run_store(run, state, deferred_part(run, call, DEFERRED_ROUTINE),
              routine ? term_code(run->terms, routine) : term_constant(run->terms, 0));
    run_store(run, state, deferred_part(run, call, DEFERRED_ARGUMENT), run_operand(run, call, action->b));
}

static State *call_unless_zero(Run *run, State *state, Call *deferred, const Term *wanted)
{
    State *ways[] = {run_copy(run, state), state};
    for (guint i = 0; i < G_N_ELEMENTS(ways); i++)
        if (!run_assume(run, ways[i], wanted, i ? run->terms->zero : run->terms->nonzero))
            run_drop(run, g_steal_pointer(&ways[i]));
    return states_append(ways[0] ? run_call(run, ways[0], deferred) : NULL, ways[1]);
}

State *run_deferred(Run *run, State *state, const Call *call, const Action *action)
{
    if (!call->count)
        return state;
    const Term *routine = deferred_part(run, call, DEFERRED_ROUTINE);
    Call deferred = {.op = call->op, .site = call->site, .through = call->callee, .count = 1, .written = 1};
    deferred.callee = state_load(&run->memory, state, routine)->function;
    deferred.arguments[0] = state_load(&run->memory, state, deferred_part(run, call, DEFERRED_ARGUMENT));
    run_store(run, state, routine, term_constant(run->terms, 0));
    if (!deferred.callee)
        return state;
    const Term *wanted = action->a.kind ? run_operand(run, call, action->a) : term_constant(run->terms, 1);
    return call_unless_zero(run, state, &deferred, wanted);
}

/* What the state has stored in the field that the action names in this place, or NULL. */
static const Term *named_field(const State *state, const Call *call, const Action *action, guint place)
{
    for (guint i = 0; i < state->cell_count && call->count && place < g_strv_length((char **)action->names);
         i++) {
        const Term *address = state->cells[i].address;
        if (address->kind == TERM_FIELD && address->left == call->arguments[0] &&
            strcmp(sym_short_name(address->sym), action->names[place]) == 0)
            return state->cells[i].value;
    }
    return NULL;
}

bool run_knows_field_call(const State *state, const Call *call, const Action *action)
{
    const Term *routine = named_field(state, call, action, DEFERRED_ROUTINE);
    return routine && routine->kind == TERM_CODE;
}

State *run_field_call(Run *run, State *state, const Call *call, const Action *action)
{
    const Term *argument = named_field(state, call, action, DEFERRED_ARGUMENT);
    const Term *wanted = named_field(state, call, action, DEFERRED_SWITCH);
    Call deferred = {.op = call->op, .site = call->site, .through = call->callee, .count = 1, .written = 1};
    deferred.callee = named_field(state, call, action, DEFERRED_ROUTINE)->function;
    deferred.arguments[0] = argument ? argument : run_fresh(run, call->site, 1, 0);
    return call_unless_zero(run, state, &deferred, wanted ? wanted : run_fresh(run, call->site, 2, 0));
}

/* Without exceptions, a clean-up routine is reached by a long jump, which a run does not follow. */
static bool is_shielded(const Function *function, const Op *at)
{
    for (guint site = 0; site < function->body.op_count; site++) {
        const Function *callee = site_special_callee(function, site);
        if (callee && model_action(callee->model, ACTION_SHIELD) &&
            op_can_follow(function, function_site(function, site), at))
            return true;
    }
    return false;
}

/* What a catch clause does with the unwinding is not followed either, and a noexcept function aborts. */
static bool unwinds_out(const Run *run, const Op *at)
{
    return !at || (!run->layout.catcher[at->scope] && !function_has(run->function, SYMBOL_NOEXCEPT) &&
                   !is_shielded(run->function, at));
}

static State *run_clean_ups(Run *run, State *states, guint32 scope)
{
    const Body *body = &run->function->body;
    run->is_unwinding = true;
    for (; scope && states; scope = body->scopes[scope].parent)
        states = run_site(run, states, body->op_count + scope - 1);
    run->is_unwinding = false;
    return states;
}

void run_end_thread(Run *run, const State *state, const Op *at, const Effect *end)
{
    if (run->is_unwinding || state->is_speculative || !unwinds_out(run, at))
        return;
    State *states = run_clean_ups(run, run_copy(run, state), at ? at->scope : 0);
    for (State *left = states; left; left = left->next) {
        for (guint i = left->hold_count; i-- > 0;)
            if (left->holds[i].mode & HOLD_ONCE)
                state_remove_hold(left, i);
        run_note_leaks(run, left, end->path, true);
        run_emit(run, left, *end);
    }
    run_drop(run, states);
}
