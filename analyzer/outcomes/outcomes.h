/* The outcomes of `exitlint confirm` in the database. Each is kept under its finding's fingerprint, and holds
 * for as long as its seal does. */
#pragma once

#include "analyzer/outcomes/seal.h"

/* Gives each finding the outcome that holds for it in `checkout`, with the lines of that. The results may be
 * older than the text. It writes nothing. */
bool outcomes_attach(Store *store, Checkout *checkout, Results *results, GError **error);

/* Deletes those that no longer hold, and moves the lines of the others. `results` were found in the text of
 * `checkout`. The outcome of a finding that they lack, as when its rule is off, stays while its code does. */
bool outcomes_prune(Store *store, Checkout *checkout, const Results *results, GError **error);

typedef enum {
    OUTCOME_NOT_STORED, /* the error is set */
    OUTCOME_STORED,
    OUTCOME_OUTWEIGHED, /* the run showed nothing, so a `confirmed` that holds was left in place */
} Keeping;

/* Stores the finding's confirmation. `defines` are those of `checkout`. */
Keeping outcomes_keep(Store *store, Checkout *checkout, const Defines *defines, const Finding *finding,
                      GError **error);
