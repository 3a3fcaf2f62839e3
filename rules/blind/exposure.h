/* Where something unseen could hide a finding: all that can run under a lock, at exit or in release code. */
#pragma once

#include "rules/engine/query/engine.h"

/* The worst first. A user's question about a function is a stake too. */
typedef enum { STAKE_LOCK, STAKE_EXIT, STAKE_RELEASE, STAKE_ASKED, STAKE_NONE } Stake;

typedef struct {
    Stake stake;
    guint distance;         /* in calls from the origin */
    const Function *origin; /* the holder, the handler or the release code; NULL for an unknown handler */
    const Term *lock;       /* for STAKE_LOCK; NULL for a once control */
} Exposure;

#define NOT_EXPOSED ((Exposure){.stake = STAKE_NONE})

typedef struct Exposures Exposures;

/* `asked` has Function *, or is NULL. */
Exposures *exposures_new(Engine *engine, const GPtrArray *asked);
void exposures_free(Exposures *exposures);

/* The worst that a function's callers expose it to. The second adds the function's own holds at a site. */
Exposure exposure_of_function(const Exposures *exposures, const Function *function);
Exposure exposure_of_site(const Exposures *exposures, const Function *function, guint site);

/* "while flush holds 'pool.lock'", or NULL with no stake. The caller frees it. */
char *exposure_text(Exposure exposure);

/* False for a home-made one that nothing gives back, a fork's mark and the loader's lock. */
bool held_site_is_lock(const Engine *engine, const HeldSite *held);
bool hold_is_lock(const Engine *engine, const Hold *hold);

/* Whether no model stands in for the function's body. */
static inline bool function_body_runs(const Function *function)
{
    return !function->model || function->model->follow_body;
}
