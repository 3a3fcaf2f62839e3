/* The run of a function with no body: a choice, a bound function or an outside one hands its parameters on.
 */
#include "rules/engine/interpret/run.h"

enum { NO_LOCK = G_MAXUINT };

static State *call_target(Run *run, const State *start, Function *target, guint32 site)
{
    const Function *function = run->function;
    Call call = {
        .site = site, .count = MAX_ARGUMENTS, .callee = target, .evidence = choice_evidence(function)};
    guint shift = target->kind == FUNCTION_CHOICE && target->choice == CHOICE_FUNCTOR;
    for (guint i = 0; i < call.count; i++)
        call.arguments[i] = i < shift ? run_fresh(run, site, 0, 0) : term_parameter(run->terms, i - shift);
    if (function->object)
        call.arguments[0] = function->object;
    call.result = term_parameter(run->terms, RESULT_PARAMETER);
    return run_call(run, run_copy(run, start), &call);
}

static void return_all(Run *run, State *states)
{
    for (State *state; (state = states_pop(&states));) {
        state_store(&run->memory, state, run_local(run, RETURN_LOCAL), state->returned);
        run_return(run, state);
    }
}

/* The length of the shortest path to a lock that a target is meant to take or release for its caller. */
static guint nearest_lock(const State *states)
{
    guint nearest = NO_LOCK;
    for (const State *state = states; state; state = state->next) {
        for (guint i = 0; i < state->hold_count; i++)
            if (!state->holds[i].leak && !(state->holds[i].mode & (HOLD_CHILD | HOLD_UNPROVEN)))
                nearest = MIN(nearest, state->holds[i].lock->depth);
        for (guint i = 0; i < state->released_count; i++)
            nearest = MIN(nearest, state->released[i]->depth);
    }
    return nearest;
}

/* The same, if the target is one of several and is small enough to be a wrapper. */
static guint wrapped_lock(const Function *choice, const Function *target, const State *states)
{
    return choice_evidence(choice) && target->body.op_count <= WRAPPER_OPS ? nearest_lock(states) : NO_LOCK;
}

/* A lock and its unlock, called through two pointers, belong to one implementation: the real one, a wrapper
 * of it, or one that does nothing. So both calls return as the most direct wrappers among their targets do.
 */
static State *call_targets(Run *run, const State *start)
{
    const Function *function = run->function;
    State *kept = NULL;
    guint least = NO_LOCK;
    for (guint i = 0; i < function->target_count; i++) {
        if (function_is_wide(function) &&
            !(function_passes(function, function->targets[i]->traits) & ~TRAIT_DISPATCHES))
            continue;
        State *states = call_target(run, start, function->targets[i], i);
        guint nearest = wrapped_lock(function, function->targets[i], states);
        if (nearest != least && (kept || nearest > least))
            run_note_loss(run, LOSS_WRAPPERS);
        if (nearest < least)
            run_drop(run, g_steal_pointer(&kept));
        least = MIN(least, nearest);
        if (nearest > least || function_is_wide(function))
            run_drop(run, states);
        else
            kept = states_append(kept, states);
    }
    return kept;
}

/* The locks behind a wide choice are too many for every caller to hear of. Who needs them can look. */
static void emit_dispatch(Run *run, const State *state)
{
    Trace step = run_step(run, &(Call){.evidence = choice_evidence(run->function)}, NULL);
    run_emit(
        run, state,
        (Effect){.kind = EFFECT_DISPATCH, .subject = term_code(run->terms, run->function), .path = &step});
}

void run_targets(Run *run, State *start)
{
    Function *function = run->function;
    return_all(run, function->kind == FUNCTION_OUTSIDE ? call_target(run, start, function, 0)
                                                       : call_targets(run, start));
    if (function_is_wide(function) && (function->traits & TRAIT_DISPATCHES))
        emit_dispatch(run, start);
    /* A pointer may also hold a function that was never seen. */
    if (function_is_wide(function) || (!run->outcomes && function->choice == CHOICE_POINTER))
        run_return(run, start);
    else
        run_drop(run, start);
}
