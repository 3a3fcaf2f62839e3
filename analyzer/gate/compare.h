/* What a change does to the findings. */
#pragma once

#include "analyzer/gate/pairing.h"

/* How far the two sides' findings can be compared. */
typedef enum {
    BASIS_WHOLE,
    BASIS_PARTIAL, /* a side lacks units or files that the other has */
    BASIS_NONE,    /* the base's rules did not end */
} Basis;

/* The findings are borrowed. One of the changed side that is in neither set is new, or worse than it was. */
typedef struct {
    GHashTable *old;        /* the set of those that the base has, and no better */
    GHashTable *uncompared; /* the set of those of which that cannot be told */
    GPtrArray *gone;        /* the base's that the changed side lacks, if it was analysed as fully */
} Comparison;

/* Both sides must have had their own baselines applied. A finding that got worse is told how, in `worsened`.
 * On a partial basis, a finding is new only if the change edits its story, and the base had all of that in
 * sight. */
Comparison *compare_sides(const Sides *sides, Basis basis);
void comparison_free(Comparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Comparison, comparison_free)

/* The problem of a unit that is failed, incomplete or unchecked in `results` and not in `other`, or NULL. */
const UnitProblem *results_see_less(const Results *results, const Results *other);
