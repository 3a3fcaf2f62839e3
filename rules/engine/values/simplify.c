/* Binary terms in a normal form. Each helper returns NULL if it has nothing to simplify. */
#include "rules/engine/values/term.h"

static const Term *with(Terms *terms, Operator op, const Term *left, gint64 right)
{
    return term_binary(terms, op, left, term_constant(terms, right));
}

static const Term *as_written(Terms *terms, Operator op, const Term *left, const Term *right)
{
    return term_like(terms, &(Term){.kind = TERM_BINARY, .number = op, .left = left, .right = right});
}

/* The low bits that a conversion keeps. */
static gint64 kept_bits(Width width)
{
    return operator_apply(OPERATOR_CAST, -1, ABS(width));
}

static bool is_cast(const Term *term)
{
    return term_applies(term, OPERATOR_CAST) || term_applies(term, OPERATOR_FLIP);
}

/* Keeps a counter in the form x + k, so that an increment and a decrement cancel. */
static const Term *simplify_sum(Terms *terms, const Term *left, gint64 number)
{
    gint64 total;
    if (term_applies(left, OPERATOR_ADD) && !__builtin_add_overflow(left->right->number, number, &total))
        return with(terms, OPERATOR_ADD, left->left, total);
    return number ? NULL : left;
}

/* The same for a counter that wraps. */
static const Term *simplify_wrap(Terms *terms, const Term *sum, Width width)
{
    if (sum->kind != TERM_BINARY || (sum->number != OPERATOR_ADD && sum->number != OPERATOR_SUB))
        return sum;
    const Term *inner = sum->left;
    if (!term_applies(sum, OPERATOR_ADD) || !term_applies(inner, OPERATOR_WRAP) ||
        inner->right->number != width || !term_applies(inner->left, OPERATOR_ADD))
        return NULL;
    gint64 total = operator_apply(OPERATOR_ADD, inner->left->right->number, sum->right->number);
    return with(terms, OPERATOR_WRAP,
                with(terms, OPERATOR_ADD, inner->left->left, total & kept_bits(width) ? total : 0), width);
}

static const Term *simplify_cast(Terms *terms, Operator op, const Term *left, Width width)
{
    if (term_is_comparison(left))
        return width == -1 ? NULL : left;
    if (!is_cast(left))
        return NULL;
    Width inner = left->right->number;
    if (width_includes(width, inner))
        return left;
    if (op == OPERATOR_FLIP && left->number == OPERATOR_FLIP && inner == -width)
        return left->left;
    return kept_bits(width) & ~kept_bits(inner) ? NULL : with(terms, OPERATOR_CAST, left->left, width);
}

static const Term *simplify_mask(Terms *terms, const Term *left, gint64 mask)
{
    if (mask == 0 || mask == -1)
        return mask ? left : term_constant(terms, 0);
    bool sets = term_applies(left, OPERATOR_OR);
    if (sets && !(mask & ~left->right->number))
        return term_constant(terms, mask);
    if ((sets && !(mask & left->right->number)) ||
        (is_cast(left) && !(mask & ~kept_bits(left->right->number))))
        return with(terms, OPERATOR_AND, left->left, mask);
    return NULL;
}

static const Term *simplify_bits(Terms *terms, Operator op, const Term *left, gint64 number)
{
    if (term_applies(left, op))
        return with(terms, op, left->left, operator_apply(op, left->right->number, number));
    if (op == OPERATOR_AND)
        return simplify_mask(terms, left, number);
    return number ? NULL : left;
}

static const Term *simplify_with_constant(Terms *terms, Operator op, const Term *left, gint64 number)
{
    gint64 moved;
    switch (op) {
    case OPERATOR_ADD:
        return simplify_sum(terms, left, number);
    case OPERATOR_SUB:
        return number == G_MININT64 ? NULL : with(terms, OPERATOR_ADD, left, -number);
    case OPERATOR_AND:
    case OPERATOR_OR:
    case OPERATOR_XOR:
        return simplify_bits(terms, op, left, number);
    case OPERATOR_WRAP:
        return simplify_wrap(terms, left, number);
    case OPERATOR_CAST:
    case OPERATOR_FLIP:
        return simplify_cast(terms, op, left, number);
    default:
        if (op > OPERATOR_LE || !term_applies(left, OPERATOR_ADD) ||
            __builtin_sub_overflow(number, left->right->number, &moved))
            return NULL;
        return with(terms, op, left->left, moved);
    }
}

static Operator mirrored(Operator op)
{
    static const Operator mirrors[] = {
        OPERATOR_EQ, OPERATOR_NE,          OPERATOR_GT,          OPERATOR_LE,          OPERATOR_LT,
        OPERATOR_GE, OPERATOR_UNSIGNED_GT, OPERATOR_UNSIGNED_LE, OPERATOR_UNSIGNED_LT, OPERATOR_UNSIGNED_GE};
    return operator_is_comparison(op) ? mirrors[op] : op;
}

/* A constant goes on the right. Of a comparison between two unknowns, only == and < remain. */
static const Term *simplify_order(Terms *terms, Operator op, const Term *first, const Term *unknown)
{
    bool can_swap = op <= OPERATOR_ADD || op == OPERATOR_MUL;
    if ((first->kind == TERM_CONSTANT && can_swap) || mirrored(op) < op)
        return term_binary(terms, mirrored(op), unknown, first);
    if (!operator_is_comparison(op) || !(op & 1))
        return NULL;
    return with(terms, OPERATOR_EQ, term_binary(terms, op ^ 1, first, unknown), 0);
}

const Term *term_binary(Terms *terms, Operator op, const Term *left, const Term *right)
{
    if (left->kind == TERM_CONSTANT && right->kind == TERM_CONSTANT)
        return term_constant(terms, operator_apply(op, left->number, right->number));
    const Term *simpler = right->kind == TERM_CONSTANT
                              ? simplify_with_constant(terms, op, left, right->number)
                              : simplify_order(terms, op, left, right);
    return simpler ? simpler : as_written(terms, op, left, right);
}
