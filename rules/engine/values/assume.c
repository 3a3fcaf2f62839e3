/* What a state knows of a term's value, and how a branch adds to that. */
#include "rules/engine/values/bits.h"
#include "rules/engine/values/state.h"

typedef struct {
    Terms *terms;
    const State *state;
    /* Only a test looks closely at a sum. A counter's range would otherwise grow on each turn of a loop. */
    bool is_test;
} Inquiry;

typedef struct {
    const Range *range;
    Bits bits;
} Known;

/* A conversion that loses nothing: `operand`, which fits `width`, plus `offset`. */
typedef struct {
    const Term *operand;
    gint64 offset;
    Width width;
} Source;

static Known know(const Inquiry *inquiry, const Term *term);

static bool is_on_the_way_to(const Term *lock, const Term *pointer)
{
    for (const Term *step = lock; step && step->kind != TERM_BINARY; step = step->left)
        if (step == pointer ||
            (term_is_content(step) && term_is_content(pointer) && step->left == pointer->left))
            return true;
    return false;
}

/* A pointer that was followed to take a lock is not null. Optional locking tests it again before it unlocks.
 */
static bool points_to_held(const State *state, const Term *term)
{
    for (guint i = 0; i < state->hold_count; i++)
        if (is_on_the_way_to(state->holds[i].lock, term))
            return true;
    return false;
}

/* What is known of the term itself, whatever is known of its operands. */
static const Range *own_range(Terms *terms, const State *state, const Term *term)
{
    switch (term->kind) {
    case TERM_CONSTANT:
        if (!term->single)
            ((Term *)term)->single = range_between(terms, term->number, term->number);
        return term->single;
    case TERM_CODE: /* a weak function may be missing */
        return term->function->kind == FUNCTION_OUTSIDE ? NULL : terms->nonzero;
    case TERM_STRING:
    case TERM_GLOBAL:
    case TERM_LOCAL:
    case TERM_FIELD:
    case TERM_ELEMENT:
        return terms->nonzero;
    default:
        break;
    }
    if ((term->flags & TERM_IS_NEW) || points_to_held(state, term))
        return terms->nonzero;
    const Constraint *constraint = state_constraint(state, term);
    return constraint ? constraint->range : NULL;
}

/* What the tests of `term & mask` have shown. */
static Bits tested_bits(const Inquiry *inquiry, const Term *term)
{
    Bits bits = {0};
    for (guint i = 0; i < inquiry->state->constraint_count; i++) {
        const Constraint *test = &inquiry->state->constraints[i];
        if (test->term->left != term || !term_applies(test->term, OPERATOR_AND))
            continue;
        guint64 mask = (guint64)test->term->right->number;
        const Range *possible = range_of_bits(inquiry->terms, (Bits){.zeros = ~mask});
        Bits masked = bits_of_range(range_meet(inquiry->terms, test->range, possible));
        bits = bits_meet(bits, (Bits){masked.zeros & mask, masked.ones});
    }
    return bits;
}

static bool find_source(const Term *term, Source *source)
{
    if (term_applies(term, OPERATOR_FLIP))
        *source = (Source){term->left, 0, -term->right->number};
    else if (term_applies(term, OPERATOR_WRAP) && term_applies(term->left, OPERATOR_ADD))
        *source = (Source){term->left->left, term->left->right->number, term->right->number};
    else
        return false;
    return true;
}

static const Range *as_sum(const Inquiry *inquiry, const Range *range)
{
    gint64 number;
    if (inquiry->is_test || range_is_single(range, &number))
        return range;
    return range_has(range, 0) ? NULL : inquiry->terms->nonzero;
}

static const Range *converted_range(const Inquiry *inquiry, const Source *source, Width width)
{
    Terms *terms = inquiry->terms;
    const Range *before = know(inquiry, source->operand).range;
    const Range *fitting = range_meet(terms, before, range_of_width(terms, source->width));
    const Range *after =
        range_wrapped(terms, range_is_empty(fitting) ? before : fitting, source->offset, width);
    return source->offset ? as_sum(inquiry, after) : after;
}

static const Range *compared_range(Terms *terms, Operator op, const Range *left, gint64 right)
{
    const Range *holds = range_compared(terms, op, right);
    return range_overlaps(left, holds) ? range_between(terms, range_includes(holds, left), 1) : terms->zero;
}

static const Range *range_with_constant(const Inquiry *inquiry, Operator op, const Range *left, gint64 right)
{
    Terms *terms = inquiry->terms;
    if (operator_is_comparison(op))
        return compared_range(terms, op, left, right);
    if (operator_is_conversion(op))
        return range_wrapped(terms, left, 0, right);
    if (op == OPERATOR_ADD)
        return as_sum(inquiry, range_moved(terms, left, right));
    if (op == OPERATOR_MUL && right == -1)
        return range_has(left, 0) ? NULL : terms->nonzero;
    if ((op != OPERATOR_REM && op != OPERATOR_UNSIGNED_REM) || right <= 0)
        return NULL;
    bool may_be_negative = op == OPERATOR_REM && range_overlaps(left, range_between(terms, G_MININT64, -1));
    return range_between(terms, may_be_negative ? 1 - right : 0, right - 1);
}

