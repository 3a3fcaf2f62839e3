/* Searches that are kept, for the rest of this analysis and in the journal for the next.
 *
 * A search is stored under a digest of where it starts, with all that it read (reads.h). It is taken again if
 * each of those reads comes to the same. They leave the traces in the engine that the search would, so a kept
 * search saves time and changes no result. */
#pragma once

#include "rules/engine/refute/search.h"

/* What the replays from one start come to. */
typedef struct {
    Arrival arrival;
    bool is_finished; /* within its steps */
    bool is_clean;    /* if nothing was found, nothing can be */
    Spark stop;       /* and this is where the replay stopped */
    guint steps;
} Outcome;

typedef struct {
    Solver *solver;
    Reads *reads;
    GHashTable *outcomes; /* a key to the Outcome that this analysis has for it */
} Kept;

Kept kept_new(Solver *solver, Reads *reads);
void kept_clear(Kept *kept);

/* Digests of what a search reads off these. The claim's `then` is a claim of its own. */
guint64 claim_digest(Codebase *codebase, const Claim *claim);
guint64 legs_digest(const Leg *leg);

/* What a search for the claim with this digest and budget would come to, or NULL. It lives in the solver's
 * arena. */
const Outcome *kept_find(Kept *kept, const Claim *claim, guint64 digest, guint budget);

/* For a search that has read what is on the list of reads. */
void kept_add(Kept *kept, guint64 digest, guint budget, Outcome outcome);
