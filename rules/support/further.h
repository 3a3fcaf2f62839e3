/* Candidates for what else a finding stands for. A summary keeps one of the calls that do the same, so the
 * others are found in the body, and only a replay says whether they lead anywhere. */
#pragma once

#include "rules/engine/refute/second_look.h"

/* Each of these returns an array of Claim, each with its `place`, for look_further. The caller frees it. */

/* `claim` at `place`, a step of its path; and then the like of it at each other op of that step's function.
 */
GArray *claims_like(Engine *engine, Claim claim, const Trace *place);

/* The same for each of a function's effects of the claim's kind, the cheapest first. `place_of` chooses the
 * step of a path, or NULL to pass it over. */
GArray *claims_of_all(Engine *engine, Function *function, Claim claim,
                      const Trace *(*place_of)(const Trace *));
