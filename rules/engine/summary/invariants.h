/* What holds for every state and every summary, whatever the analysed code is. Each function returns the
 * first invariant that is breached, as a static text, or NULL. SOLVER_ASSERT acts on it. */
#pragma once

#include "rules/engine/summary/summary.h"

/* How many `sensitive` and `called` terms a summary may have. */
enum { MAX_SENSITIVE = 12, MAX_CALLED = 4 };

/* A list of at most `limit` states, linked by `next`. */
const char *states_breach(const State *states, guint limit);

/* The summary of `function`, whether it was computed or stored. */
const char *summary_breach(const Summary *summary, const Function *function);
