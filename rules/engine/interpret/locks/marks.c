/* The actions of models that say what kind of mutex one is. */
#include "rules/engine/interpret/run.h"

static void emit_mark(Run *run, const State *state, const Call *call, Effect mark)
{
    Trace step = run_step(run, call, NULL);
    mark.path = &step;
    run_emit_rising(run, state, mark);
}

/* Attributes hold a truth value: whether they say "recursive". Those that nothing has set do not. */
static bool attributes_may_be_recursive(Run *run, State *state, const Term *attributes, Effect *effect)
{
    if (!run_assume(run, state, attributes, run->terms->nonzero))
        return false;
    const Term *truth = state_load(&run->memory, state, attributes);
    if (truth->left == attributes && term_object(attributes)->kind != TERM_LOCAL) {
        effect->attributes = attributes;
        return true;
    }
    return state_range(&run->memory, state, truth) && run_assume(run, state, truth, run->terms->nonzero);
}

void run_mark_lock(Run *run, State *state, const Call *call, const Action *action)
{
    Effect effect = {.kind = EFFECT_RECURSIVE, .subject = run_operand(run, call, action->a)};
    const Term *given = action->b.kind ? run_operand(run, call, action->b) : NULL;
    State *recursive = run_copy(run, state);
    bool is_possible = !given;
    if (given && action->b_is_attributes) {
        is_possible = attributes_may_be_recursive(run, recursive, given, &effect);
    } else if (given) {
        const Term *truth = term_binary(run->terms, action->number_is_mask ? OPERATOR_AND : OPERATOR_EQ,
                                        given, term_constant(run->terms, action->number));
        is_possible = run_assume(run, recursive, truth, run->terms->nonzero);
        run_store(run, state, effect.subject, truth);
    }
    if (is_possible && term_object(effect.subject)->kind != TERM_LOCAL)
        emit_mark(run, recursive, call, effect);
    run_drop(run, recursive);
    if (action->b_is_attributes)
        state->returned = term_constant(run->terms, 0);
}
