/* Which of the base's findings each finding of a change is, whatever was moved, renamed or reformatted. */
#pragma once

#include "analyzer/git/checkout.h"
#include "analyzer/git/diff.h"

/* Everything is borrowed. */
typedef struct {
    const Results *before, *after;
    Checkout *before_text, *after_text;
    const Diff *diff;
    const GPtrArray *paths; /* char *: the files that differ */
} Sides;

/* For each finding of `after`, by its index, the one of `before` that it is, or NULL. None is given twice.
 * The caller frees only the array. */
const Finding **pair_findings(const Sides *sides);

/* A place of `after` that `before`, which it is paired with, does not have; or NULL. */
const Location *find_new_place(const Sides *sides, const Finding *before, const Finding *after);
