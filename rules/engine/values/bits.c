#include "rules/engine/values/bits.h"

#define SIGN_BIT ((guint64)1 << 63)

/* The numbers of an interval share the bits above the highest in which its ends differ. */
Bits bits_of_range(const Range *range)
{
    if (!range || !range->count)
        return (Bits){0};
    Bits bits = {G_MAXUINT64, G_MAXUINT64};
    for (guint i = 0; i < range->count; i++) {
        guint64 low = (guint64)range->at[i].low;
        guint64 differing = low ^ (guint64)range->at[i].high;
        guint64 shared = differing ? ~(G_MAXUINT64 >> __builtin_clzll(differing)) : G_MAXUINT64;
        bits.zeros &= ~low & shared;
        bits.ones &= low & shared;
    }
    return bits;
}

const Range *range_of_bits(Terms *terms, Bits bits)
{
    guint64 open = ~(bits.zeros | bits.ones);
    if (bits.zeros & bits.ones)
        return range_like(terms, &(Range){0});
    if (open == G_MAXUINT64)
        return NULL;
    guint64 split = open & (open - 1) ? open & SIGN_BIT : open;
    if (!split)
        return range_between(terms, (gint64)bits.ones, (gint64)~bits.zeros);
    return range_join(terms, range_of_bits(terms, (Bits){bits.zeros | split, bits.ones}),
                      range_of_bits(terms, (Bits){bits.zeros, bits.ones | split}));
}

/* For an operator that only moves, copies and clears bits, and so treats what may be set like what is. */
static Bits move_bits(Operator op, Bits left, gint64 right)
{
    return (Bits){~(guint64)operator_apply(op, (gint64)~left.zeros, right),
                  (guint64)operator_apply(op, (gint64)left.ones, right)};
}

Bits bits_apply(Operator op, Bits left, Bits right)
{
    if (op == OPERATOR_AND)
        return (Bits){left.zeros | right.zeros, left.ones & right.ones};
    if (op == OPERATOR_OR)
        return (Bits){left.zeros & right.zeros, left.ones | right.ones};
    if (op == OPERATOR_XOR)
        return (Bits){(left.zeros & right.zeros) | (left.ones & right.ones),
                      (left.zeros & right.ones) | (left.ones & right.zeros)};
    bool moves =
        op == OPERATOR_SHL || op == OPERATOR_SHR || op == OPERATOR_UNSIGNED_SHR || operator_is_conversion(op);
    return moves && right.ones == ~right.zeros ? move_bits(op, left, (gint64)right.ones) : (Bits){0};
}