/* What is wrapped may overflow, so nothing that is known of it as a plain sum holds. */
static Known know_wrapped(const Inquiry *inquiry, const Term *sum, Width width)
{
    gint64 a;
    gint64 b;
    if (sum->kind != TERM_BINARY || !range_is_single(know(inquiry, sum->left).range, &a) ||
        !range_is_single(know(inquiry, sum->right).range, &b))
        return (Known){.range = range_of_width(inquiry->terms, width)};
    a = operator_apply(OPERATOR_CAST, operator_apply((Operator)sum->number, a, b), width);
    return (Known){.range = range_between(inquiry->terms, a, a)};
}

static Known know_binary(const Inquiry *inquiry, const Term *term)
{
    Terms *terms = inquiry->terms;
    Operator op = (Operator)term->number;
    Source source;
    if (find_source(term, &source))
        return (Known){.range = converted_range(inquiry, &source, term->right->number)};
    if (op == OPERATOR_WRAP)
        return know_wrapped(inquiry, term->left, term->right->number);
    Known left = know(inquiry, term->left);
    Known right = know(inquiry, term->right);
    gint64 a;
    gint64 b;
    Known result = {.bits = bits_apply(op, left.bits, right.bits)};
    if (!range_is_single(right.range, &b)) {
        result.range = operator_is_comparison(op) ? range_between(terms, 0, 1) : NULL;
    } else if (range_is_single(left.range, &a)) {
        a = operator_apply(op, a, b);
        result.range = range_between(terms, a, a);
    } else {
        result.range = range_with_constant(inquiry, op, left.range, b);
    }
    return result;
}

static Known know(const Inquiry *inquiry, const Term *term)
{
    Terms *terms = inquiry->terms;
    Known known = term->kind == TERM_BINARY ? know_binary(inquiry, term) : (Known){0};
    if (term->kind == TERM_CONSTANT)
        return (Known){own_range(terms, inquiry->state, term),
                       {~(guint64)term->number, (guint64)term->number}};
    known.bits = bits_meet(known.bits, tested_bits(inquiry, term));
    known.range = range_meet(terms, known.range, range_of_bits(terms, known.bits));
    known.range = range_meet(terms, known.range, own_range(terms, inquiry->state, term));
    known.bits = bits_meet(known.bits, bits_of_range(known.range));
    return known;
}

static const Range *range_of(Terms *terms, const State *state, const Term *term, bool is_test)
{
    return term->kind == TERM_BINARY ? know(&(Inquiry){terms, state, is_test}, term).range
                                     : own_range(terms, state, term);
}

const Range *state_range(const Memory *memory, const State *state, const Term *term)
{
    return range_of(memory->terms, state, term, term_is_comparison(term));
}

/* Adds numbers that the type does not have to its nearest end, as a comparison in that type would. The two
 * sides of a test then add up to everything. */
static const Range *with_open_ends(Terms *terms, const Range *range, Width width)
{
    const Range *type = range_of_width(terms, width);
    gint64 number;
    if (!type || range_is_single(range, &number))
        return range;
    Interval ends = type->at[0];
    bool opens_below = range_has(range, width < 0 ? ends.low : ends.high);
    if (range_has(range, ends.high))
        range = range_join(terms, range, range_compared(terms, OPERATOR_GT, ends.high));
    return opens_below ? range_join(terms, range, range_compared(terms, OPERATOR_LT, ends.low)) : range;
}

/* If the constraint can be put on an operand with nothing lost, restates it so. */
static bool restate(Terms *terms, const State *state, Constraint *constraint)
{
    const Term *term = constraint->term;
    const Range *range = constraint->range;
    Source source;
    if (term->kind != TERM_BINARY || term->right->kind != TERM_CONSTANT)
        return false;
    gint64 number = term->right->number;
    if (term_is_comparison(term)) {
        Operator op = (Operator)(range_has(range, 1) ? term->number : term->number ^ 1);
        *constraint = (Constraint){term->left, range_compared(terms, op, number)};
    } else if (term->number == OPERATOR_ADD && number != G_MININT64) {
        *constraint = (Constraint){term->left, range_moved(terms, range, -number)};
    } else if (find_source(term, &source)) {
        range = range_wrapped(terms, range_meet(terms, range, range_of_width(terms, number)),
                              operator_apply(OPERATOR_SUB, 0, source.offset), source.width);
        *constraint = (Constraint){source.operand, with_open_ends(terms, range, source.width)};
    } else if (term->number == OPERATOR_CAST &&
               range_includes(range_of_width(terms, number), range_of(terms, state, term->left, true))) {
        constraint->term = term->left;
    }
    return constraint->term != term;
}

/* Whether the earlier tests of masks, casts and comparisons of the operand can still all hold. */
static bool is_consistent(Terms *terms, const State *state, const Term *operand)
{
    for (guint i = 0; i + 1 < state->constraint_count; i++) {
        const Term *tested = state->constraints[i].term;
        if (tested->kind == TERM_BINARY && term_contains(tested, operand) &&
            range_is_empty(range_of(terms, state, tested, true)))
            return false;
    }
    return true;
}

bool state_assume(const Memory *memory, State *state, const Term *term, const Range *range)
{
    Terms *terms = memory->terms;
    const Range *known = range_of(terms, state, term, true);
    if (range_includes(range, known))
        return !range_is_empty(known);
    if (!range_overlaps(range, known))
        return false;
    Constraint restated = {term, range};
    if (restate(terms, state, &restated))
        return state_assume(memory, state, restated.term, restated.range);
    /* What the operands tell is left out, as it would outlive a merge with the opposite test. */
    state_constrain(
        state, term,
        range_meet(terms, term_is_comparison(term) ? known : own_range(terms, state, term), range));
    return is_consistent(terms, state, term_operand(term));
}
