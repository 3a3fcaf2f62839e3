/* What is known of each bit of a number. */
#pragma once

#include "rules/engine/values/term.h"

/* A bit that is in neither set may be either. One that is in both leaves no number. */
typedef struct {
    guint64 zeros, ones;
} Bits;

static inline Bits bits_meet(Bits a, Bits b)
{
    return (Bits){a.zeros | b.zeros, a.ones | b.ones};
}

/* Each allows all the numbers that its argument does, and perhaps more. */
Bits bits_of_range(const Range *range);
const Range *range_of_bits(Terms *terms, Bits bits);

/* For masks, and for shifts and conversions by a constant. Of any other result, nothing is known. */
Bits bits_apply(Operator op, Bits left, Bits right);
