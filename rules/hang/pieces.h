/* The readings of a whole stack. */
#pragma once

#include "rules/hang/walk.h"

/* Piece *, outermost first: one for each section, and more where no replay gets from one stop to the next.
 * Only the last can wait. The caller frees the array. */
GPtrArray *pieces_of(Walker *walker, Span stack);

/* Whether two neighbours are parts that the compiler made of one call, as a thunk and its method are. */
bool spots_are_one_call(Walker *walker, const Spot *outer, const Spot *inner);
