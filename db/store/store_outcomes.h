/* The outcomes of `exitlint confirm`. analyzer/outcomes decides which of them hold. */
#pragma once

#include "db/store/store.h"

typedef struct {
    char *fingerprint;
    Confirmation *confirmation;
    GBytes *seal; /* of analyzer/outcomes/seal.h */
} StoredOutcome;

/* Fingerprint to StoredOutcome *. The table owns them, with their fields. NULL with `error` set on failure.
 */
GHashTable *store_outcomes(Store *store, GError **error);

/* Replaces the one with that fingerprint. */
bool store_keep_outcome(Store *store, const StoredOutcome *outcome, GError **error);
bool store_drop_outcome(Store *store, const char *fingerprint, GError **error);

/* Sets the lines of the outermost function round a place, if there is one outside the system's headers. */
bool store_function_at(Store *store, const Location *at, guint *first, guint *last);
