/* What a state knows of a term's value, and how a branch adds to that. */
#include "rules/engine/values/state.h"

static bool is_comparison(const Term *term)
{
    return term->kind == TERM_BINARY && term->number <= OPERATOR_LE;
}

static const Range *binary_range(const Memory *memory, const State *state, const Term *term)
{
    Terms *terms = memory->terms;
    const Range *left = state_range(memory, state, term->left);
    gint64 a;
    gint64 b;
    if (range_is_single(state_range(memory, state, term->right), &b)) {
        if (range_is_single(left, &a)) {
            a = operator_apply((Operator)term->number, a, b);
            return range_between(terms, a, a);
        }
        const Range *holds = is_comparison(term) ? range_compared(terms, (Operator)term->number, b) : NULL;
        if (holds && !range_overlaps(left, holds))
            return terms->zero;
        if (holds && range_includes(holds, left))
            return range_between(terms, 1, 1);
    }
    return is_comparison(term) ? range_between(terms, 0, 1) : NULL;
}

/* Optional locking tests the pointer again before it unlocks. */
static bool points_to_held(const State *state, const Term *term)
{
    for (guint i = 0; i < state->hold_count && term_is_content(term); i++)
        if (term_is_content(state->holds[i].lock) && state->holds[i].lock->left == term->left)
            return true;
    return false;
}

const Range *state_range(const Memory *memory, const State *state, const Term *term)
{
    switch (term->kind) {
    case TERM_CONSTANT:
        return range_between(memory->terms, term->number, term->number);
    case TERM_CODE: /* a weak function may be missing */
        return term->function->kind == FUNCTION_OUTSIDE ? NULL : memory->terms->nonzero;
    case TERM_STRING:
    case TERM_GLOBAL:
    case TERM_LOCAL:
    case TERM_FIELD:
    case TERM_ELEMENT:
        return memory->terms->nonzero;
    default:
        break;
    }
    if ((term->flags & TERM_IS_NEW) || points_to_held(state, term))
        return memory->terms->nonzero;
    const Constraint *constraint = state_constraint(state, term);
    const Range *known = constraint ? constraint->range : NULL;
    return term->kind == TERM_BINARY ? range_meet(memory->terms, known, binary_range(memory, state, term))
                                     : known;
}

bool state_assume(const Memory *memory, State *state, const Term *term, const Range *range)
{
    const Range *known = state_range(memory, state, term);
    if (range_includes(range, known))
        return !range_is_empty(known);
    const Range *both = range_meet(memory->terms, known, range);
    gint64 truth;
    if (range_is_empty(both))
        return false;
    if (is_comparison(term) && term->right->kind == TERM_CONSTANT && range_is_single(both, &truth)) {
        Operator op =
            (Operator)(truth ? term->number : term->number ^ 1); /* operators come in opposite pairs */
        return state_assume(memory, state, term->left,
                            range_compared(memory->terms, op, term->right->number));
    }
    state_constrain(state, term, both);
    return true;
}
