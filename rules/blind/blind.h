/* What the analysis saw, and where it was blind. docs/blind-spots.md is the user's account. */
#pragma once

#include "db/results/results.h"
#include "rules/engine/query/engine.h"

/* Whether the user wants no word of a stored path. `test` may be NULL. */
typedef struct {
    bool (*test)(const char *file, void *data);
    void *data;
} Exclusion;

/* Fills in Results.blind_spots and lock_count. The rules must have run, since they add to the ledger. */
void blind_survey(Engine *engine, Exclusion exclusion, Results *results);

/* Spot *, as in spots.h: all that the survey finds, in excluded files too, and those in whatever these
 * Function * can call. The caller frees the array. */
GPtrArray *blind_spots_round(Engine *engine, const GPtrArray *functions);
